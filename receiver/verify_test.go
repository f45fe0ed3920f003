package receiver_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/receiver/receivertest"
	"github.com/bide-dev/bide/signature"
)

func TestVerifyReturnsTheEnvelope(t *testing.T) {
	want := receiver.Callback{
		RunKey: "occ_1-r2", Type: receiver.TypeDue, DeliveryID: "dlv_1", OccurrenceID: "occ_1", ScheduleID: "sch_1", ScheduleName: "日次",
		PlannedFor: time.Date(2027, 1, 2, 15, 4, 35, 0, time.UTC), Attempt: 3, Redelivery: 2, Data: []byte(`{"z":9007199254740993,"a":"<é>"}`),
	}
	verifier := must(receiver.NewVerifier(receiver.Config{Secrets: []string{"whsec_bmV3", secret + "\r\n"}}))
	r := receivertest.NewRequest(t, "/", secret, want)
	want.Body = must(io.ReadAll(must(r.GetBody())))
	if diff := cmp.Diff(want, must(verifier.Verify(r))); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	stale := string(must(signature.NewSigner(secret)).AppendHeader(nil, time.Now().Unix()-400, []byte("{}")))
	huge := strings.Repeat(" ", receiver.MaxBodyBytes+1)
	for _, row := range []struct {
		name     string
		idPath   string
		delivery delivery
		change   func(*http.Request)
		status   int
		says     string
	}{
		{name: "no signature", delivery: delivery{Unsigned: true}, status: 401, says: "Waiver-Signature: the signature header is missing"},
		{name: "another secret", delivery: delivery{Secret: "other"}, status: 401, says: "check the signing secret"},
		{name: "an old signature", delivery: delivery{Body: "{}", Headers: map[string]string{signature.Header: stale}}, status: 401, says: "clocks"},
		{name: "a field of the wrong type", delivery: delivery{Body: `{"attempt":"1"}`}, status: 400, says: "attempt has the wrong type"},
		{name: "an unknown type is not taken for direct data", delivery: delivery{Body: `{"type":"x","deliveryId":"d","occurrenceId":"o"}`, WebhookID: "o"}, status: 400, says: "type"},
		{name: "an id with a NUL", idPath: "id", delivery: delivery{Body: `{"id":"a\u0000"}`}, status: 400, says: "control characters"},
		{name: "an id with a lone surrogate", idPath: "id", delivery: delivery{Body: `{"id":"\ud800"}`}, status: 400, says: "an id at id"},
		{name: "an id too long to index", idPath: "id", delivery: delivery{Body: `{"id":"` + strings.Repeat("x", 256) + `"}`}, status: 400, says: "255 bytes"},
		{name: "a declared size past the limit", delivery: delivery{Body: huge}, status: 413, says: "larger"},
		{name: "a chunked body past the limit", delivery: delivery{Body: huge}, change: func(r *http.Request) { r.ContentLength = -1 }, status: 413, says: "larger"},
		{name: "a body that middleware has read", delivery: delivery{Body: "{}"}, change: func(r *http.Request) { must(io.ReadAll(r.Body)) }, status: 500, says: "middleware"},
		{name: "a body cut short", change: func(r *http.Request) { r.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF)) }, status: 400, says: "whole"},
	} {
		t.Run(row.name, func(t *testing.T) {
			r := row.delivery.request("")
			if row.change != nil {
				row.change(r)
			}
			_, err := must(receiver.NewVerifier(receiver.Config{Secrets: []string{secret}, IDPath: row.idPath})).Verify(r)
			refusal, ok := errors.AsType[*receiver.Refusal](err)
			if !ok || refusal.Status != row.status || !strings.Contains(err.Error(), row.says) || strings.Contains(err.Error(), secret) {
				t.Errorf("got %#v (%v), want %d %q", err, err, row.status, row.says)
			}
		})
	}
}
