package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

type lookup struct {
	name string
	via  surface
	what string
	want int // items that it must find; 0 where a short page with a cursor is allowed
}

// lookups are the reads that the lists scenario times. In them, {endpoint}, {key},
// {schedule} and {occurrence} belong to the rare rows, which all came before {then};
// {busy} is everything else's endpoint.
var lookups = []lookup{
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
	{"occ-finished-ever", viaAPI, "/v1/occurrences?finishedUntil=2100-01-01T00:00:00Z", needles},
	{"occ-failed-ever", viaAPI, "/v1/occurrences?state=terminal_failed&finishedUntil=2100-01-01T00:00:00Z", needles},
	{"attempts", viaAPI, "/v1/occurrences/{occurrence}/attempts", 1},
	{"feed", viaAPI, "/v1/attempts?endpoint={endpoint}", 0},
	{"endpoints", viaAPI, "/v1/endpoints", 2},
	{"stats", viaAPI, "/v1/stats?endpoint={busy}", 0},
	{"forecast", viaAPI, "/v1/forecast", 0},

	{"page-overview", viaPage, "/", 0},
	{"page-timeline", viaPage, "/timeline", 0},
	{"page-schedules", viaPage, "/schedules", needles},
	{"page-paused", viaPage, "/schedules?status=paused", 0},
	{"page-name", viaPage, "/search?q=rare-0", 1},
	{"page-label", viaPage, "/search?q=kind:rare", needles},
	{"page-schedule", viaPage, "/schedules/{schedule}", 0},
	{"page-occurrences", viaPage, "/occurrences", needles},
	{"page-occurrence", viaPage, "/occurrences/{occurrence}", 0},
	{"page-failures", viaPage, "/failures", needles},
	{"page-redeliver", viaPage, "/failures/redeliver", 0},
	{"page-endpoints", viaPage, "/endpoints", 0},
	{"page-endpoint", viaPage, "/endpoints/{busy}", 0},
	{"page-keys", viaPage, "/keys", 0},

	{"cli-schedules", viaCLI, "schedules list", needles},
	{"cli-label", viaCLI, "schedules list --label kind:rare", needles},
	{"cli-paused", viaCLI, "schedules list --status paused", needles},
	{"cli-occurrences", viaCLI, "occurrences list", needles},
	{"cli-failed", viaCLI, "occurrences list --state terminal_failed", needles},
	{"cli-attempts", viaCLI, "attempts list {occurrence}", 1},
	{"cli-endpoints", viaCLI, "endpoints list", 2},
	{"cli-keys", viaCLI, "keys list", 2},
}

// A surface is a way to ask. Only the fetch that open returns is timed.
type surface struct {
	open  func(b *bench, what string) (fetch func() ([]byte, error), err error)
	count func(answer []byte) int
}

var (
	viaAPI = surface{openAPI, func(answer []byte) int {
		var found listing
		_ = json.Unmarshal(answer, &found) // What is no list has no items.
		return len(found.Items)
	}}
	viaPage = surface{openPage, func(page []byte) int { return bytes.Count(page, []byte(`<a class="row"`)) }}
	viaCLI  = surface{openCLI, func(table []byte) int { return max(0, bytes.Count(table, []byte("\n"))-1) }}
)

// A listing is as much of a list's answer as the driver reads.
type listing struct {
	Items []struct{ ID, Schedule string }
}

func (l lookup) measure(b *bench, r *result, what string) error {
	fetch, err := l.via.open(b, what)
	if err != nil {
		return err
	}
	var answer []byte
	if err := timed(samples, r, func(int) (err error) {
		answer, err = fetch()
		return err
	}); err != nil {
		return err
	}
	found := l.via.count(answer)
	if r.Figures["items"] = float64(found); found < l.want {
		return fmt.Errorf("found %d items, not %d", found, l.want)
	}
	return nil
}

func openAPI(b *bench, path string) (func() ([]byte, error), error) {
	return func() ([]byte, error) {
		var answer json.RawMessage
		err := b.client.call(http.MethodGet, path, "", &answer)
		return answer, err
	}, nil
}

// openPage signs in to the dashboard.
func openPage(b *bench, path string) (func() ([]byte, error), error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser, origin := &http.Client{Jar: jar}, "http://"+b.client.addr
	read := func(res *http.Response, err error) ([]byte, error) {
		if err != nil {
			return nil, err
		}
		defer res.Body.Close()
		if res.StatusCode != http.StatusOK || res.Request.URL.Path == "/sign-in" {
			return nil, fmt.Errorf("%s answered %s", res.Request.URL.Path, res.Status)
		}
		return io.ReadAll(res.Body)
	}
	_, err = read(browser.PostForm(origin+"/sign-in", url.Values{"key": {b.client.key}, "next": {"/keys"}})) //nolint:bodyclose // read closes it.
	return func() ([]byte, error) { return read(browser.Get(origin + path)) }, err                           //nolint:bodyclose // read closes it.
}

// openCLI runs a whole command, so the start of its process counts.
func openCLI(b *bench, command string) (func() ([]byte, error), error) {
	return func() ([]byte, error) {
		cmd := exec.CommandContext(b.ctx, bidePath(), strings.Fields(command)...)
		cmd.Env = append(os.Environ(), "BIDE_API_URL=http://"+b.client.addr, "BIDE_API_KEY="+b.client.key)
		var complaint strings.Builder
		cmd.Stderr = &complaint
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("bide %s: %w: %.300s", command, err, &complaint)
		}
		return out, nil
	}, nil
}
