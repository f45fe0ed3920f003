package manifest

import (
	"bytes"
	"maps"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

const (
	endpoint = "endpoint"
	schedule = "schedule"
)

var asWritten = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// settleEndpoint is the definition that a read would give back, by the server's own rules and defaults.
func settleEndpoint(in model.EndpointInput) (model.EndpointInput, error) {
	settings, err := core.ParseEndpoint(&in)
	if err != nil {
		return in, err
	}
	return endpointInput(new((&core.Endpoint{Settings: settings}).View())), nil
}

// settleSchedule is settleEndpoint for a schedule. Where it calls stays as it was given.
func settleSchedule(in model.ScheduleInput) (model.ScheduleInput, error) {
	checked := in
	if in.Endpoint != "" {
		checked.Endpoint = core.EndpointID.Of(1)
	}
	d, err := core.ParseSchedule(&checked)
	if err != nil {
		return in, err
	}
	settled := scheduleInput(new((&core.Schedule{Spec: core.Spec{Options: d.Options}, At: d.At, Data: d.Data}).View()))
	settled.Endpoint, settled.URL = in.Endpoint, d.URL
	return settled, nil
}

// endpointInput has the names of secret headers, with empty values.
func endpointInput(e *model.Endpoint) model.EndpointInput {
	in := model.EndpointInput{
		URL: e.URL, Name: valueOf(e.Name), Labels: withoutOwner(e.Labels), Method: e.Method, BodyMode: e.BodyMode, Headers: e.Headers,
		SecretHeaders: map[string]string{}, SignatureHeader: e.SignatureHeader, TimeoutSeconds: &e.TimeoutSeconds, Retry: &e.Retry,
		MaxConcurrency: &e.MaxConcurrency, MaxPerSecond: e.MaxPerSecond, AckTimeoutSeconds: e.AckTimeoutSeconds,
	}
	for _, name := range e.SecretHeaderNames {
		in.SecretHeaders[name] = ""
	}
	return in
}

func scheduleInput(s *model.Schedule) model.ScheduleInput {
	r := s.Recurrence
	return model.ScheduleInput{
		Trigger: model.Trigger{
			At: instant(r.At), EverySeconds: optional(r.EverySeconds), Cron: r.Cron, TimeZone: r.TimeZone,
			StartAt: instant(r.StartAt), EndAt: instant(r.EndAt), MaxRuns: optional(r.MaxRuns), JitterSeconds: optional(r.JitterSeconds),
		},
		Endpoint: s.Endpoint, Data: s.Data, Name: valueOf(s.Name), Labels: withoutOwner(s.Labels), Retry: s.Retry,
		ExpiresAfterSeconds: optional(s.ExpiresAfterSeconds), CatchUp: r.CatchUp, GraceSeconds: optional(r.GraceSeconds), Overlap: r.Overlap,
	}
}

// Difference is one field that is to change. A side that it is absent from is nil.
type Difference struct {
	Field string         `json:"field"`
	From  jsontext.Value `json:"from"`
	To    jsontext.Value `json:"to"`
}

// differences compares two definitions, field by field. As for the server, data that differs only in key order is the same.
func differences[T any](from, to T) (list []Difference) {
	for _, f := range service.Fields(reflect.TypeFor[T]()) {
		a, b := fieldJSON(from, f), fieldJSON(to, f)
		if !bytes.Equal(a, b) && !bytes.Equal(core.Canonical(a), core.Canonical(b)) {
			list = append(list, Difference{f.JSON, a, b})
		}
	}
	return list
}

// fieldJSON is nil for a field that is absent or empty.
func fieldJSON(definition any, f service.Field) jsontext.Value {
	value := reflect.ValueOf(definition).FieldByIndex(f.Index)
	if value.IsZero() || (value.Kind() == reflect.Map && value.Len() == 0) {
		return nil
	}
	raw, err := json.Marshal(value.Interface(), asWritten)
	if err != nil || string(raw) == "null" {
		return nil
	}
	return raw
}

func withoutOwner(labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	delete(labels, OwnerLabel)
	return labels
}

// withOwner marks labels as an owner's, if there is one.
func withOwner(labels map[string]string, owner string) map[string]string {
	if owner == "" {
		return labels
	}
	marked := map[string]string{OwnerLabel: owner}
	maps.Copy(marked, labels)
	return marked
}

// checkLabels holds labels to the server's rules.
func checkLabels(labels map[string]string) error {
	_, err := settleEndpoint(model.EndpointInput{URL: "any", Labels: labels})
	return err
}

func quoted(text string) jsontext.Value {
	raw, _ := jsontext.AppendQuote(nil, text) // A label is valid UTF-8.
	return raw
}

func valueOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

func optional(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

func instant(t *model.Time) string {
	if t == nil {
		return ""
	}
	return t.String()
}

// stated lists the fields of a definition that are not at their defaults.
func stated[T any](defaults, definition T) (list []Difference) {
	for _, d := range differences(defaults, definition) {
		if d.To != nil && d.Field != "name" {
			list = append(list, Difference{Field: d.Field, To: d.To})
		}
	}
	return list
}

func endpointDefaults() model.EndpointInput {
	defaults, _ := settleEndpoint(model.EndpointInput{URL: "any"})
	defaults.URL = ""
	return defaults
}

func scheduleDefaults() model.ScheduleInput {
	defaults, _ := settleSchedule(model.ScheduleInput{URL: "any", Trigger: model.Trigger{Cron: "@daily"}})
	defaults.URL, defaults.Cron = "", ""
	return defaults
}
