package delivery

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/signature"
)

// capture sends a callback to config.URL on a new server, and returns what arrived.
func capture(t *testing.T, config TargetConfig, c *Callback) (request *http.Request, body []byte) {
	t.Helper()
	arrived := make(chan struct{})
	server := serveHTTP(t, func(_ http.ResponseWriter, r *http.Request) {
		request = r
		body, _ = io.ReadAll(r.Body)
		close(arrived)
	})
	config.URL = server.URL + config.URL
	wantStatus(t, newTarget(t, newSender(t, Config{UserAgent: "Bide/1"}), config).Send(c), 200)
	<-arrived
	return request, body
}

func TestHeadersOfARedelivery(t *testing.T) {
	c := callback()
	c.Attempt, c.Redelivery, c.AckURL, c.TraceParent = 3, 2, "https://bide.test/ack", "00-1-2-01"
	request, body := capture(t, TargetConfig{
		SignatureHeader: "Bide-Signature",
		Headers:         map[string]string{"x-team": "billing"},
		SecretHeaders:   map[string]string{"Authorization": "Bearer t"},
	}, c)

	verifier, _ := signature.NewVerifier(testSecret)
	if err := verifier.Verify(request.Header.Get("Bide-Signature"), body, time.Now()); err != nil {
		t.Error(err)
	}
	if _, err := verifier.VerifyStandard(request.Header, body, time.Now()); err != nil {
		t.Error(err)
	}
	for _, checked := range []string{"Bide-Signature", "Webhook-Signature", "Webhook-Timestamp", "Content-Length"} {
		request.Header.Del(checked)
	}
	want := http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"Bide/1"}, "X-Team": {"billing"}, "Authorization": {"Bearer t"},
		"Webhook-Id": {"occ_1-r2"}, "Idempotency-Key": {"occ_1-r2"}, "Bide-Attempt": {"3"}, "Bide-Redelivery": {"2"},
		"Bide-Delivery-Id": {"dlv_1"}, "Bide-Occurrence-Id": {"occ_1"}, "Bide-Schedule-Id": {"sch_1"},
		"Bide-Ack-Url": {"https://bide.test/ack"}, "Traceparent": {"00-1-2-01"},
	}
	if diff := cmp.Diff(want, request.Header); diff != "" {
		t.Error(diff)
	}
}

func TestEveryHeaderThatBideSetsIsReserved(t *testing.T) {
	c := callback()
	c.AckURL, c.TraceParent = "https://bide.test/ack", "00-1-2-01"
	request, _ := capture(t, TargetConfig{}, c)
	for name := range request.Header {
		if CheckHeader(strings.ToLower(name), "x") == nil {
			t.Errorf("an endpoint may set %s", name)
		}
	}
}

func TestALineBreakInATraceParentAddsNoHeader(t *testing.T) {
	c := callback()
	c.TraceParent = "00\r\nX-Added: 1"
	if request, _ := capture(t, TargetConfig{}, c); request.Header.Get("X-Added")+request.Header.Get("Traceparent") != "" {
		t.Errorf("headers = %v", request.Header)
	}
}

func TestBody(t *testing.T) {
	const (
		start = `{"type":"occurrence.due","deliveryId":"dlv_1","occurrenceId":"occ_1","scheduleId":"sch_1","scheduleName":`
		rest  = `,"plannedFor":"2027-01-02T15:04:35.000Z","attempt":1,"redelivery":0,"data":`
		odd   = `{"z":1.10,"a":12345678901234567890,"<é>":"\u00e9"}`
	)
	large := `"` + strings.Repeat("x", 1<<20) + `"`
	for _, row := range []struct {
		name, scheduleName, data, want string
		config                         TargetConfig
	}{
		{name: "data goes as written", data: odd, want: start + "null" + rest + odd + "}"},
		{name: "a name is escaped, and no data is null", scheduleName: "a\"\n", want: start + `"a\"\n"` + rest + "null}"},
		{name: "direct", config: TargetConfig{Method: "PUT", Direct: true}, data: odd, want: odd},
		{name: "direct with no data", config: TargetConfig{Method: "DELETE", Direct: true}, want: "null"},
		{name: "large", config: TargetConfig{Direct: true}, data: large, want: large},
		{name: "a GET has none", config: TargetConfig{Method: "GET"}, data: odd},
	} {
		t.Run(row.name, func(t *testing.T) {
			c := callback()
			c.ScheduleName, c.Data = row.scheduleName, []byte(row.data)
			request, body := capture(t, row.config, c)
			if string(body) != row.want || row.config.Method != "" && request.Method != row.config.Method {
				t.Errorf("got %s %.300s, want %.300s", request.Method, body, row.want)
			}
			verifier, _ := signature.NewVerifier(testSecret)
			if err := verifier.Verify(request.Header.Get(signature.Header), body, time.Now()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestPathAndQueryGoOutAsGiven(t *testing.T) {
	for given, want := range map[string]string{
		"":                        "/",
		"?a=1":                    "/?a=1",
		"//a/../b%2fc/./?z=%7e&a": "//a/../b%2fc/./?z=%7e&a",
		"/a|b?q={x}+@#fragment":   "/a|b?q={x}+@",
		"/é?é\n":                  "/%C3%A9?%C3%A9",
	} {
		if request, _ := capture(t, TargetConfig{URL: given}, callback()); request.RequestURI != want {
			t.Errorf("%q went out as %q, want %q", given, request.RequestURI, want)
		}
	}
}

func TestHostHeader(t *testing.T) {
	for url, want := range map[string]string{
		"HTTPS://Example.COM:443/": "example.com",
		"https://example.com:80":   "example.com:80",
		"http://[2001:DB8::80]":    "[2001:db8::80]",
		"https://bücher.example":   "xn--bcher-kva.example",
	} {
		if o, _, err := parseURL(url); err != nil || o.hostHeader() != want {
			t.Errorf("%s has the host %q (%v), want %q", url, o.hostHeader(), err, want)
		}
	}
}

func TestMalformedTargets(t *testing.T) {
	type headers = map[string]string
	for _, row := range []struct {
		name, want string
		config     TargetConfig
	}{
		{"an unknown method", "method", TargetConfig{Method: "TRACE"}},
		{"a line break in a value", "line break", TargetConfig{SecretHeaders: headers{"X-Key": "hunter2\r\nX: y"}}},
		{"a whole line as a name", "header name", TargetConfig{Headers: headers{"X-Key: hunter2": ""}}},
		{"a framing header", "Bide's to set", TargetConfig{Headers: headers{"transfer-encoding": "hunter2"}}},
		{"a name used twice", "twice", TargetConfig{Headers: headers{"x-key": "a"}, SecretHeaders: headers{"X-Key": "hunter2"}}},
		{"a header named like the signature", "twice", TargetConfig{SignatureHeader: "X-Sig", Headers: headers{"x-sig": "a"}}},
		{"a signature under a reserved name", "Bide's to set", TargetConfig{SignatureHeader: "webhook-signature"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			row.config.URL, row.config.Secrets = "https://hooks.test", []string{testSecret}
			_, err := newSender(t, Config{}).Target(row.config)
			if err == nil || !strings.Contains(err.Error(), row.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("error = %v, want %q and no value", err, row.want)
			}
		})
	}
}

func TestSameOriginGoesByWhatIsDialled(t *testing.T) {
	for url, want := range map[string]bool{
		"HTTPS://API.Bide.test:443/50%off": true,
		"https://api.bİde.test/a":          false,
		"https://api.bide.test:8443/a":     false,
		"http://api.bide.test:443/a":       false,
	} {
		if got := SameOrigin("https://api.bide.test/a", url); got != want {
			t.Errorf("%s: got %t", url, got)
		}
	}
}
