package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// names holds what a visit has looked up to put names to ids. Where it finds none, pages show the id.
type names struct {
	endpoints []model.Endpoint
	listed    bool
	schedules map[string]string
}

// option is a choice in a form or a row of tabs.
type option struct{ Value, Label string }

func (v *visit) endpoints() []model.Endpoint {
	if !v.names.listed {
		v.names.endpoints, v.names.listed = glance[model.Endpoint](v, "endpoints.list"), true
	}
	return v.names.endpoints
}

func (v *visit) endpoint(id string) model.Endpoint {
	for _, e := range v.endpoints() {
		if e.ID == id {
			return e
		}
	}
	return model.Endpoint{}
}

// EndpointName is the name of the endpoint with an id.
func (v *visit) EndpointName(id string) string { return cmp.Or(endpointName(v.endpoint(id)), id) }

// EndpointOptions offers the newest endpoints, and the chosen one in any case.
func (v *visit) EndpointOptions(chosen string) (options []option) {
	for _, e := range v.endpoints() {
		options = append(options, option{e.ID, endpointName(e)})
	}
	if chosen != "" && v.EndpointName(chosen) == chosen {
		options = append(options, option{chosen, chosen})
	}
	slices.SortFunc(options, func(a, b option) int { return strings.Compare(a.Label, b.Label) })
	return options
}

// ScheduleName is the name of the schedule with an id. It takes a request, which a limited key cannot spare for each row.
func (v *visit) ScheduleName(id string) string {
	if v.Key.MaxPerSecond != 0 {
		return id
	}
	if v.names.schedules == nil {
		v.names.schedules = map[string]string{}
	}
	if v.names.schedules[id] == "" {
		result, _ := do[model.ScheduleResult](v, "schedules.read", service.Call{Param: id})
		v.names.schedules[id] = or(result.Schedule.Name, id)
	}
	return v.names.schedules[id]
}

func endpointName(e model.Endpoint) string {
	_, place, _ := strings.Cut(e.URL, "://")
	return or(e.Name, place)
}

func or[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}
