// Package vault encrypts and authenticates under the master key.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/bide-dev/bide/internal/core"
)

const keyBytes = 32

// Vault is safe for concurrent use.
type Vault struct {
	aead   cipher.AEAD
	macKey []byte
}

// NewKey makes a master key, in the form that New reads.
func NewKey() string {
	key := make([]byte, keyBytes)
	rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

// New reads a master key.
func New(encoded string) (*Vault, error) {
	master, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil || len(master) != keyBytes {
		return nil, errors.New("the master key must be 32 bytes in base64; make one with: openssl rand -base64 32")
	}
	keys, err := hkdf.Key(sha256.New, master, nil, "bide vault 1", 2*keyBytes)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[:keyBytes])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Vault{aead, keys[keyBytes:]}, err
}

// Seal encrypts a value as JSON. It opens only for the same purpose.
func (v *Vault) Seal(purpose string, value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, errors.New("encoding a secret failed") // The cause might quote it.
	}
	return v.aead.Seal(nil, nil, plain, []byte(purpose)), nil
}

// Open reads what Seal wrote.
func (v *Vault) Open(purpose string, sealed []byte, value any) error {
	plain, err := v.aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil || json.Unmarshal(plain, value) != nil {
		return errors.New("a stored secret does not open with this master key")
	}
	return nil
}

// Sum authenticates a message for a purpose.
func (v *Vault) Sum(purpose string, message []byte) core.Digest {
	mac := hmac.New(sha256.New, v.macKey)
	mac.Write([]byte(purpose + "\x00"))
	mac.Write(message)
	return core.Digest(mac.Sum(nil))
}

// SealSecrets puts secrets into an endpoint, bound to its id.
func (v *Vault) SealSecrets(e *core.Endpoint, secrets *core.Secrets) (err error) {
	e.Sealed, err = v.Seal(core.EndpointID.Of(e.Key), secrets)
	return err
}

// OpenSecrets reads an endpoint's secrets.
func (v *Vault) OpenSecrets(e *core.Endpoint) (*core.Secrets, error) {
	secrets := &core.Secrets{}
	return secrets, v.Open(core.EndpointID.Of(e.Key), e.Sealed, secrets)
}
