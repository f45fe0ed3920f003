// Package receiver_test runs receivers as real processes: `bide inbox`, and
// package receiver against `bide serve`.
package receiver_test

import (
	"context"
	"database/sql"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/receiver"
)

func TestMain(m *testing.M) {
	if driver := os.Getenv("RECEIVER_DRIVER"); driver != "" {
		receive(must(sql.Open(driver, os.Getenv("RECEIVER_SOURCE"))))
	}
	os.Exit(pgtest.Main(m))
}

// receive is the test binary as a receiver, on the listener that it inherits.
func receive(db *sql.DB) {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // ends when the test does
		os.Exit(1)
	}()
	inbox := must(receiver.New(context.Background(), receiver.Config{
		DB: db, Secrets: []string{os.Getenv("RECEIVER_SECRET")}, HandleTx: effect,
		Lease: 500 * time.Millisecond, Backoff: 10 * time.Millisecond,
	}))
	log.Fatal(http.Serve(must(net.FileListener(os.NewFile(3, "listener"))), inbox))
}

func effect(ctx context.Context, tx *sql.Tx, c receiver.Callback) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO effects VALUES ($1, $2)", c.OccurrenceID, c.Redelivery)
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
