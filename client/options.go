package client

import (
	"net/http"
	"strconv"
)

// Option changes one call. One that the operation would ignore is an error, and nothing is sent.
type Option func(*settings)

type settings struct {
	idempotencyKey, ifMatch *string
	clear                   []string
	header                  http.Header
	capture                 *Response
}

func settingsOf(options []Option) *settings {
	s := &settings{header: http.Header{}}
	for _, option := range options {
		option(s)
	}
	return s
}

// IdempotencyKey replaces the random key of a create, so that it stays one create across restarts
// of your program. It takes 16 to 255 characters. In Schedules.Batch, an item without a key of its
// own gets this one, a colon and its index.
func IdempotencyKey(key string) Option { return func(s *settings) { s.idempotencyKey = &key } }

// IfMatch makes a write conditional on an ETag as it was received, quotes included.
func IfMatch(etag string) Option { return func(s *settings) { s.ifMatch = &etag } }

// IfVersion makes a write conditional on the version of a schedule or an endpoint.
func IfVersion(version int) Option { return IfMatch(`"` + strconv.Itoa(version) + `"`) }

// Clear makes an update remove fields, by their JSON names, such as "name" or "retry.maxSeconds".
func Clear(fields ...string) Option {
	return func(s *settings) { s.clear = append(s.clear, fields...) }
}

// Header adds a request header, such as traceparent.
func Header(name, value string) Option { return func(s *settings) { s.header.Add(name, value) } }

// Capture stores the call's last answer, a refusal too. If there was none, its Status is 0.
func Capture(into *Response) Option { return func(s *settings) { s.capture = into } }

// Response is an answer as it came.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// ETag is the version of the schedule or endpoint in the answer, ready for IfMatch.
func (r Response) ETag() string { return r.Header.Get("ETag") }

// Replayed reports whether a create's idempotency key had made the resource already.
func (r Response) Replayed() bool { return r.Header.Get("Idempotency-Replayed") == "true" }

// RequestID finds the request in the server's log.
func (r Response) RequestID() string { return r.Header.Get("Request-Id") }

// headersOf keeps only the Header options.
func headersOf(options []Option) Option {
	return func(s *settings) { s.header = settingsOf(options).header }
}
