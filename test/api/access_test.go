package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// target is an environment with something of every kind in it, all of it marked as private.
type target struct {
	*user
	ids map[string]string
}

const private = "private-to-the-owner"

func newTarget(t *testing.T, s *servertest.Server) target {
	u := newUser(t, s)
	named := member("name", private)
	u.configure(named)
	schedule := u.create(hourly, named, member("data", private))
	run := u.do("run", schedule)
	key := must[model.KeyToken](u, "POST /v1/keys", object(named, `"scopes":["admin"]`))
	u.settle()
	return target{u, map[string]string{
		"schedules": schedule.Schedule.ID, "occurrences": run.Occurrence.ID, "endpoints": u.endpoint, "keys": key.Key.ID, "environments": u.env,
	}}
}

// state is all that the owner can read.
func (v target) state() (text string) {
	for _, noun := range slices.Sorted(maps.Keys(v.ids)) {
		text += string(v.api.Call("GET /v1/"+noun, nil).Body)
	}
	return text + fmt.Sprint(len(v.sink.Calls()))
}

// aim is a request for an operation that names the target's resources wherever it can.
type aim struct {
	op              *service.Operation
	param, endpoint string
	// fields are its body or its query.
	fields string
}

func (v target) aim(op *service.Operation) aim {
	create := member("endpoint", v.endpoint) + "," + inAnHour
	a := aim{op: op, endpoint: v.endpoint, fields: map[string]string{
		"schedules.create": create, "schedules.put": create, "schedules.batch": `"items":[` + object(create) + `]`,
		"schedules.update": `"data":1`, "endpoints.update": `"name":"changed"`, "environments.update": member("name", v.env),
		"schedules.bulk":        `"action":"cancel","filter":` + v.body(),
		"occurrences.bulk":      `"action":"cancel","filter":` + object(member("schedule", v.ids["schedules"])),
		"schedules.preview":     hourly,
		"occurrences.redeliver": `"redelivery":1`, "endpoints.rotateSecret": `"overlapSeconds":0`,
		"endpoints.create":    member("url", v.sink.URL),
		"keys.create":         `"name":"k","scopes":"admin",` + member("environment", v.env),
		"keys.list":           member("environment", v.env),
		"environments.create": `"organization":"o","project":"p","name":"n"`,
	}[op.ID]}
	a.param = map[string]string{"name": private, "id": v.ids[strings.Split(op.Path, "/")[2]]}[op.Param()]
	if slices.ContainsFunc(service.Fields(op.Query), func(f service.Field) bool { return f.JSON == "endpoint" }) {
		a.fields = member("endpoint", v.endpoint)
	}
	return a
}

// scopeOf says, without a look at the operation's own Scope, which one it must need.
func scopeOf(op *service.Operation) string {
	access := ":write"
	if op.Method == http.MethodGet || op.ID == "schedules.preview" {
		access = ":read"
	}
	switch noun, _, _ := strings.Cut(op.ID, "."); noun {
	case "schedules", "occurrences", "attempts", "forecast", "stats", "clock":
		return "schedules" + access
	case "endpoints":
		return noun + access
	}
	return model.Admin
}

// A new operation is tried here unasked. If it needs fields, its owner's request fails until aim has them.
func TestNoOperationEscapesItsKey(t *testing.T) {
	servertest.OnEachEngine(t, func(t *testing.T, s *servertest.Server) {
		stranger := newUser(t, s)
		for _, op := range service.Operations {
			if op.ID == "attempts.acknowledge" { // Its URL is its key: see FuzzAcknowledgementToken.
				continue
			}
			for name, call := range map[string]surface{"HTTP": overHTTP, "MCP": overMCP, "dashboard": overDashboard} {
				t.Run(op.ID+"/"+name, func(t *testing.T) {
					offered := tryAccess(newTarget(t, s), stranger.api.Token, op, call, name == "dashboard")
					equal(t, "whether it is offered", offered, !slices.Contains(leftOut[name], op.ID))
				})
			}
		}
	})
}

// leftOut lists the operations that a surface has no tool, or no page of their own, for.
var leftOut = map[string][]string{
	"MCP": {"endpoints.rotateSecret", "keys.create", "keys.list", "keys.revoke"},
	"dashboard": {
		"schedules.put", "schedules.batch", "schedules.bulk", "forecast.read", "attempts.list",
		"environments.create", "environments.list", "environments.update", "clock.read", "clock.advance",
	},
}

func tryAccess(v target, stranger string, op *service.Operation, call surface, readsToo bool) (offered bool) {
	a, scope := v.aim(op), scopeOf(op)
	others := slices.DeleteFunc([]string{model.SchedulesRead, model.SchedulesWrite, model.EndpointsRead, model.EndpointsWrite}, func(s string) bool { return s == scope })
	wrong, right := v.addKey(`"scopes":["`+strings.Join(others, `","`)+`"]`), v.addKey(member("scopes", scope))
	before := v.state()
	try := func(who, token string, allowed ...model.Code) string {
		code, text := call(v.with(token), a)
		if (code != notOffered && !slices.Contains(allowed, code)) || strings.Contains(text, private) {
			v.Errorf("%s got %q, want one of %q: %.300s", who, code, allowed, text)
		}
		return text
	}
	try("no key", "", model.Unauthenticated)
	try("an unknown key", service.NewToken(), model.Unauthenticated)
	try("every other scope", wrong.Token, model.Forbidden)
	if op.Param() != "" {
		try("another environment", stranger, model.NotFound)
	} else {
		text := try("another environment", stranger, "", model.NotFound, model.Forbidden)
		for _, sign := range append(slices.Collect(maps.Values(v.ids)), `"count":1`, `"succeeded":1`, `"matched":1`, `"matched":2`) {
			equal(v, "another environment saw "+sign, strings.Contains(text, sign), false)
		}
	}
	equal(v, "the target after all that", v.state(), before)

	if readsToo {
		right.Token = v.api.Token
	}
	code, text := call(v.with(right.Token), a)
	if code != "" && code != notOffered && code != model.StateConflict && op.ID != "environments.create" {
		v.Errorf("the owner was refused with %s: %.300s", code, text)
	}
	return code != notOffered
}
