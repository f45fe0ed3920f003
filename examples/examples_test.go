package examples_test

import (
	"database/sql"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/receiver/receivertest"
	"github.com/bide-dev/bide/signature"
)

// deliver starts a receiver, and sends it an occurrence twice and then its redelivery.
func deliver(t *testing.T, addr, program string, args ...string) *proctest.Process {
	t.Helper()
	secret := signature.NewSecret()
	process := proctest.Start(t, proctest.Command([]string{"BIDE_SIGNING_SECRET=" + secret}, program, args...))
	process.AwaitListening(addr)
	for _, redelivery := range []int{0, 0, 1} {
		callback := receiver.Callback{OccurrenceID: "occ_1", Redelivery: redelivery, Data: []byte(`{"order":17}`)}
		response, err := http.DefaultClient.Do(receivertest.NewRequest(t, "http://"+addr+"/callbacks", secret, callback))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusNoContent {
			t.Fatalf("answered %s", response.Status)
		}
	}
	return process
}

func TestGoService(t *testing.T) {
	t.Parallel()
	addr, file := proctest.FreeAddr(t), filepath.Join(t.TempDir(), "reminders.db")
	service := deliver(t, addr, proctest.Build(t, "examples/go"), "-listen", addr, "-db", file)
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var got string
	proctest.Eventually(t, "the redelivery's reminder", func() bool {
		err := db.QueryRow("SELECT group_concat(order_id || ':' || run_key, ' ' ORDER BY run_key) FROM reminders").Scan(&got)
		return err == nil && strings.Contains(got, "-r1") && strings.Contains(got, " ")
	})
	if status := service.Stop(); status != 0 || got != "17:occ_1 17:occ_1-r1" {
		t.Errorf("exit status %d, reminders %q", status, got)
	}
}

func TestPythonScript(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	addr := proctest.FreeAddr(t)
	inbox := deliver(t, addr, proctest.Build(t, "cmd/bide"), "inbox", "serve", "--data", t.TempDir(), "--listen", addr, "--", "python3", "python/remind.py")
	proctest.Eventually(t, "both reminders", func() bool {
		output := inbox.Output()
		return strings.Contains(output, "reminded order 17 in run occ_1\n") && strings.Contains(output, "reminded order 17 in run occ_1-r1")
	})
	if status, runs := inbox.Stop(), strings.Count(inbox.Output(), "reminded"); status != 0 || runs != 2 {
		t.Errorf("exit status %d after %d runs", status, runs)
	}
}
