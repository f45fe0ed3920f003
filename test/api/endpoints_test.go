package api_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestEndpoints(t *testing.T) {
	scenarios(t, nullRestoresADefault, secretHeadersStaySecret, directModeSendsDataAlone, endpointWithWorkStays, endpointOfAMovedScheduleStays,
		testSendsOneEnvelope, rotationKeepsTheDeployedSecret, unseenSecretGetsNoOverlap, oneAtATimeGoesInOrder)
}

func nullRestoresADefault(u *user) {
	first := u.readEndpoint()
	equal(u, "the defaults", []any{first.Method, first.BodyMode, first.SignatureHeader, first.TimeoutSeconds, first.MaxConcurrency, first.Retry},
		[]any{"POST", "envelope", "Waiver-Signature", 30, 64, model.Retry{InitialSeconds: new(2), MaxSeconds: new(3600), MaxAttempts: new(100), ForSeconds: new(259200)}})
	u.configure(`"name":"n","method":"PUT","timeoutSeconds":5,"maxPerSecond":3,"retry":{"maxAttempts":4},"headers":{"A":"b"}`)
	equal(u, "a member that a patch leaves out", *u.configure(`"retry":{"forSeconds":60}`).Retry.MaxAttempts, 4)
	u.refused(model.NameTaken, "POST /v1/endpoints", object(member("url", u.sink.URL), `"name":"n"`))
	got := u.configure(`"name":null,"method":null,"timeoutSeconds":null,"maxPerSecond":null,"retry":null,"headers":null`)
	first.Version, first.UpdatedAt = 4, got.UpdatedAt
	equal(u, "after the nulls", got, first)
}

func secretHeadersStaySecret(u *user) {
	route, elsewhere := "/v1/endpoints/"+u.endpoint, member("url", servertest.NewSink(u).URL)
	u.configure(`"secretHeaders":{"Authorization":"Bearer hush"}`)
	u.configure(member("url", u.sink.URL+"/same/origin"))
	u.refused(model.InvalidRequest, "PATCH "+route, object(elsewhere))
	u.sink.Answer(func(w http.ResponseWriter, r *http.Request, _ servertest.Callback) {
		http.Error(w, r.Header.Get("Authorization"), http.StatusGone)
	})
	s := u.create(now)
	u.settle()
	equal(u, "the header", u.sink.Calls()[0].Header.Get("Authorization"), "Bearer hush")
	for _, read := range []string{"GET " + route, "GET /v1/endpoints", "GET " + runAt(s) + "/attempts", "POST " + route + "/test"} {
		if body := string(u.api.Call(read, nil).Body); strings.Contains(body, "hush") || strings.Contains(body, u.secret) {
			u.Errorf("%s shows a secret: %s", read, body)
		}
	}
	equal(u, "the names after a move", u.configure(elsewhere+`,"secretHeaders":null`).SecretHeaderNames, nil)
}

func directModeSendsDataAlone(u *user) {
	for _, method := range []string{"PUT", "GET"} {
		u.configure(`"bodyMode":"direct",` + member("method", method))
		u.create(now, `"data":[1]`)
		u.settle()
	}
	equal(u, "the requests", each(u.sink.Calls(), func(c servertest.Callback) string { return c.Method + string(c.Body) }), []string{"PUT[1]", "GET"})
}

func endpointWithWorkStays(u *user) {
	route := "DELETE /v1/endpoints/" + u.endpoint
	s := u.do("pause", u.create(hourly))
	u.refused(model.StateConflict, route, nil)
	u.do("cancel", s)
	must[any](u, route, nil)
	u.refused(model.NotFound, route, nil)
	u.history(s, "cancelled schedule_cancelled")
}

func endpointOfAMovedScheduleStays(u *user) {
	u.answer(http.StatusInternalServerError)
	const retry = `"retry":{"initialSeconds":86400}`
	// Each is left with one retry, which goes to the first endpoint.
	for _, trigger := range []string{now, hourly + `,"maxRuns":1`} {
		s := u.create(trigger, retry)
		u.advance(90 * time.Minute)
		passed, last := u.addEndpoint(u.sink, "").Endpoint.ID, u.addEndpoint(u.sink, "").Endpoint.ID
		for _, endpoint := range []string{last, passed, last} {
			u.patch(s, member("endpoint", endpoint))
		}
		u.history(s, "retry_wait")
		must[any](u, "DELETE /v1/endpoints/"+passed, nil)
		u.refused(model.StateConflict, "DELETE /v1/endpoints/"+last, nil)
		u.do("cancel", s)
		must[any](u, "DELETE /v1/endpoints/"+last, nil)
	}
}

func testSendsOneEnvelope(u *user) {
	u.answer(http.StatusTeapot)
	attempt := must[model.AttemptResult](u, "POST /v1/endpoints/"+u.endpoint+"/test", nil).Attempt
	u.advance(time.Hour)
	equal(u, "the attempt", []any{attempt.Outcome, *attempt.ResponseStatus}, []any{model.Failed, http.StatusTeapot})
	equal(u, "the callbacks", each(u.sink.Calls(), callbackType), []string{"endpoint.test"})
	u.leftNothing()
}

func (u *user) rotate(body string) string {
	return must[model.EndpointSecret](u, "POST /v1/endpoints/"+u.endpoint+"/rotate-secret", body).SigningSecret
}

// signedBy checks that the next callback is signed with exactly these secrets, in this order.
func (u *user) signedBy(secrets ...string) {
	u.Helper()
	u.create(now)
	u.settle()
	call := u.sink.Calls()[len(u.sink.Calls())-1]
	header := call.Header.Get("Waiver-Signature")
	want, _, _ := strings.Cut(header, ",")
	signed := append([]byte(want[len("t="):]+"."), call.Body...)
	for _, secret := range secrets {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(signed)
		want += fmt.Sprintf(",v1=%x", mac.Sum(nil))
	}
	equal(u, "the signature", header, want)
}

func rotationKeepsTheDeployedSecret(u *user) {
	u.signedBy(u.secret)
	u.rotate("")
	retried := u.rotate("")
	u.advance(23 * time.Hour)
	u.signedBy(retried, u.secret)
	u.advance(2 * time.Hour)
	u.signedBy(retried)
	u.signedBy(u.rotate(`{"overlapSeconds":600}`), retried)
	u.signedBy(u.rotate(`{"overlapSeconds":0}`))
}

func unseenSecretGetsNoOverlap(u *user) {
	u.endpoint = must[model.ScheduleResult](u, "POST /v1/schedules", object(inAnHour, member("url", u.sink.URL+"/new"))).Schedule.Endpoint
	u.signedBy(u.rotate(""))
}

func oneAtATimeGoesInOrder(u *user) {
	u.configure(`"maxConcurrency":1`)
	for i := range 20 {
		u.create(fmt.Sprint(`"delaySeconds":`, 600+i*7%20*60))
	}
	u.hold(time.Hour)
	times := u.plannedTimes()
	equal(u, "twenty in order", []any{len(times), slices.IsSortedFunc(times, time.Time.Compare)}, []any{20, true})
}
