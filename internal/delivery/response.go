package delivery

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	maxResponseHeader = 256 << 10
	maxResponse       = 4 << 10

	// The status settles an attempt. Its body is read only to keep the connection,
	// or to show why it failed, so it gets this much time and size and no more.
	bodyGrace = 250 * time.Millisecond
	maxDrain  = 64 << 10

	chunked = -1 // a content length, in fasthttp
)

var (
	errNotHTTP = errors.New("the answer is not HTTP")

	finalStatusLine = regexp.MustCompile(`^HTTP/1\.[01] ([2-5]\d\d)\s`)
)

func (x *exchange) readResponse(c *conn, deadline time.Time, secrets func() []spelt) (result Result, reusable bool, err error) {
	r, err := x.readHeader()
	if err != nil {
		// fasthttp reads on past headers whose lines end in a bare line feed, but they are complete.
		start, _ := r.Peek(r.Buffered())
		if c.readErr != nil && !bytes.Contains(start, []byte("\n\n")) {
			return result, false, c.readErr
		}
		// Headers that break the rules do not undo the status: a retry would repeat work that was done.
		if match := finalStatusLine.FindSubmatch(start); match != nil {
			result.Status, err = strconv.Atoi(string(match[1]))
			return result, false, err
		}
		return result, false, errNotHTTP
	}

	result.Status = x.header.StatusCode()
	length := x.header.ContentLength()
	if result.Status < http.StatusOK || result.Status == http.StatusNoContent || result.Status == http.StatusNotModified {
		length = 0
	}
	if length < 0 || length > r.Buffered() {
		if grace := time.Now().Add(bodyGrace); grace.Before(deadline) {
			c.limit(grace)
		}
	}
	reusable = result.Status >= http.StatusOK && !x.header.ConnectionClose()

	if result.Status/100 == 2 {
		reusable = reusable && drain(r, length)
	} else {
		result.NeverRetry = bytes.EqualFold(x.header.Peek("Bide-Retry"), []byte("never"))
		result.RetryAfter = retryAfter(string(x.header.Peek("Retry-After")), time.Now())
		var body bytes.Buffer
		whole := copyBody(&body, r, length, 2*maxResponse)
		result.Response = redact(body.Bytes(), whole, secrets())
		reusable = reusable && whole
	}
	// Bytes left over would be taken for the next request's answer.
	return result, reusable && r.Buffered() == 0 && x.reader.Buffered() == 0 && c.drained(), nil
}

// readHeader reads up to the body of the final answer, and returns the reader that holds it.
func (x *exchange) readHeader() (*bufio.Reader, error) {
	for r := x.reader; ; {
		// fasthttp reports a status of 000 as 200.
		if line, _ := r.Peek(len("HTTP/1.1 0")); bytes.HasSuffix(line, []byte(" 0")) {
			return r, errNotHTTP
		}
		err := x.header.Read(r)
		if _, full := errors.AsType[*fasthttp.ErrSmallBuffer](err); full && r == x.reader {
			r = bufio.NewReaderSize(r, maxResponseHeader)
			continue
		}
		if status := x.header.StatusCode(); err != nil || status/100 != 1 || status == http.StatusSwitchingProtocols {
			return r, err
		}
	}
}

// drain skips a body, and reports whether it got to the end.
func drain(r *bufio.Reader, length int) bool {
	if length < 0 {
		return copyBody(io.Discard, r, length, maxDrain)
	}
	if length > maxDrain {
		return false
	}
	_, err := r.Discard(length)
	return err == nil
}

// copyBody copies at most limit bytes of a body, and reports whether that was all of it.
func copyBody(dst io.Writer, r *bufio.Reader, length, limit int) bool {
	if length >= 0 {
		_, err := io.CopyN(dst, r, int64(min(length, limit)))
		return err == nil && length <= limit
	}
	if length != chunked {
		// Only a closed connection ends this body, so there is no telling whether it was cut short.
		_, _ = io.CopyN(dst, r, int64(limit))
		return false
	}
	if _, err := io.CopyN(dst, httputil.NewChunkedReader(r), int64(limit)); !errors.Is(err, io.EOF) {
		return false
	}
	for {
		if trailer, _, err := r.ReadLine(); len(trailer) == 0 {
			return err == nil
		}
	}
}

func retryAfter(value string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(0, date.Sub(now)), math.MaxInt32*time.Second)
	}
	return 0
}
