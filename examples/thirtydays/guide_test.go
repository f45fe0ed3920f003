package thirtydays_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain puts this checkout's bide on the PATH, where a user's test finds the installed one.
func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "bide-bin-"))
	defer os.RemoveAll(dir)
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", dir, "../../cmd/bide").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building bide: %v\n%s", err, output))
	}
	os.Setenv("PATH", dir)
	m.Run()
}

func TestTheGuideQuotesBothTestsWhole(t *testing.T) {
	guide := string(must(os.ReadFile("../../docs/testing.md")))
	for language, file := range map[string]string{"go": "reminder_test.go", "ts": "../../sdk/typescript/test/thirty-days.test.ts"} {
		if !strings.Contains(guide, "```"+language+"\n"+string(must(os.ReadFile(file)))+"```\n") {
			t.Errorf("docs/testing.md does not quote %s as it is", file)
		}
	}
}
