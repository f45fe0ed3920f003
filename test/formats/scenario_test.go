package formats_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

// epoch is when the scenario starts, whatever the date.
var epoch = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

const (
	now       = `"delaySeconds":0`
	slowRetry = `"retry":{"initialSeconds":86400,"maxSeconds":86400}`
	// hang is no answer at all.
	hang = -1
)

// A plan is one schedule. Its data tells the receiver how to answer while the fixture is written.
type plan struct {
	name, endpoint, members string
	answer                  int
	// action is taken as soon as it is made.
	action string
	// stored is its status and its occurrences' states, and owed the attempt numbers still to come.
	stored string
	owed   []int
}

var plans = []plan{
	{name: "planned", members: `"delaySeconds":1728000,"expiresAfterSeconds":3600`, stored: "active planned", owed: []int{1}},
	{name: "paused", members: `"delaySeconds":600`, action: "pause", stored: "paused due", owed: []int{1}},
	{name: "cancelled", members: `"delaySeconds":600`, action: "cancel", stored: "cancelled cancelled"},
	{name: "succeeded", members: now, answer: 204, stored: "completed succeeded"},
	{name: "redelivered", members: now, answer: 204, stored: "completed succeeded"},
	{name: "gone", members: now, answer: 410, stored: "completed terminal_failed"},
	{name: "redelivery waiting", endpoint: "impatient", members: now, answer: 204, stored: "completed due", owed: []int{2}},
	{name: "orphaned", endpoint: "deleted", members: now, answer: 204, stored: "completed succeeded"},
	{name: "erased", members: now, answer: 204},
	{name: "unreachable", endpoint: "down", members: `"delaySeconds":600,"retry":{"maxAttempts":20,"maxSeconds":2}`, answer: 503, stored: "completed terminal_failed"},
	{name: "probe", endpoint: "down", members: `"delaySeconds":432000`, stored: "active planned", owed: []int{1}},
	{name: "succeeded by a put", members: now + "," + slowRetry, answer: 500, stored: "active retry_wait", owed: []int{2}},
	{name: "failing", members: now + "," + slowRetry, answer: 500, stored: "active retry_wait", owed: []int{2}},
	{name: "unanswered", endpoint: "impatient", members: now + "," + slowRetry, answer: hang, stored: "active ambiguous", owed: []int{2}},
	{name: "held", endpoint: "held", members: now, stored: "active due", owed: []int{1}},
	{name: "expired", endpoint: "held", members: now + `,"expiresAfterSeconds":60`, stored: "completed skipped_stale"},
	{name: "awaited", endpoint: "long", members: now, answer: 202, stored: "active dispatching"},
	{name: "in flight", members: `"delaySeconds":86400`, answer: hang, stored: "active dispatching", owed: []int{2}},
	{name: "cron", members: `"cron":"0 9 * * 1-5","timeZone":"Europe/Paris","maxRuns":3,"jitterSeconds":30,"catchUp":"all"`,
		stored: "active planned", owed: []int{1, 1, 1}},
	{name: "recurring, ended", members: `"everySeconds":600,"endAt":"2027-01-04T12:25:00Z"`, answer: 204, stored: "completed succeeded succeeded"},
	{name: "recurring, paused", members: `"everySeconds":86400,"maxRuns":1`, action: "pause", stored: "paused planned", owed: []int{1}},
	{name: "recurring, resumed", members: `"everySeconds":3600,"maxRuns":1,"catchUp":"none","graceSeconds":600`, action: "pause",
		stored: "active planned skipped_stale", owed: []int{1}},
	{name: "queued", members: `"everySeconds":3600,"maxRuns":2,"overlap":"queue",` + slowRetry, answer: 500, stored: "active due retry_wait", owed: []int{2, 1}},
	{name: "recurring, cancelled", members: `"everySeconds":86400`, action: "cancel", stored: "cancelled cancelled"},
	{name: "overlapping", members: `"everySeconds":3600,"maxRuns":2,"overlap":"skip",` + slowRetry, answer: 500,
		stored: "active planned skipped_stale retry_wait", owed: []int{2, 1}},
	{name: "replaced data", members: `"everySeconds":864000,"startAt":"2027-01-04T13:00:00Z","maxRuns":2,` + slowRetry, answer: 500,
		stored: "active planned retry_wait", owed: []int{2}},
}

func (p plan) data() string {
	return fmt.Sprintf(`{"plan":%q,"answer":%d,"kept":[9007199254740993,1.50,"<é>"]}`, p.name, p.answer)
}

func answerAsTold(w http.ResponseWriter, r *http.Request, c servertest.Callback) {
	var told struct{ Answer int }
	_ = json.Unmarshal(c.Data, &told) // Without an answer, WriteHeader panics and the stored state is wrong.
	if told.Answer == hang {
		servertest.Hang(w, r, c)
	} else {
		http.Error(w, "as told", told.Answer)
	}
}

// populate makes every kind of record, and returns with one attempt in flight.
func populate(t *testing.T, s *servertest.Server, sink *servertest.Sink) *manifest {
	sink.Answer(answerAsTold)
	m := &manifest{MasterKey: s.Config.MasterKey, Tokens: []string{s.Token}, Secrets: map[string][]string{}}
	endpoints := m.addEndpoints(s)
	made := map[string]model.ScheduleResult{}
	for _, p := range plans {
		r := receipt{Route: "POST /v1/schedules", Key: "the receipt of " + p.name, Body: fmt.Sprintf(
			`{"name":%q,"labels":{"plan":%[1]q},"endpoint":%q,"data":%s,%s}`, p.name, endpoints[p.endpoint], p.data(), p.members)}
		made[p.name] = servertest.Must[model.ScheduleResult](s, r.Route, r.Body, "Idempotency-Key", r.Key, "Traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
		r.ID = made[p.name].Schedule.ID
		if m.Receipts = append(m.Receipts, r); p.action != "" {
			servertest.Must[any](s, "POST /v1/schedules/"+r.ID+"/"+p.action, nil)
		}
		for _, attempt := range p.owed {
			m.Owed = append(m.Owed, owed{"occurrence.due", attempt, p.data()})
		}
	}
	s.Advance(150 * time.Minute)

	m.changeWhatHasRun(s, endpoints, made)
	m.oweAlerts(endpoints, made)
	m.addAccess(s)
	signInAndOut(t, s)
	s.Advance(0)
	s.Advance(time.Second) // On PostgreSQL the feed leaves out the last moment.

	servertest.Must[any](s, "POST /v1/schedules/"+made["in flight"].Schedule.ID+"/run", nil)
	callbackOf := func(name string) int {
		return slices.IndexFunc(sink.Calls(), func(c servertest.Callback) bool { return c.ScheduleID == made[name].Schedule.ID })
	}
	proctest.Eventually(t, "the attempt in flight", func() bool { return callbackOf("in flight") >= 0 })
	ack, err := url.Parse(sink.Calls()[callbackOf("awaited")].Header.Get("Bide-Ack-Url"))
	check(t, err)
	m.AckPath = ack.Path

	equal(t, "the endpoint's health", servertest.Must[model.EndpointResult](s, "GET /v1/endpoints/"+endpoints["down"], nil).Endpoint.Health, "down")
	for _, p := range slices.DeleteFunc(slices.Clone(plans), func(p plan) bool { return p.name == "erased" }) {
		id := made[p.name].Schedule.ID
		stored := []string{servertest.Must[model.ScheduleResult](s, "GET /v1/schedules/"+id, nil).Schedule.Status}
		for _, o := range servertest.List[model.Occurrence](s, "/v1/occurrences?schedule="+id) {
			stored = append(stored, o.State)
		}
		equal(t, p.name, strings.Join(stored, " "), p.stored)
	}
	m.recordAnswers(t, s)
	return m
}

func (m *manifest) changeWhatHasRun(s *servertest.Server, endpoints map[string]string, made map[string]model.ScheduleResult) {
	servertest.Must[any](s, "PATCH /v1/endpoints/"+endpoints["impatient"], `{"timeoutSeconds":60}`)
	servertest.Must[any](s, "POST /v1/endpoints/"+endpoints["impatient"]+"/pause", nil)
	for _, name := range []string{"redelivered", "redelivery waiting"} {
		servertest.Must[any](s, "POST /v1/occurrences/"+made[name].Occurrence.ID+"/redeliver", nil)
	}
	servertest.Must[any](s, "POST /v1/schedules/"+made["recurring, resumed"].Schedule.ID+"/resume", nil)
	servertest.Must[any](s, "PATCH /v1/schedules/"+made["replaced data"].Schedule.ID, `{"data":"the replacement","name":"renamed"}`)
	servertest.Must[any](s, "PUT /v1/schedules/by-name/succeeded by a put", fmt.Sprintf(`{"delaySeconds":86400,"endpoint":%q,"data":"the successor"}`, endpoints[""]))
	m.Owed = append(m.Owed, owed{"occurrence.due", 1, `"the replacement"`}, owed{"occurrence.due", 1, `"the successor"`})
	for noun, id := range map[string]string{"schedules": made["erased"].Schedule.ID, "endpoints": endpoints["deleted"]} {
		servertest.Must[any](s, "DELETE /v1/"+noun+"/"+id, nil)
		m.Receipts[slices.IndexFunc(m.Receipts, func(r receipt) bool { return r.ID == id })].ID = ""
	}
}

// oweAlerts lists two that wait, one of them grouped, and one that only an endpoint stored as failing can raise.
func (m *manifest) oweAlerts(endpoints map[string]string, made map[string]model.ScheduleResult) {
	first, second := made["gone"].Occurrence, made["unreachable"].Occurrence
	down := fmt.Sprintf(`{"count":1,"endpointIds":[%q]}`, endpoints["down"])
	m.Owed = append(m.Owed, owed{"endpoint.failing", 1, down}, owed{"endpoint.recovered", 1, down}, owed{"occurrence.failed", 1,
		fmt.Sprintf(`{"count":2,"endpointIds":[%q,%q],"scheduleIds":[%q,%q],"occurrenceIds":[%q,%q]}`,
			first.Endpoint, second.Endpoint, first.Schedule, second.Schedule, first.ID, second.ID)})
}

func (m *manifest) addEndpoint(s *servertest.Server, name, members string) string {
	body := fmt.Sprintf(`{"name":%q,"url":"http://%s/%[1]s","secretHeaders":{"X-Secret":%[3]q},%[4]s}`, name, receiverHost, secretHeader, members)
	made := servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints", body, "Idempotency-Key", "the receipt of "+name)
	m.Secrets["/"+name] = []string{made.SigningSecret}
	if s.Token == m.Tokens[0] {
		m.Receipts = append(m.Receipts, receipt{"POST /v1/endpoints", "the receipt of " + name, body, made.Endpoint.ID})
	}
	return made.Endpoint.ID
}

// addEndpoints returns their ids by the names that plans use.
func (m *manifest) addEndpoints(s *servertest.Server) map[string]string {
	ids := map[string]string{
		"":          m.addEndpoint(s, "main", `"labels":{"team":"billing"},"headers":{"X-Plain":"yes"},"timeoutSeconds":900`),
		"impatient": m.addEndpoint(s, "impatient", `"method":"PUT","maxConcurrency":1,"timeoutSeconds":1`),
		"held":      m.addEndpoint(s, "held", `"maxPerSecond":100`),
		"long":      m.addEndpoint(s, "long", `"ackTimeoutSeconds":86400`),
		"down":      m.addEndpoint(s, "down", `"maxConcurrency":2`),
		"deleted":   m.addEndpoint(s, "deleted", `"method":"PATCH"`),
	}
	m.addEndpoint(s, "direct", `"bodyMode":"direct","signatureHeader":"X-Signature"`)
	// This makes an endpoint whose secret was never shown.
	byURL := servertest.Must[model.ScheduleResult](s, "POST /v1/schedules", `{"delaySeconds":60,"url":"http://`+receiverHost+`/by-url"}`)
	servertest.Must[any](s, "POST /v1/occurrences/"+byURL.Occurrence.ID+"/cancel", nil)
	rotated := servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints/"+ids[""]+"/rotate-secret", `{"overlapSeconds":2592000}`)
	m.Secrets["/main"] = append(m.Secrets["/main"], rotated.SigningSecret)
	// Alerts wait behind this pause.
	servertest.Must[any](s, "POST /v1/endpoints/"+ids["held"]+"/pause", nil)
	environment := servertest.List[model.Environment](s, "/v1/environments")[0].ID
	servertest.Must[any](s, "PATCH /v1/environments/"+environment, model.EnvironmentUpdate{AlertEndpoint: ids["held"]})
	return ids
}

// addAccess makes a revoked key, an operator's, and a second environment with work of its own.
func (m *manifest) addAccess(s *servertest.Server) {
	revoked := servertest.Must[model.KeyToken](s, "POST /v1/keys", `{"name":"revoked","scopes":["schedules:read"],"maxPerSecond":5}`)
	servertest.Must[any](s, "DELETE /v1/keys/"+revoked.Key.ID, nil)
	m.RevokedToken = revoked.Token
	servertest.Must[any](s, "POST /v1/keys", `{"name":"operator","scopes":["admin"],"operator":true}`)

	second := servertest.Must[model.EnvironmentResult](s, "POST /v1/environments", `{"organization":"acme","project":"shop","name":"staging"}`)
	key := model.KeyInput{Name: "staging", Scopes: []string{model.Admin}, Environment: second.Environment.ID, ExpiresAt: "2028-01-01T00:00:00Z"}
	tenant := *s
	tenant.Token = servertest.Must[model.KeyToken](s, "POST /v1/keys", key).Token
	m.Tokens = append(m.Tokens, tenant.Token)
	endpoint := m.addEndpoint(&tenant, "staging", slowRetry)
	servertest.Must[any](&tenant, "POST /v1/schedules", fmt.Sprintf(`{"name":"planned","at":"2027-01-20T00:00:00Z","endpoint":%q,"data":"staging"}`, endpoint))
	m.Owed = append(m.Owed, owed{"occurrence.due", 1, `"staging"`})
}

// signInAndOut leaves the record of a dashboard session that has ended.
func signInAndOut(t *testing.T, s *servertest.Server) {
	jar, err := cookiejar.New(nil)
	check(t, err)
	for _, step := range [][2]string{{"/sign-in", "/"}, {"/sign-out", "/sign-in"}} {
		page, err := (&http.Client{Jar: jar}).PostForm(s.URL+step[0], url.Values{"key": {s.Token}})
		check(t, err)
		page.Body.Close()
		equal(t, "the page after "+step[0], page.Request.URL.Path, step[1])
	}
}
