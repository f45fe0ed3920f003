package main

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A target is something that serves the scheduling API. The peers' tuned
// settings are their flags' defaults, under peers/.
type target struct {
	program       string // what to build first: bide, or a folder under peers/
	burstSize     int
	endpointExtra string // extra JSON members for POST /v1/endpoints
	start         starter

	label    string
	settings []string
}

type starter func(st *stack, addr, key string, settings []string) error

// A store starts a database if one is needed and returns its address.
type store func(*stack) (string, error)

const bideEndpoint = `,"maxConcurrency":256`

var catalogue = map[string]target{
	"bide":           {program: "bide", burstSize: 50000, endpointExtra: bideEndpoint, start: bide(nil)},
	"bide-pg":        {program: "bide", burstSize: 50000, endpointExtra: bideEndpoint, start: bide(postgres)},
	"floor":          peer("floor", 50000, func(*stack) (string, error) { return "", nil }),
	"river-pg":       peer("river", 50000, postgres),
	"river-sqlite":   peer("river", 20000, func(st *stack) (string, error) { return st.path("river.db"), nil }),
	"asynq":          peer("asynq", 50000, redis("always")),
	"asynq-everysec": peer("asynq", 50000, redis("everysec")),
	"bullmq":         peer("bullmq", 50000, redis("always")),
	"temporal":       peer("temporal", 500, temporal),
}

func bide(db store) starter {
	return func(st *stack, addr, key string, settings []string) error {
		args := []string{"serve", "--data", st.path("bide"), "--listen", addr, "--allow-destinations", "127.0.0.0/8"}
		if db != nil {
			url, err := db(st)
			if err != nil {
				return err
			}
			args = append(args, "--database", url)
		}
		cmd := exec.Command(bidePath(), append(args, settings...)...)
		cmd.Env = append(os.Environ(), "BIDE_BOOTSTRAP_KEY="+key, "BIDE_MASTER_KEY="+masterKey())
		return st.start(cmd)
	}
}

func masterKey() string {
	key := make([]byte, 32)
	rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

func peer(name string, burstSize int, db store) target {
	return target{program: name, burstSize: burstSize, start: func(st *stack, addr, key string, settings []string) error {
		where, err := db(st)
		if err != nil {
			return err
		}
		args := append([]string{"--listen=" + addr, "--store=" + where}, settings...)
		cmd := exec.Command(builtPath(name), args...)
		if name == "bullmq" {
			cmd = exec.Command("node", append([]string{filepath.Join(builtPath(name), "server.js")}, args...)...)
		}
		cmd.Env = append(os.Environ(), "API_KEY="+key)
		return st.start(cmd)
	}}
}

// prepareTargets parses the -targets list and builds the peers it names.
func prepareTargets(list string) ([]target, error) {
	var targets []target
	built := map[string]bool{"bide": *bideFlag != ""}
	for label := range strings.SplitSeq(list, ",") {
		parts := strings.Split(label, ":")
		t, ok := catalogue[parts[0]]
		if !ok {
			return nil, fmt.Errorf("unknown target %q", parts[0])
		}
		t.label = label
		for _, setting := range parts[1:] {
			t.settings = append(t.settings, "--"+setting)
		}
		if *nFlag > 0 {
			t.burstSize = *nFlag
		}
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
