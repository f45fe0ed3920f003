package receiver_test

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"net"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/signature"
)

// BenchmarkAccept measures callbacks that are verified, synced to a SQLite file
// and answered over HTTP, from 256 senders that share the machine.
func BenchmarkAccept(b *testing.B) {
	b.Run("alone", func(b *testing.B) { benchmarkAccept(b, receiver.Config{AcceptOnly: true}) })
	b.Run("beside the worker", func(b *testing.B) { benchmarkAccept(b, receiver.Config{Handle: nothing}) })
}

func benchmarkAccept(b *testing.B, config receiver.Config) {
	config.DB, config.Secrets = must(sql.Open("sqlite", filepath.Join(b.TempDir(), "app.db"))), []string{secret}
	defer config.DB.Close()
	inbox := must(receiver.New(b.Context(), config))
	defer inbox.Close()
	server := httptest.NewServer(inbox)
	defer server.Close()
	signer := must(signature.NewSigner(secret))

	var sent atomic.Int64
	var senders sync.WaitGroup
	b.ResetTimer()
	for range 256 {
		senders.Go(func() {
			conn := must(net.Dial("tcp", server.Listener.Addr().String()))
			defer conn.Close()
			answers := bufio.NewReader(conn)
			var body, header []byte
			var answer fasthttp.Response
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				// Ids rise, as Bide's do.
				body = fmt.Appendf(body[:0], `{"type":"occurrence.due","deliveryId":"dlv_%026[1]d","occurrenceId":"occ_%026[1]d",`, n)
				body = append(body, `"scheduleId":"sch_01jz0000000000000000000001","scheduleName":null,"plannedFor":"2027-01-02T15:04:35.000Z","attempt":1,"redelivery":0,"data":{"order":17}}`...)
				header = signer.AppendHeader(header[:0], time.Now().Unix(), body)
				fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: bench\r\nContent-Length: %d\r\n%s: %s\r\n\r\n%s", len(body), signature.Header, header, body)
				if err := answer.Read(answers); err != nil || answer.StatusCode() != 204 {
					b.Errorf("answered %d %s: %v", answer.StatusCode(), answer.Body(), err)
					return
				}
			}
		})
	}
	senders.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "callbacks/s")
	var stored int
	if err := config.DB.QueryRow("SELECT count(*) FROM bide_inbox").Scan(&stored); err != nil || stored != b.N {
		b.Fatalf("stored %d of %d: %v", stored, b.N, err)
	}
}

// BenchmarkDrain measures the worker on a backlog that the database has no statistics for.
func BenchmarkDrain(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkDrain(b, "sqlite", filepath.Join(b.TempDir(), "app.db")) })
	b.Run("postgres", func(b *testing.B) { benchmarkDrain(b, "pgx", pgtest.Start(b).NewDatabase(b)) })
}

func benchmarkDrain(b *testing.B, driver, source string) {
	db := must(sql.Open(driver, source))
	defer db.Close()
	must(receiver.OpenStore(b.Context(), receiver.Config{DB: db}))
	must(db.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
		INSERT INTO bide_inbox (run_key, received_at, state_at) SELECT 'occ_' || i, i, i FROM n`, b.N))
	var left sync.WaitGroup
	left.Add(b.N)
	b.ResetTimer()
	inbox := must(receiver.New(b.Context(), receiver.Config{DB: db, Secrets: []string{secret}, Handle: func(context.Context, receiver.Callback) error {
		left.Done()
		return nil
	}}))
	defer inbox.Close()
	left.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
}
