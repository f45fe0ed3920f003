package service

import (
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

func (s *Service) listAttempts(r *request, in *model.Paging) (*model.Page[model.Attempt], error) {
	var c core.Checker
	return list(s, r, &c, *in, func(tx *store.Tx, page store.Page) store.Found[core.Attempt] {
		_, o, err := r.occurrence(tx)
		if c.Note(err); err != nil {
			return store.Found[core.Attempt]{}
		}
		return tx.ListAttempts(o, page)
	}, plainView((*core.Attempt).View))
}

func (s *Service) feedAttempts(r *request, in *model.FeedQuery) (*model.Feed, error) {
	var c core.Checker
	endpoint, limit := c.ID("query.endpoint", core.EndpointID, in.Endpoint), pageLimit(&c, in.Limit)
	var after core.Key
	switch {
	case in.After == "now":
		after = core.KeyAt(s.Store.Clock.Millis())
	case strings.HasPrefix(in.After, string(core.CursorID)):
		after = parseCursor(&c, "query.after", in.After).First
	default:
		after = core.KeyAt(c.Bound("query.after", in.After))
	}
	if c.Err != nil {
		return nil, c.Err
	}
	settled, err := s.Store.Engine.Settled(r, s.Store.Clock.Millis())
	if err != nil {
		return nil, err
	}
	return answer(r, s.Store.Read, func(tx *store.Tx) (*model.Feed, error) {
		attempts, next := tx.Feed(r.caller.Env, endpoint, after, settled, limit)
		feed := &model.Feed{Items: make([]model.Attempt, len(attempts)), NextCursor: core.CursorID.Pair(next, 0)}
		for i, a := range attempts {
			feed.Items[i] = a.View()
		}
		return feed, nil
	})
}

func (s *Service) acknowledge(r *request, in *model.Acknowledgement) (*none, error) {
	run, attempt, ok := s.Courier.ParseAckToken(r.Param)
	if !ok {
		return nil, core.Refuse(model.NotFound, "This is not an acknowledgement URL of this server. Post to the Bide-Ack-Url of the callback, unchanged.")
	}
	var c core.Checker
	word := c.Choice("body.outcome", c.Required("body.outcome", in.Outcome), "", model.Succeeded, model.Failed, "extend")
	if c.Err != nil {
		return nil, c.Err
	}
	return nil, s.write(r, func(tx *store.Tx) error {
		schedule, o := tx.Occurrence(run)
		if o == nil {
			return core.Refuse(model.NotFound, "The occurrence has been erased.")
		}
		tx.Tick()
		tx.Stir(core.Ref{Env: o.Env, Key: o.Endpoint})
		return tx.Acknowledge(schedule, o, tx.EndpointOf(o), attempt, word)
	})
}
