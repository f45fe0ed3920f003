package api_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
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
	op    *service.Operation
	param string
	// fields are its body or its query.
	fields string
}

func (v target) aim(op *service.Operation) aim {
	create := member("endpoint", v.endpoint) + "," + inAnHour
	a := aim{op: op, param: v.ids[strings.Split(op.Path, "/")[2]], fields: map[string]string{
		"schedules.create": create, "schedules.put": create, "schedules.batch": `"items":[` + object(create) + `]`,
		"schedules.update": `"data":1`, "endpoints.update": `"name":"changed"`, "environments.update": member("name", v.env),
		"schedules.bulk":      `"action":"cancel","filter":` + v.body(),
		"occurrences.bulk":    `"action":"cancel","filter":` + object(member("schedule", v.ids["schedules"])),
		"schedules.preview":   hourly,
		"endpoints.create":    member("url", v.sink.URL),
		"keys.create":         `"name":"k","scopes":["admin"],` + member("environment", v.env),
		"keys.list":           member("environment", v.env),
		"environments.create": `"organization":"o","project":"p","name":"n"`,
	}[op.ID]}
	if op.Param() == "name" {
		a.param = private
	}
	if slices.ContainsFunc(service.Fields(op.Query), func(f service.Field) bool { return f.JSON == "endpoint" }) {
		a.fields = member("endpoint", v.endpoint)
	}
	return a
}

// A surface makes a request with a key, and returns the refusal's code, if any, and the whole answer.
type surface func(u *user, a aim) (model.Code, string)

// notOffered stands for an operation that a surface does not have, or does not show to this key.
const notOffered model.Code = "not offered"

func overHTTP(u *user, a aim) (model.Code, string) {
	path, body := strings.Replace(a.op.Path, "{"+a.op.Param()+"}", a.param, 1), object(a.fields)
	if a.op.Method == http.MethodGet {
		var query map[string]string
		equal(u, "reading a query", json.Unmarshal([]byte(body), &query), nil)
		for name, value := range query {
			path += "?" + name + "=" + url.QueryEscape(value)
		}
		body = ""
	}
	r := u.api.Call(a.op.Method+" "+path, body)
	return r.Problem().Code, string(r.Body)
}

func overMCP(u *user, a aim) (model.Code, string) {
	arguments := object(a.fields)
	if a.op.Param() != "" {
		arguments = object(a.fields, member(a.op.Param(), a.param))
	}
	r := u.api.Call("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+object(member("name", strings.ReplaceAll(a.op.ID, ".", "_")), `"arguments":`+arguments)+`}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	var answer struct {
		Result struct{ Content []struct{ Text string } }
	}
	if json.Unmarshal(r.Body, &answer) != nil || len(answer.Result.Content) == 0 {
		return cmp.Or(r.Problem().Code, notOffered), string(r.Body)
	}
	var problem model.Problem
	text := answer.Result.Content[0].Text
	equal(u, "reading a result", json.Unmarshal([]byte(text), &problem), nil)
	return problem.Code, text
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
		for name, row := range map[string]struct {
			call    surface
			offered int
		}{"HTTP": {overHTTP, len(service.Operations) - 1}, "MCP": {overMCP, 30}} {
			offered := 0
			for _, op := range service.Operations {
				if op.ID == "attempts.acknowledge" { // Its URL is its key: see FuzzAcknowledgementToken.
					continue
				}
				t.Run(name+"/"+op.ID, func(t *testing.T) {
					if tryAccess(newTarget(t, s), stranger.api.Token, op, row.call) {
						offered++
					}
				})
			}
			if offered < row.offered {
				t.Errorf("%s offered %d operations, want %d or more", name, offered, row.offered)
			}
		}
	})
}

func tryAccess(v target, stranger string, op *service.Operation, call surface) (offered bool) {
	a, scope := v.aim(op), scopeOf(op)
	others := slices.DeleteFunc([]string{model.SchedulesRead, model.SchedulesWrite, model.EndpointsRead, model.EndpointsWrite}, func(s string) bool { return s == scope })
	wrong, right := v.addKey(`"scopes":["`+strings.Join(others, `","`)+`"]`), v.addKey(member("scopes", scope))
	before := v.state()
	try := func(who, token string, allowed ...model.Code) string {
		code, text := call(v.with(token), a)
		if (code != notOffered && !slices.Contains(allowed, code)) || strings.Contains(text, private) {
			v.Errorf("%s got %q, want one of %q: %s", who, code, allowed, text)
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

	code, text := call(v.with(right.Token), a)
	if code != "" && code != notOffered && code != model.StateConflict && op.ID != "environments.create" {
		v.Errorf("the owner was refused: %s", text)
	}
	return code != notOffered
}
