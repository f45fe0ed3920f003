package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Request is the input of Do.
type Request struct {
	// Param is the id, name or token in the operation's path.
	Param string
	Query url.Values
	// Body is JSON, and is sent as it is.
	Body []byte
}

// Do calls an operation by its id in openapi.json, such as "schedules.create", and
// returns the answer unread. Retries and errors are those of the typed methods, except
// that a batch is retried only if you gave each of its items an idempotencyKey.
func (c *Client) Do(ctx context.Context, operation string, request Request, options ...Option) (Response, error) {
	s := settingsOf(options)
	var response Response
	if s.capture != nil {
		defer func() { *s.capture = response }()
	}
	r, ok := routes[operation]
	if !ok {
		return response, fmt.Errorf("there is no operation called %q", operation)
	}
	call, err := c.prepare(r, request, s)
	if err != nil {
		return response, fmt.Errorf("%s: %w", operation, err)
	}
	again := turnedAway
	if r.is(reads|keyed) || (r.is(itemKeyed) && allKeyed(call.body)) {
		again = passing
	}
	err = c.retry.run(ctx, again, func() (_ time.Duration, err error) {
		response, err = c.try(ctx, call)
		return response.RetryAfter(), err
	})
	if err != nil {
		return response, &Error{Operation: operation, Err: err, Response: response, IdempotencyKey: call.header.Get("Idempotency-Key")}
	}
	return response, nil
}

// prepared is what every try of a call sends.
type prepared struct {
	route
	url    string
	header http.Header
	body   []byte
}

func (c *Client) prepare(r route, request Request, s *settings) (call *prepared, err error) {
	before, rest, hasParam := strings.Cut(r.path, "{")
	param, after, _ := strings.Cut(rest, "}")
	switch {
	case c.misconfigured != nil:
		return nil, c.misconfigured
	case hasParam && request.Param == "":
		return nil, fmt.Errorf("the %s is empty", param)
	case !hasParam && request.Param != "":
		return nil, errors.New("this operation takes no id")
	case s.idempotencyKey != nil && !r.is(keyed):
		return nil, errors.New("only a create takes an idempotency key")
	case s.ifMatch != nil && !r.is(conditional):
		return nil, errors.New("only a write to one schedule or endpoint can be conditional")
	case s.clear != nil && r.method != http.MethodPatch:
		return nil, errors.New("only an update can clear fields")
	}
	call = &prepared{route: r, url: c.baseURL + before + url.PathEscape(request.Param) + after, header: s.header, body: request.Body}
	if len(request.Query) > 0 {
		call.url += "?" + request.Query.Encode()
	}
	for _, field := range s.clear {
		if call.body, err = withNull(call.body, field); err != nil {
			return nil, fmt.Errorf("clearing %s: %w", field, err)
		}
	}
	return call, c.setHeaders(call, s)
}

func (c *Client) setHeaders(call *prepared, s *settings) error {
	h := call.header
	switch {
	case !call.is(keyed):
		// Go's transport resends any request that has one of these.
		h.Del("Idempotency-Key")
		h.Del("X-Idempotency-Key")
	case s.idempotencyKey != nil:
		h.Set("Idempotency-Key", *s.idempotencyKey)
	case h.Get("Idempotency-Key") == "":
		h.Set("Idempotency-Key", rand.Text())
	}
	if s.ifMatch != nil {
		h.Set("If-Match", *s.ifMatch)
	}
	if len(call.body) > 0 {
		h.Set("Content-Type", "application/json")
	}
	h.Set("Authorization", c.authorization)
	for name, values := range h {
		if slices.ContainsFunc(values, func(value string) bool { return !isHeaderText(value) }) {
			return fmt.Errorf("the %s header may hold only characters from space to tilde", name)
		}
	}
	return nil
}

func (c *Client) try(ctx context.Context, call *prepared) (Response, error) {
	timeout := c.timeout
	if call.is(slow) {
		timeout += 15 * time.Minute // The longest that an endpoint may take.
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(bounded, call.method, call.url, bytes.NewReader(call.body))
	if err != nil {
		return Response{}, err
	}
	request.Header = call.header.Clone()
	answer, err := c.http.Do(request)
	if err != nil {
		return Response{}, c.noAnswer(err)
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	if err != nil {
		return Response{}, c.noAnswer(err)
	}
	response := Response{Status: answer.StatusCode, Header: answer.Header, Body: body}
	return response, response.failure()
}

// noAnswer leaves out the request's path, which may hold an acknowledgement's token.
func (c *Client) noAnswer(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("%w from %s: %w", ErrNoAnswer, c.baseURL, err)
}
