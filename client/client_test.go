package client_test

import (
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

type fixture struct {
	*client.Client
	server *servertest.Server
	sink   *servertest.Sink
}

func start(t testing.TB) fixture {
	s := servertest.Start(t)
	return fixture{client.New(client.Config{BaseURL: s.URL + "/", APIKey: s.Token + "\n"}), s, servertest.NewSink(t)}
}

func (f fixture) inAnHour() model.ScheduleInput {
	return model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(3600)}, URL: f.sink.URL}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func collect[T any](items iter.Seq2[T, error]) (all []T) {
	for item, err := range items {
		all = append(all, must(item, err))
	}
	return all
}

func TestDataArrivesAsWritten(t *testing.T) {
	const data = `{"z":9223372036854775807,"a":"<b>&</b> é \u00e9` + "\u2028" + `","n":1.50}`
	f, ctx := start(t), t.Context()
	in := f.inAnHour()
	blank := must(f.Schedules.Create(ctx, in)).Schedule.ID
	in.Data = json.RawMessage(data)
	raw := must(f.Do(ctx, "schedules.create", client.Request{Body: []byte(`{"delaySeconds":1,"url":"` + f.sink.URL + `","data":` + data + `}`)}))
	for how, got := range map[string][]byte{
		"create": must(f.Schedules.Create(ctx, in)).Schedule.Data,
		"put":    must(f.Schedules.Put(ctx, "a/b ?#%..", in)).Schedule.Data,
		"batch":  must(f.Schedules.Batch(ctx, model.Batch{Items: []model.BatchItem{{ScheduleInput: in}}})).Results[0].Schedule.Data,
		"update": must(f.Schedules.Update(ctx, blank, model.ScheduleInput{Data: in.Data}, client.Clear("name"))).Schedule.Data,
		"raw":    raw.Body,
	} {
		if !strings.Contains(string(got), data) {
			t.Errorf("%s answered %s", how, got)
		}
	}
	must(f.Clock.Advance(ctx, model.ClockAdvance{AdvanceSeconds: 3600}))
	for _, callback := range f.sink.Wait(5) {
		if string(callback.Data) != data {
			t.Errorf("received %s", callback.Data)
		}
	}
	if named := collect(f.Schedules.All(ctx, model.ScheduleQuery{ScheduleFilter: model.ScheduleFilter{Name: "a/b ?#%.."}})); len(named) != 1 {
		t.Errorf("found %d by name", len(named))
	}
}

func TestReplaysAndConditionalWrites(t *testing.T) {
	f, ctx := start(t), t.Context()
	var first, second client.Response
	key := client.IdempotencyKey("order-17-reminder")
	id := must(f.Schedules.Create(ctx, f.inAnHour(), key, client.Capture(&first))).Schedule.ID
	again := must(f.Schedules.Create(ctx, f.inAnHour(), key, client.Capture(&second))).Schedule.ID
	if again != id || first.Replayed() || !second.Replayed() || first.Status != http.StatusCreated || first.RequestID() == "" {
		t.Fatalf("first %+v, second %+v", first, second)
	}
	must(f.Schedules.Pause(ctx, id, client.IfMatch(first.ETag())))
	_, err := f.Schedules.Cancel(ctx, id, client.IfVersion(1), client.Capture(&second))
	var problem *model.Problem
	if !errors.As(err, &problem) || problem.Code != model.VersionConflict || second.Status != http.StatusConflict {
		t.Fatalf("a stale write: %v, status %d", err, second.Status)
	}
	must(f.Schedules.Cancel(ctx, id, client.IfVersion(2)))
	if err := f.Schedules.Delete(ctx, id); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Schedules.Read(ctx, id); client.Code(err) != model.NotFound {
		t.Errorf("after a delete: %v", err)
	}
}

func TestClear(t *testing.T) {
	f, ctx := start(t), t.Context()
	in := f.inAnHour()
	in.Name, in.Retry = "nightly", &model.Retry{MaxAttempts: new(3), MaxSeconds: new(60)}
	id := must(f.Schedules.Create(ctx, in)).Schedule.ID
	got := must(f.Schedules.Update(ctx, id, model.ScheduleInput{Retry: &model.Retry{ForSeconds: new(90)}}, client.Clear("name", "retry.maxSeconds"))).Schedule
	if diff := cmp.Diff(&model.Retry{MaxAttempts: new(3), ForSeconds: new(90)}, got.Retry); diff != "" || got.Name != nil {
		t.Errorf("name %v, retry:\n%s", got.Name, diff)
	}
}

func TestAllFollowsCursors(t *testing.T) {
	f, ctx := start(t), t.Context()
	var batch model.Batch
	for i := range 14 {
		in := f.inAnHour()
		in.Labels = map[string]string{"kind": "a&b", "half": strconv.Itoa(i % 2)}
		batch.Items = append(batch.Items, model.BatchItem{ScheduleInput: in})
	}
	must(f.Schedules.Batch(ctx, batch))
	if batch.Items[0].IdempotencyKey != "" {
		t.Error("the caller's items were changed")
	}
	odd := f.Schedules.All(ctx, model.ScheduleQuery{ScheduleFilter: model.ScheduleFilter{Label: []string{"kind:a&b", "half:1"}}, Paging: model.Paging{Limit: new(3)}})
	for range odd {
		break
	}
	if n := len(collect(odd)); n != 7 {
		t.Errorf("listed %d, want 7", n)
	}
	var codes []model.Code
	for _, err := range f.Occurrences.All(ctx, model.OccurrenceQuery{Paging: model.Paging{Limit: new(0)}}) {
		codes = append(codes, client.Code(err))
	}
	if diff := cmp.Diff([]model.Code{model.InvalidRequest}, codes); diff != "" {
		t.Error(diff)
	}
}

func TestModifyLosesNoUpdate(t *testing.T) {
	f, ctx := start(t), t.Context()
	made := must(f.Schedules.Create(ctx, f.inAnHour())).Schedule
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			must(f.Schedules.Modify(ctx, made.ID, func(s model.Schedule) (*model.ScheduleInput, error) {
				n, _ := strconv.Atoi(string(s.Data))
				return &model.ScheduleInput{Data: []byte(strconv.Itoa(n + 1))}, nil
			}))
			must(f.Endpoints.Modify(ctx, made.Endpoint, func(e model.Endpoint) (*model.EndpointInput, error) {
				return &model.EndpointInput{TimeoutSeconds: new(e.TimeoutSeconds + 1)}, nil
			}))
		})
	}
	writers.Wait()
	s := must(f.Schedules.Modify(ctx, made.ID, func(model.Schedule) (*model.ScheduleInput, error) { return nil, nil })).Schedule
	if timeout := must(f.Endpoints.Read(ctx, made.Endpoint)).Endpoint.TimeoutSeconds; string(s.Data) != "8" || s.Version != 9 || timeout != 38 {
		t.Errorf("data %s at version %d, timeout %d", s.Data, s.Version, timeout)
	}
}

func TestAcknowledgeNeedsNoKey(t *testing.T) {
	f, ctx := start(t), t.Context()
	f.sink.Answer(servertest.Status(http.StatusAccepted))
	endpoint := must(f.Endpoints.Create(ctx, model.EndpointInput{URL: f.sink.URL, AckTimeoutSeconds: new(60)})).Endpoint.ID
	id := must(f.Schedules.Create(ctx, model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(0)}, Endpoint: endpoint})).Occurrence.ID
	ackURL := f.sink.Wait(1)[0].Header.Get("Bide-Ack-Url")
	if err := client.New(client.Config{BaseURL: f.server.URL}).Attempts.Acknowledge(ctx, ackURL, model.Acknowledgement{Outcome: model.Succeeded}); err != nil {
		t.Fatal(err)
	}
	f.server.Advance(0)
	if state := must(f.Occurrences.Read(ctx, id)).Occurrence.State; state != model.Succeeded {
		t.Errorf("state %s", state)
	}
}

func TestMisuseSendsNothing(t *testing.T) {
	const url = "http://127.0.0.1:7420"
	tests := []struct {
		name, baseURL, key, operation, param, body, want string
		option                                           client.Option
	}{
		{name: "a URL without a scheme", baseURL: "127.0.0.1:7420", operation: "keys.list", want: "http://"},
		{name: "a URL with a password", baseURL: "http://me:hunter2@127.0.0.1", operation: "keys.list", want: "credentials"},
		{name: "a key of two lines", baseURL: url, key: "hunter2\nmore", operation: "keys.list", want: "one line"},
		{name: "an unknown operation", baseURL: url, operation: "keys.forge", want: "no operation"},
		{name: "an empty id", baseURL: url, operation: "schedules.read", want: "id is empty"},
		{name: "a key that would be ignored", baseURL: url, operation: "schedules.run", param: "x", option: client.IdempotencyKey("k"), want: "only a create"},
		{name: "a key with a line break", baseURL: url, operation: "schedules.create", option: client.IdempotencyKey("a\nb"), want: "space to tilde"},
		{name: "a condition that would be ignored", baseURL: url, operation: "occurrences.cancel", param: "x", option: client.IfVersion(1), want: "conditional"},
		{name: "clearing in a create", baseURL: url, operation: "schedules.create", option: client.Clear("name"), want: "only an update"},
		{name: "clearing what is set", baseURL: url, operation: "schedules.update", param: "x", body: `{"name":"n"}`, option: client.Clear("name"), want: "also sets"},
		{name: "clearing one label", baseURL: url, operation: "schedules.update", param: "x", option: client.Clear("labels.a"), want: "send labels"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var options []client.Option
			if tt.option != nil {
				options = append(options, tt.option)
			}
			mute := &http.Client{Transport: http.NewFileTransport(http.Dir(t.TempDir()))}
			_, err := client.New(client.Config{BaseURL: tt.baseURL, APIKey: tt.key, HTTPClient: mute}).
				Do(t.Context(), tt.operation, client.Request{Param: tt.param, Body: []byte(tt.body)}, options...)
			if _, sent := errors.AsType[*client.Error](err); sent || err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v, want a refusal with %q", err, tt.want)
			}
		})
	}
}
