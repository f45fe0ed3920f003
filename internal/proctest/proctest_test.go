package proctest_test

import (
	"path/filepath"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
)

func TestOnlyBideComesFromTheVariable(t *testing.T) {
	given := filepath.Join(t.TempDir(), "bide")
	t.Setenv("BIDE_BIN", given)
	if got := proctest.Build(t, "cmd/bide"); got != given {
		t.Errorf("got %s, want %s", got, given)
	}
	if got, err := proctest.BuildInto(t.TempDir(), "cmd/missing"); err == nil {
		t.Errorf("a package that does not exist gave %s", got)
	}
}
