package sqlite

import (
	"testing"

	lib "modernc.org/sqlite/lib"

	"github.com/bide-dev/bide/internal/store"
)

func TestNoConnectionTakesTheOthersCache(t *testing.T) {
	const rows, lookups = 1000, 200
	e, err := Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for round := range 20 {
		check(e.Write(t.Context(), func(c store.Conn) error {
			for i := range rows {
				c.Exec("INSERT INTO payloads VALUES ($1, 0, 0, zeroblob(3000))", round*rows+i)
			}
			return nil
		}))
		for name, transact := range map[string]func(func(store.Conn) error) error{
			"a reader":   func(fn func(store.Conn) error) error { return e.Read(t.Context(), fn) },
			"the writer": func(fn func(store.Conn) error) error { return e.Write(t.Context(), fn) },
		} {
			check(transact(func(c store.Conn) error {
				c.(*conn).status(lib.SQLITE_DBSTATUS_CACHE_MISS)
				for range lookups {
					c.Query("SELECT schedule FROM payloads WHERE id = 1", func(int, []store.Value) {}, nil)
				}
				if misses := c.(*conn).status(lib.SQLITE_DBSTATUS_CACHE_MISS); misses > 10 {
					t.Errorf("in round %d, %s read %d pages to find one row %d times", round, name, misses, lookups)
				}
				c.Query("SELECT sum(schedule) FROM payloads WHERE id < 400", func(int, []store.Value) {}, nil)
				return nil
			}))
		}
	}
}
