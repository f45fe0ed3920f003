package postgres

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// databaseClock tells the database's time without asking each time. It counts
// from a reading on this machine's monotonic clock, and errs behind, so that nothing fires early.
type databaseClock struct{ reading atomic.Pointer[reading] }

type reading struct{ database, received time.Time }

func (c *databaseClock) now() time.Time {
	r := c.reading.Load()
	return r.database.Add(time.Since(r.received))
}

// sample takes a new reading, unless it was slow to come and the last one still agrees with it.
func (c *databaseClock) sample(ctx context.Context, pool *pgxpool.Pool) error {
	var r reading
	asked := time.Now()
	if err := pool.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&r.database); err != nil {
		return err
	}
	r.received = time.Now()
	if c.reading.Load() != nil {
		trip := r.received.Sub(asked)
		if ahead := c.now().Sub(r.database); ahead > 0 && ahead < trip && trip > time.Millisecond {
			return nil
		}
	}
	c.reading.Store(&r)
	return nil
}
