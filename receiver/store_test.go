package receiver_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bide-dev/bide/receiver"
)

func TestSetUpErrors(t *testing.T) {
	for _, row := range []struct {
		name   string
		change func(*receiver.Config)
		says   string
	}{
		{"no secret", func(c *receiver.Config) { c.Secrets = nil }, "secret is empty"},
		{"a blank secret", func(c *receiver.Config) { c.Secrets = []string{secret, "\n"} }, "secret is empty"},
		{"no database", func(c *receiver.Config) { c.DB = nil }, "set DB"},
		{"a database in memory", func(c *receiver.Config) { c.DB = must(sql.Open("sqlite", ":memory:")) }, "must be a file"},
		{"no handler", func(c *receiver.Config) { c.Handle = nil }, "set Handle or HandleTx"},
		{"two handlers", func(c *receiver.Config) { c.HandleTx = effect }, "not both"},
		{"a handler that would never run", func(c *receiver.Config) { c.AcceptOnly = true }, "AcceptOnly"},
		{"SQL as a table name", func(c *receiver.Config) { c.Table = "x; DROP TABLE y" }, "table name"},
		{"days as nanoseconds", func(c *receiver.Config) { c.Retention = 30 }, "time.Second"},
		{"negative concurrency", func(c *receiver.Config) { c.Concurrency = -1 }, "negative"},
		{"a JSONPath", func(c *receiver.Config) { c.IDPath = "$.id" }, "joined by dots"},
	} {
		t.Run(row.name, func(t *testing.T) {
			config := receiver.Config{DB: newSite(t, "sqlite").db, Secrets: []string{secret}, Handle: nothing}
			row.change(&config)
			if _, err := receiver.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), row.says) {
				t.Errorf("got %v, want %q", err, row.says)
			}
		})
	}
}

func TestProcessesCreateTheTablesTogetherAndRefuseAnotherFormat(t *testing.T) {
	onBoth(t, func(s *site) {
		var starting sync.WaitGroup
		for range 6 {
			starting.Go(func() {
				if _, err := receiver.OpenStore(s.Context(), receiver.Config{DB: s.pool()}); err != nil {
					s.Error(err)
				}
			})
		}
		starting.Wait()
		s.exec("UPDATE bide_inbox_format SET version = 2")
		if _, err := receiver.OpenStore(s.Context(), receiver.Config{DB: s.db}); err == nil || !strings.Contains(err.Error(), "format 2") {
			s.Errorf("got %v", err)
		}
	})
}

func TestCommitsAreDurableWhateverThePoolSays(t *testing.T) {
	onBoth(t, func(s *site) {
		option, query, want := "?_pragma=synchronous(OFF)", "PRAGMA synchronous", "2"
		if s.driver == "pgx" {
			option, query, want = "&synchronous_commit=off", "SHOW synchronous_commit", "on"
		}
		s.source += option
		var got string
		s.send(s.start(receiver.Config{DB: s.pool(), Inline: true, HandleTx: func(_ context.Context, tx *sql.Tx, _ receiver.Callback) error {
			return tx.QueryRow(query).Scan(&got)
		}}), "occ_1", 204)
		if got != want {
			s.Errorf("%s is %q, want %q", query, got, want)
		}
	})
}

func TestHandlersWriteThroughTheSamePool(t *testing.T) {
	for _, limit := range []int{0, 1} {
		t.Run(fmt.Sprintf("MaxOpenConns=%d", limit), func(t *testing.T) {
			onBoth(t, func(s *site) {
				s.db.SetMaxOpenConns(limit)
				s.exec(createEffects)
				inbox := s.start(receiver.Config{MaxAttempts: 1, Handle: func(ctx context.Context, c receiver.Callback) error {
					_, err := s.db.ExecContext(ctx, "INSERT INTO effects VALUES ($1)", c.RunKey)
					return err
				}})
				for i := range 60 {
					s.send(inbox, fmt.Sprint("occ_", i), 204)
				}
				s.awaitCount("bide_inbox WHERE state IN ('pending', 'running')", 0)
				s.wantCount("effects", 60)
			})
		})
	}
}

func TestAFailingStoreAnswers503AndRecovers(t *testing.T) {
	onBoth(t, func(s *site) {
		var ran calls
		started, finish := make(chan struct{}, 2), make(chan struct{})
		inbox := s.start(receiver.Config{Handle: func(ctx context.Context, c receiver.Callback) error {
			started <- struct{}{}
			<-finish
			return ran.handle(ctx, c)
		}})
		s.send(inbox, "occ_before", 204)
		<-started
		s.exec("ALTER TABLE bide_inbox RENAME TO away")
		close(finish)
		s.send(inbox, "occ_during", 503)
		s.exec("ALTER TABLE away RENAME TO bide_inbox")
		s.send(inbox, "occ_during", 204)
		s.await(receiver.Succeeded, 2)
		ran.want(s, "occ_before", "occ_during")
	})
}

func TestOnlyOldSuccessesAreForgotten(t *testing.T) {
	onBoth(t, func(s *site) {
		inbox := s.start(receiver.Config{Handle: func(_ context.Context, c receiver.Callback) error {
			if c.RunKey == "occ_parked" {
				return receiver.ErrPermanent
			}
			return nil
		}})
		for _, key := range []string{"occ_old", "occ_recent", "occ_parked"} {
			s.send(inbox, key, 204)
		}
		s.await(receiver.Succeeded, 2)
		s.await(receiver.Failed, 1)
		s.wantCount("bide_inbox WHERE body IS NOT NULL", 1)
		const day = 24 * time.Hour
		s.exec("UPDATE bide_inbox SET state_at = state_at - $1", (29 * day).Milliseconds())
		s.exec("UPDATE bide_inbox SET state_at = state_at - $1 WHERE run_key <> 'occ_recent'", (2 * day).Milliseconds())
		s.start(receiver.Config{Handle: nothing})
		s.awaitCount("bide_inbox", 2)
		s.wantCount("bide_inbox WHERE run_key IN ('occ_recent', 'occ_parked')", 2)
	})
}

func TestListPagesThroughRunsThatShareAMoment(t *testing.T) {
	onBoth(t, func(s *site) {
		inbox := s.start(receiver.Config{AcceptOnly: true})
		var sending sync.WaitGroup
		for i := range 1100 {
			sending.Go(func() { s.send(inbox, fmt.Sprint("occ_", i), 204) })
		}
		sending.Wait()
		runs, keys := s.list(inbox), map[string]bool{}
		for _, run := range runs {
			keys[run.RunKey] = true
		}
		if len(runs) != 1100 || len(keys) != 1100 {
			s.Errorf("listed %d runs with %d keys, want 1100", len(runs), len(keys))
		}
		if err := inbox.Retry(s.Context(), "occ_1"); !errors.Is(err, receiver.ErrNotParked) {
			s.Errorf("retrying a pending run: %v", err)
		}
		if err := inbox.Retry(s.Context(), "occ_none"); !errors.Is(err, receiver.ErrUnknownRun) {
			s.Errorf("retrying an unknown run: %v", err)
		}
	})
}

func TestAListLeavesOutWhatItsLoopParksAgain(t *testing.T) {
	onBoth(t, func(s *site) {
		verdicts := make(chan error, 2)
		verdicts <- receiver.ErrPermanent
		verdicts <- receiver.ErrInterrupted
		close(verdicts)
		inbox := s.start(receiver.Config{Handle: func(context.Context, receiver.Callback) error { return <-verdicts }})
		s.send(inbox, "occ_1", 204)
		s.await(receiver.Failed, 1)
		listed := 0
		for run, err := range inbox.List(s.Context(), receiver.Failed, receiver.Interrupted) {
			if listed++; listed > 1 {
				s.Fatalf("listed again: %+v", run)
			}
			if err := errors.Join(err, inbox.Retry(s.Context(), run.RunKey)); err != nil {
				s.Fatal(err)
			}
			s.await(receiver.Interrupted, 1)
		}
		if next := s.list(inbox, receiver.Interrupted); listed != 1 || len(next) != 1 {
			s.Errorf("listed %d runs and then %d, want 1 each time", listed, len(next))
		}
		s.exec("UPDATE bide_inbox SET state_at = state_at + $1", time.Hour.Milliseconds())
		if len(s.list(inbox, receiver.Interrupted)) != 1 {
			s.Error("a run that was parked before the clock was set back is left out")
		}
	})
}
