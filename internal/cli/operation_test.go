package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/service"
)

func TestEveryOperationHasACommandThatAScriptRuns(t *testing.T) {
	paths, _ := filepath.Glob("testdata/script/*.txtar")
	var scripts []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, text...)
	}
	root := rootCommand()
	for _, op := range service.Operations {
		resource, verb, _ := strings.Cut(kebab(op.ID), ".")
		if group := root.Command(resource); group == nil || group.Usage == "" || group.Command(verb) == nil {
			t.Errorf("%s has no command, or its resource no line of help", op.ID)
		}
		if !regexp.MustCompile(`(?m)^bide ` + resource + ` ` + verb + `\b`).Match(scripts) {
			t.Errorf("no script runs `bide %s %s`", resource, verb)
		}
	}
	for id := range descriptions {
		if service.Find(id) == nil {
			t.Errorf("%s has a description, and is no operation", id)
		}
	}
}

func TestReadInstant(t *testing.T) {
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	for _, row := range []struct {
		name, text  string
		zoned, past bool
		want        string
	}{
		{name: "RFC 3339 passes", text: "2030-02-01T09:00:00.5-05:00", want: "2030-02-01T09:00:00.5-05:00"},
		{name: "an offset as date +%z writes it", text: "2030-02-01 09:00:00 +0530", want: "2030-02-01T09:00:00+05:30"},
		{name: "seconds may be left out", text: "2030-02-01 09:00Z", want: "2030-02-01T09:00:00Z"},
		{name: "a filter without an offset is local", text: "2030-02-01 09:00", want: "2030-02-01T09:00:00+02:00"},
		{name: "a date is its midnight", text: "2030-02-01", want: "2030-02-01T00:00:00+02:00"},
		{name: "a schedule never takes this machine's zone", text: "2030-02-01 09:00", zoned: true, want: "2030-02-01T09:00:00"},
		{name: "ago", text: "2 hours ago", want: "2030-01-31T08:00:00.000Z"},
		{name: "ahead", text: "+1d", want: "2030-02-01T10:00:00.000Z"},
		{name: "since looks back", text: "30m", past: true, want: "2030-01-31T09:30:00.000Z"},
		{name: "a bare length is otherwise ambiguous", text: "30m"},
		{name: "a day and month in either order", text: "01/02/2030"},
		{name: "no such day", text: "2030-02-30"},
		{name: "a bare number", text: "1893456000", past: true},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got, err := readInstant(row.text, now, row.zoned, row.past); got != row.want || (err == nil) != (row.want != "") {
				t.Errorf("got %q, %v; want %q", got, err, row.want)
			}
		})
	}
}
