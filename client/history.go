package client

import (
	"context"
	"iter"
	"strings"

	"github.com/bide-dev/bide/model"
)

// Occurrences holds the operations on occurrences.
type Occurrences struct{ client *Client }

// Read returns an occurrence.
func (o Occurrences) Read(ctx context.Context, id string, options ...Option) (*model.OccurrenceResult, error) {
	return call[model.OccurrenceResult](ctx, o.client, "occurrences.read", id, nil, options)
}

// List reads one page of occurrences, highest id first.
func (o Occurrences) List(ctx context.Context, query model.OccurrenceQuery, options ...Option) (*model.Page[model.Occurrence], error) {
	return call[model.Page[model.Occurrence]](ctx, o.client, "occurrences.list", "", query, options)
}

// All yields the items of every page of List. An error ends it.
func (o Occurrences) All(ctx context.Context, query model.OccurrenceQuery, options ...Option) iter.Seq2[model.Occurrence, error] {
	return all(query.Cursor, func(cursor string) (*model.Page[model.Occurrence], error) {
		page := query
		page.Cursor = cursor
		return o.List(ctx, page, options...)
	})
}

// Cancel ends one occurrence. A recurring schedule goes on with its next.
func (o Occurrences) Cancel(ctx context.Context, id string, options ...Option) (*model.OccurrenceResult, error) {
	return call[model.OccurrenceResult](ctx, o.client, "occurrences.cancel", id, nil, options)
}

// Redeliver sends a finished occurrence again. With a redelivery number, the call is safe to repeat.
func (o Occurrences) Redeliver(ctx context.Context, id string, in model.Redelivery, options ...Option) (*model.OccurrenceResult, error) {
	return call[model.OccurrenceResult](ctx, o.client, "occurrences.redeliver", id, in, options)
}

// Bulk applies an action to up to 10,000 occurrences. Send NextCursor as Cursor to go on.
func (o Occurrences) Bulk(ctx context.Context, in model.OccurrenceBulk, options ...Option) (*model.BulkResult, error) {
	return call[model.BulkResult](ctx, o.client, "occurrences.bulk", "", in, options)
}

// Attempts holds the operations on attempts.
type Attempts struct{ client *Client }

// List reads one page of an occurrence's attempts, newest first.
func (a Attempts) List(ctx context.Context, occurrence string, query model.Paging, options ...Option) (*model.Page[model.Attempt], error) {
	return call[model.Page[model.Attempt]](ctx, a.client, "attempts.list", occurrence, query, options)
}

// All yields the items of every page of List. An error ends it.
func (a Attempts) All(ctx context.Context, occurrence string, query model.Paging, options ...Option) iter.Seq2[model.Attempt, error] {
	return all(query.Cursor, func(cursor string) (*model.Page[model.Attempt], error) {
		page := query
		page.Cursor = cursor
		return a.List(ctx, occurrence, page, options...)
	})
}

// Feed returns the attempts recorded after a cursor, oldest first.
func (a Attempts) Feed(ctx context.Context, query model.FeedQuery, options ...Option) (*model.Feed, error) {
	return call[model.Feed](ctx, a.client, "attempts.feed", "", query, options)
}

// Acknowledge reports on long work. ackURL is the callback's Bide-Ack-Url header, or the token at
// its end. The request goes to the client's own server, and needs no API key.
func (a Attempts) Acknowledge(ctx context.Context, ackURL string, in model.Acknowledgement, options ...Option) error {
	body, err := marshal(in)
	if err == nil {
		token := ackURL[strings.LastIndex(ackURL, "/")+1:]
		_, err = a.client.Do(ctx, "attempts.acknowledge", Request{Param: token, Body: body}, options...)
	}
	return err
}

// Forecast looks ahead.
type Forecast struct{ client *Client }

// Read counts the runs ahead, by bucket.
func (f Forecast) Read(ctx context.Context, query model.WindowQuery, options ...Option) (*model.Forecast, error) {
	return call[model.Forecast](ctx, f.client, "forecast.read", "", query, options)
}

// Stats looks back.
type Stats struct{ client *Client }

// Read sums up outcomes and lateness by bucket, and the backlog.
func (s Stats) Read(ctx context.Context, query model.WindowQuery, options ...Option) (*model.Stats, error) {
	return call[model.Stats](ctx, s.client, "stats.read", "", query, options)
}
