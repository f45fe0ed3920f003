package importer

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/lookup"
	"github.com/bide-dev/bide/model"
)

// A batch closes at this size, which leaves room under the server's limit for one more line.
const fullBatchBytes = core.MaxBatchBytes / 2

// batch is a stretch of the file, and the items of those lines that are to be sent.
type batch struct {
	lines []line
	items []byte
}

type line struct {
	number  int
	id      lineID
	skipped bool
	fault   string
	// once is set unless the line is a put, which must take effect each time.
	once bool
}

func (l *line) goes() bool { return !l.skipped && l.fault == "" }

func (r *run) fill(ctx context.Context, in io.Reader, batches chan<- *batch) error {
	b, index := &batch{}, 0
	err := eachLine(in, func(number int, text []byte) error {
		l := line{number: number, id: r.ids[index]}
		index++
		encoded, err := r.prepare(ctx, &l, text)
		if err != nil {
			return err
		}
		if b.lines = append(b.lines, l); l.goes() {
			b.items = append(append(b.items, ','), encoded...)
		}
		if len(b.lines) == core.MaxBatchItems || len(b.items) > fullBatchBytes {
			batches <- b
			b = &batch{}
		}
		return ctx.Err()
	})
	if err == nil {
		batches <- b
	}
	return err
}

// prepare returns the line's item, unless it marks the line as skipped or faulty.
func (r *run) prepare(ctx context.Context, l *line, text []byte) ([]byte, error) {
	var it item
	if it, l.fault = parseItem(text); l.fault != "" {
		return nil, nil
	}
	// A put with a delay would count from now again.
	l.once = !r.Upsert || it.Name == nil || *it.Name == "" || (it.DelaySeconds != nil && it.DelaySeconds.Kind() != 'n')
	switch p := r.pasts[l.id]; {
	case !l.once:
	case p.made:
		l.skipped = true
		return nil, nil
	case p.unsure != 0 && time.Since(time.Unix(p.unsure, 0)) > receiptsHold && !r.Resend:
		l.fault = fmt.Sprintf("This was sent on %s, too long ago for the server to know it again, and nothing shows whether it went in here. "+
			"If its schedule exists, remove the line; if not, add --resend.", time.Unix(p.unsure, 0).Format(time.DateTime))
		return nil, nil
	case it.IdempotencyKey == nil:
		it.IdempotencyKey = new(r.keyPrefix + hex.EncodeToString(l.id[:]))
	}
	if it.Endpoint != nil && *it.Endpoint != "" {
		found, err := r.endpoint(ctx, *it.Endpoint)
		if it.Endpoint, l.fault = &found.id, found.fault; err != nil || l.fault != "" {
			return nil, err
		}
	}
	return json.Marshal(&it, asWritten)
}

// endpointID is an endpoint's id, or why a name has none.
type endpointID struct{ id, fault string }

func (r *run) endpoint(ctx context.Context, ref string) (found endpointID, err error) {
	if found, ok := r.endpoints[ref]; ok {
		return found, nil
	}
	found.id, err = lookup.EndpointID(ctx, r.API, ref)
	if code := client.Code(err); code == model.NotFound || code == model.InvalidRequest {
		found.fault, err = lookup.Missing("endpoint", ref).Detail, nil
	}
	r.endpoints[ref] = found
	return found, err
}

// result is as much of a batch's result as an import needs.
type result struct {
	Status   int `json:"status"`
	Schedule struct {
		ID       string `json:"id"`
		Endpoint string `json:"endpoint"`
	} `json:"schedule"`
	Replayed bool           `json:"replayed"`
	Error    *model.Problem `json:"error"`
}

func (r *run) send(ctx context.Context, b *batch) error {
	results, err := r.exchange(ctx, b)
	if err != nil {
		return err
	}
	answered := r.record()
	answered.Made = map[string]made{}
	for _, l := range b.lines {
		var got result
		if l.goes() {
			got, results = results[0], results[1:]
			if got.Error != nil {
				l.fault = got.Error.Detail
			}
			// After a fault of the server's own, the line's fate stays unknown.
			if l.once && got.Error == nil {
				answered.Made[got.Schedule.Endpoint] = made{got.Schedule.ID, append(answered.Made[got.Schedule.Endpoint].Lines, l.id[:]...)}
			} else if l.once && got.Status < http.StatusInternalServerError {
				answered.Refused = append(answered.Refused, l.id[:]...)
			}
		}
		switch {
		case l.fault != "":
			r.Failed++
			r.Refused(l.number, l.fault)
		case l.skipped || got.Replayed:
			r.Skipped++
		case got.Status == http.StatusCreated:
			r.Created++
		default:
			r.Put++
		}
	}
	r.Progress(len(b.lines))
	if len(answered.Made)+len(answered.Refused) == 0 {
		return nil
	}
	return r.journal.add(answered)
}

// exchange notes in the journal which lines are about to go, and returns a result for each that went.
func (r *run) exchange(ctx context.Context, b *batch) ([]result, error) {
	sent, going := r.record(), 0
	var fresh []byte
	for _, l := range b.lines {
		if !l.goes() {
			continue
		}
		if going++; l.once {
			sent.Sent = append(sent.Sent, l.id[:]...)
			if r.pasts[l.id].unsure == 0 {
				fresh = append(fresh, l.id[:]...)
			}
		}
	}
	if going == 0 {
		return nil, nil
	}
	if err := r.journal.add(sent); err != nil {
		return nil, fmt.Errorf("writing the journal: %w", err)
	}
	body := fmt.Appendf(nil, `{"upsert":%t,"items":[%s]}`, r.Upsert, b.items[1:])
	response, err := r.API.Do(ctx, "schedules.batch", client.Request{Body: body})
	if code := client.Code(err); code == model.Unauthenticated || code == model.Forbidden {
		refused := r.record()
		refused.Refused = fresh
		_ = r.journal.add(refused) // Without it a late rerun only asks needlessly.
	}
	if err != nil {
		return nil, err
	}
	var answer struct {
		Results []result `json:"results"`
	}
	if err := json.Unmarshal(response.Body, &answer, asWritten); err != nil || len(answer.Results) != going {
		return nil, fmt.Errorf("%w: a batch of %d came back with %d results", client.ErrUnexpectedResponse, going, len(answer.Results))
	}
	return answer.Results, nil
}
