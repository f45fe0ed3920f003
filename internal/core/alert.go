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
	// LongStreak is how many failures in a row open the breaker, or raise an alert.
	LongStreak = 20
)

// Event is something that an operator may want an alert about.
type Event struct {
	Type          string
	Env, Endpoint Key
	// Run is set for occurrence.failed.
	Run RunRef
}

// ReportHealth changes an endpoint's health, and notes the event in that, if any.
func (t *Turn) ReportHealth(e *Endpoint, health Health) {
	was := e.failing()
	e.Health = health
	t.reportFailing(e, was)
}

// Verdict is the end of an attempt that counts towards its endpoint's Streak.
type Verdict struct {
	Endpoint  *Endpoint
	Succeeded bool
}

// CountStreak applies those of the turn's verdicts that are on an endpoint.
func (t *Turn) CountStreak(e *Endpoint) {
	was := e.failing()
	for _, v := range t.Verdicts {
		switch {
		case v.Endpoint.Ref != e.Ref:
		case v.Succeeded:
			e.Streak = 0
		case v.Endpoint.AckTimeout != 0:
			e.Streak = min(e.Streak+1, LongStreak)
		}
	}
	t.reportFailing(e, was)
}

func (e *Endpoint) failing() bool { return e.Failing || e.Streak == LongStreak }

func (t *Turn) reportFailing(e *Endpoint, was bool) {
	switch is := e.failing(); {
	case is && !was:
		t.Events = append(t.Events, Event{Type: EndpointFailing, Env: e.Env, Endpoint: e.Key})
	case was && !is:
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
// latest is the last alert of that type with its data and occurrence loaded, or nil. It returns the alert that has them.
func (t *Turn) Alert(env *Environment, latest *Schedule, events []Event) (*Schedule, error) {
	kind := events[0].Type
	joins := latest != nil && latest.Endpoint == env.AlertEndpoint && !latest.Status.Finished() && !latest.Attempted()
	var data alertData
	if joins {
		if err := json.Unmarshal(latest.Data, &data); err != nil {
			return nil, err
		}
	}
	for _, event := range events {
		if kind == OccurrenceFailed || !slices.Contains(data.EndpointIDs, EndpointID.Of(event.Endpoint)) {
			data.Count++
		}
		data.EndpointIDs = listID(data.EndpointIDs, EndpointID.Of(event.Endpoint))
		if kind == OccurrenceFailed {
			data.ScheduleIDs = listID(data.ScheduleIDs, ScheduleID.Of(event.Run.Schedule))
			data.OccurrenceIDs = listID(data.OccurrenceIDs, event.Run.ID())
		}
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	if joins {
		t.replaceData(latest, encoded)
		return latest, nil
	}
	d := &Definition{Endpoint: env.AlertEndpoint, At: t.Now, Data: encoded}
	if latest != nil {
		d.At = min(max(t.Now, latest.At+alertSpacing), t.Now+alertSpacing)
	}
	alert, err := t.Create(env.Key, 0, d)
	if err != nil {
		return nil, err
	}
	alert.Alert, alert.Pending().Hidden = kind, true
	env.Alerts[kind] = alert.Key
	return alert, nil
}

// Opposite is the type of event that one of this type outdates, if any.
func Opposite(kind string) string {
	return map[string]string{EndpointFailing: EndpointRecovered, EndpointRecovered: EndpointFailing}[kind]
}

// Retract takes the events' endpoints out of an alert of the opposite type that would arrive
// after theirs, so that an endpoint's last alert tells its state. That one is loaded as latest is, or nil.
func (t *Turn) Retract(opposite, theirs *Schedule, events []Event) error {
	if opposite == nil || opposite.Status.Finished() || opposite.Attempted() || opposite.At < theirs.At {
		return nil
	}
	var data alertData
	if err := json.Unmarshal(opposite.Data, &data); err != nil {
		return err
	}
	for _, event := range events {
		if i := slices.Index(data.EndpointIDs, EndpointID.Of(event.Endpoint)); i >= 0 {
			data.EndpointIDs, data.Count = slices.Delete(data.EndpointIDs, i, i+1), data.Count-1
		}
	}
	if data.Count == 0 {
		return t.Cancel(opposite)
	}
	encoded, err := json.Marshal(data)
	t.replaceData(opposite, encoded)
	return err
}

func listID(ids []string, id string) []string {
	if len(ids) >= maxAlertIDs || slices.Contains(ids, id) {
		return ids
	}
	return append(ids, id)
}
