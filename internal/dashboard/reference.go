package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bide-dev/bide/internal/service"
)

// reference is as much of the OpenAPI file as the pages show.
type reference struct {
	Paths      map[string]map[string]*documented
	Components struct{ Schemas map[string]*schema }
}

type documented struct {
	Summary, Description string
	Tags                 []string
	Parameters           []struct {
		Name, In, Description string
		Required              bool
		Schema                *schema
	}
	RequestBody content
	Responses   map[string]content
}

type content struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref         string `json:"$ref"`
	Type        any
	Description string
	Enum        []any
	Items       *schema
	Properties  map[string]*schema
	Required    []string
}

// member is a parameter, or a field of a body with the fields inside it.
type member struct {
	Name, Type, Description string
	Required                bool
	Enum                    []any
	Members                 []member
}

// entry is one operation on the page.
type entry struct {
	*service.Operation
	Parameters, Request, Response []member
}

func readReference(openAPI []byte) (*reference, error) {
	r := &reference{}
	return r, json.Unmarshal(openAPI, r)
}

func showReference(v *visit) {
	r, err := v.reference()
	if err != nil {
		v.refuse(v.refusal(err))
		return
	}
	chosen := cmp.Or(v.r.PathValue("tag"), "schedules")
	var tags []string
	var entries []entry
	// The table of operations has the order, which a JSON object does not keep.
	for _, op := range service.Operations {
		doc := r.Paths[op.Path][strings.ToLower(op.Method)]
		if doc == nil || !v.service.Offers(op) {
			continue
		}
		if !slices.Contains(tags, doc.Tags[0]) {
			tags = append(tags, doc.Tags[0])
		}
		if doc.Tags[0] == chosen {
			entries = append(entries, r.entry(op, doc))
		}
	}
	if entries == nil {
		notFound(v)
		return
	}
	v.render("reference", "API reference", data{"Tags": tabs(tags...), "Tag": chosen, "Entries": entries})
}

func (r *reference) entry(op *service.Operation, doc *documented) entry {
	e := entry{Operation: op, Request: r.members(doc.RequestBody.body()), Response: r.members(doc.Responses[fmt.Sprint(op.Status)].body())}
	for _, p := range doc.Parameters {
		m := r.member(p.Name, p.Schema, p.Required)
		m.Type, m.Description = m.Type+" in the "+p.In, p.Description
		e.Parameters = append(e.Parameters, m)
	}
	return e
}

func (c content) body() *schema { return c.Content["application/json"].Schema }

func (r *reference) resolve(s *schema) *schema {
	if s != nil && s.Ref != "" {
		return r.Components.Schemas[path.Base(s.Ref)]
	}
	return s
}

func (r *reference) members(s *schema) (members []member) {
	if s = r.resolve(s); s == nil {
		return nil
	}
	if s.Items != nil {
		return r.members(s.Items)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		members = append(members, r.member(name, s.Properties[name], slices.Contains(s.Required, name)))
	}
	return members
}

func (r *reference) member(name string, s *schema, required bool) member {
	resolved := r.resolve(s)
	kind := "any"
	if resolved.Type != nil {
		kind = strings.Join(strings.Fields(strings.Trim(fmt.Sprint(resolved.Type), "[]")), " or ")
	}
	return member{Name: name, Type: kind, Description: s.Description, Required: required, Enum: resolved.Enum, Members: r.members(s)}
}
