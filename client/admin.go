package client

import (
	"context"
	"iter"

	"github.com/bide-dev/bide/model"
)

// Keys holds the operations on API keys.
type Keys struct{ client *Client }

// Create issues a key. Its token is shown only this once.
func (k Keys) Create(ctx context.Context, in model.KeyInput, options ...Option) (*model.KeyToken, error) {
	return call[model.KeyToken](ctx, k.client, "keys.create", "", in, options)
}

// List reads one page of keys, newest first.
func (k Keys) List(ctx context.Context, query model.KeyQuery, options ...Option) (*model.Page[model.Key], error) {
	return call[model.Page[model.Key]](ctx, k.client, "keys.list", "", query, options)
}

// All yields the items of every page of List. An error ends it.
func (k Keys) All(ctx context.Context, query model.KeyQuery, options ...Option) iter.Seq2[model.Key, error] {
	return all(query.Cursor, func(cursor string) (*model.Page[model.Key], error) {
		page := query
		page.Cursor = cursor
		return k.List(ctx, page, options...)
	})
}

// Revoke stops a key on every node within a second.
func (k Keys) Revoke(ctx context.Context, id string, options ...Option) (*model.KeyResult, error) {
	return call[model.KeyResult](ctx, k.client, "keys.revoke", id, nil, options)
}

// Environments holds the operations on environments.
type Environments struct{ client *Client }

// Create adds an environment, and the parents that are missing. It needs an operator key.
func (e Environments) Create(ctx context.Context, in model.EnvironmentInput, options ...Option) (*model.EnvironmentResult, error) {
	return call[model.EnvironmentResult](ctx, e.client, "environments.create", "", in, options)
}

// List reads one page of environments, newest first.
func (e Environments) List(ctx context.Context, query model.Paging, options ...Option) (*model.Page[model.Environment], error) {
	return call[model.Page[model.Environment]](ctx, e.client, "environments.list", "", query, options)
}

// All yields the items of every page of List. An error ends it.
func (e Environments) All(ctx context.Context, query model.Paging, options ...Option) iter.Seq2[model.Environment, error] {
	return all(query.Cursor, func(cursor string) (*model.Page[model.Environment], error) {
		page := query
		page.Cursor = cursor
		return e.List(ctx, page, options...)
	})
}

// Update renames an environment, or sets its alert endpoint.
func (e Environments) Update(ctx context.Context, id string, in model.EnvironmentUpdate, options ...Option) (*model.EnvironmentResult, error) {
	return call[model.EnvironmentResult](ctx, e.client, "environments.update", id, in, options)
}

// Clock is the movable clock of `bide dev`.
type Clock struct{ client *Client }

// Read returns the time by that clock.
func (c Clock) Read(ctx context.Context, options ...Option) (*model.Clock, error) {
	return call[model.Clock](ctx, c.client, "clock.read", "", nil, options)
}

// Advance moves the clock, and returns when every attempt on the way has had its outcome.
func (c Clock) Advance(ctx context.Context, in model.ClockAdvance, options ...Option) (*model.Clock, error) {
	return call[model.Clock](ctx, c.client, "clock.advance", "", in, options)
}
