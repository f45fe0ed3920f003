package cli

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// field is a field of a query or a body, as the command line takes it.
type field struct {
	service.Field
	// parent is the object that holds it, such as retry, or empty.
	parent string
	flag   string
	kind   fieldKind
}

// fieldKind is what stands for a field's value in the help.
type fieldKind string

const (
	textField     fieldKind = "TEXT"
	numberField   fieldKind = "N"
	durationField fieldKind = "DURATION"
	instantField  fieldKind = "TIME"
	jsonField     fieldKind = "JSON"
	endpointField fieldKind = "ENDPOINT"
	scheduleField fieldKind = "SCHEDULE"
	listField     fieldKind = "VALUE"
	pairsField    fieldKind = "KEY=VALUE"
	secretsField  fieldKind = "NAME=VARIABLE"
	switchField   fieldKind = ""
)

// flagNames has the flags that are not simply the field's name in kebab case, less "seconds".
var flagNames = map[string]string{
	"delaySeconds": "in", "timeZone": "tz", "labels": "label", "headers": "header", "secretHeaders": "secret-header", "scopes": "scope",
}

// kindNotes say in the help how to type a value.
var kindNotes = map[fieldKind]string{
	jsonField:     "@FILE reads a file, and @- standard input.",
	listField:     "Repeat it for several.",
	pairsField:    "Repeat it for several.",
	secretsField:  "The value is read from the environment variable.",
	endpointField: "A name does as well.",
	scheduleField: "A name does as well.",
}

var (
	capital     = regexp.MustCompile(`[A-Z]`)
	instantName = regexp.MustCompile(`^(at|after|from|to)$|(At|Since|Until)$`)
	// fieldName matches what can only be a field's name in a sentence.
	fieldName = regexp.MustCompile(`\b(\w+\.)?[a-z]+[A-Z]\w*|\bor (at|cron|url)\b`)
)

func kebab(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "-$0")) }

func (f field) path() string { return strings.TrimPrefix(f.parent+"."+f.JSON, ".") }

// fields are the fields of one operation.
type fields []field

func fieldsOf(t reflect.Type, parent string) (list fields) {
	for _, f := range service.Fields(t) {
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			list = append(list, fieldsOf(inner, f.JSON)...)
			continue
		}
		flag, renamed := flagNames[f.JSON]
		if !renamed {
			flag = kebab(strings.TrimSuffix(f.JSON, "Seconds"))
		}
		if parent == "retry" {
			flag = "retry-" + flag
		}
		list = append(list, field{f, parent, flag, kindOf(f.JSON, inner)})
	}
	return list
}

func kindOf(name string, t reflect.Type) fieldKind {
	switch {
	case t == reflect.TypeFor[json.RawMessage](), t == reflect.TypeFor[[]model.BatchItem]():
		return jsonField
	case name == "secretHeaders":
		return secretsField
	case name == "endpoint", name == "alertEndpoint":
		return endpointField
	case name == "schedule":
		return scheduleField
	case strings.HasSuffix(name, "Seconds"):
		return durationField
	case instantName.MatchString(name):
		return instantField
	}
	if kind, ok := map[reflect.Kind]fieldKind{reflect.Int: numberField, reflect.Bool: switchField, reflect.Map: pairsField, reflect.Slice: listField}[t.Kind()]; ok {
		return kind
	}
	return textField
}

func (list fields) without(names ...string) fields {
	return slices.DeleteFunc(slices.Clone(list), func(f field) bool { return slices.Contains(names, f.path()) })
}

func (f field) repeats() bool {
	return f.kind == listField || f.kind == pairsField || f.kind == secretsField
}

var (
	wholeNumber = regexp.MustCompile(`\b\d+\b`)
	// forFlags rewrites the words of a field's doc that hold only for the API.
	forFlags = strings.NewReplacer("An instant.", "Such as '2030-01-31 09:00', '2h ago' or +2h.", "key:value", "KEY=VALUE", "plannedFor", "the planned time")
)

func (f field) doc() string {
	doc := forFlags.Replace(f.Tag.Get("doc"))
	if f.kind != durationField {
		return doc
	}
	before, defaults, found := strings.Cut(doc, "Default ")
	if !found {
		return doc
	}
	return before + "Default " + wholeNumber.ReplaceAllStringFunc(defaults, func(digits string) string {
		seconds, _ := strconv.Atoi(digits)
		return duration.Format(seconds)
	})
}

func (list fields) flags(patch bool) (flags []cli.Flag) {
	for _, f := range list {
		parts := []string{list.reword(f.doc()), kindNotes[f.kind]}
		if choices := f.Tag.Get("enum"); choices != "" {
			parts = slices.Insert(parts, 0, "One of "+strings.ReplaceAll(choices, ",", ", ")+".")
		}
		if patch && f.repeats() {
			parts = append(parts, "Together they replace all that there were.")
		}
		usage := strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
		// The help takes a flag's placeholder from between backquotes, and shows the rest after it.
		switch full := "`" + string(f.kind) + "`: " + usage; {
		case f.kind == switchField:
			flags = append(flags, switchFlag(f.flag, usage))
		case f.repeats():
			flags = append(flags, &cli.StringSliceFlag{Name: f.flag, Usage: full})
		default:
			flags = append(flags, valueFlag(f.flag, full))
		}
	}
	return flags
}

// reword puts flags in place of the names of fields, in a sentence written for the API.
func (list fields) reword(sentence string) string {
	flagFor := func(name string) string {
		if i := slices.IndexFunc(list, func(f field) bool { return f.path() == name || f.JSON == name }); i >= 0 {
			return "--" + list[i].flag
		}
		return name
	}
	sentence = fieldName.ReplaceAllStringFunc(sentence, func(match string) string {
		if name, ok := strings.CutPrefix(match, "or "); ok {
			return "or " + flagFor(name)
		}
		return flagFor(match)
	})
	// A refusal of a field starts with its name.
	if end := strings.IndexAny(sentence, " :"); end > 0 {
		return flagFor(sentence[:end]) + sentence[end:]
	}
	return sentence
}
