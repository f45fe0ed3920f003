package importer

import (
	"context"
	"fmt"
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
	// unanswered is when the line was first sent without an answer, in Unix seconds, or 0.
	unanswered int64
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

// recall fills in what the journal knows of the file's lines.
func (r *run) recall(ctx context.Context) error {
	here, others := map[string]bool{}, map[lineID]string{}
	err := r.journal.each(func(rec *record) error {
		mine := rec.Name == r.Name
		if !mine && r.NameChosen {
			return nil
		}
		if rec.Server == r.Server {
			r.amend(rec.Sent, func(id lineID, p *past) {
				if !mine {
					others[id] = rec.Name
				} else if p.unanswered == 0 {
					p.unanswered = rec.At.Unix()
				}
			})
			r.amend(rec.Refused, func(id lineID, p *past) {
				if delete(others, id); mine {
					p.unanswered = 0
				}
			})
		}
		for endpoint, packed := range rec.Made {
			var err error
			r.amend(packed, func(id lineID, p *past) {
				if _, known := here[endpoint]; !known && err == nil {
					here[endpoint], err = r.isHere(ctx, endpoint, rec)
				}
				switch {
				case mine:
					p.made, p.unanswered = p.made || here[endpoint], 0
				case here[endpoint]:
					others[id] = rec.Name
				case rec.Server == r.Server:
					delete(others, id)
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.overlap(others)
}

// amend visits those of the packed lines that this file has.
func (r *run) amend(packed []byte, visit func(lineID, *past)) {
	for _, id := range unpack(packed) {
		if p, ok := r.pasts[id]; ok {
			visit(id, &p)
			r.pasts[id] = p
		}
	}
}

// isHere reports whether a record was made in this environment. An address cannot tell, since
// another environment or a fresh server may be behind it; but no two have an endpoint's id in common.
func (r *run) isHere(ctx context.Context, endpoint string, rec *record) (bool, error) {
	_, err := r.API.Endpoints.Read(ctx, endpoint)
	switch client.Code(err) {
	case model.NotFound:
		return false, nil
	case model.Forbidden:
		return rec.Key == r.keyPrint, nil
	}
	return err == nil, err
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
