package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"slices"
	"strconv"

	"github.com/bide-dev/bide/model"
)

// Schedules holds the operations on schedules.
type Schedules struct{ client *Client }

// Create makes one schedule, however often the request has to be sent.
func (s Schedules) Create(ctx context.Context, in model.ScheduleInput, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.create", "", in, options)
}

// Put creates the named schedule, or replaces its definition.
func (s Schedules) Put(ctx context.Context, name string, in model.ScheduleInput, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.put", name, in, options)
}

// Batch creates up to 1,000 schedules. Each succeeds or fails alone, so check every result.
// Items without an idempotency key are given one.
func (s Schedules) Batch(ctx context.Context, in model.Batch, options ...Option) (*model.BatchResults, error) {
	key := *cmp.Or(settingsOf(options).idempotencyKey, new(rand.Text()))
	in.Items = slices.Clone(in.Items)
	for i := range in.Items {
		in.Items[i].IdempotencyKey = cmp.Or(in.Items[i].IdempotencyKey, key+":"+strconv.Itoa(i))
	}
	options = append(slices.Clip(options), func(s *settings) { s.idempotencyKey = nil })
	out, err := call[model.BatchResults](ctx, s.client, "schedules.batch", "", in, options)
	if failed, ok := errors.AsType[*Error](err); ok {
		failed.IdempotencyKey = key
	}
	return out, err
}

// Read returns a schedule with its only, or next, occurrence.
func (s Schedules) Read(ctx context.Context, id string, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.read", id, nil, options)
}

// List reads one page of schedules, newest first.
func (s Schedules) List(ctx context.Context, query model.ScheduleQuery, options ...Option) (*model.Page[model.Schedule], error) {
	return call[model.Page[model.Schedule]](ctx, s.client, "schedules.list", "", query, options)
}

// All yields the items of every page of List. An error ends it.
func (s Schedules) All(ctx context.Context, query model.ScheduleQuery, options ...Option) iter.Seq2[model.Schedule, error] {
	return all(query.Cursor, func(cursor string) (*model.Page[model.Schedule], error) {
		page := query
		page.Cursor = cursor
		return s.List(ctx, page, options...)
	})
}

// Update changes the fields that are set. The Clear option removes others.
func (s Schedules) Update(ctx context.Context, id string, in model.ScheduleInput, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.update", id, in, options)
}

// Modify reads, changes and writes a schedule, and starts over if someone else wrote in between.
// change returns the fields to update, or nil to write nothing. The options go to the update.
func (s Schedules) Modify(ctx context.Context, id string, change func(model.Schedule) (*model.ScheduleInput, error), options ...Option) (*model.ScheduleResult, error) {
	return untilUncontended(ctx, func() (*model.ScheduleResult, error) {
		current, err := s.Read(ctx, id, headersOf(options))
		if err != nil {
			return nil, err
		}
		in, err := change(current.Schedule)
		if in == nil || err != nil {
			return current, err
		}
		return s.Update(ctx, id, *in, append(slices.Clip(options), IfVersion(current.Schedule.Version))...)
	})
}

// Pause holds a schedule, and its retries too.
func (s Schedules) Pause(ctx context.Context, id string, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.pause", id, nil, options)
}

// Resume lets a paused schedule go on.
func (s Schedules) Resume(ctx context.Context, id string, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.resume", id, nil, options)
}

// Cancel ends a schedule. No attempt starts after it returns.
func (s Schedules) Cancel(ctx context.Context, id string, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.cancel", id, nil, options)
}

// Run fires a recurring schedule once now, or moves a one-shot to now.
func (s Schedules) Run(ctx context.Context, id string, options ...Option) (*model.ScheduleResult, error) {
	return call[model.ScheduleResult](ctx, s.client, "schedules.run", id, nil, options)
}

// Delete erases a finished schedule with its data and history.
func (s Schedules) Delete(ctx context.Context, id string, options ...Option) error {
	_, err := s.client.Do(ctx, "schedules.delete", Request{Param: id}, options...)
	return err
}

// Bulk applies an action to up to 10,000 schedules. Send NextCursor as Cursor to go on.
func (s Schedules) Bulk(ctx context.Context, in model.ScheduleBulk, options ...Option) (*model.BulkResult, error) {
	return call[model.BulkResult](ctx, s.client, "schedules.bulk", "", in, options)
}

// Preview says when a trigger would fire, and stores nothing.
func (s Schedules) Preview(ctx context.Context, in model.PreviewInput, options ...Option) (*model.Preview, error) {
	return call[model.Preview](ctx, s.client, "schedules.preview", "", in, options)
}
