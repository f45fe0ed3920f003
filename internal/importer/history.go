package importer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/model"
)

// receiptsHold is how long a receipt is relied on: an hour short of its life, for clocks that differ.
const receiptsHold = 23 * time.Hour

// past is what the journal knows of one line of this file.
type past struct {
	line int
	made bool
	// unsure is the first time that the line may have gone in here, in Unix seconds, or 0.
	unsure int64
}

// OverlapError says that lines of this file went in under another import's name. They may be
// the same schedules, in a corrected copy of the file, or be meant again.
type OverlapError struct {
	Other        string
	Lines, First int
}

func (e *OverlapError) Error() string {
	return fmt.Sprintf("%d of these lines, from line %d on, were imported before as %q", e.Lines, e.First, e.Other)
}

// sender is who sent a line. An answer settles only its own sender's requests, since another may work in another environment.
type sender struct{ name, server, key string }

type sending struct {
	sender
	line lineID
}

// arrival is lines of this file that went in, for one endpoint, in some environment.
type arrival struct {
	sender
	at                 time.Time
	endpoint, schedule string
	lines              []lineID
}

// recall fills in what the journal knows of the file's lines.
func (r *run) recall(ctx context.Context) error {
	unanswered, arrivals, err := r.readJournal()
	if err != nil {
		return err
	}
	sightings, err := r.lookFor(ctx, arrivals)
	if err != nil {
		return err
	}
	others := map[lineID]string{}
	note := func(id lineID, name string, at time.Time, sure bool) {
		p := r.pasts[id]
		switch {
		case name != r.Name:
			others[id] = name
		case sure:
			p.made = true
		case p.unsure == 0 || at.Unix() < p.unsure:
			p.unsure = at.Unix()
		}
		r.pasts[id] = p
	}
	for s, at := range unanswered {
		if s.server == r.Server || s.key == r.keyPrint {
			note(s.line, s.name, at, false)
		}
	}
	for _, a := range arrivals {
		seen, sameKey := sightings[a.endpoint], a.key == r.keyPrint
		sure := seen == found || (seen == hidden && sameKey)
		// A key that finds nothing of what it made has outlived it, or is the bootstrap key of a fresh server.
		if sure || sameKey || (seen == hidden && a.server == r.Server) {
			for _, id := range a.lines {
				note(id, a.name, a.at, sure)
			}
		}
	}
	return r.overlap(others)
}

// readJournal returns, for this file's lines, when each was first sent without an answer, and those that went in.
func (r *run) readJournal() (unanswered map[sending]time.Time, arrivals []arrival, err error) {
	unanswered = map[sending]time.Time{}
	err = r.journal.each(func(rec *record) {
		if rec.Name != r.Name && r.NameChosen {
			return
		}
		by := sender{rec.Name, rec.Server, rec.Key}
		for _, id := range r.inFile(rec.Sent) {
			if _, earlier := unanswered[sending{by, id}]; !earlier {
				unanswered[sending{by, id}] = rec.At
			}
		}
		for _, id := range r.inFile(rec.Refused) {
			delete(unanswered, sending{by, id})
		}
		for endpoint, m := range rec.Made {
			a := arrival{by, rec.At, endpoint, m.Schedule, r.inFile(m.Lines)}
			for _, id := range a.lines {
				// The answer may be a replay, whose receipt is as old as the first request.
				if first, ok := unanswered[sending{by, id}]; ok && first.Before(a.at) {
					a.at = first
				}
				delete(unanswered, sending{by, id})
			}
			if len(a.lines) > 0 {
				arrivals = append(arrivals, a)
			}
		}
	})
	return unanswered, arrivals, err
}

// inFile returns those of the packed lines that this file has.
func (r *run) inFile(packed []byte) []lineID {
	return slices.DeleteFunc(unpack(packed), func(id lineID) bool { return r.pasts[id].line == 0 })
}

// sighting is what a read tells of whether something is in this environment.
type sighting int

const (
	missing sighting = iota + 1
	// hidden is what the key may not read.
	hidden
	found
)

func sightingOf(err error) (sighting, error) {
	switch client.Code(err) {
	case model.NotFound:
		return missing, nil
	case model.Forbidden:
		return hidden, nil
	}
	return found, err
}

// lookFor tells, by endpoint, whether lines went in here. An address cannot tell, since another environment or a
// fresh server may be behind it; but no two have an id in common. Any schedule vouches for an endpoint that is gone.
func (r *run) lookFor(ctx context.Context, arrivals []arrival) (map[string]sighting, error) {
	const maxTries = 3 // In another environment every read fails, and a file may have thousands of batches.
	sightings, tries := map[string]sighting{}, map[string]int{}
	for _, a := range slices.Backward(arrivals) {
		if sightings[a.endpoint] == 0 {
			_, err := r.API.Endpoints.Read(ctx, a.endpoint)
			if sightings[a.endpoint], err = sightingOf(err); err != nil {
				return nil, err
			}
		}
		if tries[a.endpoint]++; sightings[a.endpoint] != found && tries[a.endpoint] <= maxTries {
			_, err := r.API.Schedules.Read(ctx, a.schedule)
			seen, err := sightingOf(err)
			if err != nil {
				return nil, err
			}
			sightings[a.endpoint] = max(sightings[a.endpoint], seen)
		}
	}
	return sightings, nil
}

func (r *run) overlap(others map[lineID]string) error {
	var overlap OverlapError
	for id, name := range others {
		if p := r.pasts[id]; !p.made {
			if overlap.Lines++; overlap.First == 0 || p.line < overlap.First {
				overlap.First, overlap.Other = p.line, name
			}
		}
	}
	if overlap.Lines == 0 {
		return nil
	}
	return &overlap
}
