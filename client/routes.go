package client

// trait is what the client must know of an operation besides its route.
type trait int

const (
	reads       trait = 1 << iota // It changes nothing, so it may be repeated.
	keyed                         // It reads Idempotency-Key.
	itemKeyed                     // Its items carry idempotency keys.
	conditional                   // It reads If-Match.
	slow                          // It answers only after callbacks have been made.
)

type route struct {
	method, path string
	traits       trait
}

func (r route) is(t trait) bool { return r.traits&t != 0 }

// routes is held to openapi.json by a test.
var routes = map[string]route{
	"attempts.acknowledge":   {"POST", "/v1/acks/{token}", 0},
	"attempts.feed":          {"GET", "/v1/attempts", reads},
	"attempts.list":          {"GET", "/v1/occurrences/{id}/attempts", reads},
	"clock.advance":          {"POST", "/v1/dev/clock", slow},
	"clock.read":             {"GET", "/v1/dev/clock", reads},
	"endpoints.create":       {"POST", "/v1/endpoints", keyed},
	"endpoints.delete":       {"DELETE", "/v1/endpoints/{id}", conditional},
	"endpoints.list":         {"GET", "/v1/endpoints", reads},
	"endpoints.pause":        {"POST", "/v1/endpoints/{id}/pause", conditional},
	"endpoints.read":         {"GET", "/v1/endpoints/{id}", reads},
	"endpoints.resume":       {"POST", "/v1/endpoints/{id}/resume", conditional},
	"endpoints.rotateSecret": {"POST", "/v1/endpoints/{id}/rotate-secret", conditional},
	"endpoints.test":         {"POST", "/v1/endpoints/{id}/test", slow},
	"endpoints.update":       {"PATCH", "/v1/endpoints/{id}", conditional},
	"environments.create":    {"POST", "/v1/environments", 0},
	"environments.list":      {"GET", "/v1/environments", reads},
	"environments.update":    {"PATCH", "/v1/environments/{id}", 0},
	"forecast.read":          {"GET", "/v1/forecast", reads},
	"keys.create":            {"POST", "/v1/keys", 0},
	"keys.list":              {"GET", "/v1/keys", reads},
	"keys.revoke":            {"DELETE", "/v1/keys/{id}", 0},
	"occurrences.bulk":       {"POST", "/v1/occurrences/bulk", 0},
	"occurrences.cancel":     {"POST", "/v1/occurrences/{id}/cancel", 0},
	"occurrences.list":       {"GET", "/v1/occurrences", reads},
	"occurrences.read":       {"GET", "/v1/occurrences/{id}", reads},
	"occurrences.redeliver":  {"POST", "/v1/occurrences/{id}/redeliver", 0},
	"schedules.batch":        {"POST", "/v1/schedules/batch", itemKeyed},
	"schedules.bulk":         {"POST", "/v1/schedules/bulk", 0},
	"schedules.cancel":       {"POST", "/v1/schedules/{id}/cancel", conditional},
	"schedules.create":       {"POST", "/v1/schedules", keyed},
	"schedules.delete":       {"DELETE", "/v1/schedules/{id}", conditional},
	"schedules.list":         {"GET", "/v1/schedules", reads},
	"schedules.pause":        {"POST", "/v1/schedules/{id}/pause", conditional},
	"schedules.preview":      {"POST", "/v1/schedules/preview", reads},
	"schedules.put":          {"PUT", "/v1/schedules/by-name/{name}", conditional},
	"schedules.read":         {"GET", "/v1/schedules/{id}", reads},
	"schedules.resume":       {"POST", "/v1/schedules/{id}/resume", conditional},
	"schedules.run":          {"POST", "/v1/schedules/{id}/run", conditional},
	"schedules.update":       {"PATCH", "/v1/schedules/{id}", conditional},
	"stats.read":             {"GET", "/v1/stats", reads},
}
