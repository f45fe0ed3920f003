// Package docs_test runs the manual's shell snippets and follows its links.
package docs_test

import (
	"os"
	"strings"
	"testing"
)

const root = "../.."

// A page is a Markdown file, split at its fences.
type page struct {
	prose  []string
	blocks []block
}

type block struct {
	language, code string
	// before is the line above the fence.
	before string
}

func readPage(t *testing.T, path string) (p page) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var open *block
	var before string
	for line := range strings.Lines(string(text)) {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{language: language, before: before}
		case fence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.code += line
		default:
			p.prose = append(p.prose, line)
		}
		before = strings.TrimSpace(line)
	}
	if open != nil {
		t.Fatalf("%s ends inside a code block", path)
	}
	return p
}
