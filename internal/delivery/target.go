package delivery

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bide-dev/bide/signature"
)

const defaultTimeout = 30 * time.Second

var methods = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodGet}

// TargetConfig is how an endpoint wants to be called.
type TargetConfig struct {
	// Method is POST by default. A GET has no body.
	URL, Method string
	// Direct sends a callback's data alone, with no envelope.
	Direct                 bool
	Headers, SecretHeaders map[string]string
	// SignatureHeader is signature.Header by default.
	SignatureHeader string
	// Secrets sign each request. The newest is first.
	Secrets []string
	// Timeout covers a whole attempt, from DNS to the answer. The default is 30 seconds.
	Timeout time.Duration
}

// A Target sends callbacks to one endpoint. It is safe for concurrent use, and needs no closing.
type Target struct {
	sender          *Sender
	origin          origin
	head            []byte // the request line and the headers that never change
	hasBody, direct bool
	signatureHeader string
	signer          *signature.Signer
	secrets         func() []spelt // what a stored response must not show; worked out at the first failure
	timeout         time.Duration
}

// Target refuses only a malformed configuration. A forbidden destination
// fails each Send instead, since the guard can change after an endpoint is made.
func (s *Sender) Target(config TargetConfig) (*Target, error) {
	o, resource, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	method := cmp.Or(config.Method, http.MethodPost)
	if !slices.Contains(methods, method) {
		return nil, errors.New("the method must be one of " + strings.Join(methods, ", "))
	}
	secrets := slices.AppendSeq(slices.Clone(config.Secrets), maps.Values(config.SecretHeaders))
	t := &Target{
		sender:          s,
		origin:          o,
		head:            []byte(method + " " + resource + " HTTP/1.1"),
		hasBody:         method != http.MethodGet,
		direct:          config.Direct,
		signatureHeader: cmp.Or(config.SignatureHeader, signature.Header),
		secrets:         sync.OnceValue(func() []spelt { return spell(secrets) }),
		timeout:         cmp.Or(config.Timeout, defaultTimeout),
	}
	if t.signer, err = signature.NewSigner(config.Secrets...); err != nil {
		return nil, err
	}
	if err := CheckHeaders(t.signatureHeader, config.Headers, config.SecretHeaders); err != nil {
		return nil, err
	}

	t.head = appendHeader(t.head, "Host", o.hostHeader())
	t.head = appendHeader(t.head, "User-Agent", s.userAgent)
	if t.hasBody {
		t.head = appendHeader(t.head, "Content-Type", "application/json")
	}
	for _, headers := range []map[string]string{config.Headers, config.SecretHeaders} {
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			t.head = append(appendName(t.head, name), headers[name]...)
		}
	}
	return t, nil
}
