package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bide-dev/bide/internal/api"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// perform runs a tool. A refusal is a result, not a protocol error, so that the agent gets to read it.
func perform(ctx context.Context, s *service.Service, op *service.Operation, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	header := request.Extra.Header
	call := &service.Call{Token: api.Bearer(header.Get("Authorization")), TraceParent: header.Get("Traceparent"), RequestID: header.Get(api.RequestIDHeader)}
	var reply service.Reply
	if err := unpack(op, request.Params.Arguments, call); err != nil {
		reply.Body = s.Refusal(err, call.RequestID)
	} else {
		reply = s.Do(ctx, op, call)
	}
	switch body := reply.Body.(type) {
	case nil:
		reply.Body = struct{}{}
	case *model.EndpointSecret:
		reply.Body = model.EndpointResult{Endpoint: body.Endpoint}
	}
	var text bytes.Buffer
	if err := service.Encode(&text, reply.Body); err != nil {
		return nil, err
	}
	// It goes as text alone. Clients parse structured content, which rounds the big integers in data.
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text.String()}}, IsError: reply.Problem() != nil}
	if reply.Replayed {
		result.Content = append(result.Content, &mcp.TextContent{Text: "This idempotencyKey had been used already, so nothing new was made."})
	}
	return result, nil
}

// unpack deals the arguments out to the parts of a call. Those of the body keep
// their bytes, and unknown ones stay in it, for the service to refuse by name.
func unpack(op *service.Operation, arguments []byte, call *service.Call) error {
	members, err := membersOf(arguments)
	if err != nil {
		return err
	}
	var param *string
	apart := map[string]**string{}
	if op.Param() != "" {
		apart[op.Param()] = &param
	}
	if op.Idempotent {
		apart[idempotencyKeyArgument] = &call.IdempotencyKey
	}
	if op.Conditional {
		apart[ifMatchArgument] = &call.IfMatch
	}
	var body [][]byte
	call.Query = url.Values{}
	for _, m := range members {
		switch into := apart[m.name]; {
		case into == nil && op.Method == http.MethodGet:
			call.Query[m.name] = append(call.Query[m.name], textsOf(m.value)...)
		case into == nil:
			body = append(body, m.whole)
		case m.value.Kind() == 'n':
		case *into != nil:
			return core.Invalid(m.name, "is given twice")
		case m.value.Kind() != '"' && m.value.Kind() != '0':
			return core.Invalid(m.name, "must be a string")
		default:
			*into = new(textOf(m.value))
		}
	}
	if op.Param() != "" {
		if param == nil || *param == "" {
			return core.Invalid(op.Param(), "is required")
		}
		call.Param = *param
	}
	if call.IfMatch != nil {
		// An agent sees a resource's version, and never its ETag.
		if version, err := strconv.Atoi(*call.IfMatch); err == nil {
			call.IfMatch = new(core.ETag(version))
		}
	}
	call.Body = append(append([]byte{'{'}, bytes.Join(body, []byte{','})...), '}')
	return nil
}

// member is a name and a value of a JSON object, and the two as they were written.
type member struct {
	name  string
	value jsontext.Value
	whole []byte
}

func membersOf(object []byte) (members []member, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if len(object) == 0 || decoder.PeekKind() == 'n' {
		return nil, nil
	}
	notObject := core.Invalid("arguments", "must be a JSON object")
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, notObject
	}
	for decoder.PeekKind() != '}' {
		key, keyErr := decoder.ReadValue()
		start, name := int(decoder.InputOffset())-len(key), textOf(key)
		value, err := decoder.ReadValue()
		if keyErr != nil || err != nil {
			return nil, notObject
		}
		end := int(decoder.InputOffset())
		members = append(members, member{name, object[end-len(value) : end], object[start:end]})
	}
	return members, nil
}

// textOf is a string's content, nothing for null, and any other value as it was written.
func textOf(value []byte) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func textsOf(value []byte) (texts []string) {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) != nil {
		return []string{textOf(value)}
	}
	for _, item := range list {
		texts = append(texts, textOf(item))
	}
	return texts
}
