package inbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/receiver"
)

type runs = iter.Seq2[receiver.Run, error]

// List prints the runs in the given states, or in all. It streams, since an
// inbox holds a month of them.
func List(ctx context.Context, out io.Writer, dir string, states []receiver.State, asJSON bool) error {
	return withStore(ctx, dir, func(store *receiver.Store) error {
		format, w := printTable, bufio.NewWriter(out)
		if asJSON {
			format = printJSON
		}
		if err := format(w, store.List(ctx, states...)); err != nil {
			return err
		}
		return w.Flush()
	})
}

// Retry hands a parked run back to whichever process serves dir.
func Retry(ctx context.Context, out io.Writer, dir, key string) error {
	return withStore(ctx, dir, func(store *receiver.Store) error {
		if err := store.Retry(ctx, key); err != nil {
			return fmt.Errorf("%q: %w", key, err)
		}
		_, err := fmt.Fprintf(out, "%s is pending again.\n", key)
		return err
	})
}

func withStore(ctx context.Context, dir string, use func(*receiver.Store) error) error {
	db, err := open(dir)
	if err != nil {
		return err
	}
	defer db.Close()
	store, err := receiver.OpenStore(ctx, receiver.Config{DB: db})
	if err != nil {
		return err
	}
	return use(store)
}

func printTable(w io.Writer, all runs) error {
	const row = "%-34s %-12s %-9v %-21s %s\n"
	fmt.Fprintf(w, row, "RUN", "STATE", "ATTEMPTS", "RECEIVED", "LAST ERROR")
	for run, err := range all {
		if err != nil {
			return err
		}
		fmt.Fprintf(w, row, terminal.Safe(run.RunKey), run.State, run.Attempts, run.ReceivedAt.Format(time.RFC3339), cmp.Or(terminal.Safe(run.LastError), "-"))
	}
	return nil
}

func printJSON(w io.Writer, all runs) error {
	fmt.Fprint(w, `{"items":[`)
	separator := ""
	for run, err := range all {
		if err != nil {
			return err
		}
		item, err := json.Marshal(struct {
			receiver.Run
			ReceivedAt model.Time `json:"receivedAt"`
		}{run, model.Time{Time: run.ReceivedAt}})
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\n%s", separator, item)
		separator = ","
	}
	fmt.Fprintln(w, "\n]}")
	return nil
}
