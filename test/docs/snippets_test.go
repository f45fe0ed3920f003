package docs_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/service"
)

const finished = "the page has finished with status "

var notRun = regexp.MustCompile(`^<!-- not run: \S.* -->$`)

// TestSnippetsRun runs each page's sh blocks as one script, but for those under <!-- not run: reason -->.
func TestSnippetsRun(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if len(paths) == 0 {
		t.Fatal("found no pages")
	}
	bide := proctest.Build(t, "cmd/bide")
	for _, path := range append(paths, filepath.Join(root, "README.md")) {
		var script string
		for _, b := range readPage(t, path).blocks {
			if b.language == "sh" && !notRun.MatchString(b.before) {
				script += b.code
			}
		}
		if script != "" {
			t.Run(filepath.Base(path), func(t *testing.T) { t.Parallel(); run(t, bide, script) })
		}
	}
}

func run(t *testing.T, bide, script string) {
	for _, tool := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(tool); err != nil && (tool == "bash" || strings.Contains(script, tool+" ")) {
			t.Skip("needs " + tool)
		}
	}
	// Callbacks, and whatever the script sends beyond loopback, end here.
	wall := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a snippet tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(wall.Close)
	addr, key := proctest.FreeAddr(t), service.NewToken()
	dev := proctest.Command([]string{"BIDE_BOOTSTRAP_KEY=" + key}, bide, "dev", "--listen", addr, "--data", t.TempDir(), "--proxy", wall.URL)
	proctest.Start(t, dev).AwaitListening(addr)

	shell := proctest.Command([]string{
		"BIDE_API_URL=http://" + addr, "BIDE_API_KEY=" + key,
		"PATH=" + filepath.Dir(bide) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"http_proxy=" + wall.URL, "HTTP_PROXY=" + wall.URL, "https_proxy=" + wall.URL, "HTTPS_PROXY=" + wall.URL,
		"no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1",
	}, "bash", "-euxo", "pipefail", "-c", "trap 'echo "+finished+"$?' EXIT\n"+strings.ReplaceAll(script, server.DefaultListen, addr))
	shell.Dir = t.TempDir()
	process := proctest.Start(t, shell)
	var status []string
	ending := regexp.MustCompile(finished + `(\d+)\n`)
	proctest.Eventually(t, "the snippets to end", func() bool { status = ending.FindStringSubmatch(process.Output()); return status != nil })
	if status[1] != "0" {
		t.Errorf("the snippets ended with status %s", status[1])
	}
}
