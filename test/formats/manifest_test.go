package formats_test

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"testing"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

const (
	secretHeader = "sealed at rest"
	traceID      = "0af7651916cd43dd8448eb211c80319c"
)

// A manifest is what the build that wrote a store knew of it.
type manifest struct {
	// MasterKey is empty if the fixture holds a generated one.
	MasterKey string
	// Tokens has an admin key for each environment, the default one first.
	Tokens       []string
	RevokedToken string
	// Secrets are the signing secrets by the endpoint's path, oldest first.
	Secrets  map[string][]string
	AckPath  string
	Receipts []receipt
	Owed     []owed
	// Answers has, for each token, the bodies that the API gave by path.
	Answers []map[string]json.RawMessage
}

// A receipt is a create and the id that it made, which is empty if that has been erased.
type receipt struct{ Route, Key, Body, ID string }

// owed is a callback that the store has yet to make.
type owed struct {
	Type    string
	Attempt int
	Data    string
}

func (m *manifest) recordAnswers(t *testing.T, s *servertest.Server) {
	for _, token := range m.Tokens {
		tenant, answers := s.As(t, token), map[string]json.RawMessage{}
		paths := []string{"/v1/environments", "/v1/keys", "/v1/endpoints", "/v1/schedules", "/v1/occurrences", "/v1/attempts",
			// These are served by indexes, which are part of the format.
			"/v1/schedules?name=planned", "/v1/schedules?label=" + url.QueryEscape("plan:cron"), "/v1/endpoints?label=team:billing",
			"/v1/occurrences?state=terminal_failed", "/v1/occurrences?finishedSince=2027-01-04T13:00:00Z"}
		for _, o := range servertest.List[model.Occurrence](tenant, "/v1/occurrences") {
			if o.Redelivery > 0 {
				paths = append(paths, "/v1/schedules/"+o.Schedule, "/v1/occurrences/"+o.ID+"/attempts")
			}
		}
		for _, path := range paths {
			answers[path] = servertest.Must[json.RawMessage](tenant, "GET "+path, nil)
			if token == m.Tokens[0] && bytes.Contains(answers[path], []byte(`"items":[]`)) {
				t.Errorf("%s lists nothing, and so would prove nothing", path)
			}
		}
		m.Answers = append(m.Answers, answers)
	}
}

func (m *manifest) save(t *testing.T, name string) {
	if t.Failed() {
		t.FailNow()
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	check(t, encoder.Encode(m))
	check(t, os.WriteFile(fixture(name), text.Bytes(), 0o644))
}

func loadManifest(t *testing.T, name string) (m *manifest) {
	text, err := os.ReadFile(fixture(name))
	check(t, err)
	check(t, json.Unmarshal(text, &m))
	return m
}

// decode keeps numbers as they are written.
func decode(t *testing.T, body []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	check(t, decoder.Decode(&value))
	return value
}

// dropNewFields removes from got the members that want lacks: the API may grow.
func dropNewFields(got, want any) {
	switch got := got.(type) {
	case map[string]any:
		want, _ := want.(map[string]any)
		for name := range got {
			if _, known := want[name]; !known {
				delete(got, name)
			}
			dropNewFields(got[name], want[name])
		}
	case []any:
		want, _ := want.([]any)
		for i := range min(len(got), len(want)) {
			dropNewFields(got[i], want[i])
		}
	}
}
