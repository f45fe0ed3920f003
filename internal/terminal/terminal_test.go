package terminal

import (
	"strings"
	"testing"
)

func TestTableAlignsWideTextAndEscapesControls(t *testing.T) {
	var out strings.Builder
	if err := Table(&out, [][]string{{"NAME", "NOTE"}, {"日本語", "a\x1b[2J\r\n\u009b\u202e\xff"}, {"é", ""}}); err != nil {
		t.Fatal(err)
	}
	if want := "NAME    NOTE\n日本語  a\\u001b[2J\\u000d\\n\\u009b\\u202e\uFFFD\né\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
