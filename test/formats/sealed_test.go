package formats_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

// runSize is how many receipts the embedded store indexes in memory before it seals them in a run on disk.
const runSize = 1 << 17

// nearlySealed returns an embedded store whose run has room for just a few more receipts, and its key.
//
// A full run is over a megabyte of noise. But a start indexes the open run anew from the
// receipts that are left, so once the rest have expired it seals to almost nothing.
func nearlySealed(t *testing.T) (dir, token string) {
	s, _ := startAt(t, epoch.Add(-25*time.Hour), func(c *server.Config) { c.MasterKey = "" })
	endpoint := servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints", model.EndpointInput{URL: "http://" + receiverHost}).Endpoint.ID
	var schedule string
	// They all put the same schedule, so they leave nothing else.
	addReceipts := func(from, to int) {
		var items []string
		for i := from; i < to; i++ {
			items = append(items, fmt.Sprintf(`{"name":"filler","at":"2028-01-01T00:00:00Z","endpoint":%q,"idempotencyKey":"%016d"}`, endpoint, i))
		}
		results := servertest.Must[model.BatchResults](s, "POST /v1/schedules/batch", `{"upsert":true,"items":[`+strings.Join(items, ",")+`]}`)
		schedule = results.Results[0].Schedule.ID
	}
	restartAt := func(now time.Time) {
		s.Config.Clock = clockFrom(now)
		s.Restart()
	}
	const last = runSize - 12
	for i := 0; i < last; i += 1000 {
		addReceipts(i, min(i+1000, last))
	}
	// This one outlives the others, and keeps the place in the run.
	restartAt(epoch.Add(-2 * time.Hour))
	addReceipts(last, last+1)
	servertest.Must[any](s, "POST /v1/schedules/"+schedule+"/cancel", nil)
	servertest.Must[any](s, "DELETE /v1/schedules/"+schedule, nil)
	servertest.Must[any](s, "DELETE /v1/endpoints/"+endpoint, nil)
	restartAt(epoch.Add(-time.Minute))
	s.Advance(0)

	// A backup leaves out the pages that the receipts took.
	dir, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	_, err := server.Backup(t.Context(), s.Data, backup)
	check(t, err)
	_, err = server.Restore(t.Context(), dir, backup)
	check(t, err)
	return dir, s.Token
}
