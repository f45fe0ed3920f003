package signature

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
)

// Signer signs with one secret, or with several during a rotation. It is safe
// for concurrent use, and allocates nothing when it is reused.
type Signer struct{ keys keyring }

// NewSigner takes the secrets in the order of their signatures: the newest
// first and the oldest last, since some verifiers read only the last.
func NewSigner(secrets ...string) (*Signer, error) {
	keys, err := newKeyring(secrets)
	if err != nil {
		return nil, err
	}
	return &Signer{keys}, nil
}

// AppendHeader appends the value of [Header]: "t=…" and a ",v1=…" for each secret.
func (s *Signer) AppendHeader(dst []byte, unixSeconds int64, body []byte) []byte {
	timestamp := strconv.AppendInt(make([]byte, 0, 20), unixSeconds, 10)
	dst = append(append(dst, "t="...), timestamp...)
	for _, k := range s.keys.header {
		sum := k.sum("", timestamp, body)
		dst = hex.AppendEncode(append(dst, ",v1="...), sum[:])
	}
	return dst
}

// AppendStandard appends the value of [StandardSignatureHeader]: a "v1,…" for
// each secret, separated by spaces. The id must not be empty.
func (s *Signer) AppendStandard(dst []byte, id string, unixSeconds int64, body []byte) []byte {
	timestamp := strconv.AppendInt(make([]byte, 0, 20), unixSeconds, 10)
	for i, k := range s.keys.standard {
		if i > 0 {
			dst = append(dst, ' ')
		}
		sum := k.sum(id, timestamp, body)
		dst = base64.StdEncoding.AppendEncode(append(dst, "v1,"...), sum[:])
	}
	return dst
}
