package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

//go:generate go run ./generate ../../openapi.json

// OpenAPI is the API's description, as indented JSON.
var OpenAPI = sync.OnceValue(func() []byte {
	text, err := json.MarshalIndent(Describe(), "", "  ")
	if err != nil {
		panic(err) // It depends on nothing but the table of operations.
	}
	return append(text, '\n')
})

// Describe builds the description from the table of operations and the types in package model.
func Describe() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[model.Time](), reflect.TypeFor[time.Time]())
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Bide", Version: "1", License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
			Description: "Bide calls a URL later, once or on a schedule, and keeps calling until the receiver answers.",
		},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"apiKey": {Type: "http", Scheme: "bearer"}}},
	}
	for _, op := range service.Operations {
		doc.AddOperation(describe(schemas, op))
	}
	for name, schema := range schemas.Map() {
		refine(schemas.TypeFromRef("#/components/schemas/"+name), schema)
	}
	for _, op := range service.Operations {
		if op.Method == http.MethodPatch {
			addPatchSchema(schemas, op)
		}
	}
	return doc
}

// schemaName calls a model.Page[model.Schedule] a SchedulePage.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if item, ok := strings.CutPrefix(name, "Page"); ok {
		return item + "Page"
	}
	return name
}

// refine says what Go's types cannot: a list is never null, and an instant that is always present may be.
func refine(t reflect.Type, schema *huma.Schema) {
	for _, field := range service.Fields(t) {
		property := schema.Properties[field.JSON]
		property.Nullable = field.Type.Kind() == reflect.Pointer && slices.Contains(schema.Required, field.JSON)
	}
}

func patchName(op *service.Operation) string {
	return strings.TrimSuffix(strings.TrimSuffix(op.Body.Name(), "Input"), "Update") + "Patch"
}

// addPatchSchema describes a PATCH's body: its create's, with null allowed.
func addPatchSchema(schemas huma.Registry, op *service.Operation) {
	patch := *schemas.Schema(op.Body, false, "")
	properties := map[string]*huma.Schema{}
	for name, property := range patch.Properties {
		if properties[name] = property; name != "data" {
			properties[name] = &huma.Schema{Description: property.Description, AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
	}
	patch.Properties = properties
	schemas.Map()[patchName(op)] = &patch
}

func describe(schemas huma.Registry, op *service.Operation) *huma.Operation {
	text := func() *huma.Schema { return &huma.Schema{Type: huma.TypeString} }
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(t, true, "")}}
	}
	success := &huma.Response{Description: http.StatusText(op.Status), Headers: map[string]*huma.Param{}}
	group, _, _ := strings.Cut(op.ID, ".")
	out := &huma.Operation{
		OperationID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, Description: op.Description, Tags: []string{group},
		Responses: map[string]*huma.Response{
			strconv.Itoa(op.Status): success,
			"default":               {Description: "A refusal", Content: content("application/problem+json", reflect.TypeFor[model.Problem]())},
		},
	}
	if op.Scope != "" {
		out.Security = []map[string][]string{{"apiKey": {op.Scope}}}
	}
	if op.Result != nil {
		success.Content = content("application/json", op.Result)
	}
	if op.Method == http.MethodPut {
		out.Responses["201"] = &huma.Response{Description: "Created", Headers: success.Headers, Content: success.Content}
	}
	if op.Body != nil {
		out.RequestBody = &huma.RequestBody{Required: !op.BodyOptional, Content: content("application/json", op.Body)}
		if op.Method == http.MethodPatch {
			out.RequestBody.Content["application/json"].Schema = &huma.Schema{Ref: "#/components/schemas/" + patchName(op)}
		}
	}
	if name := op.Param(); name != "" {
		out.Parameters = append(out.Parameters, &huma.Param{Name: name, In: "path", Required: true, Schema: text()})
	}
	for _, field := range service.Fields(op.Query) {
		schema := huma.SchemaFromField(schemas, field.StructField, "")
		schema.Nullable = false
		out.Parameters = append(out.Parameters, &huma.Param{Name: field.JSON, In: "query", Description: schema.Description, Schema: schema})
	}
	if op.Idempotent {
		out.Parameters = append(out.Parameters, &huma.Param{
			Name: "Idempotency-Key", In: "header", Schema: &huma.Schema{Type: huma.TypeString, Pattern: "^[ -~]{16,255}$"},
			Description: "For 24 hours, the same key and body get the same resource, as it is now.",
		})
		success.Headers["Idempotency-Replayed"] = &huma.Param{Description: "true on a replay, and otherwise absent.", Schema: text()}
	}
	if op.Conditional {
		out.Parameters = append(out.Parameters, &huma.Param{Name: "If-Match", In: "header", Schema: text(), Description: "Write only if the resource still has this ETag."})
	}
	if op.Versioned {
		success.Headers["ETag"] = &huma.Param{Description: "The version, as a strong tag.", Schema: text()}
	}
	return out
}
