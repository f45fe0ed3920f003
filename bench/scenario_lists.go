package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

const (
	needles      = 50 // of each rare kind; a page's worth
	pendingEvery = 5  // the rest of the schedules have run
	samples      = 21
)

// A history is a store whose oldest rows are the rare ones that filters look for.
type history struct {
	endpoint string
	size     int
	words    []string // the placeholders in lookups, each followed by its value
}

// lists measures every lookup at 10,000 schedules, and again at 1,000,000.
func lists(b *bench) error {
	h, err := plantNeedles(b)
	if err != nil {
		return err
	}
	for _, stage := range []struct {
		name, plain string
		size        int
	}{{"lists-10k/", "", 10_000}, {"lists-1m/", "lists-10k/", 1_000_000}} {
		row := func(name string, m measurement) {
			if stage.plain == "" {
				b.row(stage.name+name, "", m)
			} else {
				b.row(stage.name+name, stage.plain+name, m)
			}
		}
		from := h.size
		if err := h.grow(b, max(scaled(stage.size), from+samples*pendingEvery)); err != nil {
			return err
		}
		ids, err := h.pendingSince(b, from)
		if err != nil {
			return err
		}
		words := strings.NewReplacer(h.words...)
		for _, l := range lookups {
			row(l.name, func(b *bench, r *result) error { return l.measure(b, r, words.Replace(l.what)) })
		}
		row("update", func(b *bench, r *result) error {
			return timed(samples, r, func(i int) error {
				return b.client.call(http.MethodPatch, "/v1/schedules/"+ids[i], `{"delaySeconds":172800,"data":1}`, nil)
			})
		})
		row("cancel", func(b *bench, r *result) error {
			return timed(samples, r, func(i int) error { return b.client.call(http.MethodPost, "/v1/schedules/"+ids[i]+"/cancel", "", nil) })
		})
	}
	return nil
}

// plantNeedles has another key create schedules that fail, and some that are then paused.
func plantNeedles(b *bench) (*history, error) {
	var issued struct {
		Key   struct{ ID string }
		Token string
	}
	if err := b.client.call(http.MethodPost, "/v1/keys", `{"name":"rare","scopes":["admin"]}`, &issued); err != nil {
		return nil, err
	}
	gone, goneErr := b.receiver(gonePath, 0)
	quiet, quietErr := b.receiver(quietPath, 0)
	if err := errors.Join(goneErr, quietErr); err != nil {
		return nil, err
	}
	if err := newClient(b.client.addr, issued.Token, "").createBatch(0, 2*needles, func(body []byte, i int) []byte {
		if i < needles {
			return b.client.dueNow(gone)(fmt.Appendf(body, `"labels":{"kind":"rare","tier":"common"},`), i)
		}
		body = fmt.Appendf(body, `"name":"rare-%d","labels":{"kind":"held"},`, i-needles)
		return b.client.appendSchedule(body, quiet, `"delaySeconds":86400`, i, time.Now())
	}); err != nil {
		return nil, err
	}
	if err := b.client.call(http.MethodPost, "/v1/schedules/bulk", `{"action":"pause","filter":{"label":["kind:held"]}}`, nil); err != nil {
		return nil, err
	}
	var failed listing
	var err error
	if waitErr := b.stack.await("the failures", func() bool {
		err = b.client.call(http.MethodGet, "/v1/occurrences?state=terminal_failed", "", &failed)
		return err != nil || len(failed.Items) == needles
	}); waitErr != nil || err != nil {
		return nil, errors.Join(waitErr, err)
	}
	b.sink.counted.Store(0)
	return &history{endpoint: quiet, words: []string{
		"{endpoint}", gone, "{busy}", quiet, "{key}", issued.Key.ID, "{schedule}", failed.Items[0].Schedule, "{occurrence}", failed.Items[0].ID,
		"{then}", time.Now().UTC().Format(time.RFC3339Nano),
	}}, nil
}

// grow adds named and labelled schedules, and waits until those that are due have run.
func (h *history) grow(b *bench, size int) error {
	size -= size % pendingEvery
	if err := b.fill(h.size, size, func(body []byte, i int) []byte {
		trigger := atOnce
		if i%pendingEvery == 0 {
			trigger = at(time.Now().Add(time.Hour + rand.N(30*day)))
		}
		body = fmt.Appendf(body, `"name":"job-%d","labels":{"tier":"common"},`, i)
		return b.client.appendSchedule(body, h.endpoint, trigger, i, time.Now())
	}); err != nil {
		return err
	}
	h.size = size
	err := b.awaitCount(&b.sink.counted, size-size/pendingEvery)
	b.sleep(500 * time.Millisecond) // for the target's last writes
	return err
}

// pendingSince picks pending schedules, evenly spread over those numbered from on.
func (h *history) pendingSince(b *bench, from int) (ids []string, err error) {
	step := (h.size - from) / pendingEvery / samples * pendingEvery
	for i := range samples {
		var found listing
		name := fmt.Sprint("job-", from+i*step)
		if err := b.client.call(http.MethodGet, "/v1/schedules?name="+name, "", &found); err != nil {
			return nil, err
		}
		if len(found.Items) != 1 {
			return nil, fmt.Errorf("%d schedules are named %s", len(found.Items), name)
		}
		ids = append(ids, found.Items[0].ID)
	}
	return ids, nil
}
