package core

import (
	"strings"

	"github.com/bide-dev/bide/model"
)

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
