package delivery

import (
	"cmp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Callback is the content of one attempt.
type Callback struct {
	// An empty string is null in the envelope, and its header is left out.
	Type, DeliveryID, OccurrenceID, ScheduleID, ScheduleName string
	// PlannedFor is in Unix milliseconds.
	PlannedFor          int64
	Attempt, Redelivery int
	// Data is compact JSON, and is sent untouched. Empty is null.
	Data                []byte
	TraceParent, AckURL string
	// FreshConnection keeps the attempt off pooled connections.
	FreshConnection bool
}

// runKey is what a receiver deduplicates on: the same for every retry, and new for a redelivery.
func (c *Callback) runKey() string {
	key := cmp.Or(c.OccurrenceID, c.DeliveryID)
	if c.Redelivery > 0 {
		return key + "-r" + strconv.Itoa(c.Redelivery)
	}
	return key
}

func (t *Target) appendBody(dst []byte, c *Callback) []byte {
	switch {
	case !t.hasBody:
		return dst
	case t.direct:
		return appendData(dst, c.Data)
	}
	dst = appendString(append(dst, `{"type":`...), c.Type)
	dst = appendString(append(dst, `,"deliveryId":`...), c.DeliveryID)
	dst = appendString(append(dst, `,"occurrenceId":`...), c.OccurrenceID)
	dst = appendString(append(dst, `,"scheduleId":`...), c.ScheduleID)
	dst = appendString(append(dst, `,"scheduleName":`...), c.ScheduleName)
	dst = time.UnixMilli(c.PlannedFor).UTC().AppendFormat(append(dst, `,"plannedFor":"`...), "2006-01-02T15:04:05.000Z")
	dst = appendInt(append(dst, `","attempt":`...), c.Attempt)
	dst = appendInt(append(dst, `,"redelivery":`...), c.Redelivery)
	dst = appendData(append(dst, `,"data":`...), c.Data)
	return append(dst, '}')
}

// appendRequest appends the whole request, so that one write sends it.
func (t *Target) appendRequest(dst []byte, c *Callback, body []byte, now int64) []byte {
	key := c.runKey()
	dst = append(dst, t.head...)
	dst = t.signer.AppendHeader(appendName(dst, t.signatureHeader), now, body)
	dst = appendHeader(dst, "webhook-id", key)
	dst = strconv.AppendInt(appendName(dst, "webhook-timestamp"), now, 10)
	dst = t.signer.AppendStandard(appendName(dst, "webhook-signature"), key, now, body)
	dst = appendHeader(dst, "Idempotency-Key", key)
	dst = appendHeader(dst, "Bide-Delivery-Id", c.DeliveryID)
	dst = appendHeader(dst, "Bide-Occurrence-Id", c.OccurrenceID)
	dst = appendHeader(dst, "Bide-Schedule-Id", c.ScheduleID)
	dst = appendInt(appendName(dst, "Bide-Attempt"), c.Attempt)
	dst = appendInt(appendName(dst, "Bide-Redelivery"), c.Redelivery)
	dst = appendHeader(dst, "Bide-Ack-Url", c.AckURL)
	dst = appendHeader(dst, "traceparent", c.TraceParent)
	if t.hasBody {
		dst = appendInt(appendName(dst, "Content-Length"), len(body))
	}
	return append(append(dst, "\r\n\r\n"...), body...)
}

func appendInt(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

func appendString(dst []byte, s string) []byte {
	if s == "" {
		return append(dst, "null"...)
	}
	// The only error is invalid UTF-8, which is written as U+FFFD.
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}

func appendData(dst, data []byte) []byte {
	if len(data) == 0 {
		return append(dst, "null"...)
	}
	return append(dst, data...)
}
