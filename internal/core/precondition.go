package core

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// ReceiptLife is how long an idempotency key is remembered.
const ReceiptLife = Day

// Digest is a SHA-256 hash cut to 128 bits.
type Digest [16]byte

// Receipt records that a request with an idempotency key made a resource.
type Receipt struct {
	// Key covers the environment, the operation and the idempotency key.
	Key Digest
	// Request covers the body in its canonical form.
	Request  Digest
	Resource Key
	Expires  Millis
}

// CheckIdempotencyKey checks a key's length and alphabet.
func CheckIdempotencyKey(location, key string) error {
	if len(key) < 16 || len(key) > 255 || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return Invalid(location, "must be 16 to 255 characters from space to tilde; a UUID will do")
	}
	return nil
}

// Replay checks that a request is the one that the receipt was written for.
func (r *Receipt) Replay(request Digest) error {
	if r.Request != request {
		return Refuse(model.IdempotencyMismatch, "This idempotency key was used with another body. Send that body again, or use a new key for a new request.")
	}
	return nil
}
