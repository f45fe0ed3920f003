package receiver_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/signature"
)

type delivery struct {
	Body, Method, Secret, WebhookID, Status string
	Unsigned                                bool
	Headers                                 map[string]string
}

func (d delivery) request(signatureHeader string) *http.Request {
	r := httptest.NewRequest(cmp.Or(d.Method, http.MethodPost), "/", strings.NewReader(d.Body))
	signer, now := must(signature.NewSigner(cmp.Or(d.Secret, secret))), time.Now().Unix()
	if !d.Unsigned {
		r.Header.Set(cmp.Or(signatureHeader, signature.Header), string(signer.AppendHeader(nil, now, []byte(d.Body))))
	}
	if d.WebhookID != "" {
		r.Header.Set("webhook-id", d.WebhookID)
		r.Header.Set("webhook-timestamp", strconv.FormatInt(now, 10))
		r.Header.Set("webhook-signature", string(signer.AppendStandard(nil, d.WebhookID, now, []byte(d.Body))))
	}
	for name, value := range d.Headers {
		r.Header.Set(name, value)
	}
	return r
}

func TestSharedCases(t *testing.T) {
	var table struct {
		Cases []struct {
			Name       string
			Settings   struct{ IDPath, SignatureHeader string }
			Deliveries []delivery
			Runs       []string
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("../testdata/deduplication.json")), &table); err != nil || len(table.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	onBoth(t, func(s *site) {
		for i, row := range table.Cases {
			for _, inline := range []bool{false, true} {
				s.Run(fmt.Sprintf("%s/inline=%v", row.Name, inline), func(t *testing.T) {
					s, name := &site{T: t, db: s.db}, fmt.Sprintf("case_%d_%v", i, inline)
					var ran calls
					inbox := s.start(receiver.Config{
						Table: name, Handle: ran.handle, Inline: inline,
						IDPath: row.Settings.IDPath, SignatureHeader: row.Settings.SignatureHeader,
					})
					var accepted []string
					for _, d := range row.Deliveries {
						w := serve(inbox, d.request(row.Settings.SignatureHeader))
						if !strings.HasPrefix(strconv.Itoa(w.Code), strings.TrimRight(d.Status, "x")) {
							t.Errorf("%s was answered %d %q, want %s", d.Body, w.Code, w.Body, d.Status)
						}
						// The body to expect is that of the delivery that added a run.
						if s.count(name) > len(accepted) {
							accepted = append(accepted, d.Body)
						}
					}
					s.awaitCount(name+" WHERE state <> 'succeeded'", 0)
					ran.want(t, row.Runs...)
					var bodies []string
					for _, c := range ran.got {
						bodies = append(bodies, string(c.Body))
					}
					slices.Sort(bodies)
					if slices.Sort(accepted); !slices.Equal(bodies, accepted) {
						t.Errorf("the handler got %q, want %q", bodies, accepted)
					}
				})
			}
		}
	})
}
