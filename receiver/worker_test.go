package receiver_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bide-dev/bide/receiver"
)

func TestOutcomes(t *testing.T) {
	for _, row := range []struct {
		name                      string
		transactional, idempotent bool
		fail                      func(*sql.Tx) error
		state                     receiver.State
		attempts                  int
		says                      string
	}{
		{name: "a failure is retried", fail: func(*sql.Tx) error { return errors.New("bad\x00 \xff") }, state: receiver.Failed, attempts: 2, says: "bad \uFFFD"},
		{name: "a permanent one is not", fail: func(*sql.Tx) error { return receiver.ErrPermanent }, state: receiver.Failed, attempts: 1, says: "will not help"},
		{name: "a panic is not repeated", fail: func(*sql.Tx) error { panic("boom") }, state: receiver.Interrupted, attempts: 1, says: "panic: boom"},
		{name: "nor is Goexit", fail: func(*sql.Tx) error { runtime.Goexit(); return nil }, state: receiver.Interrupted, attempts: 1, says: "cut off"},
		{name: "unless it is idempotent", idempotent: true, fail: func(*sql.Tx) error { panic("boom") }, state: receiver.Failed, attempts: 2, says: "boom"},
		{name: "a failed transaction is undone", transactional: true, fail: func(*sql.Tx) error { return errors.New("no") }, state: receiver.Failed, attempts: 2, says: "no"},
		{name: "so is one that panics", transactional: true, fail: func(*sql.Tx) error { panic("boom") }, state: receiver.Failed, attempts: 2, says: "boom"},
		{name: "one that the handler ended is not repeated", transactional: true, fail: (*sql.Tx).Rollback, state: receiver.Failed, attempts: 1, says: "must leave open"},
	} {
		t.Run(row.name, func(t *testing.T) {
			onBoth(t, func(s *site) {
				s.exec(createEffects)
				var mended atomic.Bool
				work := func(tx *sql.Tx) error {
					if mended.Load() {
						return nil
					}
					return row.fail(tx)
				}
				config := receiver.Config{MaxAttempts: 2, Idempotent: row.idempotent}
				if row.transactional {
					config.HandleTx = func(ctx context.Context, tx *sql.Tx, c receiver.Callback) error {
						return errors.Join(effect(ctx, tx, c), work(tx))
					}
				} else {
					config.Handle = func(context.Context, receiver.Callback) error { return work(nil) }
				}
				inbox := s.start(config)
				s.send(inbox, "occ_1", 204)
				s.await(row.state, 1)
				s.send(inbox, "occ_1", 204)
				if runs := s.list(inbox, row.state); len(runs) != 1 || runs[0].Attempts != row.attempts || !strings.Contains(runs[0].LastError, row.says) {
					s.Errorf("got %+v, want %d attempts and %q", runs, row.attempts, row.says)
				}
				s.wantCount("effects", 0)

				mended.Store(true)
				if err := inbox.Retry(s.Context(), "occ_1"); err != nil {
					s.Fatal(err)
				}
				s.await(receiver.Succeeded, 1)
				if row.transactional {
					s.wantCount("effects", 1)
				}
			})
		})
	}
}

func TestProcessesShareAnInbox(t *testing.T) {
	onBoth(t, func(s *site) {
		s.exec(createEffects)
		inboxes := []*receiver.Inbox{
			s.start(receiver.Config{HandleTx: effect}),
			s.start(receiver.Config{HandleTx: effect, DB: s.pool()}),
			s.start(receiver.Config{AcceptOnly: true, DB: s.pool()}),
		}
		var sending sync.WaitGroup
		for i := range 100 {
			for _, inbox := range inboxes {
				sending.Go(func() { s.send(inbox, fmt.Sprint("occ_", i), 204) })
			}
		}
		sending.Wait()
		s.await(receiver.Succeeded, 100)
		s.wantCount("effects", 100)
		s.wantCount("bide_inbox WHERE attempts = 1", 100)
	})
}

// gate is a handler that waits to be let through.
type gate struct{ entered, open chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 100), make(chan struct{})} }

func (g gate) handle(ctx context.Context, _ receiver.Callback) error {
	g.entered <- struct{}{}
	select {
	case <-g.open:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestShutdownFinishesWhatRunsAndLeavesTheRest(t *testing.T) {
	onBoth(t, func(s *site) {
		g := newGate()
		inbox := s.start(receiver.Config{Handle: g.handle, Concurrency: 2})
		for i := range 5 {
			s.send(inbox, fmt.Sprint("occ_", i), 204)
		}
		<-g.entered
		<-g.entered
		s.wantCount("bide_inbox WHERE state = 'running'", 2)
		closed := make(chan error)
		go func() { closed <- inbox.Close() }()
		for duplicate := (delivery{WebhookID: "occ_0"}); serve(inbox, duplicate.request("")).Code != 503; {
			runtime.Gosched()
		}
		close(g.open)
		if err := <-closed; err != nil {
			s.Fatal(err)
		}
		s.wantCount("bide_inbox WHERE state = 'succeeded'", 2)
		s.wantCount("bide_inbox WHERE state = 'pending'", 3)
		s.start(receiver.Config{Handle: nothing})
		s.await(receiver.Succeeded, 5)
	})
}

func TestShutdownOutOfTimeCancelsHandlersAndRecordsThem(t *testing.T) {
	for _, inline := range []bool{false, true} {
		t.Run(fmt.Sprint("inline=", inline), func(t *testing.T) {
			onBoth(t, func(s *site) {
				g := newGate()
				inbox := s.start(receiver.Config{Handle: g.handle, Inline: inline})
				var sending sync.WaitGroup
				defer sending.Wait()
				sending.Go(func() { s.send(inbox, "occ_1", 204) })
				<-g.entered
				ctx, cancel := context.WithCancel(s.Context())
				cancel()
				if err := inbox.Shutdown(ctx); !errors.Is(err, context.Canceled) {
					s.Errorf("got %v", err)
				}
				s.wantCount("bide_inbox WHERE state = 'interrupted'", 1)
			})
		})
	}
}

func TestRunsOfAProcessThatWentSilent(t *testing.T) {
	for _, idempotent := range []bool{false, true} {
		t.Run(fmt.Sprint("idempotent=", idempotent), func(t *testing.T) {
			onBoth(t, func(s *site) {
				g, lost := newGate(), s.pool()
				dead := s.start(receiver.Config{DB: lost, Handle: g.handle, Idempotent: idempotent, Lease: 100 * time.Millisecond})
				s.send(dead, "occ_1", 204)
				<-g.entered
				lost.Close()
				ctx, cancel := context.WithCancel(s.Context())
				cancel()
				s.Cleanup(func() { _ = dead.Shutdown(ctx) })

				// The survivor's own declaration must not count: it is not its handler that was cut off.
				var ran calls
				var log bytes.Buffer
				survivor := s.start(receiver.Config{
					Handle: ran.handle, Idempotent: !idempotent, Lease: 100 * time.Millisecond, Logger: slog.New(slog.NewTextHandler(&log, nil)),
				})
				if idempotent {
					s.await(receiver.Succeeded, 1)
					ran.want(s, "occ_1")
					return
				}
				s.await(receiver.Interrupted, 1)
				survivor.Close()
				ran.want(s)
				if !strings.Contains(log.String(), "run=occ_1 state=interrupted") {
					s.Errorf("the log lacks the parked run:\n%s", &log)
				}
			})
		})
	}
}

func TestALongHandlerKeepsItsLease(t *testing.T) {
	onBoth(t, func(s *site) {
		g := newGate()
		defer close(g.open)
		const lease = 200 * time.Millisecond
		s.send(s.start(receiver.Config{Handle: g.handle, Lease: lease}), "occ_1", 204)
		<-g.entered
		s.awaitCount(fmt.Sprint("bide_inbox WHERE state = 'running' AND state_at > ", time.Now().Add(3*lease).UnixMilli()), 1)
	})
}

func TestOverlappingTransactionsHaveOneEffect(t *testing.T) {
	s := newSite(t, "pgx")
	s.exec(createEffects)
	g := newGate()
	slow := s.start(receiver.Config{Lease: time.Hour, Concurrency: 1, HandleTx: func(ctx context.Context, tx *sql.Tx, c receiver.Callback) error {
		return errors.Join(effect(ctx, tx, c), g.handle(ctx, c))
	}})
	s.send(slow, "occ_1", 204)
	<-g.entered
	s.send(slow, "occ_1", 204) // a duplicate does not wait for the handler's transaction
	s.exec("UPDATE bide_inbox SET state_at = 0")
	s.start(receiver.Config{HandleTx: effect, Lease: 100 * time.Millisecond})
	s.await(receiver.Succeeded, 1)
	close(g.open)
	slow.Close()
	s.wantCount("effects", 1)
}
