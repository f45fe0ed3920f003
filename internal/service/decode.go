package service

import (
	"bytes"
	"errors"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/internal/core"
)

var (
	// JavaScript writes half of a surrogate pair when a string is cut there, and data may hold that.
	halfPairs = jsontext.AllowInvalidUTF8(true)
	texts     = json.UnmarshalFromFunc(unmarshalTexts)
	strict    = json.JoinOptions(json.RejectUnknownMembers(true), halfPairs, json.WithUnmarshalers(texts))
	// forgiving also reads 30.0 as a whole number, and one string as a list of one.
	forgiving = json.JoinOptions(strict, json.WithUnmarshalers(json.JoinUnmarshalers(
		texts,
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, n *int) error {
			if d.PeekKind() != '0' {
				return errors.ErrUnsupported
			}
			text, err := d.ReadValue()
			number, _ := strconv.ParseFloat(string(text), 64)
			if err == nil && number != math.Trunc(number) {
				return errors.New("not whole")
			}
			*n = int(max(min(number, 1<<40), -1<<40)) // Past every limit, which is refused by name.
			return err
		}),
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, list *[]string) error {
			if d.PeekKind() != '"' {
				return errors.ErrUnsupported
			}
			*list = make([]string, 1)
			return json.UnmarshalDecode(d, &(*list)[0])
		}),
	)))
)

// unmarshalTexts refuses null as a label's or a header's value, which would otherwise become empty text.
func unmarshalTexts(d *jsontext.Decoder, into *map[string]string) error {
	var values map[string]*string
	if err := json.UnmarshalDecode(d, &values); err != nil || values == nil {
		return err
	}
	*into = make(map[string]string, len(values))
	for name, value := range values {
		if value == nil {
			return &json.SemanticError{JSONPointer: d.StackPointer().AppendToken(name), GoType: reflect.TypeFor[string]()}
		}
		(*into)[name] = *value
	}
	return nil
}

// Encode appends a reply's body as JSON, with data exactly as it was written.
func Encode(to *bytes.Buffer, body any) error { return json.MarshalWrite(to, body, stable) }

var stable = json.JoinOptions(core.Verbatim, json.Deterministic(true))

// trimBody drops what editors put around JSON, and reads no body as an empty object.
func trimBody(body []byte) []byte {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) == 0 {
		return []byte("{}")
	}
	return body
}

func decodeBody[T any](body []byte, in *T) error {
	if body = trimBody(body); !utf8.Valid(body) {
		return core.Invalid("body", "must be JSON in UTF-8")
	}
	if json.Unmarshal(body, in, strict) == nil {
		return nil
	}
	*in = *new(T)
	if err := json.Unmarshal(body, in, forgiving); err != nil {
		return explain(err, reflect.TypeFor[T]())
	}
	return nil
}

func decodePatch[T any](body []byte, patch *core.Patch[T]) error {
	if err := decodeBody(body, &patch.Fields); err != nil {
		return err
	}
	var fields, retry map[string]jsontext.Value
	if err := json.Unmarshal(trimBody(body), &fields, halfPairs); err != nil {
		return err
	}
	if raw := fields["retry"]; raw != nil {
		if err := json.Unmarshal(raw, &retry); err != nil {
			return err
		}
	}
	patch.Named = map[string]bool{}
	for name := range fields {
		patch.Named[name] = true
	}
	for name := range retry {
		patch.Named["retry."+name] = true
	}
	return nil
}

// explain says what is wrong with a body, in words that name fields and never values.
func explain(err error, into reflect.Type) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return core.Invalid(locate(syntax.JSONPointer), "is given twice")
		case strings.Count(string(syntax.JSONPointer), "/") > 1000:
			return core.TooDeep()
		}
		return core.Invalid("body", "is not valid JSON at byte %d; keys and strings need double quotes, and no comma may trail", syntax.ByteOffset)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return core.Invalid("body", "must be a JSON object")
	case errors.Is(err, json.ErrUnknownName):
		if semantic.GoType != nil {
			into = semantic.GoType
		}
		return unknown(locate(semantic.JSONPointer), semantic.JSONPointer.LastToken(), into)
	}
	return core.Invalid(locate(semantic.JSONPointer), "must be %s", expectation(semantic.GoType))
}

func locate(pointer jsontext.Pointer) string {
	location := "body"
	for token := range pointer.Tokens() {
		if location += "." + token; len(location) > 100 {
			break
		}
	}
	return shorten(location)
}

func shorten(text string) string { return strings.ToValidUTF8(text[:min(len(text), 100)], "") }

func expectation(t reflect.Type) string {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kinds := map[reflect.Kind]string{reflect.Int: "a whole number, without quotes", reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array"}
	if t != nil && kinds[t.Kind()] != "" {
		return kinds[t.Kind()]
	}
	return "a JSON object"
}

func unknown(location, name string, in reflect.Type) error {
	plain := strings.NewReplacer("_", "", "-", "")
	var names []string
	for _, field := range Fields(in) {
		if strings.EqualFold(plain.Replace(name), field.JSON) {
			return core.Invalid(location, "is not known here; write %s", field.JSON)
		}
		names = append(names, field.JSON)
	}
	if len(names) == 0 {
		return core.Invalid(location, "is not known here; leave it out")
	}
	return core.Invalid(location, "is not known here; choose from %s", strings.Join(names, ", "))
}

// Field is a field of a query or a body.
type Field struct {
	reflect.StructField
	JSON string
}

// Fields lists the fields of a struct from package model, embedded ones included.
func Fields(t reflect.Type) (fields []Field) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields = append(fields, Field{field, name})
		}
	}
	return fields
}

func decodeQuery(query url.Values, in any) error {
	if len(query) == 0 {
		return nil
	}
	into := reflect.ValueOf(in).Elem()
	known := map[string]reflect.Value{}
	for _, field := range Fields(into.Type()) {
		known[field.JSON] = into.FieldByIndex(field.Index)
	}
	for name, values := range query {
		location := shorten("query." + name)
		field, ok := known[name]
		switch {
		case !ok:
			return unknown(location, name, into.Type())
		case len(values) == 0 || (len(values) == 1 && values[0] == ""):
		case field.Kind() == reflect.Slice:
			field.Set(reflect.ValueOf(values))
		case len(values) > 1:
			return core.Invalid(location, "is given twice")
		case field.Kind() == reflect.String:
			field.SetString(values[0])
		default:
			n, err := strconv.Atoi(values[0])
			if err != nil {
				return core.Invalid(location, "must be a whole number")
			}
			field.Set(reflect.ValueOf(&n))
		}
	}
	return nil
}
