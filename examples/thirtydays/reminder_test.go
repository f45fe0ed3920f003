package thirtydays_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"database/sql"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/receiver"
)

const day = 86_400

func TestAReminderArrivesAfter30Days(t *testing.T) {
	ctx, bide := t.Context(), startBide(t)
	routes := http.NewServeMux()
	app := httptest.NewServer(routes)
	defer app.Close()
	made := must(bide.Endpoints.Create(ctx, model.EndpointInput{URL: app.URL}))

	reminded := make(chan string, 10)
	db := must(sql.Open("sqlite", filepath.Join(t.TempDir(), "app.db")))
	defer db.Close()
	inbox := must(receiver.New(ctx, receiver.Config{
		DB:      db,
		Secrets: []string{made.SigningSecret},
		Inline:  true, // Works before it answers, so the work is done when the clock stops.
		Handle:  func(_ context.Context, c receiver.Callback) error { reminded <- string(c.Data); return nil },
	}))
	defer inbox.Close()
	routes.Handle("/", inbox)

	must(bide.Schedules.Create(ctx, model.ScheduleInput{
		Trigger:  model.Trigger{DelaySeconds: new(30 * day)},
		Endpoint: made.Endpoint.ID,
		Data:     []byte(`{"user":17}`),
	}))

	must(bide.Clock.Advance(ctx, model.ClockAdvance{AdvanceSeconds: 29 * day}))
	if len(reminded) != 0 {
		t.Fatal("reminded a day early")
	}

	must(bide.Clock.Advance(ctx, model.ClockAdvance{AdvanceSeconds: day}))
	if len(reminded) != 1 || <-reminded != `{"user":17}` {
		t.Fatal("want one reminder, for user 17")
	}
}

// startBide runs `bide dev` on a free port until the test ends.
func startBide(t *testing.T) *client.Client {
	key := "bide_" + rand.Text()
	cmd := exec.CommandContext(t.Context(), "bide", "dev", "--listen", "127.0.0.1:0", "--data", t.TempDir())
	cmd.Env, cmd.Stderr = []string{"BIDE_BOOTSTRAP_KEY=" + key}, t.Output()
	output := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "BIDE_API_URL="); found {
			go func() { _, _ = io.Copy(io.Discard, output) }() // It goes on to print each attempt.
			return client.New(client.Config{BaseURL: url, APIKey: key})
		}
	}
	t.Fatal("bide dev did not start")
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
