package core

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/bide-dev/bide/model"
)

// Precondition is a parsed If-Match header. Nil is none, and matches any version.
type Precondition []string

var (
	strongTag  = regexp.MustCompile(`"[^"\x00-\x20\x7f]*"`)
	strongTags = regexp.MustCompile(`^[ \t,]*(` + strongTag.String() + `[ \t]*(,[ \t,]*|$))+$`)
)

// ParseIfMatch reads a list of strong tags.
func ParseIfMatch(header string) (Precondition, error) {
	if !strongTags.MatchString(header) {
		return nil, Invalid("header.If-Match", `must be the ETag of a read, quotes included, such as "7"; a weak tag or * is not accepted`)
	}
	return strongTag.FindAllString(header, -1), nil
}

// ETag writes a version as a strong tag.
func ETag(version int) string { return `"` + strconv.Itoa(version) + `"` }

// Check refuses a write to a resource that has moved on.
func (p Precondition) Check(noun string, version int) error {
	if p == nil || slices.Contains(p, ETag(version)) {
		return nil
	}
	return Refuse(model.VersionConflict, "The %s is at version %d. Read it again and retry with its new ETag.", noun, version)
}
