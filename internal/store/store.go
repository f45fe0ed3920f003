// Package store keeps Bide's rows. It is written once, over an Engine: it loads
// what a decision needs, lets core decide, and writes what changed.
package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/bide-dev/bide/internal/clock"
	"github.com/bide-dev/bide/internal/core"
)

// maxRaces bounds how often a transaction that keeps losing races is run again.
const maxRaces = 20

// Store is safe for concurrent use. Its fields are set before the first transaction.
type Store struct {
	Engine Engine
	Clock  clock.Clock
	// OnCommit, if set, hears how long each write took and what it changed.
	OnCommit func(took time.Duration, changes *core.Changes)

	keys   core.Keys
	notify atomic.Pointer[func(Notice)]
}

// New makes a store that goes by its engine's clock.
func New(engine Engine) *Store { return &Store{Engine: engine, Clock: engine.Now} }

// NewKey issues a key.
func (s *Store) NewKey() core.Key { return s.keys.Next(s.Clock.Millis()) }

// Read runs fn on one snapshot. What fn changes is not written.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	return s.Engine.Read(ctx, func(c Conn) error { return fn(s.begin(c, false)) })
}

// Write runs fn and commits what it changed, unless it returns an error. It may
// run fn more than once, so fn must have no effect outside the Tx but its results.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	started := time.Now()
	var tx *Tx
	run := func(c Conn) error {
		tx = s.begin(c, true)
		if err := fn(tx); err != nil {
			return err
		}
		return tx.flush()
	}
	err := s.Engine.Write(ctx, run)
	for n := 0; errors.Is(err, ErrRace) && n < maxRaces; n++ {
		err = s.Engine.Write(ctx, run)
	}
	if err != nil {
		return err
	}
	if s.OnCommit != nil {
		s.OnCommit(time.Since(started), &tx.Changes)
	}
	if notify := s.notify.Load(); notify != nil && len(tx.wakes) > 0 {
		(*notify)(Notice{Wakes: tx.wakes})
	}
	return nil
}

// Join makes this process a dispatching node. notify hears of every commit, here
// or elsewhere, that makes work; it must not block.
func (s *Store) Join(ctx context.Context, name string, notify func(Notice)) (leave func(), err error) {
	s.notify.Store(&notify)
	return s.Engine.Join(ctx, name, notify)
}

// Tx is one transaction: the rows it has loaded, and its Turn's decisions about
// them. A row is loaded once, so every change lands on the same copy. A write
// locks a schedule before it reads any of its occurrences.
type Tx struct {
	core.Turn
	conn  Conn
	clock clock.Clock
	write bool

	schedules   map[core.Ref]*core.Schedule
	occurrences map[core.RunRef]*core.Occurrence
	endpoints   map[core.Ref]*core.Endpoint
	// glanced is the last endpoint that a write read without a lock.
	glanced *core.Endpoint
	// whole marks the schedules whose data and unfinished occurrences are all loaded.
	whole map[*core.Schedule]bool
	// tagged holds the tags that the store has for each loaded schedule that has any.
	tagged map[*core.Schedule]tagSource
	// erased is the work of removing history, in rows.
	erased int

	wakes  []Wake
	wakeOf map[core.Ref]int
}

func (s *Store) begin(c Conn, write bool) *Tx {
	return &Tx{
		Turn: core.Turn{Now: s.Clock.Millis(), Keys: &s.keys}, conn: c, clock: s.Clock, write: write,
		schedules: map[core.Ref]*core.Schedule{}, occurrences: map[core.RunRef]*core.Occurrence{},
		endpoints: map[core.Ref]*core.Endpoint{}, whole: map[*core.Schedule]bool{},
		tagged: map[*core.Schedule]tagSource{}, wakeOf: map[core.Ref]int{},
	}
}

// Tick brings Now up to date after reads that may have waited, for a lock or for the transaction to begin.
func (tx *Tx) Tick() { tx.Now = max(tx.Now, tx.clock.Millis()) }

// lock is the lock to take, which in a read is none.
func (tx *Tx) lock(wanted Lock) Lock {
	if !tx.write {
		return NoLock
	}
	return wanted
}

// Cluster is the transaction's view of the other nodes.
func (tx *Tx) Cluster() Cluster { return tx.conn }

// Stir has a lane look again at its endpoint and its free slots.
func (tx *Tx) Stir(lane core.Ref) { tx.wakes = append(tx.wakes, Wake{lane, core.Never}) }

func (tx *Tx) wake(lane core.Ref, at core.Millis) {
	if i, ok := tx.wakeOf[lane]; ok {
		tx.wakes[i].At = min(tx.wakes[i].At, at)
		return
	}
	tx.wakeOf[lane] = len(tx.wakes)
	tx.wakes = append(tx.wakes, Wake{lane, at})
}

func (tx *Tx) query(each func(row []Value), sql string, args ...any) {
	tx.conn.Query(sql, func(_ int, row []Value) { each(row) }, args)
}

// number runs a query for one integer, which is 0 if there is no row.
func (tx *Tx) number(sql string, args ...any) (n int64) {
	tx.query(func(row []Value) { n = row[0].Int }, sql, args...)
	return n
}
