package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/bide-dev/bide/internal/core"
)

var (
	// ErrUnavailable wraps a failure that may pass: a database that is away, a full disk.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrRace wraps the failure of a transaction that lost a race and can simply be run again.
	ErrRace = errors.New("the transaction lost a race")
)

// Engine is a database. It runs transactions and knows nothing of what the rows mean.
type Engine interface {
	// Read runs fn on one snapshot.
	Read(ctx context.Context, fn func(Conn) error) error
	// Write runs fn, perhaps more than once, in a transaction that is on disk when it returns nil.
	Write(ctx context.Context, fn func(Conn) error) error
	// Concurrent reports whether writes run side by side, and not in turn.
	Concurrent() bool
	// Ping checks that a write could commit.
	Ping(ctx context.Context) error
	// Now is the time that every node of this database goes by.
	Now() time.Time
	// Settled is a key below which no write can still record an attempt, so that a Read begun afterwards sees them all.
	// now is the present by the clock that issues keys.
	Settled(ctx context.Context, now core.Millis) (core.Key, error)
	// Join makes this process a node that may hold lanes, until leave is called.
	// It replaces at once any node of the same name, and passes on other nodes' notices.
	Join(ctx context.Context, name string, notify func(Notice)) (leave func(), err error)
	Close() error
}

type urgentKey struct{}

// Urgent marks a transaction that must not wait behind callers' for a connection.
func Urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

// IsUrgent reads that mark.
func IsUrgent(ctx context.Context) bool { return ctx.Value(urgentKey{}) != nil }

// Conn is an open transaction. Its first failure sticks: later calls do
// nothing, and Read or Write returns it, whatever fn made of the missing rows.
// A row is valid until the function that receives it returns, which must not use the Conn.
type Conn interface {
	// Query runs SQL that both engines understand, once for each list of arguments.
	Query(sql string, each func(list int, row []Value), lists ...[]any)
	// Exec runs such SQL for its effect.
	Exec(sql string, args ...any)
	// Fetch reads rows by their keys, locking them in the order given. The rows may
	// come as late as the next Wait, Query or commit, so that reads can share a round trip.
	Fetch(t *Table, keys []Value, lock Lock, each func(row []Value))
	Wait()
	// Insert, Update and Delete take their rows, or keys, end to end. An engine may hold a copy back until the next read or the commit.
	Insert(t *Table, rows []Value)
	Update(t *Table, rows []Value)
	Delete(t *Table, keys []Value)
	// Fail makes err the transaction's failure, unless it has one.
	Fail(err error)

	Receipts
	Cluster
}

// Receipts is the engine's index of idempotency keys. Random keys suit no
// B-tree that must fit a small cache, so each engine has a design of its own.
type Receipts interface {
	// FindReceipts reports those of the keys that have a receipt that outlives now.
	FindReceipts(keys []core.Digest, now core.Millis, each func(core.Receipt))
	// AddReceipts fails with ErrRace if another transaction has added a live receipt for one of the keys.
	AddReceipts(receipts []core.Receipt)
	// ExpireReceipts removes up to limit old receipts, and says how many.
	ExpireReceipts(now core.Millis, limit int) int
}

// Cluster is how nodes share the work. One node at a time holds an endpoint's
// lane, so that lane's limits and breaker need no further agreement.
type Cluster interface {
	// Node returns this node's key, and keeps its lease from being taken over
	// during the transaction. A node that has lost its lease comes back under a new key.
	Node() core.Key
	// Peers lists the other nodes.
	Peers() []core.Key
	// Running reports whether any other node's lease has yet to run out.
	Running() bool
	// Acquire takes the lanes that are free, and returns those of them that this node now holds.
	Acquire(lanes []core.Key) []core.Key
	Release(lanes []core.Key)
	// LockNames keeps other nodes from taking these locks, each a name's tag, until the transaction ends.
	LockNames(tags []core.Key)
	// Announce tells other nodes of new work, if the transaction commits.
	Announce(wakes []Wake)
}

// Wake says that a lane has work at an instant or, at core.Never, that its endpoint or its free slots have changed.
type Wake struct {
	Lane core.Ref
	At   core.Millis
}

// DeadlineLane stands in a Wake for the deadlines of all occurrences.
var DeadlineLane core.Ref

// Notice is news for a dispatcher.
type Notice struct {
	Wakes []Wake
	// Rescan says that wakes may have been missed, or that a node has gone.
	Rescan bool
}

// Lock is how Fetch holds rows against other transactions.
type Lock int

// The locks. An engine with a single writer needs none.
const (
	NoLock Lock = iota
	// Exclusive keeps other writers from the rows.
	Exclusive
	// Share and Sole are for rows that many transactions rely on and few change.
	// Sole waits for those that have Share, and those that come later wait for it.
	Share
	Sole
)

// Table describes a table, or some of its columns. Its first Keys columns are integers that find a row.
type Table struct {
	Name    string
	Columns []Column
	Keys    int
	// Guards is how many of the last columns an Update compares and does not set.
	// It fails with ErrRace unless every row is there, and has those values.
	Guards int
	// Unlocked says that the rows were not fetched. One that is locked elsewhere then counts as changed, and is not waited for.
	Unlocked bool
}

// Column is never NULL: 0, or no bytes, stands for nothing.
type Column struct {
	Name string
	Type Type
}

// Type is a column's.
type Type int

// The types.
const (
	Integer Type = iota
	Text
	Blob
)

// Value is one column of one row.
type Value struct {
	Int   int64
	Bytes []byte
}

// Names lists the names of columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Panicked is the error of a transaction whose function panicked. After a
// failure that is only to be expected, since rows that must exist were not read.
func Panicked(fault any, failure error) error {
	if failure != nil {
		return failure
	}
	return fmt.Errorf("panic in a transaction: %v\n%s", fault, debug.Stack())
}
