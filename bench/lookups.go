package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
)

// lookups are the reads that the lists scenario times. In them, {endpoint}, {key},
// {schedule} and {occurrence} belong to the rare rows, which all came before {then};
// {busy} is everything else's endpoint.
var lookups = []struct {
	name    string
	through func(b *bench, r *result, what string, want int) error
	what    string
	want    int // items that it must find; 0 where a short page with a cursor is allowed
}{
	{"schedules", viaAPI, "/v1/schedules", needles},
	{"status", viaAPI, "/v1/schedules?status=paused", 0},
	{"endpoint", viaAPI, "/v1/schedules?endpoint={endpoint}", needles},
	{"name", viaAPI, "/v1/schedules?name=rare-0", 1},
	{"label", viaAPI, "/v1/schedules?label=kind:rare", needles},
	{"label-common", viaAPI, "/v1/schedules?label=tier:common", needles},
	{"two-labels", viaAPI, "/v1/schedules?label=tier:common&label=kind:rare", 0},
	{"created-by", viaAPI, "/v1/schedules?createdBy={key}", 0},
	{"occurrences", viaAPI, "/v1/occurrences", needles},
	{"occ-schedule", viaAPI, "/v1/occurrences?schedule={schedule}", 1},
	{"occ-endpoint", viaAPI, "/v1/occurrences?endpoint={endpoint}", needles},
	{"occ-failed", viaAPI, "/v1/occurrences?state=terminal_failed", needles},
	{"occ-retrying", viaAPI, "/v1/occurrences?state=retry_wait", 0},
	{"occ-planned-since", viaAPI, "/v1/occurrences?plannedSince={then}", 0},
	{"occ-planned-until", viaAPI, "/v1/occurrences?plannedUntil={then}", 0},
	{"occ-finished-since", viaAPI, "/v1/occurrences?finishedSince={then}", needles},
	{"occ-finished-until", viaAPI, "/v1/occurrences?finishedUntil={then}", needles},
	{"attempts", viaAPI, "/v1/occurrences/{occurrence}/attempts", 1},
	{"feed", viaAPI, "/v1/attempts?endpoint={endpoint}", 0},
	{"endpoints", viaAPI, "/v1/endpoints", 2},
	{"stats", viaAPI, "/v1/stats?endpoint={busy}", 0},
	{"forecast", viaAPI, "/v1/forecast", 0},
}

// A listing is as much of a list's answer as the driver reads.
type listing struct {
	Items []struct{ ID, Schedule string }
}

// timeListing times fetch, and counts the items in its answer.
func timeListing(r *result, want int, fetch func() ([]byte, error)) error {
	var answer []byte
	if err := timed(samples, r, func(int) (err error) {
		answer, err = fetch()
		return err
	}); err != nil {
		return err
	}
	var found listing
	if err := json.Unmarshal(answer, &found); err != nil {
		return err
	}
	if found.Items != nil {
		r.Figures["items"] = float64(len(found.Items))
	}
	if len(found.Items) < want {
		return fmt.Errorf("found %d items, not %d", len(found.Items), want)
	}
	return nil
}

func viaAPI(b *bench, r *result, path string, want int) error {
	return timeListing(r, want, func() (answer []byte, err error) {
		err = b.client.call(http.MethodGet, path, "", (*json.RawMessage)(&answer))
		return answer, err
	})
}

// viaCLI times a whole command, the start of its process included.
func viaCLI(b *bench, r *result, command string, want int) error {
	return timeListing(r, want, func() ([]byte, error) {
		cmd := exec.CommandContext(b.ctx, bidePath(), append(strings.Fields(command), "--json")...)
		cmd.Env = append(os.Environ(), "BIDE_API_URL=http://"+b.client.addr, "BIDE_API_KEY="+b.client.key)
		var complaint strings.Builder
		cmd.Stderr = &complaint
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("bide %s: %w: %.300s", command, err, &complaint)
		}
		return out, nil
	})
}
