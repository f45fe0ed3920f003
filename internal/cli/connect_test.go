package cli

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/bide-dev/bide/internal/server"
)

func TestAFoundKeyIsOnlyForLoopback(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("BIDE_DATA", "")
	dev, err := server.DevFolder(7500)
	if err != nil {
		t.Fatal(err)
	}
	for folder, key := range map[string]string{server.DefaultData: "bide_served", dev: "bide_dev"} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, server.AdminKeyFile), []byte(key+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for host, want := range map[string]string{
		"127.0.0.1:7420": "bide_served", "[::1]:7420": "bide_served", "localhost:7500": "bide_dev",
		"bide.example:7420": "", "127.0.0.1.example": "", "localhost.example:7500": "", "192.0.2.1:7420": "",
	} {
		if got, err := localKey(&url.URL{Scheme: "http", Host: host}); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", host, got, err, want)
		}
	}
}
