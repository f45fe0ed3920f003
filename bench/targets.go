package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A target is something that serves the scheduling API. The peers' tuned
// settings are their flags' defaults, under peers/.
type target struct {
	program       string // what to build first: bide, or a folder under peers/
	postgres      bool
	reference     bool // not durable, so never the peer to beat
	burstSize     int
	endpointExtra string // extra JSON members for POST /v1/endpoints
	start         func(*bench) error

	label    string
	settings []string
}

// A store starts a database if one is needed and returns its address.
type store func(*stack) (string, error)

const bideConcurrency = 256

var bideEndpoint = fmt.Sprintf(`,"maxConcurrency":%d`, bideConcurrency)

var catalogue = map[string]target{
	"bide":           {program: "bide", burstSize: 50000, endpointExtra: bideEndpoint, start: startBide},
	"bide-pg":        {program: "bide", postgres: true, burstSize: 50000, endpointExtra: bideEndpoint, start: startBide},
	"floor":          {program: "floor", reference: true, burstSize: 50000, start: peerOn(func(*stack) (string, error) { return "", nil })},
	"river-pg":       {program: "river", postgres: true, burstSize: 50000, start: peerOn(postgres)},
	"river-sqlite":   {program: "river", burstSize: 20000, start: peerOn(func(st *stack) (string, error) { return st.path("river.db"), nil })},
	"asynq":          {program: "asynq", burstSize: 50000, start: peerOn(redis("always"))},
	"asynq-everysec": {program: "asynq", reference: true, burstSize: 50000, start: peerOn(redis("everysec"))},
	"bullmq":         {program: "bullmq", burstSize: 50000, start: peerOn(redis("always"))},
	"temporal":       {program: "temporal", burstSize: 500, start: peerOn(temporal)},
}

func peerOn(db store) func(*bench) error {
	return func(b *bench) error {
		where, err := db(b.stack)
		if err != nil {
			return err
		}
		path := builtPath(b.target.program)
		args := append([]string{"--listen=" + b.client.addr, "--store=" + where}, b.target.settings...)
		cmd := exec.Command(path, args...)
		if b.target.program == "bullmq" {
			cmd = exec.Command("node", append([]string{filepath.Join(path, "server.js")}, args...)...)
		}
		cmd.Env = append(os.Environ(), "API_KEY="+b.client.key)
		if err := b.stack.start(cmd); err != nil {
			return err
		}
		return b.stack.await(b.target.label, b.client.answers("/healthz"))
	}
}

// targetOf looks up NAME[:setting=value...].
func targetOf(label string) (target, bool) {
	parts := strings.Split(label, ":")
	t, ok := catalogue[parts[0]]
	t.label = label
	for _, setting := range parts[1:] {
		t.settings = append(t.settings, "--"+setting)
	}
	return t, ok
}

// prepareTargets parses the -targets list and builds the programs it names.
func prepareTargets(list string) ([]target, error) {
	var targets []target
	built := map[string]bool{"bide": *bideFlag != ""}
	for label := range strings.SplitSeq(list, ",") {
		t, ok := targetOf(strings.TrimSpace(label))
		if !ok {
			return nil, fmt.Errorf("unknown target %q; choose from %s", label, strings.Join(slices.Sorted(maps.Keys(catalogue)), ", "))
		}
		t.burstSize = cmp.Or(*nFlag, scaled(t.burstSize))
		if !built[t.program] {
			if err := build(t.program); err != nil {
				return nil, fmt.Errorf("building %s: %w", t.program, err)
			}
			built[t.program] = true
		}
		targets = append(targets, t)
	}
	return targets, nil
}
