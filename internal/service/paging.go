package service

import (
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

func pageLimit(c *core.Checker, limit *int) int { return c.Number("query.limit", limit, 50, 1, 500) }

func parseCursor(c *core.Checker, location, cursor string) store.Position {
	if cursor == "" {
		return store.Top
	}
	first, second, ok := core.CursorID.ParsePair(cursor)
	if !ok {
		c.Note(core.Invalid(location, "must be the nextCursor of an earlier answer"))
	}
	return store.Position{First: first, Second: second}
}

func cursorOf(next store.Position) *string {
	if next == (store.Position{}) {
		return nil
	}
	return new(core.CursorID.Pair(next.First, next.Second))
}

// list answers with one page, unless the checker has found fault with the query.
func list[Row, View any](s *Service, r *request, c *core.Checker, in model.Paging,
	find func(*store.Tx, store.Page) store.Found[Row], view func(*store.Tx, *Row) View,
) (*model.Page[View], error) {
	page := store.Page{Below: parseCursor(c, "query.cursor", in.Cursor), Limit: pageLimit(c, in.Limit)}
	if c.Err != nil {
		return nil, c.Err
	}
	return answer(r, s.Store.Read, func(tx *store.Tx) (*model.Page[View], error) {
		found := find(tx, page)
		out := &model.Page[View]{Items: make([]View, len(found.Items)), NextCursor: cursorOf(found.Next)}
		for i, row := range found.Items {
			out.Items[i] = view(tx, row)
		}
		return out, c.Err
	})
}

// plainView is the view of a row that needs no other.
func plainView[Row, View any](view func(*Row) View) func(*store.Tx, *Row) View {
	return func(_ *store.Tx, row *Row) View { return view(row) }
}
