package dispatch

import (
	"cmp"
	"crypto/subtle"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/internal/telemetry"
	"github.com/bide-dev/bide/internal/vault"
)

// AckPath is where acknowledgements go, with a token after it.
const AckPath = "/v1/acks/"

// Courier turns a claimed occurrence into a request, and the answer into a result.
type Courier struct {
	Sender *delivery.Sender
	Vault  *vault.Vault
	Tracer telemetry.Tracer
	// PublicURL is the base of acknowledgement URLs.
	PublicURL string
}

// route is an endpoint made ready for sending.
type route struct {
	target *delivery.Target
	err    error
	acks   bool
	// It serves one version of the endpoint, until a rotation's overlap ends.
	version int
	until   core.Millis
}

func (c *Courier) route(e *core.Endpoint, now core.Millis) *route {
	r := &route{acks: e.AckTimeout != 0, version: e.Version}
	secrets, err := c.Vault.OpenSecrets(e)
	if r.err = err; err != nil {
		return r
	}
	config := delivery.TargetConfig{
		URL: e.URL, Method: e.Method, Direct: e.BodyMode == "direct", Headers: e.Headers, SecretHeaders: secrets.Headers,
		SignatureHeader: e.SignatureHeader, Timeout: time.Duration(e.Timeout) * time.Second,
	}
	config.Secrets, r.until = secrets.Signers(now)
	r.target, r.err = c.Sender.Target(config)
	return r
}

// parcel is an attempt that has started.
type parcel struct {
	schedule   *core.Schedule
	occurrence *core.Occurrence
	data       []byte
}

func (c *Courier) send(r *route, p parcel) core.Result {
	s, o := p.schedule, p.occurrence
	result := core.Result{Run: o.RunRef, Attempt: o.Attempt, AckOffered: r.acks}
	if r.err != nil {
		result.Outcome, result.Error = core.FailedAttempt, r.err.Error()
		return result
	}
	callback := delivery.Callback{
		Type: cmp.Or(s.Alert, core.OccurrenceDue), DeliveryID: core.DeliveryID.Pair(o.Attempt, o.Schedule),
		OccurrenceID: o.ID(), ScheduleID: core.ScheduleID.Of(o.Schedule), ScheduleName: s.Name, PlannedFor: o.PlannedFor,
		Attempt: o.Attempts, Redelivery: o.Redelivery, Data: p.data, FreshConnection: o.Excused,
	}
	if r.acks {
		callback.AckURL = c.PublicURL + AckPath + c.ackToken(o.RunRef, o.Attempt)
	}
	span := c.Tracer.Send(s.Trace, callback.DeliveryID)
	callback.TraceParent = span.TraceParent
	answer := r.target.Send(&callback)
	result.Report = core.Report{Status: answer.Status, Duration: answer.Duration.Milliseconds(), Error: answer.Error, Response: answer.Response}
	switch {
	case answer.Ambiguous:
		result.Outcome = core.AmbiguousAttempt
	case answer.Status/100 != 2:
		result.Outcome = core.FailedAttempt
	}
	result.Excused, result.NeverRetry, result.RetryAfter = answer.Stale, answer.NeverRetry, answer.RetryAfter.Milliseconds()
	span.End(answer.Status, result.Outcome != core.SucceededAttempt)
	return result
}

// Test sends an endpoint one signed envelope that belongs to no schedule, under the given key.
func (c *Courier) Test(e *core.Endpoint, key core.Key, now core.Millis) *core.Attempt {
	// Only an envelope tells a receiver that there is nothing to run, and only a body can carry one.
	probed := *e
	if probed.BodyMode, probed.AckTimeout = "envelope", 0; e.Method == http.MethodGet {
		probed.Method = http.MethodPost
	}
	r := c.route(&probed, now)
	o := &core.Occurrence{RunRef: core.RunRef{Env: e.Env, Slot: key, Schedule: key}, PlannedFor: now, Attempt: key, Attempts: 1, Excused: true}
	result := c.send(r, parcel{schedule: &core.Schedule{Spec: core.Spec{Alert: core.EndpointTest}}, occurrence: o})
	return &core.Attempt{Report: result.Report, Run: o.RunRef, Key: key, Endpoint: e.Key, Number: 1, StartedAt: now, Lateness: -1}
}

var tokenEncoding = base64.RawURLEncoding.Strict()

// ackToken names one attempt, and proves that Bide made it.
func (c *Courier) ackToken(run core.RunRef, attempt core.Key) string {
	var token []byte
	for _, k := range []core.Key{run.Env, run.Slot, run.Schedule, attempt} {
		token = binary.BigEndian.AppendUint64(token, uint64(k))
	}
	proof := c.Vault.Sum("acknowledgement", token)
	return tokenEncoding.EncodeToString(append(token, proof[:]...))
}

// ParseAckToken reads the end of an acknowledgement URL.
func (c *Courier) ParseAckToken(token string) (run core.RunRef, attempt core.Key, ok bool) {
	raw, err := tokenEncoding.DecodeString(token)
	if err != nil || len(raw) < 32 {
		return run, 0, false
	}
	key := func(i int) core.Key { return core.Key(binary.BigEndian.Uint64(raw[8*i:])) }
	run, attempt = core.RunRef{Env: key(0), Slot: key(1), Schedule: key(2)}, key(3)
	return run, attempt, subtle.ConstantTimeCompare([]byte(token), []byte(c.ackToken(run, attempt))) == 1
}
