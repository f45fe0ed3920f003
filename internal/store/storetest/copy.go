package storetest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// sample finds what populate wrote.
type sample struct {
	endpoint *core.Endpoint
	schedule core.Ref
	receipt  core.Receipt
}

const env core.Key = 1

// populate writes rows into every table.
func (f *fixture) populate() (made sample) {
	f.check(f.Write(context.Background(), func(tx *store.Tx) error {
		tx.AddSetting(store.MasterKeyCheck, []byte{0, 1})
		tx.AddEnvironment(&core.Environment{Key: env, Name: "é"})
		tx.AddAPIKey(&core.APIKey{Ref: core.Ref{Env: env, Key: 2}, Hash: []byte{0xff}, Scopes: []string{model.Admin}})
		e := tx.NewEndpoint(env, 2, core.Settings{URL: "https://example.com", Name: "endpoint"})
		e.Sealed = []byte{0, 0xfe}
		tx.WriteEndpoint(nil, e)
		s, err := tx.Create(env, 2, &core.Definition{Endpoint: e.Key, Data: []byte(`{"b":1.0,"a":"\u0000"}`), Options: core.Options{
			Name: "schedule", Labels: map[string]string{"k": "v"}, Rule: &core.Rule{Timing: core.Timing{Pattern: core.Pattern{Every: 3600}}},
		}})
		if err != nil {
			return err
		}
		o, err := tx.Run(s)
		tx.Claim(s, o, e, core.MaxKey)
		tx.Settle(s, o, e, &core.Result{Attempt: o.Attempt, NeverRetry: true, Report: core.Report{Outcome: core.FailedAttempt, Response: []byte{0, 0xff}}})
		made = sample{e, s.Ref, receipt(1)}
		made.receipt.Expires = core.Horizon
		tx.AddReceipts(receipt(2), made.receipt)
		return err
	}))
	return made
}

func (f *fixture) dump() (rows []string) {
	f.read(func(c store.Conn) {
		for _, t := range store.Tables {
			if t != store.ReceiptRows {
				c.Query("SELECT "+strings.Join(store.Names(t.Columns), ", ")+" FROM "+t.Name, func(_ int, row []store.Value) {
					rows = append(rows, fmt.Sprint(t.Name, row))
				}, nil)
			}
		}
	})
	slices.Sort(rows)
	return rows
}

// Copy moves an installation through a chain of empty databases, and checks that each has all of it.
func Copy(t *testing.T, first Database, others ...Database) {
	from := open(t, first)
	made, want := from.populate(), from.dump()
	for _, database := range others {
		to := open(t, database)
		counts, err := store.Copy(context.Background(), from.Store, to.Store, func(int64, int64) {})
		to.check(err)
		if got := to.dump(); !slices.Equal(got, want) || slices.ContainsFunc(counts, func(c store.Count) bool { return c.Rows == 0 }) {
			t.Errorf("copied %v:\n%q\nwant:\n%q", counts, got, want)
		}
		to.wantRows("receipts", 1)
		to.check(to.Write(context.Background(), func(tx *store.Tx) error {
			if got := tx.FindReceipts([]core.Digest{made.receipt.Key})[made.receipt.Key]; got != made.receipt {
				t.Errorf("the live receipt is %+v", got)
			}
			return nil
		}))
		if _, err := store.Copy(context.Background(), from.Store, to.Store, func(int64, int64) {}); err == nil {
			t.Error("a store that is not empty took a copy")
		}
		from = to
	}
}
