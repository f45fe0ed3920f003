package commands_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
)

func (p program) demo(t *testing.T) {
	cmd := p.command(t, nil, "dev", "--demo", "--listen", "127.0.0.1:0")
	dev := proctest.Start(t, cmd)
	await := func(text string) {
		proctest.Eventually(t, text, func() bool { return strings.Contains(dev.Output(), text) })
	}
	await("✓ welcome")
	key := strings.TrimSpace(string(must(os.ReadFile(wantMatch(t, dev.Output(), `\$\(cat '?(.+?)'?\)`)))))
	bide := client.New(client.Config{BaseURL: wantMatch(t, dev.Output(), `BIDE_API_URL=(\S+)`), APIKey: key})
	must(bide.Clock.Advance(t.Context(), model.ClockAdvance{AdvanceSeconds: 20}))
	await("All 6 callbacks arrived")
	wantMatch(t, dev.Output(), `(?s)✗ invoice .* 500.*✓ invoice .* on the retry`)
	attempts := must(bide.Attempts.Feed(t.Context(), model.FeedQuery{})).Items
	if shown := strings.Count(dev.Output(), "signature verified"); shown != 7 || len(attempts) != 7 {
		t.Errorf("showed %d attempts of %d, want 7", shown, len(attempts))
	}

	endpoint := wantMatch(t, dev.Output(), `--endpoint (\S+)`)
	must(bide.Schedules.Create(t.Context(), model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(0)}, Endpoint: endpoint, Data: []byte("\"mine\u009b2J\"")}))
	await("✓ yours")

	link, err := http.DefaultTransport.RoundTrip(must(http.NewRequest(http.MethodGet, wantMatch(t, dev.Output(), `once:\s+(\S+)`), nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer link.Body.Close()
	if len(link.Cookies()) == 0 {
		t.Errorf("the dashboard's link answered %s without a session", link.Status)
	}
	if status, output := dev.Stop(), dev.Output(); status != 0 || strings.Contains(output, key) || strings.Contains(output, "whsec_") || strings.Contains(output, "\u009b") {
		t.Errorf("exit status %d, or a secret or a control character is in the output", status)
	}
	if left := must(filepath.Glob(filepath.Join(cmd.Dir, "bide-demo-*"))); len(left) > 0 {
		t.Errorf("left %s behind", left)
	}
}
