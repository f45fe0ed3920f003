// Package receivertest makes signed callbacks for testing a receiver without a Bide server.
package receivertest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base32"
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/signature"
)

var crockford = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewRequest returns the request that Bide would send to url, for a handler's
// ServeHTTP or for a client. Fields left empty get fresh ids and a first
// attempt's values, so two calls with one OccurrenceID make a duplicate.
//
// If Body is set it is sent instead of an envelope, as a direct callback with RunKey as its id.
func NewRequest(t testing.TB, url, secret string, c receiver.Callback) *http.Request {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("receivertest: %v", err)
		}
	}
	signer, err := signature.NewSigner(secret)
	must(err)

	c.OccurrenceID = cmp.Or(c.OccurrenceID, c.RunKey, newID("occ_"))
	key := c.OccurrenceID
	if c.Redelivery > 0 {
		key += "-r" + strconv.Itoa(c.Redelivery)
	}
	body := c.Body
	if body == nil {
		c.Type = cmp.Or(c.Type, receiver.TypeDue)
		c.DeliveryID = cmp.Or(c.DeliveryID, newID("dlv_"))
		c.ScheduleID = cmp.Or(c.ScheduleID, newID("sch_"))
		c.PlannedFor = cmp.Or(c.PlannedFor, time.Now().UTC().Truncate(time.Millisecond))
		c.Attempt = cmp.Or(c.Attempt, 1)
		var envelope bytes.Buffer
		encoder := json.NewEncoder(&envelope)
		encoder.SetEscapeHTML(false)
		must(encoder.Encode(c))
		body = bytes.TrimSpace(envelope.Bytes())
	}

	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	must(err)
	now := time.Now().Unix()
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set(signature.Header, string(signer.AppendHeader(nil, now, body)))
	r.Header.Set(signature.StandardIDHeader, key)
	r.Header.Set(signature.StandardTimestampHeader, strconv.FormatInt(now, 10))
	r.Header.Set(signature.StandardSignatureHeader, string(signer.AppendStandard(nil, key, now, body)))
	return r
}

func newID(prefix string) string {
	var random [16]byte
	rand.Read(random[:])
	return prefix + crockford.EncodeToString(random[:])
}
