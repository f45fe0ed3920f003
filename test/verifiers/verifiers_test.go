// Package verifiers checks Bide's callbacks with verifiers that others wrote.
// It is a module of its own, so that they stay out of Bide's dependencies.
package verifiers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/signature"
)

var verifiers = map[string]func(header http.Header, body []byte, secret string) error{
	"Stripe": func(header http.Header, body []byte, secret string) error {
		return webhook.ValidatePayload(body, header.Get(signature.Header), secret)
	},
	"Standard Webhooks": func(header http.Header, body []byte, secret string) error {
		verifier, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return err
		}
		return verifier.Verify(body, header)
	},
}

func TestOthersVerifiersAcceptCallbacks(t *testing.T) {
	current, previous := signature.NewSecret(), signature.NewSecret()
	for _, row := range []struct {
		name       string
		config     delivery.TargetConfig
		redelivery int
	}{
		{name: "an envelope", config: delivery.TargetConfig{Secrets: []string{current}}},
		{name: "during a rotation", config: delivery.TargetConfig{Secrets: []string{current, previous}}},
		{name: "a redelivery", config: delivery.TargetConfig{Secrets: []string{current}}, redelivery: 2},
		{name: "direct", config: delivery.TargetConfig{Secrets: []string{current}, Direct: true}},
		{name: "a GET", config: delivery.TargetConfig{Secrets: []string{current}, Method: http.MethodGet}},
	} {
		t.Run(row.name, func(t *testing.T) {
			header, body := deliver(t, row.config, row.redelivery)
			for name, verify := range verifiers {
				for _, secret := range []string{current, previous} {
					if err, want := verify(header, body, secret), slices.Contains(row.config.Secrets, secret); (err == nil) != want {
						t.Errorf("%s: error = %v, though signed with that secret is %v", name, err, want)
					}
				}
				if verify(header, append(body, ' '), current) == nil {
					t.Errorf("%s accepts an altered body", name)
				}
			}
		})
	}
}

// deliver sends one callback over loopback, and returns it as it arrived.
func deliver(t *testing.T, config delivery.TargetConfig, redelivery int) (header http.Header, body []byte) {
	arrived := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
		close(arrived)
	}))
	defer server.Close()

	guard, err := delivery.ParseGuard([]string{"127.0.0.1"})
	if err != nil {
		t.Fatal(err)
	}
	sender := delivery.NewSender(delivery.Config{Guard: guard})
	defer sender.Close()
	config.URL = server.URL
	target, err := sender.Target(config)
	if err != nil {
		t.Fatal(err)
	}
	result := target.Send(&delivery.Callback{
		Type: "occurrence.due", DeliveryID: "dlv_1", OccurrenceID: "occ_1", ScheduleID: "sch_1",
		Attempt: 1, Redelivery: redelivery, Data: []byte(`{"note":"héllo <b>","total":1.10}`),
	})
	if result.Status != http.StatusOK {
		t.Fatalf("got %+v", result)
	}
	<-arrived
	return header, body
}
