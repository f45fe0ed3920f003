package receiver_test

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"testing"

	"github.com/bide-dev/bide/receiver"
)

func TestInlineWorksBeforeItAnswers(t *testing.T) {
	onBoth(t, func(s *site) {
		s.exec(createEffects)
		broken, calls := errors.New("not yet"), 0
		inbox := s.start(receiver.Config{Inline: true, MaxAttempts: 1, HandleTx: func(ctx context.Context, tx *sql.Tx, c receiver.Callback) error {
			if calls++; c.RunAttempt != calls || c.Attempt != 1 {
				s.Errorf("call %d has RunAttempt %d and Attempt %d", calls, c.RunAttempt, c.Attempt)
			}
			return errors.Join(effect(ctx, tx, c), broken)
		}})
		s.send(inbox, "occ_1", 500)
		s.send(inbox, "occ_1", 500)
		s.wantCount("effects", 0)
		broken = nil
		var sending sync.WaitGroup
		for range 8 {
			sending.Go(func() {
				s.send(inbox, "occ_1", 204)
				s.wantCount("effects", 1)
			})
		}
		sending.Wait()
	})
}

func TestInlineDoesNotVouchForARunUnderWay(t *testing.T) {
	onBoth(t, func(s *site) {
		g := newGate()
		inbox := s.start(receiver.Config{Inline: true, Handle: func(ctx context.Context, c receiver.Callback) error {
			return errors.Join(g.handle(ctx, c), errors.New("failed after all"))
		}})
		var sending sync.WaitGroup
		sending.Go(func() { s.send(inbox, "occ_1", 500) })
		<-g.entered
		impatient, cancel := context.WithCancel(s.Context())
		cancel()
		if w := serve(inbox, delivery{WebhookID: "occ_1"}.request("").WithContext(impatient)); w.Code != 503 {
			s.Errorf("a duplicate was answered %d, want 503", w.Code)
		}
		close(g.open)
		sending.Wait()
	})
}

func TestInlineRetriesAParkedRunOnlyWhenTold(t *testing.T) {
	onBoth(t, func(s *site) {
		var ran calls
		result := receiver.ErrInterrupted
		inbox := s.start(receiver.Config{Inline: true, Handle: func(ctx context.Context, c receiver.Callback) error {
			return errors.Join(ran.handle(ctx, c), result)
		}})
		s.send(inbox, "occ_1", 204)
		s.send(inbox, "occ_1", 204)
		ran.want(s, "occ_1")
		for _, result = range []error{errors.New("still broken"), nil} {
			if err := inbox.Retry(s.Context(), "occ_1"); !errors.Is(err, result) {
				s.Errorf("Retry = %v, want %v", err, result)
			}
		}
		s.wantCount("bide_inbox WHERE state = 'succeeded'", 1)
	})
}
