package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/model"
)

// fault answers in the server's place. It may call forward first.
type fault func(w http.ResponseWriter, forward func())

func loseAnswer(_ http.ResponseWriter, forward func()) { forward(); panic(http.ErrAbortHandler) }

func refuse(status int, code model.Code) fault {
	return func(w http.ResponseWriter, _ func()) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"code":%q,"detail":"No."}`, code)
	}
}

// behind returns a client whose first requests meet faults, and what it has sent.
func (f fixture) behind(t *testing.T, faults ...fault) (*client.Client, func() []string) {
	var mu sync.Mutex
	var sent []string
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(f.server.URL)))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		mu.Lock()
		n := len(sent)
		sent = append(sent, fmt.Sprint(r.URL, r.Header["Idempotency-Key"], string(body)))
		mu.Unlock()
		if n == 0 || n > len(faults) {
			proxy.ServeHTTP(w, r)
			return
		}
		faults[n-1](w, func() { proxy.ServeHTTP(httptest.NewRecorder(), r) })
	}))
	t.Cleanup(front.Close)
	c := client.New(client.Config{BaseURL: front.URL, APIKey: f.server.Token, RetryDelay: time.Millisecond, MaxRetries: 3})
	must(c.Clock.Read(t.Context())) // Go's transport resends only on a connection that it has used.
	return c, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(sent[1:])
	}
}

func TestWhatIsSentAgain(t *testing.T) {
	f, ctx := start(t), t.Context()
	id := must(f.Schedules.Create(ctx, model.ScheduleInput{Trigger: model.Trigger{EverySeconds: new(3600)}, URL: f.sink.URL})).Schedule.ID
	type action func(*client.Client) error
	failure := func(_ any, err error) error { return err }
	create := func(c *client.Client) error { return failure(c.Schedules.Create(ctx, f.inAnHour())) }
	batch := func(c *client.Client) error {
		return failure(c.Schedules.Batch(ctx, model.Batch{Items: []model.BatchItem{{ScheduleInput: f.inAnHour()}, {ScheduleInput: f.inAnHour()}}}))
	}
	rawBatch := func(c *client.Client) error {
		return failure(c.Do(ctx, "schedules.batch", client.Request{Body: []byte(`{"items":[{"delaySeconds":3600,"url":"` + f.sink.URL + `"}]}`)}))
	}
	read := func(c *client.Client) error { return failure(c.Schedules.Read(ctx, id)) }
	run := func(c *client.Client) error {
		return failure(c.Schedules.Run(ctx, id, client.Header("Idempotency-Key", "would-make-go-resend")))
	}
	busy, limited := refuse(503, model.ServiceUnavailable), refuse(429, model.RateLimited)
	tests := []struct {
		name            string
		do              action
		faults          []fault
		wantSent, wantN int
		wantErr         error
		wantCode        model.Code
	}{
		{name: "a create whose answers are lost makes one", do: create, faults: []fault{loseAnswer, loseAnswer, loseAnswer}, wantSent: 4, wantN: 1},
		{name: "a create outlasts passing refusals", do: create, faults: []fault{busy, limited, refuse(502, "")}, wantSent: 4, wantN: 1},
		{name: "retries run out", do: create, faults: []fault{busy, busy, busy, busy}, wantSent: 4, wantCode: model.ServiceUnavailable},
		{name: "a bug is not retried", do: create, faults: []fault{refuse(500, model.Internal)}, wantSent: 1, wantCode: model.Internal},
		{name: "a redirect is not followed", do: create, faults: []fault{refuse(307, "")}, wantSent: 1, wantErr: client.ErrUnexpectedResponse},
		{name: "a page is no success", do: run, faults: []fault{refuse(200, "")}, wantSent: 1, wantErr: client.ErrUnexpectedResponse},
		{name: "a batch whose answer is lost makes each once", do: batch, faults: []fault{loseAnswer}, wantSent: 2, wantN: 2},
		{name: "a raw batch without keys goes once", do: rawBatch, faults: []fault{loseAnswer}, wantSent: 1, wantN: 1, wantErr: client.ErrNoAnswer},
		{name: "a read is retried", do: read, faults: []fault{busy, loseAnswer}, wantSent: 3},
		{name: "a run whose answer is lost goes once", do: run, faults: []fault{loseAnswer}, wantSent: 1, wantErr: client.ErrNoAnswer},
		{name: "a run that may have been stored goes once", do: run, faults: []fault{busy}, wantSent: 1, wantCode: model.ServiceUnavailable},
		{name: "a run that was turned away goes again", do: run, faults: []fault{limited}, wantSent: 2},
	}
	count := func() int { return len(collect(f.Schedules.All(ctx, model.ScheduleQuery{}))) }
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c, sent := f.behind(t, tt.faults...)
			before := count()
			if err := tt.do(c); client.Code(err) != tt.wantCode || (tt.wantCode == "" && !errors.Is(err, tt.wantErr)) {
				t.Errorf("got %v", err)
			}
			if len(sent()) != tt.wantSent || len(slices.Compact(sent())) != 1 || count()-before != tt.wantN {
				t.Errorf("made %d schedules, want %d, by sending %q", count()-before, tt.wantN, sent())
			}
		})
	}
}

func TestAFailedCreateCanBeResumedByItsKey(t *testing.T) {
	f, ctx := start(t), t.Context()
	c, _ := f.behind(t, slices.Repeat([]fault{loseAnswer}, 4)...)
	batch := model.Batch{Items: []model.BatchItem{{ScheduleInput: f.inAnHour()}}}
	_, err := c.Schedules.Batch(ctx, batch)
	failed, ok := errors.AsType[*client.Error](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	if result := must(c.Schedules.Batch(ctx, batch, client.IdempotencyKey(failed.IdempotencyKey))).Results[0]; !result.Replayed {
		t.Errorf("got %+v", result)
	}
}

type limitedFor string

func (after limitedFor) RoundTrip(*http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Retry-After", string(after))
	refuse(http.StatusTooManyRequests, model.RateLimited)(w, nil)
	return w.Result(), nil
}

func TestWaits(t *testing.T) {
	tests := []struct {
		name, retryAfter string
		least, most      time.Duration
	}{
		{name: "back-off doubles", least: 375 * time.Millisecond, most: 750 * time.Millisecond},
		{name: "Retry-After is honoured", retryAfter: "7", least: 14 * time.Second, most: 15 * time.Second},
		{name: "the context ends a wait", retryAfter: "50", least: 20 * time.Second, most: 20 * time.Second},
		{name: "a long wait is left to the caller", retryAfter: "3600"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
				defer cancel()
				began := time.Now()
				_, err := client.New(client.Config{MaxRetries: 2, HTTPClient: &http.Client{Transport: limitedFor(tt.retryAfter)}}).Clock.Read(ctx)
				if waited := time.Since(began); waited < tt.least || waited > tt.most || client.Code(err) != model.RateLimited {
					t.Errorf("waited %v for %v", waited, err)
				}
			})
		})
	}
}

func TestConnectionsAreKeptUnderConcurrency(t *testing.T) {
	const callers = 32
	var addresses sync.Map
	var arrived sync.WaitGroup
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		addresses.Store(r.RemoteAddr, true)
		arrived.Done()
		arrived.Wait()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}))
	defer front.Close()
	c := client.New(client.Config{BaseURL: front.URL})
	for range 5 {
		arrived.Add(callers)
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() { must(c.Clock.Read(t.Context())) })
		}
		calls.Wait()
	}
	n := 0
	for range addresses.Range {
		n++
	}
	if n != callers {
		t.Errorf("%d callers used %d connections", callers, n)
	}
}
