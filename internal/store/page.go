package store

import (
	"github.com/bide-dev/bide/internal/core"
)

// scanLimit bounds the rows that one page looks at, so that it costs the same in a store of any size.
const scanLimit = 2000

// Position is a place in a list, which runs from high to low. Most lists use only First.
type Position struct{ First, Second core.Key }

// Top is the position before every item.
var Top = Position{core.MaxKey, core.MaxKey}

// Page asks for up to Limit items below a position.
type Page struct {
	Below Position
	Limit int
}

// Found is a page of items. Next is zero if nothing can follow.
type Found[T any] struct {
	Items []*T
	Next  Position
}

// source lists up to n candidates below a position, from an index.
type source func(below Position, n int) []Position

// scan fills a page from the candidates that match. load returns a row for each, nil where it does not match.
func scan[T any](page Page, candidates source, load func([]Position) []*T) (found Found[T]) {
	for seen, n := 0, page.Limit; ; n = min(4*n, 500) {
		positions := candidates(page.Below, n+1)
		for i, row := range load(positions[:min(n, len(positions))]) {
			if row != nil {
				found.Items = append(found.Items, row)
			}
			if seen++; i == len(positions)-1 {
				return found
			}
			if page.Below = positions[i]; len(found.Items) == page.Limit || seen >= max(scanLimit, page.Limit) {
				found.Next = page.Below
				return found
			}
		}
		if len(positions) == 0 {
			return found
		}
	}
}

// byKey is the source for a query of one column, which takes the position as $1 and the limit as $2.
func (tx *Tx) byKey(sql string, args ...any) source {
	return func(below Position, n int) (positions []Position) {
		tx.query(func(row []Value) { positions = append(positions, Position{First: row[0].key()}) },
			sql, append([]any{below.First, n}, args...)...)
		return positions
	}
}

// byTag is the source for the rarest of a filter's tags.
func (tx *Tx) byTag(env core.Key, filter tagSource) source {
	list := filter.list()
	rarest, fewest := list[0], int64(scanLimit)
	for _, candidate := range list {
		if len(list) == 1 {
			break
		}
		n := tx.number("SELECT count(*) FROM (SELECT 1 FROM tags WHERE env = $1 AND tag = $2 LIMIT $3) AS sample", env, candidate, fewest)
		if n < fewest {
			rarest, fewest = candidate, n
		}
	}
	return tx.byKey("SELECT owner FROM tags WHERE env = $3 AND tag = $4 AND owner < $1 ORDER BY owner DESC LIMIT $2", env, rarest)
}

// matching looks up each key, and gives nil for those that are gone or do not match.
func matching[K, T any](keys []K, get func(K) *T, match func(*T) bool) []*T {
	rows := make([]*T, len(keys))
	for i, key := range keys {
		if row := get(key); row != nil && match(row) {
			rows[i] = row
		}
	}
	return rows
}

func refsAt(env core.Key, positions []Position) []core.Ref {
	refs := make([]core.Ref, len(positions))
	for i, p := range positions {
		refs[i] = core.Ref{Env: env, Key: p.First}
	}
	return refs
}

// pageOf makes a page of rows that a query read with a limit one above the page's.
func pageOf[T any](rows []*T, limit int, position func(*T) core.Key) Found[T] {
	if len(rows) <= limit {
		return Found[T]{Items: rows}
	}
	return Found[T]{rows[:limit], Position{First: position(rows[limit-1])}}
}
