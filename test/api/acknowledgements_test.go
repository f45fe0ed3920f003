package api_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestAcknowledgements(t *testing.T) {
	scenarios(t, waitingTakesASlotAndOutlivesARestart, silenceIsAmbiguous, failureIsRetried, earlyAcknowledgementCounts, extendingEndsWithTheWindow,
		nothingIsAwaitedThatWasNotOffered, aPauseLengthensTheWindowOfAWait)
}

// longWork starts a callback that is answered 202 and has an hour to be acknowledged.
func (u *user) longWork(members string) model.ScheduleResult {
	u.configure(`"ackTimeoutSeconds":3600,"maxConcurrency":1`)
	u.answer(http.StatusAccepted)
	s := u.create(now, members)
	u.settle()
	return s
}

// acknowledge posts, without a key, to the URL of the nth callback.
func (u *user) acknowledge(n int, word string, wantStatus int) {
	u.Helper()
	to, err := url.Parse(u.sink.Calls()[n].Header.Get("Bide-Ack-Url"))
	if err != nil {
		u.Fatal(err)
	}
	equal(u, word, u.with("").api.Call("POST "+to.Path, object(member("outcome", word))).Status, wantStatus)
}

func aPauseLengthensTheWindowOfAWait(u *user) {
	s := u.longWork(`"retry":{"forSeconds":1200}`)
	u.hold(20 * time.Minute)
	u.advance(15 * time.Minute)
	u.history(s, "dispatching acknowledgement")
	u.advance(10 * time.Minute)
	u.history(s, "terminal_failed retry_window")
	equal(u, "callbacks", len(u.sink.Calls()), 1)
}

func waitingTakesASlotAndOutlivesARestart(u *user) {
	s := u.longWork("")
	next := u.create(now)
	u.outage(time.Minute)
	u.history(s, "dispatching acknowledgement")
	u.history(next, "due slot")
	u.acknowledge(0, "succeeded", http.StatusNoContent)
	u.acknowledge(0, "succeeded", http.StatusNoContent)
	u.acknowledge(0, "failed", http.StatusConflict)
	u.settle()
	u.history(s, "succeeded")
	u.history(next, "dispatching acknowledgement")
}

func silenceIsAmbiguous(u *user) {
	s := u.longWork(slowRetry)
	u.advance(70 * time.Minute)
	u.history(s, "ambiguous")
	u.advance(time.Hour)
	u.acknowledge(0, "succeeded", http.StatusConflict)
	u.acknowledge(1, "succeeded", http.StatusNoContent)
	equal(u, "the attempts", each(u.attempts(s), outcome), []string{model.Ambiguous, model.Succeeded})
}

func failureIsRetried(u *user) {
	s := u.longWork(slowRetry)
	u.acknowledge(0, "failed", http.StatusNoContent)
	u.acknowledge(0, "failed", http.StatusNoContent)
	u.history(s, "retry_wait")
	equal(u, "the attempts", each(u.attempts(s), outcome), []string{model.Failed})
}

func earlyAcknowledgementCounts(u *user) {
	u.configure(`"ackTimeoutSeconds":3600,"maxConcurrency":1`)
	u.sink.Answer(func(w http.ResponseWriter, _ *http.Request, _ servertest.Callback) {
		u.acknowledge(len(u.sink.Calls())-1, "succeeded", http.StatusNoContent)
		w.WriteHeader(http.StatusAccepted)
	})
	u.createMany(3, now)
	u.settle()
	equal(u, "the occurrences", each(u.occurrences(""), brief), []string{"succeeded", "succeeded", "succeeded"})
}

func extendingEndsWithTheWindow(u *user) {
	s := u.longWork(`"retry":{"forSeconds":7200}`)
	for range 2 {
		u.advance(50 * time.Minute)
		u.acknowledge(0, "extend", http.StatusNoContent)
	}
	u.history(s, "dispatching acknowledgement")
	u.advance(30 * time.Minute)
	u.history(s, "terminal_failed retry_window")
}

func FuzzAcknowledgementToken(f *testing.F) {
	s, sink := servertest.Start(f), servertest.NewSink(f)
	endpoint := servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints", object(member("url", sink.URL), `"ackTimeoutSeconds":60`))
	s.Call("POST /v1/schedules", object(now, member("endpoint", endpoint.Endpoint.ID)))
	genuine := sink.Wait(1)[0].Header.Get("Bide-Ack-Url")[len(s.URL+"/v1/acks/"):]
	for _, tail := range []string{"", "=", "A", "\n"} {
		f.Add(tail, uint8(0), uint8(0))
	}
	for i := range uint8(len(genuine)) {
		f.Add("", i, uint8(1))
	}
	f.Fuzz(func(t *testing.T, tail string, index, flip uint8) {
		token := []byte(genuine + tail)
		token[int(index)%len(token)] ^= flip
		_, _, ok := s.Service.Courier.ParseAckToken(string(token))
		equal(t, "whether the token holds", ok, string(token) == genuine)
		_, _, ok = s.Service.Courier.ParseAckToken(tail)
		equal(t, "whether a made-up one does", ok, false)
	})
}

func nothingIsAwaitedThatWasNotOffered(u *user) {
	release := u.stall(http.StatusAccepted)
	s := u.create(now)
	u.sink.Wait(1)
	u.configure(`"ackTimeoutSeconds":3600`)
	release()
	u.settle()
	u.history(s, "succeeded")
}
