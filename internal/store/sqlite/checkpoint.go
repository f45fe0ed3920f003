package sqlite

import (
	"log/slog"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bide-dev/bide/internal/store"
)

const (
	// checkpointPages is how much is written between checkpoints.
	checkpointPages = 4000
	// fewPages is as much as the writer copies in the time of a commit or two.
	fewPages = 400
	// longLog is the length, in pages, at which the writer waits a moment for readers so that the log can start again.
	longLog = 4 * checkpointPages
)

// checkpointer copies the write-ahead log into the database beside the writer,
// which then has only the last few pages to copy before the log starts again.
// SQLite's own checkpoints would make a commit wait for all of them.
type checkpointer struct {
	wanted  chan struct{}
	copied  atomic.Bool
	running sync.WaitGroup
	// written counts pages since the last checkpoint, and asked is set until the next is done.
	written int
	asked   bool
}

func (k *checkpointer) start(c *conn) {
	k.wanted = make(chan struct{}, 1)
	k.running.Go(func() {
		defer c.close()
		for range k.wanted {
			catchUp(c.handle)
			k.copied.Store(true)
		}
	})
}

// catchUp copies the log, and then what was written meanwhile, until little is left or it gains no more.
func catchUp(h *handle) {
	for before, behind := int64(0), int64(math.MaxInt64); behind > fewPages; {
		length := checkpoint(h, "PASSIVE")
		// SQLite syncs the database only after copying the log's last page, which would leave all of that to the writer.
		if !h.syncDatabase() {
			abandon()
		}
		if length-before >= behind {
			return
		}
		before, behind = length, length-before
	}
}

func (k *checkpointer) stop() {
	if k.wanted != nil {
		close(k.wanted)
		k.running.Wait()
	}
}

// between is the writer's part, between two transactions.
func (k *checkpointer) between(writer *handle) {
	if k.wanted == nil {
		return // A visitor leaves this to the server.
	}
	if k.written += writer.pagesWritten(); k.written >= checkpointPages && !k.asked {
		k.asked = true
		k.wanted <- struct{}{}
	}
	if !k.copied.Swap(false) {
		return
	}
	if k.written, k.asked = 0, false; checkpoint(writer, "PASSIVE") > longLog {
		writer.waitUpTo(20 * time.Millisecond)
		checkpoint(writer, "RESTART")
		writer.waitUpTo(patience)
	}
}

// checkpoint returns the log's length. One that fails to write, on a full disk say, loses nothing: the next does its work.
func checkpoint(h *handle, mode string) (pages int64) {
	s, err := h.prepare("PRAGMA wal_checkpoint(" + mode + ")")
	if err == nil && s.run(func(row []store.Value) bool { pages = row[1].Int; return true }) != nil && h.failedToSync() {
		abandon()
	}
	return pages
}

// abandon ends the process with the log intact. After a failed sync the system may drop
// pages that SQLite counts as copied, and report success the next time. A start copies them all again.
func abandon() {
	slog.Error("stopping, because the disk failed to sync the store; nothing is lost, so check the disk and start again", "file", File)
	os.Exit(1)
}
