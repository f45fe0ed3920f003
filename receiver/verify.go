package receiver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bide-dev/bide/signature"
)

// MaxBodyBytes is the largest body that is accepted.
const MaxBodyBytes = 1 << 20

var errBodyRead = errors.New("the body was read before it reached the receiver: mount the receiver ahead of any middleware that parses bodies")

// Refusal says why a request was not accepted, in words that are safe to send back.
type Refusal struct {
	// Status is the HTTP status to answer with.
	Status int
	Reason error
}

func (r *Refusal) Error() string { return r.Reason.Error() }

// Unwrap returns the reason, which for a 401 is one of package signature's errors.
func (r *Refusal) Unwrap() error { return r.Reason }

func refuse(status int, format string, args ...any) error {
	return &Refusal{Status: status, Reason: fmt.Errorf(format, args...)}
}

// Verifier checks requests and stores nothing, so duplicates are left to its caller.
type Verifier struct {
	signatures *signature.Verifier
	header     string
	idPath     []string
}

// NewVerifier reads only Secrets, SignatureHeader and IDPath from config.
func NewVerifier(config Config) (*Verifier, error) {
	var secrets []string
	for _, secret := range config.Secrets {
		secrets = append(secrets, strings.TrimSpace(secret)) // one read from a file ends in a newline
	}
	signatures, err := signature.NewVerifier(secrets...)
	if err != nil {
		return nil, fmt.Errorf("receiver: %w", err)
	}
	v := &Verifier{signatures: signatures, header: http.CanonicalHeaderKey(cmp.Or(config.SignatureHeader, signature.Header))}
	if config.IDPath != "" {
		v.idPath = strings.Split(config.IDPath, ".")
		if slices.Contains(v.idPath, "") || v.idPath[0] == "$" {
			return nil, fmt.Errorf("receiver: the id path %q must be field names joined by dots, such as event.id", config.IDPath)
		}
	}
	return v, nil
}

// Verify reads the request's body, checks its signature, and returns what it
// says. Any error is a [*Refusal]. Answer 2xx and do nothing for a [TypeTest].
func (v *Verifier) Verify(r *http.Request) (Callback, error) {
	body, err := readBody(r)
	if err != nil {
		return Callback{}, err
	}
	now := time.Now()
	if err := v.signatures.Verify(strings.Join(r.Header[v.header], ","), body, now); err != nil {
		return Callback{}, refuse(http.StatusUnauthorized, "%s: %w", v.header, err)
	}
	if !utf8.Valid(body) || !json.Valid(jsonOf(body)) {
		return Callback{}, refuse(http.StatusBadRequest, "the body is not JSON in UTF-8")
	}
	if v.idPath != nil {
		id := idAt(body, v.idPath)
		if !usableID(id) {
			return Callback{}, refuse(http.StatusBadRequest, "the event needs an id at %s, which %s", strings.Join(v.idPath, "."), idRule)
		}
		return bare(id, body), nil
	}

	envelope, invalid := parseEnvelope(body)
	// A direct callback's data may look like an envelope. What gives it away is
	// a signed webhook-id that names another run.
	id := r.Header.Get(signature.StandardIDHeader)
	if id != envelope.RunKey && usableID(id) {
		if _, err := v.signatures.VerifyStandard(r.Header, body, now); err == nil {
			return bare(id, body), nil
		}
	}
	if invalid != nil {
		return Callback{}, refuse(http.StatusBadRequest, "the body is not an envelope (%w), and no signed webhook-id marks it as direct", invalid)
	}
	return envelope, nil
}

func readBody(r *http.Request) ([]byte, error) {
	var body bytes.Buffer
	var err error
	if r.Body != nil && r.ContentLength <= MaxBodyBytes {
		_, err = body.ReadFrom(io.LimitReader(r.Body, MaxBodyBytes+1))
	}
	switch {
	case max(r.ContentLength, int64(body.Len())) > MaxBodyBytes:
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes", MaxBodyBytes)
	case errors.Is(err, http.ErrBodyReadAfterClose), err == nil && int64(body.Len()) < r.ContentLength:
		return nil, &Refusal{Status: http.StatusInternalServerError, Reason: errBodyRead}
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body did not arrive whole")
	}
	return body.Bytes(), nil
}
