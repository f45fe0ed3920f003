package delivery

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func sized(status int, headers, body string) string {
	return fmt.Sprintf("HTTP/1.1 %d X\r\n%sContent-Length: %d\r\n\r\n%s", status, headers, len(body), body)
}

func TestAnswers(t *testing.T) {
	const chunks = " X\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n1\r\n!\r\n0\r\n"
	long := strings.Repeat("x", 100_000)
	for _, row := range []struct {
		name, answer string
		want         Result
		wantBody     string
		closes       bool
	}{
		{name: "a success keeps no body", answer: sized(200, "Bide-Retry: never\r\n", "ok"), want: Result{Status: 200}},
		{name: "no content", answer: noContent, want: Result{Status: 204}},
		{name: "not modified", answer: "HTTP/1.1 304 X\r\nContent-Length: 9\r\n\r\n", want: Result{Status: 304}},
		{name: "a failure keeps its body", answer: sized(500, "", "oops"), want: Result{Status: 500}, wantBody: "oops"},
		{name: "only the first 4 KiB", answer: sized(500, "", long), want: Result{Status: 500}, wantBody: long[:4096], closes: true},
		{name: "a chunked success with a trailer", answer: "HTTP/1.1 200" + chunks + "A: b\r\n\r\n", want: Result{Status: 200}},
		{name: "a chunked failure", answer: "HTTP/1.1 400" + chunks + "\r\n", want: Result{Status: 400}, wantBody: "no!"},
		{name: "a redirect is not followed", answer: sized(307, "Location: /b\r\n", ""), want: Result{Status: 307}},
		{name: "never retry", answer: sized(422, "bide-retry: Never\r\n", ""), want: Result{Status: 422, NeverRetry: true}},
		{name: "retry later", answer: sized(429, "Retry-After: 7\r\n", ""), want: Result{Status: 429, RetryAfter: 7 * time.Second}},
		{name: "interim answers", answer: "HTTP/1.1 100 X\r\n\r\nHTTP/1.1 103 X\r\nLink: <a>\r\n\r\n" + noContent, want: Result{Status: 204}},
		{name: "switching protocols is final", answer: "HTTP/1.1 101 X\r\n\r\n", want: Result{Status: 101}, closes: true},
		{name: "large headers", answer: sized(200, "Set-Cookie: "+long+"\r\n", "ok"), want: Result{Status: 200}},
		{name: "headers past the limit", answer: sized(200, "A: "+long+long+long+"\r\n", ""), want: Result{Status: 200}, closes: true},
		{name: "malformed headers", answer: sized(200, "Content-Length: 1\r\n", ""), want: Result{Status: 200}, closes: true},
		{name: "connection: close", answer: sized(200, "Connection: close\r\n", ""), want: Result{Status: 200}, closes: true},
		{name: "HTTP/1.0 with no length", answer: "HTTP/1.0 200 OK\r\n\r\n", want: Result{Status: 200}, closes: true},
		{name: "a huge success", answer: sized(200, "", long), want: Result{Status: 200}, closes: true},
		{name: "a spare answer is not the next one's", answer: sized(500, "", "") + noContent, want: Result{Status: 500}, closes: true},
	} {
		t.Run(row.name, func(t *testing.T) {
			server := serveRaw(t, always(row.answer))
			target := newTarget(t, newSender(t, Config{}), TargetConfig{URL: server.url, Timeout: 10 * time.Second})
			for range 2 {
				got := target.Send(callback())
				wantStatus(t, got, row.want.Status)
				if got.NeverRetry != row.want.NeverRetry || got.RetryAfter != row.want.RetryAfter || string(got.Response) != row.wantBody {
					t.Fatalf("got %+v, want %+v", got, row.want)
				}
			}
			if n := server.connections.Load(); (n == 2) != row.closes || server.requests.Load() != 2 {
				t.Errorf("%d requests on %d connections", server.requests.Load(), n)
			}
		})
	}
}

func TestAnAnswerWithBareLineFeeds(t *testing.T) {
	server := serveRaw(t, func(c net.Conn, _ int64) {
		say(c, "HTTP/1.1 200 OK\nServer: a shell script\n\nok")
		c.Close()
	})
	wantStatus(t, targetAt(t, server.url).Send(callback()), 200)
}

func TestAnEndlessBodyHoldsNoSlot(t *testing.T) {
	for _, row := range []struct {
		name, header, piece string
		pause               time.Duration
	}{
		{"a flood of chunks", "Transfer-Encoding: chunked\r\n\r\n", "4\r\nmore\r\n", 0},
		{"a flood of trailers", "Transfer-Encoding: chunked\r\n\r\n0\r\n", "A: b\r\n", time.Millisecond},
		{"a drip", "Content-Length: 60000\r\n\r\n", "x", 100 * time.Millisecond},
		{"a drip with no length", "\r\n", "x", 100 * time.Millisecond},
	} {
		for _, status := range []int{200, 500} {
			t.Run(fmt.Sprint(row.name, " ", status), func(t *testing.T) {
				t.Parallel()
				server := serveRaw(t, func(c net.Conn, _ int64) {
					say(c, fmt.Sprintf("HTTP/1.1 %d X\r\n%s", status, row.header))
					for say(c, row.piece) {
						time.Sleep(row.pause)
					}
				})
				wantStatus(t, targetAt(t, server.url).Send(callback()), status)
				<-server.hangUps
			})
		}
	}
}

func TestAnAnswerBeforeTheRequestEnds(t *testing.T) {
	server := serveHTTP(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) })
	c := callback()
	c.Data = make([]byte, 16<<20)
	wantStatus(t, targetAt(t, server.URL).Send(c), 413)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, 1, 2, 15, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"":                              0,
		"soon":                          0,
		"-5":                            0,
		"120":                           2 * time.Minute,
		"99999999999999999999999":       (1<<31 - 1) * time.Second,
		"Sat, 02 Jan 2027 15:01:30 GMT": 90 * time.Second,
		"Sat, 02 Jan 2027 14:00:00 GMT": 0,
	} {
		if got := retryAfter(value, now); got != want {
			t.Errorf("Retry-After: %s gives %v, want %v", value, got, want)
		}
	}
}

func TestEchoedSecretsAreRedacted(t *testing.T) {
	const token = "s3cr3t/t0ken+<x>"
	padding := strings.Repeat(".", 4090)
	for _, row := range []struct{ name, answer, want string }{
		{"the whole value", sized(401, "", "bad: Bearer "+token+"."), "bad: [redacted]."},
		{"the token alone, twice", sized(401, "", token+" or "+token), "[redacted] or [redacted]"},
		{"in JSON", sized(401, "", `"s3cr3t\/t0ken+\u003cx\u003e"`), `"[redacted]"`},
		{"in JSON that leaves markup alone", sized(401, "", `"s3cr3t\/t0ken+<x>"`), `"[redacted]"`},
		{"in HTML", sized(401, "", "s3cr3t/t0ken+&lt;x&gt;"), "[redacted]"},
		{"in JSON as .NET writes it", sized(401, "", `"s3cr3t/t0ken\u002B\u003Cx\u003E"`), `"[redacted]"`},
		{"in HTML with numbers", sized(401, "", "s3cr3t&#x2F;t0ken&#43;&lt;x&gt;"), "[redacted]"},
		{"in a URL that keeps slashes", sized(401, "", "Bearer%20s3cr3t/t0ken%2b%3cx%3e"), "[redacted]"},
		{"where the body breaks off in an escape", "HTTP/1.1 401 X\r\nContent-Length: 99\r\n\r\nbad s3cr3t/t0ken&#4", "bad [redacted]"},
		{"in a URL", sized(401, "", "?t=s3cr3t%2Ft0ken%2B%3Cx%3E"), "?t=[redacted]"},
		{"the signing secret", sized(500, "", "SECRET="+testSecret), "SECRET=[redacted]"},
		{"across the 4 KiB limit", sized(401, "", padding+token), padding + "[redac"},
		{"where the body breaks off", "HTTP/1.1 401 X\r\nContent-Length: 99\r\n\r\nbad " + token[:9], "bad [redacted]"},
		{"other text stays", "HTTP/1.0 401 X\r\n\r\nBearer tokens end tomorrow", "Bearer tokens end tomorrow"},
	} {
		t.Run(row.name, func(t *testing.T) {
			server := serveRaw(t, func(c net.Conn, _ int64) {
				say(c, row.answer)
				c.Close()
			})
			config := TargetConfig{URL: server.url, SecretHeaders: map[string]string{"Authorization": "Bearer " + token, "X-Empty": ""}}
			if got := newTarget(t, newSender(t, Config{}), config).Send(callback()); string(got.Response) != row.want {
				t.Errorf("Response = %q, want %q", got.Response, row.want)
			}
		})
	}
}
