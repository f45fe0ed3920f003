package receiver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The types of envelope. A handler sees all but [TypeTest]; the last three are
// alerts, which go only to an environment's alert endpoint.
const (
	TypeDue               = "occurrence.due"
	TypeTest              = "endpoint.test"
	TypeOccurrenceFailed  = "occurrence.failed"
	TypeEndpointFailing   = "endpoint.failing"
	TypeEndpointRecovered = "endpoint.recovered"
)

// Callback is a verified request. One that came without an envelope (a direct
// or GET callback, or another sender's event) has only RunKey, RunAttempt, Body and Data.
type Callback struct {
	// RunKey names the run: the occurrence id, with -r1, -r2 … after a redelivery.
	// It serves as an idempotency key for whatever the handler calls.
	RunKey string `json:"-"`
	// RunAttempt is how often the handler has been started for this run, counting this time.
	RunAttempt int `json:"-"`
	// Body is the request's body as it was signed.
	Body []byte `json:"-"`

	Type         string    `json:"type"`
	DeliveryID   string    `json:"deliveryId"`
	OccurrenceID string    `json:"occurrenceId"`
	ScheduleID   string    `json:"scheduleId"`
	ScheduleName string    `json:"scheduleName"`
	PlannedFor   time.Time `json:"plannedFor"`
	// Attempt, like DeliveryID, is that of the first request that the inbox stored.
	// It is the same in every call of the handler, even if a later request causes it.
	Attempt    int `json:"attempt"`
	Redelivery int `json:"redelivery"`
	// Data is the schedule's data as it was written, or the body if there is no envelope.
	Data json.RawMessage `json:"data"`
}

func bare(key string, body []byte) Callback {
	return Callback{RunKey: key, Body: body, Data: jsonOf(body)}
}

// jsonOf reads the empty body of a GET as null.
func jsonOf(body []byte) json.RawMessage {
	if len(body) == 0 {
		return json.RawMessage("null")
	}
	return body
}

// parseEnvelope sets RunKey if the body names a run, even when it fails.
func parseEnvelope(body []byte) (Callback, error) {
	c := Callback{Body: body, Data: jsonOf(nil)}
	if err := json.Unmarshal(body, &c); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return c, fmt.Errorf("%s has the wrong type", wrong.Field)
		}
		return c, errors.New("it is not a JSON object with an envelope's fields")
	}
	c.RunKey = cmp.Or(c.OccurrenceID, c.DeliveryID) // a test has no occurrence
	if c.Redelivery > 0 {
		c.RunKey += "-r" + strconv.Itoa(c.Redelivery)
	}
	switch c.Type {
	case TypeDue, TypeTest, TypeOccurrenceFailed, TypeEndpointFailing, TypeEndpointRecovered:
	default:
		return c, errors.New("type is missing or unknown")
	}
	switch {
	case !usableID(c.DeliveryID):
		return c, errors.New("deliveryId " + idRule)
	case c.Type != TypeTest && !usableID(c.OccurrenceID):
		return c, errors.New("occurrenceId " + idRule)
	case c.Redelivery < 0:
		return c, errors.New("redelivery is negative")
	}
	return c, nil
}

// idAt returns the string or the number at path, a number as it is written.
func idAt(body []byte, path []string) string {
	value := json.RawMessage(body)
	for _, name := range path {
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &object) != nil {
			return ""
		}
		value = object[name]
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var number json.Number
	if json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return ""
}

const idRule = "must be 1 to 255 bytes of text without control characters"

// usableID admits what can be an indexed column, a header and an environment
// variable. U+FFFD stands for any invalid text, so two such ids could collide.
func usableID(id string) bool {
	return id != "" && len(id) <= 255 && !strings.ContainsFunc(id, func(r rune) bool {
		return unicode.IsControl(r) || r == utf8.RuneError
	})
}
