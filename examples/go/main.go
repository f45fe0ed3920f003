// This service receives Bide's callbacks, and records a reminder for each
// exactly once, however often it is delivered and whenever the process dies.
//
//	BIDE_SIGNING_SECRET=whsec_… go run ./examples/go
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/receiver"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	file := flag.String("db", "reminders.db", "the SQLite file")
	flag.Parse()
	if err := run(*listen, *file); err != nil {
		log.Fatal(err)
	}
}

func run(listen, file string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	db, err := sql.Open("sqlite", file+"?_pragma=busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE IF NOT EXISTS reminders (order_id integer, run_key text)"); err != nil {
		return err
	}

	inbox, err := receiver.New(ctx, receiver.Config{
		DB:       db,
		Secrets:  []string{os.Getenv("BIDE_SIGNING_SECRET")},
		HandleTx: remind,
	})
	if err != nil {
		return err
	}
	defer inbox.Close()
	http.Handle("/callbacks", inbox)

	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	log.Printf("receiving at http://%s/callbacks", listener.Addr())
	server := &http.Server{ReadTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func remind(ctx context.Context, tx *sql.Tx, callback receiver.Callback) error {
	var data struct{ Order int64 }
	if err := json.Unmarshal(callback.Data, &data); err != nil {
		return fmt.Errorf("%w: %w", receiver.ErrPermanent, err)
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO reminders VALUES (?, ?)", data.Order, callback.RunKey)
	return err
}
