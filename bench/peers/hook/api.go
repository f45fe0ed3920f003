// Package hook is the wrapper that every Go peer shares: the HTTP API in front
// of the queue, and the signed delivery behind it.
package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync"
	"time"
)

var (
	listen = flag.String("listen", "127.0.0.1:0", "address of the API")
	// Store is the queue's database: a URL, an address or a file.
	Store = flag.String("store", "", "the queue's database")
)

// A Job is one scheduled callback; its ID is the idempotency key.
type Job struct {
	ID       string          `json:"id" river:"unique"`
	Endpoint string          `json:"endpoint"`
	At       time.Time       `json:"at"`
	Data     json.RawMessage `json:"data"`
}

type endpoint struct{ url, secret string }

var endpoints sync.Map // id to endpoint; kept in memory, in the peers' favour

// Serve runs the API for ever. enqueue returns once the job is durable.
func Serve(enqueue func(context.Context, Job) error) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	post(mux, "/v1/endpoints", func(_ *http.Request, in struct{ URL string }) (string, error) {
		id, secret := "ep_"+rand.Text(), "whsec_"+rand.Text()
		endpoints.Store(id, endpoint{in.URL, secret})
		return fmt.Sprintf(`{"endpoint":{"id":%q},"signingSecret":%q}`, id, secret), nil
	})
	post(mux, "/v1/schedules", func(r *http.Request, job Job) (string, error) {
		if _, ok := endpoints.Load(job.Endpoint); !ok {
			return "", fmt.Errorf("unknown endpoint %q", job.Endpoint)
		}
		job.ID = r.Header.Get("Idempotency-Key")
		return fmt.Sprintf(`{"schedule":{"id":%q}}`, job.ID), enqueue(r.Context(), job)
	})
	log.Fatal(http.ListenAndServe(*listen, mux))
}

func post[T any](mux *http.ServeMux, path string, create func(*http.Request, T) (string, error)) {
	bearer := "Bearer " + os.Getenv("API_KEY")
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != bearer {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		var in T
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer, err := create(r, in)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write([]byte(answer))
	})
}

// Must ends the peer on a start-up error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check is Must for calls that return only an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
