package dashboard_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

const awkwardData = `{"z":12345678901234567890,"a":[1.50,1E3,"\u00e9é<&>\ud83d","` + "\u2028" + `"],"":{}}`

func TestAnEditChangesOnlyWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	const rest = `"labels":{"pad":" x ","quoted":"\"y\""},"retry":{"maxAttempts":3,"maxSeconds":7200},"data":` + awkwardData + "}"
	const once, cron = `{"at":"2040-10-28T01:30:00.250Z",` + rest, `{"cron":"CRON_TZ=Asia/Tokyo 0 9 * * *","endAt":"2040-01-01T00:00:00.5Z",` + rest
	large := `{"everySeconds":90,"data":[` + strings.Repeat(`[[{}]],`, 37_000) + `0]}`
	for _, row := range []struct {
		name, body string
		typed      []string
		// patch is the request that must have the same effect.
		patch string
	}{
		{"nothing, of a one-shot in a repeated hour", once, nil, `{}`},
		{"nothing, of a cron with its own zone", cron, nil, `{}`},
		{"the time, in the visitor's zone", once, []string{"at", "2040-07-01T09:00"}, `{"at":"2040-07-01T07:00:00Z"}`},
		{"a label beside awkward ones", once, []string{"labels", "pad: \" x \"\r\nquoted: \"y\"\r\n\r\nnew:1"}, `{"labels":{"pad":" x ","quoted":"\"y\"","new":"1"}}`},
		{"one member of retry is cleared", once, []string{"retry.maxAttempts", ""}, `{"retry":{"maxAttempts":null}}`},
		{"a fraction of a unit", once, []string{"retry.maxSeconds", "1.1"}, `{"retry":{"maxSeconds":3960}}`},
		{"the order of data's keys", `{"everySeconds":90,"data":{"a":1,"b":2}}`, []string{"data", `{"b":2, "a":1}`}, `{"data":{"b":2,"a":1}}`},
		{"data is cleared", once, []string{"data", " "}, `{"data":null}`},
		{"a one-shot becomes a cron", once, []string{"kind", "cron", "cron", "@yearly"}, `{"cron":"@yearly","timeZone":"Europe/Berlin"}`},
		{"a cron becomes a one-shot", cron, []string{"kind", "at", "at", "2040-01-01T01:00:30"}, `{"at":"2040-01-01T00:00:30Z"}`},
		{"the URL", once, []string{"endpoint", "", "url", "http://127.0.0.1:9/other"}, `{"url":"http://127.0.0.1:9/other"}`},
		{"an option beside the largest data", large, []string{"maxRuns", "2"}, `{"maxRuns":2}`},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := s.As(t, s.Token)
			b := signedIn(t, s, s.Token)
			b.setCookie("bide_zone", "Europe/Berlin")
			path := "/schedules/" + schedule(s, row.body).Schedule.ID
			b.get(path+"/edit").submit(row.typed...).shows(http.StatusOK, "Changes saved.")
			got := servertest.Must[model.ScheduleResult](s, "GET /v1"+path, nil).Schedule
			want := servertest.Must[model.ScheduleResult](s, "PATCH /v1/schedules/"+schedule(s, row.body).Schedule.ID, row.patch).Schedule
			want.ID, want.CreatedAt, want.UpdatedAt = got.ID, got.CreatedAt, got.UpdatedAt
			if difference := cmp.Diff(want, got); difference != "" {
				t.Error(difference)
			}
		})
	}
}

func TestAConflictKeepsTheVisitorsTrigger(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	path := "/schedules/" + schedule(s, `{"cron":"@daily"}`).Schedule.ID
	form := signedIn(t, s, s.Token).get(path + "/edit")
	s.Call("PATCH /v1"+path, `{"everySeconds":7200,"name":"theirs"}`)
	conflict := form.submit("cron", "@weekly").shows(http.StatusConflict, "On an interval", "2 hours")
	if n := strings.Count(conflict.source, "theirs stays"); n != 1 {
		t.Errorf("%d fields are said to stay, want only the name", n)
	}
	conflict.submit().shows(http.StatusOK, "@weekly", "theirs")
}

func TestAnEditSaysWhatItCannotShow(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	b, made := signedIn(t, s, s.Token), schedule(s, `{"everySeconds":7200}`).Schedule
	s.Call("PATCH /v1/endpoints/"+made.Endpoint, `{"secretHeaders":{"A":"1","B":"2"}}`)
	b.get("/endpoints/"+made.Endpoint+"/edit").shows(http.StatusOK, "Set now: A, B. What you enter replaces all")

	form := b.get("/schedules/" + made.ID + "/edit")
	was := regexp.MustCompile(`name="was.everySeconds" value="(.*?)"`).FindStringSubmatch(form.source)[1]
	for hours, want := range map[string]string{"2": "keeps its times", "3": "Shown in"} {
		b.request("POST /schedules/preview", url.Values{
			"version": {"1"}, "was.everySeconds": {was}, "kind": {"every"}, "everySeconds": {hours}, "everySeconds.unit": {"3600"},
		}).shows(http.StatusOK, want)
	}
	s.Call("POST /v1/schedules/"+made.ID+"/cancel", nil)
	form.submit("name", "late").shows(http.StatusConflict, "is cancelled")
}

func TestACreateIsSafeToSendTwice(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	form := signedIn(t, s, s.Token).get("/schedules/new")
	typed := []string{"url", "http://127.0.0.1:9/never", "data", awkwardData}
	first, second := form.submit(typed...).shows(http.StatusOK, "12345678901234567890", `"\u00e9é<&>\ud83d"`), form.submit(typed...)
	if all := servertest.List[model.Schedule](s, "/v1/schedules"); len(all) != 1 || first.path != second.path || string(all[0].Data) != awkwardData {
		t.Fatalf("schedules: %+v", all)
	}
	form.submit(append(typed, "name", "another")...).shows(http.StatusUnprocessableEntity, "already been sent").submit().shows(http.StatusOK, "another")
}

func TestAKeyFormSentTwiceMakesOneKey(t *testing.T) {
	servertest.OnEachEngine(t, func(t *testing.T, s *servertest.Server) {
		form, typed := signedIn(t, s, s.Token).get("/keys/new"), []string{"name", "billing", "scopes", model.SchedulesRead}
		var tokens [4]string
		var clicks sync.WaitGroup
		for i := range tokens {
			clicks.Go(func() {
				tokens[i] = regexp.MustCompile(`bide_\w{40}`).FindString(form.submit(typed...).shows(http.StatusOK).source)
			})
		}
		clicks.Wait()
		if keys := servertest.List[model.Key](s, "/v1/keys"); len(keys) != 2 || len(slices.Compact(tokens[:])) != 1 {
			t.Fatalf("keys %+v, tokens %q", keys, tokens)
		}
		servertest.List[model.Schedule](s.As(t, tokens[0]), "/v1/schedules")
		form.submit("name", "another", "scopes", model.Admin).shows(http.StatusUnprocessableEntity, "already been sent")

		form.browser = signedIn(t, s, issue(s, model.Admin).Token)
		if form.submit(typed...).shows(http.StatusOK, "bide_").has(tokens[0]) {
			t.Error("another key was shown the token")
		}
	})
}

func TestOtherFormsSentTwiceActOnce(t *testing.T) {
	t.Parallel()
	s, sink := servertest.Start(t), servertest.NewSink(t)
	b := signedIn(t, s, s.Token)
	add := b.get("/endpoints/new")
	for range 2 {
		add.submit("url", sink.URL).shows(http.StatusOK, "whsec_")
	}
	endpoints := servertest.List[model.Endpoint](s, "/v1/endpoints")
	path := "/schedules/" + servertest.Must[model.ScheduleResult](s, "POST /v1/schedules", `{"cron":"@yearly","url":"`+sink.URL+`"}`).Schedule.ID
	edit := b.get(path + "/edit")
	for range 2 {
		edit.submit("name", "renamed").shows(http.StatusOK, "Changes saved.")
	}
	for range 2 {
		b.request("POST "+path+"/run", url.Values{"version": {"2"}})
	}
	s.Advance(0)
	for range 2 {
		b.request("POST /occurrences/"+sink.Wait(1)[0].OccurrenceID+"/redeliver", url.Values{"redelivery": {"1"}})
		s.Advance(0)
	}
	if len(endpoints) != 1 || len(sink.Calls()) != 2 {
		t.Errorf("%d endpoints and %d callbacks, want 1 and 2", len(endpoints), len(sink.Calls()))
	}
}

func TestNoDispatchRefusesATest(t *testing.T) {
	t.Parallel()
	s, sink := servertest.Start(t, func(c *server.Config) { c.NoDispatch = true }), servertest.NewSink(t)
	path := "/endpoints/" + servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints", model.EndpointInput{URL: sink.URL}).Endpoint.ID + "/test"
	signedIn(t, s, s.Token).request("POST "+path, nil).shows(http.StatusConflict, "--no-dispatch")
	if code := s.Call("POST /v1"+path, nil).Problem().Code; code != model.StateConflict || len(sink.Calls()) > 0 {
		t.Errorf("the API answered %q and sent %d requests", code, len(sink.Calls()))
	}
}

func TestARefusalNamesItsFieldAndKeepsTheInput(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for _, row := range []struct{ name, field, typed, want string }{
		{"data with a second value", "data", `1,"name":"x"`, "“Data” is not valid JSON on line 1"},
		{"a label without a colon", "labels", "a: b\nplain", "“Labels” needs a colon on line 2"},
		{"a label given twice", "labels", "a: b\na: c", "that an earlier line has"},
		{"no delay", "delaySeconds", "", "“Delay” is required"},
		{"a number that is none", "retry.maxAttempts", "NaN", "“Most attempts” must be a number"},
		{"a limit of the API's", "retry.maxAttempts", "-1", "“Most attempts” must be from 1"},
	} {
		t.Run(row.name, func(t *testing.T) {
			signedIn(t, s, s.Token).get("/schedules/new").submit("url", "http://127.0.0.1:9/never", "name", "kept", row.field, row.typed).
				shows(http.StatusBadRequest, row.want, `value="kept"`, row.typed, `aria-invalid="true"`)
		})
	}
}

func TestAnEndpointFromStartToFinish(t *testing.T) {
	t.Parallel()
	s, sink := servertest.Start(t), servertest.NewSink(t)
	b := signedIn(t, s, s.Token)
	b.get("/endpoints/new").submit("url", sink.URL, "secretHeaders", "Authorization: Bearer hidden-value").shows(http.StatusOK, "whsec_")
	path := "/endpoints/" + servertest.List[model.Endpoint](s, "/v1/endpoints")[0].ID

	form := b.get(path + "/edit")
	if saved := form.submit("name", "orders").shows(http.StatusOK, "orders", "Authorization: •"); form.has("hidden-value") || saved.has("hidden-value") {
		t.Error("a secret header is shown")
	}
	sink.Answer(servertest.Status(http.StatusTeapot))
	b.request("POST "+path+"/test", nil).shows(http.StatusOK, "418 I'm a teapot")
	if call := sink.Calls()[0]; call.Header.Get("Authorization") != "Bearer hidden-value" || !json.Valid(call.Body) {
		t.Errorf("the test callback: %+v", call)
	}

	rotation := map[string][]string{"version": {"2"}, "overlapSeconds": {"0"}}
	b.request("POST "+path+"/rotate", rotation).shows(http.StatusOK, "whsec_")
	b.request("POST "+path+"/rotate", rotation).shows(http.StatusConflict)
	b.request("POST "+path+"/pause", nil).shows(http.StatusOK, "Endpoint paused.", ">Resume<")
	b.request("POST "+path+"/delete", nil).shows(http.StatusOK, "Endpoint deleted.", "No endpoints yet")
}
