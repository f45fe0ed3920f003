package cli

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/receiver"
)

// demoAct is one of the demo's schedules.
type demoAct struct {
	label, when, data string
	trigger           model.Trigger
	runs              int
	// failsOnce has the receiver refuse its first attempt.
	failsOnce bool
}

var demoActs = []demoAct{
	{label: "welcome", when: "now", data: `{"user":"ada"}`, trigger: model.Trigger{DelaySeconds: new(0)}, runs: 1},
	{label: "invoice", when: "in 1 second, and the receiver will fail once", data: `{"invoice":1042}`, trigger: model.Trigger{DelaySeconds: new(1)}, runs: 1, failsOnce: true},
	{label: "reminder", when: "in 2 seconds", data: `{"order":17}`, trigger: model.Trigger{DelaySeconds: new(2)}, runs: 1},
	{label: "heartbeat", when: "every 2 seconds, 3 times", data: `{"beat":true}`, trigger: model.Trigger{EverySeconds: new(2), MaxRuns: new(3)}, runs: 3},
}

// demo plays both sides of `bide dev --demo`: a program that schedules callbacks, and one that receives them.
type demo struct {
	out io.Writer

	// endpoint is the id of the demo's own.
	endpoint atomic.Value

	// mu guards the rest once the receiver serves.
	mu       sync.Mutex
	acts     map[string]demoAct // By schedule id.
	failed   bool
	awaited  int
	epilogue string
}

func newDemo(out io.Writer) *demo { return &demo{out: out, acts: map[string]demoAct{}} }

// run returns when ctx ends, or with a failure.
func (d *demo) run(ctx context.Context, baseURL, token string) error {
	if token == "" {
		return errors.New("it needs the admin key of this data folder in BIDE_BOOTSTRAP_KEY; or leave out --data")
	}
	bide := client.New(client.Config{BaseURL: baseURL, APIKey: token, MaxRetries: -1})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	made, err := bide.Endpoints.Create(ctx, model.EndpointInput{URL: "http://" + listener.Addr().String() + "/callbacks", Labels: map[string]string{"demo": "receiver"}})
	if err != nil {
		return err
	}
	d.endpoint.Store(made.Endpoint.ID)

	dir, err := os.MkdirTemp("", "bide-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := sql.Open("sqlite", filepath.Join(dir, "inbox.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	// Inline, a failure reaches Bide as a 500, and the retry on show is Bide's.
	inbox, err := receiver.New(ctx, receiver.Config{
		DB: db, Secrets: []string{made.SigningSecret}, Inline: true, Handle: d.handle, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	defer inbox.Close()
	if err := d.schedule(ctx, bide, made.Endpoint, baseURL); err != nil {
		return err
	}
	server := &http.Server{Handler: inbox, ReadTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	return server.Serve(listener)
}

func (d *demo) schedule(ctx context.Context, bide *client.Client, endpoint model.Endpoint, baseURL string) error {
	fmt.Fprintf(d.out, "The demo has started a receiver at %s, and schedules these callbacks to it:\n\n", endpoint.URL)
	for _, act := range demoActs {
		made, err := bide.Schedules.Create(ctx, model.ScheduleInput{
			Trigger: act.trigger, Endpoint: endpoint.ID, Data: json.RawMessage(act.data), Labels: map[string]string{"demo": act.label},
			ExpiresAfterSeconds: new(60), // With --data, a demo that was cut short leaves nothing retrying for days.
		})
		if err != nil {
			return err
		}
		d.acts[made.Schedule.ID] = act
		d.awaited += act.runs
		fmt.Fprintf(d.out, "  %-9s  %s\n", act.label, act.when)
	}
	fmt.Fprintln(d.out)
	where := ""
	if baseURL != defaultAPIURL {
		where = " --api-url " + baseURL
	}
	d.epilogue = fmt.Sprintf("\nAll %d callbacks arrived, and the receiver verified each signature. Schedule your own from another terminal:\n\n"+
		"  %s schedules create%s --in 5s --endpoint %s --data '{\"hello\":\"world\"}'\n\nCtrl-C stops Bide.\n\n",
		d.awaited, shellWord(os.Args[0]), where, endpoint.ID)
	return nil
}

// handle is called only for callbacks whose signature the receiver has verified.
func (d *demo) handle(_ context.Context, c receiver.Callback) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	act, own := d.acts[c.ScheduleID]
	say := func(mark, what string) {
		fmt.Fprintf(d.out, "%s  %s %-9s  signature verified  %s\n", time.Now().Format(devTimeLayout), mark, cmp.Or(act.label, "yours"), what)
	}
	switch data := terminal.Safe(string(c.Data)); {
	case act.failsOnce && !d.failed:
		d.failed = true
		say("✗", "the receiver answers 500, so Bide will retry")
		return errors.New("the demo fails this attempt on purpose")
	case act.failsOnce && c.Redelivery == 0:
		say("✓", data+" on the retry")
	default:
		say("✓", data)
	}
	if own && c.Redelivery == 0 {
		if d.awaited--; d.awaited == 0 {
			fmt.Fprint(d.out, d.epilogue)
		}
	}
	return nil
}

// onAttempt prints the attempts that handle does not: those to other endpoints, and those that never reached it.
func (d *demo) onAttempt(a model.Attempt) {
	handled := a.Outcome == model.Succeeded || (a.ResponseStatus != nil && *a.ResponseStatus == http.StatusInternalServerError)
	if !handled || d.endpoint.Load() != a.Endpoint {
		printDevAttempt(d.out, a)
	}
}
