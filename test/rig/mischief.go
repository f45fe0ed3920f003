//go:build linux

package rig

import (
	"context"
	"database/sql"
	"hash/fnv"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite" // The transactional receiver's database.

	"github.com/bide-dev/bide/receiver"
)

// misbehave spoils one answer in so many, by the seed, and leaves the others to behave.
func misbehave(seed uint64, oneIn uint64, behave Behaviour) Behaviour {
	return func(w http.ResponseWriter, r *http.Request, a *Arrival) {
		hash := fnv.New64a()
		hash.Write([]byte(strconv.FormatUint(seed, 10) + " " + strconv.Itoa(a.Data.Serial) + " " + strconv.Itoa(a.Attempt)))
		roll := hash.Sum64() >> 8 % (uint64(len(mischief)) * oneIn)
		if roll >= uint64(len(mischief)) || a.Type != receiver.TypeDue {
			behave(w, r, a)
			return
		}
		if m := mischief[roll]; m.takesWork {
			behave(httptest.NewRecorder(), r, a)
			if !a.Refused.Load() {
				m.answer(w, r)
				return
			}
			w.WriteHeader(http.StatusInternalServerError)
		} else {
			a.Refused.Store(true)
			m.answer(w, r)
		}
	}
}

var mischief = []struct {
	takesWork bool
	answer    http.HandlerFunc
}{
	{true, hang},
	{true, reset("")},
	{true, endless(http.StatusOK)},
	{false, reset("")},
	{false, reset("HTTP/1.1 \x00\xff\xfe\r\n\x00: \xff\r\n\r\n")},
	{false, endless(http.StatusInternalServerError)},
	{false, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }},
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func reset(lastWords string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, lastWords)
			_ = conn.(*net.TCPConn).SetLinger(0)
			conn.Close()
		}
	}
}

func endless(status int) http.HandlerFunc {
	chunk := strings.Repeat("\x00\xff and so on", 400)
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		for {
			if _, err := io.WriteString(w, chunk); err != nil {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}
}

func accept(http.ResponseWriter, *http.Request, *Arrival) {}

// acknowledge answers 202 and reports success once, which may come before the 202 or never arrive.
func acknowledge(w http.ResponseWriter, r *http.Request, _ *Arrival) {
	w.WriteHeader(http.StatusAccepted)
	go func(url string) {
		client := http.Client{Timeout: time.Second}
		if response, err := client.Post(url, "application/json", strings.NewReader(`{"outcome":"succeeded"}`)); err == nil {
			response.Body.Close()
		}
	}(r.Header.Get("Bide-Ack-Url"))
}

// transact is a receiver whose work, a row in the table work, commits with its inbox's record of the run.
func transact(t *testing.T, secret string) (Behaviour, *sql.DB) {
	t.Helper()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(t.TempDir(), "inbox.db")+"?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec("CREATE TABLE work (run TEXT)"); err != nil {
		t.Fatal(err)
	}
	inbox, err := receiver.New(t.Context(), receiver.Config{
		DB: db, Secrets: []string{secret}, Logger: slog.New(slog.DiscardHandler),
		HandleTx: func(ctx context.Context, tx *sql.Tx, c receiver.Callback) error {
			_, err := tx.ExecContext(ctx, "INSERT INTO work VALUES (?)", c.RunKey)
			return err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { inbox.Close() })
	return func(w http.ResponseWriter, r *http.Request, a *Arrival) {
		answer := httptest.NewRecorder()
		inbox.ServeHTTP(answer, r.WithContext(context.WithoutCancel(r.Context())))
		a.Refused.Store(answer.Code/100 != 2)
		w.WriteHeader(answer.Code)
	}, db
}
