package sqlite

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/bide-dev/bide/internal/store"
)

const (
	// checkpointPages is how much is written between checkpoints.
	checkpointPages = 2000
	// longLog is the length, in pages, at which the writer waits a moment for readers so that the log can start again.
	longLog = 8 * checkpointPages
)

// checkpointer copies the write-ahead log into the database beside the writer,
// which then has only the last few pages to copy before the log starts again.
// SQLite's own checkpoints would make a commit wait for all of them.
type checkpointer struct {
	wanted  chan struct{}
	copied  atomic.Bool
	running sync.WaitGroup
	// written counts pages since the last checkpoint was asked for.
	written int
}

func (k *checkpointer) start(c *conn) {
	k.wanted = make(chan struct{}, 1)
	k.running.Go(func() {
		defer c.close()
		for range k.wanted {
			checkpoint(c.handle, "PASSIVE")
			k.copied.Store(true)
		}
	})
}

func (k *checkpointer) stop() {
	if k.wanted != nil {
		close(k.wanted)
		k.running.Wait()
	}
}

// between is the writer's part, between two transactions.
func (k *checkpointer) between(writer *handle) {
	if k.copied.Swap(false) && checkpoint(writer, "PASSIVE") > longLog {
		writer.waitUpTo(20 * time.Millisecond)
		checkpoint(writer, "RESTART")
		writer.waitUpTo(patience)
	}
	if k.written += writer.pagesWritten(); k.written >= checkpointPages {
		k.written = 0
		select {
		case k.wanted <- struct{}{}:
		default:
		}
	}
}

// checkpoint returns the log's length. One that fails, on a full disk say, loses nothing: the next does its work.
func checkpoint(h *handle, mode string) (pages int64) {
	if s, err := h.prepare("PRAGMA wal_checkpoint(" + mode + ")"); err == nil {
		_ = s.run(func(row []store.Value) bool { pages = row[1].Int; return true })
	}
	return pages
}
