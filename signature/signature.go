// Package signature signs and verifies Bide's callbacks. It needs only the
// standard library.
//
// A callback is signed twice with one secret: in [Header], over the timestamp
// and the body, and in the Standard Webhooks headers, which cover an id too.
package signature

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"hash"
	"slices"
	"strings"
	"sync"
)

// Header is the default name of the header that holds "t=<unix seconds>,v1=<hex>".
const Header = "Waiver-Signature"

// The Standard Webhooks headers, in the canonical form of net/http.
const (
	StandardIDHeader        = "Webhook-Id"
	StandardTimestampHeader = "Webhook-Timestamp"
	StandardSignatureHeader = "Webhook-Signature"
)

const secretPrefix = "whsec_"

// ErrEmptySecret is a set-up error: anyone could sign with an empty secret.
var ErrEmptySecret = errors.New("the signing secret is empty: use the one returned when the endpoint was created or its secret rotated")

// NewSecret returns a new random signing secret.
func NewSecret() string {
	var random [32]byte
	rand.Read(random[:])
	return secretPrefix + base64.StdEncoding.EncodeToString(random[:])
}

type digest = [sha256.Size]byte

// key computes HMACs, keeping their keyed state between calls.
type key struct{ states sync.Pool }

// state has its own buffers because whatever is passed to a hash.Hash escapes to the heap.
type state struct {
	mac    hash.Hash
	prefix []byte
	sum    digest
}

func newKey(secret []byte) *key {
	k := new(key)
	k.states.New = func() any { return &state{mac: hmac.New(sha256.New, secret)} }
	return k
}

// sum authenticates "id.timestamp.body", or "timestamp.body" if id is empty.
func (k *key) sum(id string, timestamp, body []byte) digest {
	s := k.states.Get().(*state)
	defer k.states.Put(s)
	s.prefix = s.prefix[:0]
	if id != "" {
		s.prefix = append(append(s.prefix, id...), '.')
	}
	s.prefix = append(append(s.prefix, timestamp...), '.')
	s.mac.Reset()
	s.mac.Write(s.prefix)
	s.mac.Write(body)
	s.mac.Sum(s.sum[:0])
	return s.sum
}

// keyring holds each secret's key for both schemes.
type keyring struct{ header, standard []*key }

func newKeyring(secrets []string) (keyring, error) {
	var ring keyring
	if len(secrets) == 0 || slices.Contains(secrets, "") {
		return ring, ErrEmptySecret
	}
	for _, secret := range secrets {
		ring.header = append(ring.header, newKey([]byte(secret)))
		ring.standard = append(ring.standard, newKey(standardKey(secret)))
	}
	return ring, nil
}

// standardKey decodes a "whsec_" secret. Any other is its own key.
func standardKey(secret string) []byte {
	encoded, prefixed := strings.CutPrefix(secret, secretPrefix)
	if decoded, err := base64.StdEncoding.DecodeString(encoded); prefixed && err == nil && len(decoded) > 0 {
		return decoded
	}
	return []byte(secret)
}
