package docs_test

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`^#{1,6} +(.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	links := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", ".tools", "dist", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case filepath.Ext(path) != ".md":
			return nil
		}
		for _, line := range readPage(t, path).prose {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				links++
				if !resolves(t, path, match[1]) {
					t.Errorf("%s links to %s, which is not there", path, match[1])
				}
			}
		}
		return nil
	})
	if err != nil || links == 0 {
		t.Fatalf("found %d links: %v", links, err)
	}
}

func resolves(t *testing.T, from, target string) bool {
	u, err := url.Parse(target)
	if err != nil || u.IsAbs() {
		return err == nil
	}
	path := filepath.Join(filepath.Dir(from), cmp.Or(u.Path, filepath.Base(from)))
	if _, err := os.Stat(path); err != nil || u.Fragment == "" {
		return err == nil
	}
	return slices.ContainsFunc(readPage(t, path).prose, func(line string) bool {
		title := heading.FindStringSubmatch(strings.ToLower(strings.TrimSpace(line)))
		return title != nil && strings.ReplaceAll(notInAnchor.ReplaceAllString(title[1], ""), " ", "-") == u.Fragment
	})
}
