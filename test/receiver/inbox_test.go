package receiver_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/receiver/receivertest"
)

func TestInboxCommands(t *testing.T) {
	t.Parallel()
	bide := proctest.Build(t, "cmd/bide")
	data := filepath.Join(t.TempDir(), "an inbox?#100%")
	env := []string{"BIDE_SIGNING_SECRET=whsec_new,whsec_old", "BIDE_DATA=" + data, "BIDE_LISTEN=127.0.0.1:0"}
	run := func(env []string, args ...string) (string, error) {
		output, err := proctest.Command(env, bide, append([]string{"inbox"}, args...)...).CombinedOutput()
		return string(output), err
	}

	t.Run("a parked run is listed and retried", func(t *testing.T) {
		addr, mended := proctest.FreeAddr(t), filepath.Join(t.TempDir(), "mended")
		inbox := proctest.Start(t, proctest.Command(env, bide, "inbox", "serve", "--listen", addr, "--max-attempts", "1", "--", "test", "-e", mended))
		inbox.AwaitListening(addr)
		response, err := http.DefaultClient.Do(receivertest.NewRequest(t, "http://"+addr+"//any/../path", "whsec_old", receiver.Callback{OccurrenceID: "occ_1"}))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusNoContent {
			t.Fatalf("answered %s", response.Status)
		}
		await := func(state string) {
			proctest.Eventually(t, "a run that has "+state, func() bool {
				var list struct{ Items []receiver.Run }
				if err := json.Unmarshal([]byte(must(run(env, "list", "--json", "--state", state))), &list); err != nil {
					t.Fatal(err)
				}
				return len(list.Items) == 1 && list.Items[0].RunKey == "occ_1"
			})
		}
		await("failed")
		if table := must(run(env, "list")); !strings.Contains(table, "occ_1") || !strings.Contains(table, "exit status 1") {
			t.Errorf("the list lacks the run or its error:\n%s", table)
		}
		must(os.Create(mended)).Close()
		must(run(nil, "retry", "occ_1", "--data", data))
		await("succeeded")
		for _, file := range must(os.ReadDir(data)) {
			if mode := must(file.Info()).Mode(); mode != 0o600 {
				t.Errorf("%s has mode %s", file.Name(), mode)
			}
		}
		if status := inbox.Stop(); status != 0 || strings.Contains(inbox.Output(), "whsec_") {
			t.Errorf("exit status %d, or a secret in the log", status)
		}
	})

	for _, row := range []struct{ name, args, env, says string }{
		{name: "no secret", args: "serve -- true", env: "BIDE_SIGNING_SECRET=", says: "BIDE_SIGNING_SECRET"},
		{name: "no work", args: "serve", says: "exactly one of"},
		{name: "two kinds of work", args: "serve --forward http://127.0.0.1:1 -- true", says: "exactly one of"},
		{name: "a URL without a scheme", args: "serve --forward localhost:3000", says: "whole URL"},
		{name: "a command that is not there", args: "serve -- no-such-program", says: "no-such-program"},
		{name: "no concurrency", args: "serve --concurrency 0 -- true", says: "more than zero"},
		{name: "a folder with no inbox", args: "list --data no-such-folder", says: "no inbox in no-such-folder"},
		{name: "an unknown state", args: "list --state parked", says: "interrupted"},
		{name: "an unknown run", args: "retry occ_2", says: "no run with that key"},
		{name: "a run that succeeded", args: "retry occ_1", says: "state is succeeded"},
	} {
		t.Run(row.name, func(t *testing.T) {
			if output, err := run(slices.Concat(env, strings.Fields(row.env)), strings.Fields(row.args)...); err == nil || !strings.Contains(output, row.says) {
				t.Errorf("got %v and %q, want a failure that says %q", err, output, row.says)
			}
		})
	}
}
