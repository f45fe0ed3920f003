// Package importer loads JSON Lines of schedules through batches, each line once however often it is run.
package importer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/bide-dev/bide/client"
)

// ErrNotLines refuses a file of JSON that is laid out in another way, rather than each of its lines.
var ErrNotLines = errors.New("each schedule must be on one line of its own; `jq -c '.[]'` does that for an array, and `jq -c .` for indented objects")

// Import is one load.
type Import struct {
	API *client.Client
	// Server and APIKey are the client's.
	Server, APIKey string
	// Name is what reruns have in common. Unless NameChosen, lines that went in under another are an OverlapError.
	Name       string
	NameChosen bool
	// Upsert puts the lines that have a name.
	Upsert bool
	// Resend sends lines whose fate is unknown and whose receipts have expired.
	Resend bool
	// Journal is the path of the file that remembers what was imported.
	Journal string

	// Started gets the number of lines, Progress the number that a batch has dealt with, and Refused each bad line, in order.
	Started, Progress func(lines int)
	Refused           func(line int, message string)
}

// Totals count lines by what became of them.
type Totals struct {
	Created int `json:"created"`
	// Put lines had a schedule with their name, which now matches them.
	Put int `json:"put"`
	// Skipped lines had been imported before.
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
}

type run struct {
	*Import
	Totals
	journal             journal
	keyPrint, keyPrefix string
	ids                 []lineID
	pasts               map[lineID]past
	endpoints           map[string]endpointID
}

// Run loads the lines. When ctx ends, it still waits for the answer to the batch that is on its way.
func (i *Import) Run(ctx context.Context, in io.Reader) (_ Totals, err error) {
	r := &run{Import: i, keyPrint: fingerprint(i.APIKey), keyPrefix: "import-" + fingerprint(i.Name), pasts: map[lineID]past{}, endpoints: map[string]endpointID{}}
	// The lines are read twice, and neither a pipe nor a file that is being edited would give the same ones again.
	spool, err := os.CreateTemp("", "bide-import-")
	if err != nil {
		return r.Totals, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if err := r.survey(ctx, io.TeeReader(in, spool)); err != nil {
		return r.Totals, err
	}
	if r.journal, err = openJournal(i.Journal); err != nil {
		return r.Totals, fmt.Errorf("opening the journal: %w", err)
	}
	defer r.journal.file.Close()
	if err := r.recall(ctx); err != nil {
		return r.Totals, err
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return r.Totals, err
	}
	i.Started(len(r.ids))
	err = r.load(ctx, spool)
	return r.Totals, err
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// survey identifies the lines.
func (r *run) survey(ctx context.Context, in io.Reader) error {
	seen := map[lineID]uint32{}
	return eachLine(in, func(number int, text []byte) error {
		if len(r.ids) == 0 && (text[0] == '[' || string(text) == "{") {
			return fmt.Errorf("line %d: %w", number, ErrNotLines)
		}
		id := identify(text, seen)
		r.ids, r.pasts[id] = append(r.ids, id), past{line: number}
		return ctx.Err()
	})
}

// load makes the next batch ready while the server works on one. Batches go one
// at a time, so that of two lines with one name, the later wins.
func (r *run) load(ctx context.Context, in io.Reader) error {
	filling, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan *batch)
	var fillErr error
	go func() {
		defer close(batches)
		fillErr = r.fill(filling, in, batches)
	}()
	var err error
	for b := range batches {
		if err == nil {
			if err = ctx.Err(); err == nil {
				err = r.send(context.WithoutCancel(ctx), b)
			}
		}
		if err != nil {
			stop()
		}
	}
	if err != nil {
		return err
	}
	return fillErr
}

func (r *run) record() *record {
	return &record{Name: r.Name, Server: r.Server, Key: r.keyPrint, At: time.Now()}
}
