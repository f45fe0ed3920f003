package storetest

import (
	"bytes"
	"context"
	"errors"
	"math"
	"sync"

	"github.com/bide-dev/bide/internal/store"
)

var (
	payloads = &store.Table{Name: "payloads", Keys: 1, Columns: []store.Column{{Name: "id"}, {Name: "schedule"}, {Name: "retired_at"}, {Name: "data", Type: store.Blob}}}

	errGaveUp = errors.New("gave up")
)

func row(id, number int64, data []byte) []store.Value {
	return []store.Value{{Int: id}, {Int: number}, {}, {Bytes: data}}
}

func fetch(c store.Conn, id int64, lock store.Lock) (number int64, data []byte) {
	c.Fetch(payloads, []store.Value{{Int: id}}, lock, func(row []store.Value) { number, data = row[1].Int, bytes.Clone(row[3].Bytes) })
	c.Wait()
	return number, data
}

func valuesComeBack(f *fixture) {
	numbers := []int64{math.MaxInt64, math.MinInt64, 0, 0, 1}
	data := [][]byte{[]byte("\x00\xff'$1"), nil, bytes.Repeat([]byte{0}, 300<<10), nil, []byte("a")}
	f.write(func(c store.Conn) {
		var rows []store.Value
		for i := range numbers {
			rows = append(rows, row(int64(i), numbers[i], data[i])...)
		}
		c.Insert(payloads, append(rows, row(9, 9, nil)...))
		c.Update(payloads, row(4, 2, []byte("b")))
		c.Delete(payloads, []store.Value{{Int: 9}, {Int: 10}})
		if n := count(c, "payloads"); n != len(numbers) {
			f.Errorf("a write sees %d of its own rows", n)
		}
	})
	numbers[4], data[4] = 2, []byte("b")
	f.reopen()
	f.read(func(c store.Conn) {
		for i := range numbers {
			if number, got := fetch(c, int64(i), store.NoLock); number != numbers[i] || !bytes.Equal(got, data[i]) {
				f.Errorf("row %d has %d and %.20q", i, number, got)
			}
		}
	})
}

// failures are the ways in which a write can go wrong after it has written.
var failures = map[string]func(store.Conn) error{
	"an error":           func(store.Conn) error { return errGaveUp },
	"an error when sent": func(c store.Conn) error { count(c, "payloads"); return errGaveUp },
	"a panic":            func(store.Conn) error { panic(errGaveUp) },
	"Fail":               unaware(func(c store.Conn) { c.Fail(errGaveUp) }),
	"bad SQL":            unaware(func(c store.Conn) { count(c, "nowhere") }),
	"a duplicate key":    unaware(func(c store.Conn) { c.Insert(payloads, append(row(-1, 0, nil), row(-1, 0, nil)...)) }),
}

// unaware reports no error, whatever fn meets with.
func unaware(fn func(store.Conn)) func(store.Conn) error {
	return func(c store.Conn) error { fn(c); return nil }
}

func (f *fixture) insertThen(id int64, then func(store.Conn) error) error {
	return f.Engine.Write(context.Background(), func(c store.Conn) error {
		c.Insert(payloads, row(id, 0, nil))
		return then(c)
	})
}

func failureRollsBack(f *fixture) {
	for name, fail := range failures {
		err := f.insertThen(1, fail)
		if err == nil || errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrRace) != (name == "a duplicate key") {
			f.Errorf("%s: got %v", name, err)
		}
		f.wantRows("payloads", 0)
	}
	f.check(f.Engine.Ping(context.Background()))
}

func badWriteFailsAlone(f *fixture) {
	var writes sync.WaitGroup
	var id int64
	for range 10 {
		for name, fail := range failures {
			id++
			good := id
			writes.Go(func() {
				if err := f.insertThen(good, func(store.Conn) error { return nil }); err != nil {
					f.Errorf("a good write beside %s: %v", name, err)
				}
			})
			writes.Go(func() {
				if f.insertThen(good+1000, fail) == nil {
					f.Errorf("%s went unreported", name)
				}
			})
		}
	}
	writes.Wait()
	f.wantRows("payloads", int(id))
	f.wantRows("payloads WHERE id > 1000", 0)
}

func locksLoseNoUpdate(f *fixture) {
	const writers = 40
	for id, lock := range []store.Lock{store.Exclusive, store.Sole} {
		f.write(func(c store.Conn) { c.Insert(payloads, row(int64(id), 0, nil)) })
		var writes sync.WaitGroup
		for range writers {
			writes.Go(func() {
				f.write(func(c store.Conn) {
					n, _ := fetch(c, int64(id), lock)
					c.Update(payloads, row(int64(id), n+1, nil))
				})
			})
		}
		writes.Wait()
	}
	f.wantRows("payloads WHERE schedule = 40", 2)
}

func readSeesOneSnapshot(f *fixture) {
	f.read(func(c store.Conn) {
		before := count(c, "payloads")
		f.write(func(c store.Conn) { c.Insert(payloads, row(1, 0, nil)) })
		if after := count(c, "payloads"); after != before {
			f.Errorf("the read saw %d rows and then %d", before, after)
		}
	})
	f.wantRows("payloads", 1)
}
