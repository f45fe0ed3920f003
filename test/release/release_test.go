//go:build release

// Package release_test does the main job, outside the checkout, with each thing that is shipped.
//
//	make dist && go test -tags release ./test/release
package release_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
)

func TestMainJob(t *testing.T) {
	root, err := filepath.Abs("../..")
	check(t, err)
	var release struct{ Version string }
	metadata, err := os.ReadFile(filepath.Join(root, "dist", "metadata.json"))
	if err != nil {
		t.Fatalf("run `make dist` first: %v", err)
	}
	check(t, json.Unmarshal(metadata, &release))
	built := filepath.Join(root, "dist", strings.Join([]string{"bide", release.Version, runtime.GOOS, runtime.GOARCH}, "_"))
	clone := t.TempDir()
	run(t, clone, nil, "git", "clone", "--quiet", "file://"+root, ".")
	consumer := buildConsumer(t, clone)

	for _, row := range []struct {
		name, program, version string
		install                []string
	}{
		{"the archive", "bide", release.Version, []string{"tar", "-xzf", built + ".tar.gz"}},
		{"the Debian package", "usr/bin/bide", release.Version, []string{"dpkg-deb", "--extract", built + ".deb", "."}},
		{"go install in a clone", "bide", run(t, clone, nil, "git", "rev-parse", "--short=7", "HEAD"), []string{"go", "-C", clone, "install", "-buildvcs=true", "./cmd/bide"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			dir, addr := t.TempDir(), proctest.FreeAddr(t)
			run(t, dir, []string{"GOBIN=" + dir}, row.install...)
			bide := filepath.Join(dir, row.program)
			if version := run(t, dir, nil, bide, "version"); !strings.Contains(version, row.version) {
				t.Errorf("the version is %q, want %s in it", version, row.version)
			}
			data := t.TempDir()
			server := proctest.Start(t, proctest.Command(nil, bide, "serve", "--data", data, "--listen", addr, "--allow-destinations", "127.0.0.1"))
			proctest.Eventually(t, "the server", func() bool { return strings.Contains(server.Output(), "listening") })
			key, err := os.ReadFile(filepath.Join(data, "admin.key"))
			check(t, err)
			got := run(t, dir, []string{"BIDE_API_URL=http://" + addr, "BIDE_API_KEY=" + strings.TrimSpace(string(key))}, consumer)
			if status := server.Stop(); got != `verified {"order":17}` || status != 0 {
				t.Errorf("the receiver said %q, and the server ended with status %d", got, status)
			}
		})
	}
}

// buildConsumer builds a module of its own against a clone, as docs/go-client.md says to.
func buildConsumer(t *testing.T, clone string) string {
	const module = "github.com/bide-dev/bide"
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/consumer")))
	run(t, dir, nil, "go", "mod", "init", "consumer")
	run(t, dir, nil, "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+clone)
	run(t, dir, nil, "go", "mod", "tidy")
	run(t, dir, nil, "go", "build", "-o", "consumer")
	return filepath.Join(dir, "consumer")
}

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := proctest.Command(env, command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", strings.Join(command, " "), err)
	}
	return strings.TrimSpace(string(output))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
