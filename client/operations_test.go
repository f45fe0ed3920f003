package client

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type answerFunc func(*http.Request) (*http.Response, error)

func (f answerFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestEveryOperationInOpenAPIHasAMethod(t *testing.T) {
	text, err := os.ReadFile("../openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	type parameter struct{ Name string }
	var doc struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []parameter
		}
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		t.Fatal(err)
	}
	var sent string
	c := New(Config{MaxRetries: -1, HTTPClient: &http.Client{Transport: answerFunc(func(r *http.Request) (*http.Response, error) {
		sent = r.Method + " " + r.URL.Path
		return nil, os.ErrClosed
	})}})

	var ids []string
	for path, operations := range doc.Paths {
		for verb, op := range operations {
			ids = append(ids, op.OperationID)
			t.Run(op.OperationID, func(t *testing.T) {
				group, action, _ := strings.Cut(op.OperationID, ".")
				field := reflect.ValueOf(c).Elem().FieldByName(exported(group))
				if !field.IsValid() || !field.MethodByName(exported(action)).IsValid() {
					t.Fatalf("the client has no %s.%s", exported(group), exported(action))
				}
				callWithBlanks(t, field.MethodByName(exported(action)))
				if want := strings.ToUpper(verb) + " " + strings.NewReplacer("{id}", "x", "{name}", "x", "{token}", "x").Replace(path); sent != want {
					t.Errorf("sent %s, want %s", sent, want)
				}
				for header, trait := range map[string]trait{"Idempotency-Key": keyed, "If-Match": conditional} {
					if routes[op.OperationID].is(trait) != slices.Contains(op.Parameters, parameter{header}) {
						t.Errorf("the client and the API disagree on %s", header)
					}
				}
				if action == "list" && !field.MethodByName("All").IsValid() {
					t.Error("the list has no iterator")
				}
			})
		}
	}
	slices.Sort(ids)
	if diff := cmp.Diff(ids, slices.Sorted(maps.Keys(routes))); diff != "" {
		t.Errorf("routes (-openapi.json +client):\n%s", diff)
	}
}

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func callWithBlanks(t *testing.T, method reflect.Value) {
	args := []reflect.Value{reflect.ValueOf(t.Context())}
	for i := 1; i < method.Type().NumIn()-1; i++ {
		arg := reflect.New(method.Type().In(i)).Elem()
		if arg.Kind() == reflect.String {
			arg.SetString("x")
		}
		args = append(args, arg)
	}
	method.Call(args)
}

func TestPublicPackagesNeedOnlyTheStandardLibrary(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}",
		"../client/...", "../model/...", "../receiver/...", "../signature/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Fields(strings.ReplaceAll(string(output), "github.com/bide-dev/bide/", ""))
	slices.Sort(got)
	if diff := cmp.Diff([]string{"client", "internal/batch", "model", "receiver", "receiver/receivertest", "signature"}, got); diff != "" {
		t.Errorf("dependencies (-allowed +found):\n%s", diff)
	}
}
