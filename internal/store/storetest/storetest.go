// Package storetest is the suite that every store.Engine must pass.
package storetest

import (
	"context"
	"testing"

	"github.com/bide-dev/bide/internal/store"
)

// Database opens one and the same database, which is empty at first, each time that it is called.
type Database func() (store.Engine, error)

// Run runs the suite, with a new database for each test.
func Run(t *testing.T, create func(*testing.T) Database, explain Explain) {
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"values come back as written", valuesComeBack},
		{"a write that fails leaves nothing", failureRollsBack},
		{"one bad write fails alone", badWriteFailsAlone},
		{"a locked row loses no update", locksLoseNoUpdate},
		{"a read sees one snapshot", readSeesOneSnapshot},
		{"receipts commit with their write", receiptsCommitWithTheirWrite},
		{"racers leave one receipt", racersLeaveOneReceipt},
		{"many receipts outlive a reopen, and expire", manyReceipts},
		{"receipts from a clock that was ahead stay, and hold up no others", receiptsFromTheFuture},
		{"each query uses its index", func(f *fixture) { queriesUseTheirIndexes(f, explain) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			test.run(open(t, create(t)))
		})
	}
}

type fixture struct {
	*testing.T
	*store.Store
	database Database
}

func open(t *testing.T, database Database) *fixture {
	f := &fixture{T: t, database: database}
	f.reopen()
	t.Cleanup(func() { f.check(f.Engine.Close()) })
	return f
}

func (f *fixture) reopen() {
	if f.Store != nil {
		f.check(f.Engine.Close())
	}
	engine, err := f.database()
	f.check(err)
	f.Store = store.New(engine)
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(fn func(store.Conn)) {
	f.Helper()
	f.check(f.Engine.Write(context.Background(), unaware(fn)))
}

func (f *fixture) read(fn func(store.Conn)) {
	f.Helper()
	f.check(f.Engine.Read(context.Background(), unaware(fn)))
}

func count(c store.Conn, table string) (n int) {
	c.Query("SELECT count(*) FROM "+table, func(_ int, row []store.Value) { n = int(row[0].Int) }, nil)
	return n
}

func (f *fixture) wantRows(table string, want int) {
	f.Helper()
	var got int
	if f.read(func(c store.Conn) { got = count(c, table) }); got != want {
		f.Errorf("%s has %d rows, want %d", table, got, want)
	}
}
