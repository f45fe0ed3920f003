package signature

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Tolerance is how far a signature's timestamp may be from now, either way.
const Tolerance = 5 * time.Minute

// The reasons for refusing a request. None reveals anything about a secret.
var (
	ErrMissing   = errors.New("the signature header is missing")
	ErrMalformed = errors.New("the signature header is malformed: it needs a timestamp in Unix seconds and a v1 signature")
	ErrMismatch  = errors.New("no signature matches: check the signing secret, and verify the body's bytes as they arrived")
	ErrStale     = errors.New("the signature's timestamp is more than 5 minutes from now: check both clocks")
)

// Verifier accepts signatures made with any of its secrets. It is safe for concurrent use.
type Verifier struct{ keys keyring }

// NewVerifier takes one secret, or several during a rotation, exactly as they were issued.
func NewVerifier(secrets ...string) (*Verifier, error) {
	keys, err := newKeyring(secrets)
	if err != nil {
		return nil, err
	}
	return &Verifier{keys}, nil
}

// Verify checks the value of [Header] against the body's raw bytes.
func (v *Verifier) Verify(header string, body []byte, now time.Time) error {
	if header == "" {
		return ErrMissing
	}
	var c claim
	for field := range strings.SplitSeq(header, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(field), "="); name {
		case "t":
			c.timestamp = value
		case "v1":
			c.offer(hex.DecodeString(value))
		}
	}
	return c.check(v.keys.header, body, now)
}

// VerifyStandard checks the Standard Webhooks headers against the body's raw
// bytes, and returns the id that they vouch for.
func (v *Verifier) VerifyStandard(header http.Header, body []byte, now time.Time) (id string, err error) {
	c := claim{id: header.Get(StandardIDHeader), timestamp: header.Get(StandardTimestampHeader)}
	signatures := header.Get(StandardSignatureHeader)
	if c.id == "" || signatures == "" {
		return "", ErrMissing
	}
	for field := range strings.FieldsSeq(signatures) {
		if value, ok := strings.CutPrefix(field, "v1,"); ok {
			c.offer(base64.StdEncoding.DecodeString(value))
		}
	}
	if err := c.check(v.keys.standard, body, now); err != nil {
		return "", err
	}
	return c.id, nil
}

// claim is what a request's headers say about its body.
type claim struct {
	id        string
	timestamp string // signed as written, leading zeros and all
	sums      [][]byte
}

// offer passes over a malformed signature, since another may still match.
func (c *claim) offer(sum []byte, err error) {
	if err == nil && len(sum) == sha256.Size {
		c.sums = append(c.sums, sum)
	}
}

func (c *claim) check(keys []*key, body []byte, now time.Time) error {
	seconds, err := strconv.ParseUint(c.timestamp, 10, 62)
	if err != nil || len(c.sums) == 0 {
		return ErrMalformed
	}
	if age := now.Unix() - int64(seconds); max(age, -age) > int64(Tolerance/time.Second) {
		return ErrStale
	}
	for _, k := range keys {
		want := k.sum(c.id, []byte(c.timestamp), body)
		for _, got := range c.sums {
			if hmac.Equal(got, want[:]) {
				return nil
			}
		}
	}
	return ErrMismatch
}
