package storetest

import (
	"context"
	"crypto/sha256"
	"strconv"
	"sync"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// receipt is the nth of a series, and expires at the instant n.
func receipt(n int) core.Receipt {
	sum := sha256.Sum256([]byte(strconv.Itoa(n)))
	return core.Receipt{Key: core.Digest(sum[:16]), Request: core.Digest(sum[16:]), Resource: core.Key(n), Expires: core.Millis(n)}
}

func (f *fixture) addReceipts(from, to int) {
	var receipts []core.Receipt
	for n := from; n <= to; n++ {
		receipts = append(receipts, receipt(n))
	}
	f.write(func(c store.Conn) { c.AddReceipts(receipts) })
}

// wantReceipts looks for a sample of the series, of which exactly those in (now, last] must be found.
func (f *fixture) wantReceipts(now, last int) {
	f.Helper()
	var keys []core.Digest
	want := 0
	for n := last + 100; n > 0; n -= 1 + min(n, max(n-now, now-n), max(n-last, last-n))/50 {
		if keys = append(keys, receipt(n).Key); n > now && n <= last {
			want++
		}
	}
	var found []core.Receipt
	f.write(func(c store.Conn) {
		found = nil
		c.FindReceipts(keys, core.Millis(now), func(r core.Receipt) { found = append(found, r) })
	})
	for _, r := range found {
		if n := int(r.Resource); r != receipt(n) || n <= now || n > last {
			f.Fatalf("found %+v at %d", r, now)
		}
	}
	if len(found) != want {
		f.Fatalf("found %d of %d receipts at %d", len(found), want, now)
	}
}

func receiptsCommitWithTheirWrite(f *fixture) {
	f.addReceipts(1, 5)
	if f.insertThen(1, func(c store.Conn) error {
		c.AddReceipts([]core.Receipt{receipt(6)})
		count(c, "receipts")
		return errGaveUp
	}) == nil {
		f.Error("the write went through")
	}
	f.wantReceipts(0, 5)
	f.addReceipts(6, 7)
	f.wantReceipts(0, 7)
	f.wantReceipts(3, 7)

	// A key whose receipt has expired, and is still stored, can be used again.
	again := receipt(5)
	again.Expires = 100
	var found []core.Receipt
	for range 2 {
		f.write(func(c store.Conn) {
			if c.FindReceipts([]core.Digest{again.Key}, 50, func(r core.Receipt) { found = append(found, r) }); found == nil {
				c.AddReceipts([]core.Receipt{again})
			}
		})
	}
	if len(found) != 1 || found[0] != again {
		f.Errorf("found %+v", found)
	}
}

func racersLeaveOneReceipt(f *fixture) {
	r := receipt(1)
	r.Expires = core.Horizon
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			if err := f.Write(context.Background(), func(tx *store.Tx) error {
				if len(tx.FindReceipts([]core.Digest{r.Key})) == 0 {
					tx.AddReceipts(r)
				}
				return nil
			}); err != nil {
				f.Error(err)
			}
		})
	}
	racers.Wait()
	f.wantRows("receipts", 1)
}

// manyReceipts goes past 131,072, where the embedded engine moves its index to disk.
func manyReceipts(f *fixture) {
	const many, step = 135_000, 15_000
	for n := 0; n < many; n += step {
		f.addReceipts(n+1, n+step)
	}
	// The write that would have moved it fails, and then the process ends.
	_ = f.insertThen(1, failures["an error"])
	for range 2 {
		f.reopen()
		f.wantReceipts(0, many)
	}
	for _, now := range []int{1000, many - 1000, many} {
		for removed := step; removed > 0; {
			f.write(func(c store.Conn) { removed = c.ExpireReceipts(core.Millis(now), step) })
			if removed > step {
				f.Fatalf("one step removed %d", removed)
			}
		}
		f.wantRows("receipts", many-now)
		f.wantReceipts(now, many)
		f.reopen()
		f.wantReceipts(now, many)
	}
	f.addReceipts(many+1, many+10)
	f.reopen()
	f.wantReceipts(many, many+10)
}

func receiptsFromTheFuture(f *fixture) {
	const year = int(365 * core.Day)
	f.addReceipts(year+1, year+25)
	for n := 1; n <= 10; n++ {
		f.addReceipts(n, n)
		f.write(func(c store.Conn) { c.ExpireReceipts(core.Millis(n), 10) })
	}
	for range 5 {
		f.write(func(c store.Conn) { c.ExpireReceipts(10, 10) })
	}
	f.wantRows("receipts", 25)
	f.wantReceipts(year, year+25)
}
