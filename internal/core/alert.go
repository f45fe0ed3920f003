package core

import (
	"slices"

	"github.com/go-json-experiment/json"
)

// The types of envelope.
const (
	OccurrenceDue     = "occurrence.due"
	EndpointTest      = "endpoint.test"
	OccurrenceFailed  = "occurrence.failed"
	EndpointFailing   = "endpoint.failing"
	EndpointRecovered = "endpoint.recovered"
)

const (
	alertSpacing = Minute
	maxAlertIDs  = 100
)

// Event is something that an operator may want an alert about.
type Event struct {
	Type          string
	Env, Endpoint Key
	// Run is set for occurrence.failed.
	Run RunRef
}

// ReportHealth notes the event, if any, in a change of an endpoint's health.
func (t *Turn) ReportHealth(e *Endpoint, health Health) {
	switch {
	case health.Failing && !e.Failing:
		t.Events = append(t.Events, Event{Type: EndpointFailing, Env: e.Env, Endpoint: e.Key})
	case e.Failing && !health.Failing:
		t.Events = append(t.Events, Event{Type: EndpointRecovered, Env: e.Env, Endpoint: e.Key})
	}
}

type alertData struct {
	Count         int      `json:"count"`
	EndpointIDs   []string `json:"endpointIds"`
	ScheduleIDs   []string `json:"scheduleIds,omitzero"`
	OccurrenceIDs []string `json:"occurrenceIds,omitzero"`
}

// Alert reports events of one type. The first after a quiet minute goes at
// once; those after it gather in one alert that waits for the minute to pass.
// latest is the last alert of that type with its data and occurrence loaded, or nil.
func (t *Turn) Alert(env *Environment, latest *Schedule, events []Event) error {
	kind := events[0].Type
	joins := latest != nil && latest.Endpoint == env.AlertEndpoint && !latest.Status.Finished() && !latest.Attempted()
	var data alertData
	if joins {
		if err := json.Unmarshal(latest.Data, &data); err != nil {
			return err
		}
	}
	for _, event := range events {
		data.Count++
		data.EndpointIDs = listID(data.EndpointIDs, EndpointID.Of(event.Endpoint))
		if kind == OccurrenceFailed {
			data.ScheduleIDs = listID(data.ScheduleIDs, ScheduleID.Of(event.Run.Schedule))
			data.OccurrenceIDs = listID(data.OccurrenceIDs, event.Run.ID())
		}
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	if joins {
		t.replaceData(latest, encoded)
		return nil
	}
	d := &Definition{Endpoint: env.AlertEndpoint, At: t.Now, Data: encoded}
	if latest != nil {
		d.At = min(max(t.Now, latest.At+alertSpacing), t.Now+alertSpacing)
	}
	alert, err := t.Create(env.Key, 0, d)
	if err != nil {
		return err
	}
	alert.Alert, alert.Pending().Hidden = kind, true
	env.Alerts[kind] = alert.Key
	return nil
}

func listID(ids []string, id string) []string {
	if len(ids) >= maxAlertIDs || slices.Contains(ids, id) {
		return ids
	}
	return append(ids, id)
}
