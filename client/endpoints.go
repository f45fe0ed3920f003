package client

import (
	"context"
	"iter"
	"slices"

	"github.com/bide-dev/bide/model"
)

// Endpoints holds the operations on endpoints.
type Endpoints struct{ client *Client }

// Create adds an endpoint. Keep the signing secret: no read returns it.
func (e Endpoints) Create(ctx context.Context, in model.EndpointInput, options ...Option) (*model.EndpointSecret, error) {
	return call[model.EndpointSecret](ctx, e.client, "endpoints.create", "", in, options)
}

// Read returns an endpoint.
func (e Endpoints) Read(ctx context.Context, id string, options ...Option) (*model.EndpointResult, error) {
	return call[model.EndpointResult](ctx, e.client, "endpoints.read", id, nil, options)
}

// List reads one page of endpoints, newest first.
func (e Endpoints) List(ctx context.Context, query model.EndpointQuery, options ...Option) (*model.Page[model.Endpoint], error) {
	return call[model.Page[model.Endpoint]](ctx, e.client, "endpoints.list", "", query, options)
}

// All yields the items of every page of List. An error ends it.
func (e Endpoints) All(ctx context.Context, query model.EndpointQuery, options ...Option) iter.Seq2[model.Endpoint, error] {
	return all(query.Cursor, func(cursor string) (*model.Page[model.Endpoint], error) {
		page := query
		page.Cursor = cursor
		return e.List(ctx, page, options...)
	})
}

// Update changes the fields that are set. The Clear option restores the defaults of others.
func (e Endpoints) Update(ctx context.Context, id string, in model.EndpointInput, options ...Option) (*model.EndpointResult, error) {
	return call[model.EndpointResult](ctx, e.client, "endpoints.update", id, in, options)
}

// Modify reads, changes and writes an endpoint, and starts over if someone else wrote in between.
// change returns the fields to update, or nil to write nothing. The options go to the update.
func (e Endpoints) Modify(ctx context.Context, id string, change func(model.Endpoint) (*model.EndpointInput, error), options ...Option) (*model.EndpointResult, error) {
	return untilUncontended(ctx, func() (*model.EndpointResult, error) {
		current, err := e.Read(ctx, id, headersOf(options))
		if err != nil {
			return nil, err
		}
		in, err := change(current.Endpoint)
		if in == nil || err != nil {
			return current, err
		}
		return e.Update(ctx, id, *in, append(slices.Clip(options), IfVersion(current.Endpoint.Version))...)
	})
}

// Pause holds an endpoint's callbacks.
func (e Endpoints) Pause(ctx context.Context, id string, options ...Option) (*model.EndpointResult, error) {
	return call[model.EndpointResult](ctx, e.client, "endpoints.pause", id, nil, options)
}

// Resume lets the callbacks that waited go out.
func (e Endpoints) Resume(ctx context.Context, id string, options ...Option) (*model.EndpointResult, error) {
	return call[model.EndpointResult](ctx, e.client, "endpoints.resume", id, nil, options)
}

// Test sends one signed test callback, and returns its outcome.
func (e Endpoints) Test(ctx context.Context, id string, options ...Option) (*model.AttemptResult, error) {
	return call[model.AttemptResult](ctx, e.client, "endpoints.test", id, nil, options)
}

// RotateSecret replaces the signing secret. During the overlap both sign.
func (e Endpoints) RotateSecret(ctx context.Context, id string, in model.Rotation, options ...Option) (*model.EndpointSecret, error) {
	return call[model.EndpointSecret](ctx, e.client, "endpoints.rotateSecret", id, in, options)
}

// Delete removes an endpoint that has no unfinished schedules.
func (e Endpoints) Delete(ctx context.Context, id string, options ...Option) error {
	_, err := e.client.Do(ctx, "endpoints.delete", Request{Param: id}, options...)
	return err
}
