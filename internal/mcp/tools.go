package mcp

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bide-dev/bide/internal/api"
	"github.com/bide-dev/bide/internal/service"
)

// The arguments that stand for headers.
const (
	idempotencyKeyArgument = "idempotencyKey"
	ifMatchArgument        = "ifMatch"
)

// withoutSecret is the one operation that is still of use when its secret is withheld.
const withoutSecret = "endpoints.create"

type tool struct {
	*mcp.Tool
	op *service.Operation
}

var tools = sync.OnceValue(func() (all []tool) {
	doc := api.Describe()
	described := map[string]*huma.Operation{}
	for _, path := range doc.Paths {
		for _, op := range []*huma.Operation{path.Get, path.Post, path.Put, path.Patch, path.Delete} {
			if op != nil {
				described[op.OperationID] = op
			}
		}
	}
	for _, op := range service.Operations {
		if op.Scope == "" || strings.HasPrefix(op.ID, "keys.") || (op.Secret && op.ID != withoutSecret) {
			continue
		}
		schema, err := json.Marshal(inputSchema(doc.Components.Schemas, op, described[op.ID]))
		if err != nil {
			panic(err) // It depends on nothing but the table of operations.
		}
		all = append(all, tool{op: op, Tool: &mcp.Tool{
			Name: strings.ReplaceAll(op.ID, ".", "_"), Title: op.Summary, Description: description(op), InputSchema: json.RawMessage(schema),
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint: op.ReadOnly, IdempotentHint: op.ReadOnly, DestructiveHint: new(op.Destructive),
				OpenWorldHint: new(!op.ReadOnly), // A write may lead to a callback.
			},
		}})
	}
	return all
})

func description(op *service.Operation) string {
	if op.ID == withoutSecret {
		return op.Summary + ". Its signing secret is withheld here; a person gets one with `bide endpoints rotate-secret`."
	}
	return op.Summary + ". " + op.Description
}

// inputSchema puts an operation's body, query, path and headers side by side in one object.
func inputSchema(schemas huma.Registry, op *service.Operation, described *huma.Operation) *huma.Schema {
	input := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
	if body := described.RequestBody; body != nil {
		input = inline(schemas, body.Content["application/json"].Schema)
	}
	for _, param := range described.Parameters {
		name, schema := param.Name, inline(schemas, param.Schema)
		switch {
		case param.In == "path":
			schema.Description = "The " + op.Subject() + "'s " + name + "."
			input.Required = append([]string{name}, input.Required...)
		case name == "Idempotency-Key":
			name, schema.Description = idempotencyKeyArgument, "A text of your choosing, 16 to 255 characters, such as a UUID. "+param.Description
		case name == "If-Match":
			name, schema = ifMatchArgument, &huma.Schema{
				AnyOf:       []*huma.Schema{{Type: huma.TypeInteger}, {Type: huma.TypeString}},
				Description: "Write only if it is still at this version, as you last read it. After version_conflict, read it again and decide anew.",
			}
		}
		input.Properties[name] = schema
	}
	return input
}

// inline copies a schema without references, which many agents do not follow.
func inline(schemas huma.Registry, schema *huma.Schema) *huma.Schema {
	if schema == nil {
		return nil
	}
	out := *schema
	if schema.Ref != "" {
		out = *schemas.SchemaFromRef(schema.Ref)
		out.Description = schema.Description
	}
	properties, alternatives := out.Properties, out.AnyOf
	out.Items, out.Properties, out.AnyOf = inline(schemas, out.Items), map[string]*huma.Schema{}, nil
	for name, property := range properties {
		out.Properties[name] = inline(schemas, property)
	}
	for _, alternative := range alternatives {
		out.AnyOf = append(out.AnyOf, inline(schemas, alternative))
	}
	return &out
}
