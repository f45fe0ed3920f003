// Package api_test checks the API from outside, on both stores.
package api_test

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const day = 24 * time.Hour

// user has an environment of its own, with an admin key and an endpoint that leads to a sink.
type user struct {
	*testing.T
	api *servertest.Server
	// operator has the bootstrap key.
	operator              *servertest.Server
	sink                  *servertest.Sink
	env, endpoint, secret string
}

// scenarios runs each in turn, under its function's name, on one server for each store.
// The movable clock also runs by itself, so they keep minutes between the times that they compare.
func scenarios(t *testing.T, list ...func(*user)) {
	servertest.OnEachEngine(t, func(t *testing.T, s *servertest.Server) {
		for _, scenario := range list {
			name := path.Ext(runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name())[1:]
			t.Run(name, func(t *testing.T) {
				u := newUser(t, s)
				defer u.bulk("schedules", `"action":"cancel","filter":{"status":"active"}`)
				scenario(u)
			})
		}
	})
}

func newUser(t *testing.T, s *servertest.Server) *user {
	operator := s.As(t, s.Token)
	env := servertest.Must[model.EnvironmentResult](operator, "POST /v1/environments",
		model.EnvironmentInput{Organization: "tests", Project: "api", Name: s.Service.NewRequestID()}).Environment.ID
	key := servertest.Must[model.KeyToken](operator, "POST /v1/keys", model.KeyInput{Name: "admin", Scopes: []string{model.Admin}, Environment: env})
	u := &user{T: t, api: s.As(t, key.Token), operator: s, sink: servertest.NewSink(t), env: env}
	made := u.addEndpoint(u.sink, "")
	u.endpoint, u.secret = made.Endpoint.ID, made.SigningSecret
	return u
}

// object makes a JSON object of members, leaving out the empty ones.
func object(members ...string) string {
	return "{" + strings.Join(slices.DeleteFunc(slices.Clone(members), func(m string) bool { return m == "" }), ",") + "}"
}

func member(name string, value any) string { return fmt.Sprintf("%q:%q", name, value) }

func instant(t time.Time) string { return model.Time{Time: t}.String() }

func must[T any](u *user, route string, body any, headers ...string) T {
	u.Helper()
	return servertest.Must[T](u.api, route, body, headers...)
}

func equal[T any](u testing.TB, what string, got, want T) {
	u.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		u.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func each[T, U any](list []T, get func(T) U) (out []U) {
	for _, item := range list {
		out = append(out, get(item))
	}
	return out
}

func (u *user) refused(code model.Code, route string, body any, headers ...string) model.Problem {
	u.Helper()
	r := u.api.Call(route, body, headers...)
	if r.Problem().Code != code {
		u.Errorf("%.100s %.200v: got %d %.300s, want %s", route, body, r.Status, r.Body, code)
	}
	return r.Problem()
}

func (u *user) with(token string) *user {
	other := *u
	other.api = u.api.As(u.T, token)
	return &other
}

func (u *user) addKey(members string) model.KeyToken {
	u.Helper()
	return must[model.KeyToken](u, "POST /v1/keys", object(`"name":"test"`, members))
}

func (u *user) addEndpoint(sink *servertest.Sink, members string) model.EndpointSecret {
	u.Helper()
	return must[model.EndpointSecret](u, "POST /v1/endpoints", object(member("url", sink.URL), members))
}

// configure changes the user's endpoint.
func (u *user) configure(members string) model.Endpoint {
	u.Helper()
	return must[model.EndpointResult](u, "PATCH /v1/endpoints/"+u.endpoint, object(members)).Endpoint
}

func (u *user) readEndpoint() model.Endpoint {
	u.Helper()
	return must[model.EndpointResult](u, "GET /v1/endpoints/"+u.endpoint, nil).Endpoint
}

// hold moves the clock while the user's endpoint is paused.
func (u *user) hold(length time.Duration) {
	u.Helper()
	must[any](u, "POST /v1/endpoints/"+u.endpoint+"/pause", nil)
	u.advance(length)
	must[any](u, "POST /v1/endpoints/"+u.endpoint+"/resume", nil)
	u.settle()
}

// outage moves the clock while nothing is sent, and then starts the server again.
func (u *user) outage(length time.Duration) {
	u.Helper()
	for _, down := range []bool{true, false} {
		u.operator.Config.NoDispatch = down
		u.operator.Restart()
		if u.api = u.operator.As(u.T, u.api.Token); down {
			u.advance(length)
		}
	}
	u.settle()
}

func (u *user) advance(by time.Duration) time.Time { u.Helper(); return u.api.Advance(by) }

// settle waits for all that is due, and tells the time.
func (u *user) settle() time.Time { u.Helper(); return u.advance(0) }

// body is a schedule for the user's endpoint.
func (u *user) body(members ...string) string {
	return object(append([]string{member("endpoint", u.endpoint)}, members...)...)
}

func (u *user) create(members ...string) model.ScheduleResult {
	u.Helper()
	return must[model.ScheduleResult](u, "POST /v1/schedules", u.body(members...))
}

// createMany makes n alike, a thousand at a time.
func (u *user) createMany(n int, members string) {
	u.Helper()
	for items := range slices.Chunk(slices.Repeat([]string{u.body(members)}, n), 1000) {
		equal(u, "the last item", u.batch("", items...)[len(items)-1].Status, http.StatusCreated)
	}
}

func (u *user) batch(members string, items ...string) []model.BatchResult {
	u.Helper()
	return must[model.BatchResults](u, "POST /v1/schedules/batch", object(`"items":[`+strings.Join(items, " , ")+`]`, members)).Results
}

func (u *user) bulk(noun, members string) model.BulkResult {
	u.Helper()
	return must[model.BulkResult](u, "POST /v1/"+noun+"/bulk", object(members))
}

func at(s model.ScheduleResult) string { return "/v1/schedules/" + s.Schedule.ID }

func runAt(s model.ScheduleResult) string { return "/v1/occurrences/" + s.Occurrence.ID }

func (u *user) read(s model.ScheduleResult) model.ScheduleResult {
	u.Helper()
	return must[model.ScheduleResult](u, "GET "+at(s), nil)
}

func (u *user) do(action string, s model.ScheduleResult) model.ScheduleResult {
	u.Helper()
	return must[model.ScheduleResult](u, "POST "+at(s)+"/"+action, nil)
}

func (u *user) patch(s model.ScheduleResult, members string) model.ScheduleResult {
	u.Helper()
	return must[model.ScheduleResult](u, "PATCH "+at(s), object(members))
}

// brief is an occurrence's state, with its reason and its skippedCount if it has them.
func brief(o model.Occurrence) string {
	text := o.State
	if o.Reason != nil {
		text += " " + *o.Reason
	}
	if o.SkippedCount != 0 {
		text += fmt.Sprint(" ", o.SkippedCount)
	}
	return text
}

func (u *user) occurrences(query string) []model.Occurrence {
	u.Helper()
	return servertest.List[model.Occurrence](u.api, "/v1/occurrences?limit=500&"+query)
}

// history checks a schedule's occurrences, oldest first.
func (u *user) history(s model.ScheduleResult, want ...string) {
	u.Helper()
	got := each(u.occurrences("schedule="+s.Schedule.ID), brief)
	slices.Reverse(got)
	equal(u, "the history", got, want)
}

func (u *user) attempts(s model.ScheduleResult) []model.Attempt {
	u.Helper()
	attempts := servertest.List[model.Attempt](u.api, runAt(s)+"/attempts")
	slices.Reverse(attempts)
	return attempts
}

// received checks the data of every callback so far.
func (u *user) received(want ...string) {
	u.Helper()
	equal(u, "the callbacks' data", each(u.sink.Calls(), func(c servertest.Callback) string { return string(c.Data) }), want)
}

func (u *user) answer(status int, headers ...string) {
	u.sink.Answer(servertest.Status(status, headers...))
}

// stall keeps callbacks in flight until release, and then answers with a status.
func (u *user) stall(status int) (release func()) {
	gate := make(chan struct{})
	u.sink.Answer(func(w http.ResponseWriter, _ *http.Request, _ servertest.Callback) { <-gate; w.WriteHeader(status) })
	release = sync.OnceFunc(func() { close(gate) })
	u.Cleanup(release)
	return release
}

// race makes n calls at once.
func race(n int, call func(i int) servertest.Response) []servertest.Response {
	responses := make([]servertest.Response, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { responses[i] = call(i) })
	}
	calls.Wait()
	return responses
}

// Common members of bodies.
const (
	now      = `"delaySeconds":0`
	inAnHour = `"delaySeconds":3600`
	hourly   = `"everySeconds":3600`
	// slowRetry waits 48 to 60 minutes each time.
	slowRetry = `"retry":{"initialSeconds":3600,"maxSeconds":3600}`
	noRetry   = `"retry":{"maxAttempts":1}`
)
