package delivery

import (
	"bufio"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// A Result is the outcome of one attempt.
type Result struct {
	// Status is 0 if there was no answer.
	Status int
	// Error says in plain words why there was no answer. It never holds a secret or any part of the URL.
	Error string
	// Response is the first 4 KiB of an answer that is not a 2xx, with echoed secrets redacted.
	Response []byte
	// Ambiguous means that there was no answer, and the request may have arrived.
	Ambiguous bool
	// Stale means that a reused connection failed, other than by a timeout,
	// before any byte of an answer. Ambiguous is set too.
	Stale bool
	// NeverRetry means that a failure came with "Bide-Retry: never".
	NeverRetry bool
	// RetryAfter is the wait that a failure asked for, or 0.
	RetryAfter time.Duration
	Duration   time.Duration
}

// An exchange is the memory of one attempt. Idle connections hold none.
type exchange struct {
	body, request []byte
	reader        *bufio.Reader
	header        fasthttp.ResponseHeader
}

// maxKeptRequest keeps a rare large request from swelling every pooled buffer.
const maxKeptRequest = 64 << 10

var exchanges = sync.Pool{New: func() any { return &exchange{reader: bufio.NewReader(nil)} }}

// Send makes one attempt: it writes at most one request, whatever happens.
func (t *Target) Send(c *Callback) Result {
	start := time.Now()
	result := t.attempt(c, start.Add(t.timeout))
	if result.Status == 0 && t.sender.running.Err() != nil {
		result = Result{Error: "Bide stopped before the endpoint answered", Ambiguous: true}
	}
	result.Duration = time.Since(start)
	return result
}

func (t *Target) attempt(c *Callback, deadline time.Time) Result {
	conn, reused, err := t.sender.connect(t.origin, c.FreshConnection, deadline)
	if err != nil {
		return Result{Error: explain(err, "a connection", t.timeout)}
	}

	x := exchanges.Get().(*exchange)
	x.body = t.appendBody(x.body[:0], c)
	x.request = t.appendRequest(x.request[:0], c, x.body, time.Now().Unix())
	result, reusable, err := x.roundTrip(conn, deadline, t.secrets)
	if err != nil {
		result = Result{
			Error:     explain(err, "an answer", t.timeout),
			Ambiguous: true,
			Stale:     reused && !conn.answered && !isTimeout(err),
		}
	}
	if x.reader.Reset(nil); cap(x.request) <= maxKeptRequest {
		exchanges.Put(x)
	}

	if reusable {
		t.sender.pool.put(conn)
	} else {
		t.sender.pool.discard(conn)
	}
	return result
}

func (s *Sender) connect(o origin, fresh bool, deadline time.Time) (c *conn, reused bool, err error) {
	if !fresh {
		if c = s.pool.take(o); c != nil {
			return c, true, nil
		}
	}
	if c, err = s.dialer.dial(s.running, o, deadline); err != nil {
		return nil, false, err
	}
	s.pool.adopt(c)
	return c, false, nil
}

// roundTrip returns an error only if there was no answer.
func (x *exchange) roundTrip(c *conn, deadline time.Time, secrets func() []spelt) (result Result, reusable bool, err error) {
	c.begin(deadline)
	_, writeErr := c.stream.Write(x.request)
	if writeErr != nil {
		// A server may answer, with a 413 say, and stop reading.
		c.limit(time.Now().Add(bodyGrace))
	}
	x.reader.Reset(c)
	result, reusable, err = x.readResponse(c, deadline, secrets)
	if err != nil && writeErr != nil {
		err = writeErr
	}
	return result, reusable && writeErr == nil, err
}
