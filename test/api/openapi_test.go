package api_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/bide-dev/bide/internal/servertest"
)

func committedOpenAPI(t *testing.T) []byte {
	text, err := os.ReadFile("../../openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestOpenAPIFileIsCurrent(t *testing.T) {
	t.Parallel()
	if !bytes.Equal(servertest.Start(t).As(t, "").Call("GET /openapi.json", nil).Body, committedOpenAPI(t)) {
		t.Error("openapi.json is stale; run go generate ./internal/api")
	}
}

type content struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

type described struct {
	OperationID string
	Parameters  []struct {
		Name, In string
		Schema   *jsonschema.Schema
	}
	RequestBody content
	Responses   map[string]content
}

// generator makes requests that mostly fit their schemas, out of values that mostly mean something.
type generator struct {
	*rand.Rand
	schemas map[string]*jsonschema.Schema
	// words holds strings by the name of the field that takes them.
	words map[string][]string
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) word(name string) string {
	words := g.words[name]
	if len(words) == 0 || g.IntN(12) == 0 {
		return pick(g, "a", "b", "k:v", "k:v", "", " ", "\x00", "é🎉", "'; --", "%", strings.Repeat("x", 300), fmt.Sprint("a long and new word ", g.Int()))
	}
	return pick(g, words[max(len(words)-6, 0):]...)
}

func (g *generator) value(name string, s *jsonschema.Schema) any {
	switch {
	case g.IntN(60) == 0:
		return pick[any](g, nil, true, -1, 0.5, 1e300, "a", []any{nil}, map[string]any{"": nil})
	case s.Ref != "":
		return g.value(name, g.schemas[strings.TrimPrefix(s.Ref, "#/$defs/")])
	case s.AnyOf != nil:
		return g.value(name, pick(g, s.AnyOf...))
	case s.Enum != nil:
		return pick(g, s.Enum...)
	}
	switch s.Type {
	case "object":
		return g.object(s)
	case "array":
		return []any{g.value(name, s.Items), g.value(name, s.Items)}[:1+g.IntN(2)]
	case "integer":
		return pick(g, 1, 1, 60, 60, 500, 3600, int(*cmp.Or(s.Minimum, new(0.0))), int(*cmp.Or(s.Maximum, new(158e6))))
	case "boolean":
		return g.IntN(2) == 0
	case "null":
		return nil
	}
	return g.word(name)
}

func (g *generator) object(s *jsonschema.Schema) map[string]any {
	if s.Properties == nil {
		return map[string]any{g.word(""): g.word("")}
	}
	// The schemas cannot say that a request has one trigger and one destination.
	likely := []string{pick(g, "delaySeconds", "at", "everySeconds", "cron"), pick(g, "endpoint", "url")}
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if slices.Contains(s.Required, name) || slices.Contains(likely, name) || g.IntN(len(s.Properties)+2) == 0 {
			fields[name] = g.value(name, s.Properties[name])
		}
	}
	return fields
}

func (g *generator) request(path string, op *described) (target string, body any, headers []string) {
	query := url.Values{}
	for _, p := range op.Parameters {
		switch {
		case p.In == "path":
			word := g.word(strings.TrimSuffix(strings.Split(path, "/")[2], "s"))
			path = strings.Replace(path, "{"+p.Name+"}", url.PathEscape(cmp.Or(word, "-")), 1)
		case g.IntN(4) > 0:
		case p.In == "query":
			query.Set(p.Name, fmt.Sprint(g.value(p.Name, cmp.Or(p.Schema.Items, p.Schema))))
		default:
			headers = append(headers, p.Name, pick(g, `"1"`, `"2", "3"`, `"a key or a tag, as you like"`))
		}
	}
	if schema := op.RequestBody.Content["application/json"].Schema; schema != nil {
		raw, _ := json.Marshal(g.value("", schema))
		body = string(raw)
	}
	return path + "?" + query.Encode(), body, headers
}

var anID = regexp.MustCompile(`"((sch|occ|ep|key|env|cur)_\w{26})"`)

// learn keeps the ids in an answer for later requests.
func (g *generator) learn(answer []byte) {
	fields := map[string][]string{
		"sch": {"schedule"}, "occ": {"occurrence"}, "ep": {"endpoint", "alertEndpoint"}, "key": {"key", "createdBy"}, "env": {"environment"}, "cur": {"cursor"},
	}
	for _, id := range anID.FindAllSubmatch(answer, 4) {
		for _, field := range fields[string(id[2])] {
			g.words[field] = append(g.words[field], string(id[1]))
		}
	}
}

func TestGeneratedRequestsGetDescribedAnswers(t *testing.T) {
	servertest.OnEachEngine(t, func(t *testing.T, s *servertest.Server) {
		var doc struct {
			Paths      map[string]map[string]*described
			Components struct{ Schemas map[string]*jsonschema.Schema }
		}
		equal(t, "reading openapi.json", json.Unmarshal(bytes.ReplaceAll(committedOpenAPI(t), []byte("#/components/schemas/"), []byte("#/$defs/")), &doc), nil)
		u := newUser(t, s).with(s.Token)
		u.endpoint = u.addEndpoint(u.sink, "").Endpoint.ID
		u.answer(http.StatusGone)
		u.createMany(3, now)
		u.settle()
		u.longWork("")
		ack, present := u.sink.Calls()[3].Header.Get("Bide-Ack-Url"), u.settle()
		tested := s.Call("POST /v1/endpoints/"+u.endpoint+"/test", nil)
		// From here on nothing is sent, so that a leap of the clock does not have to step through years of runs.
		s.Config.NoDispatch = true
		s.Restart()
		u.api = s

		g := &generator{rand.New(rand.NewPCG(1, 2)), doc.Components.Schemas, map[string][]string{
			"endpoint": {u.endpoint}, "url": {u.sink.URL}, "ack": {ack[strings.LastIndex(ack, "/")+1:]}, "timeZone": {"UTC", "Europe/London"},
			"cron": {"* * * * * *", "@daily", "0 0 29 2 *"}, "signatureHeader": {"X-Signature"},
		}}
		for _, field := range strings.Fields("at startAt endAt after from to expiresAt plannedSince plannedUntil finishedSince finishedUntil") {
			g.words[field] = []string{instant(present), instant(present.Add(day)), instant(present.Add(-time.Hour)), "2199-12-31T23:59:59.999Z", "1970-01-01T00:00:01Z"}
		}
		schemas, succeeded := map[string]*jsonschema.Resolved{}, map[string]bool{"endpoints.test": tested.Status < 300}
		equal(t, "the fault in a test's answer", conforms(tested, doc.Paths["/v1/endpoints/{id}/test"]["post"], g.schemas, schemas), nil)
		for round := range 70 {
			for _, path := range slices.Sorted(maps.Keys(doc.Paths)) {
				for _, method := range slices.Sorted(maps.Keys(doc.Paths[path])) {
					op := doc.Paths[path][method]
					if op.OperationID == "clock.advance" && round < 60 {
						continue
					}
					target, body, headers := g.request(path, op)
					if op.OperationID == "keys.revoke" {
						target = "/v1/keys/" + pick(g, u.addKey(`"scopes":["admin"]`).Key.ID, "a") // Never the key that is asking.
					}
					r := s.Call(strings.ToUpper(method)+" "+target, body, headers...)
					if err := conforms(r, op, g.schemas, schemas); err != nil {
						t.Fatalf("%s %s %v: %d %.500s\n%v", method, target, body, r.Status, r.Body, err)
					}
					succeeded[op.OperationID] = succeeded[op.OperationID] || r.Status < 300
					g.learn(r.Body)
				}
			}
		}
		maps.DeleteFunc(succeeded, func(_ string, ok bool) bool { return ok })
		equal(t, "operations that never succeeded", succeeded, nil)
	})
}

func conforms(r servertest.Response, op *described, defs map[string]*jsonschema.Schema, resolved map[string]*jsonschema.Resolved) (err error) {
	status := fmt.Sprint(r.Status)
	if r.Status/100 == 4 {
		status = "default"
	}
	response, listed := op.Responses[status]
	schema := response.Content[r.Header.Get("Content-Type")].Schema
	switch {
	case listed && response.Content == nil && len(r.Body) == 0:
		return nil
	case schema == nil:
		return fmt.Errorf("no response is described for this status and %q", r.Header.Get("Content-Type"))
	case resolved[schema.Ref] == nil:
		if resolved[schema.Ref], err = (&jsonschema.Schema{Ref: schema.Ref, Defs: defs}).Resolve(nil); err != nil {
			return err
		}
	}
	var body any
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	return resolved[schema.Ref].Validate(body)
}

func FuzzCursor(f *testing.F) {
	s := servertest.Start(f)
	s.Call("POST /v1/schedules", object(hourly, member("url", servertest.NewSink(f).URL)))
	for _, cursor := range []string{"cur_" + strings.Repeat("0", 26), "cur_7zzzzzzzzzzzz7zzzzzzzzzzzz", "cur_" + strings.Repeat("z", 26), "cur_", "now", "\x00"} {
		f.Add(cursor)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		for _, list := range []string{"schedules?cursor=", "occurrences?finishedUntil=2100-01-01T00:00:00Z&cursor=", "endpoints?cursor=", "keys?cursor=", "attempts?after="} {
			if r := s.As(t, s.Token).Call("GET /v1/"+list+url.QueryEscape(cursor), nil); r.Status != http.StatusOK && r.Status != http.StatusBadRequest {
				t.Errorf("%s: %d %s", list, r.Status, r.Body)
			}
		}
	})
}
