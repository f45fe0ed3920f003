package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

// printJSON writes a value on one line or, for a terminal, indented and made safe.
func printJSON(out io.Writer, value any) error {
	toPerson := terminal.Is(out)
	options := asWritten
	if toPerson {
		options = json.JoinOptions(options, jsontext.WithIndent("  "))
	}
	text, err := json.Marshal(value, options)
	if err != nil {
		return err
	}
	if toPerson {
		text = []byte(terminal.SafeLines(string(text)))
	}
	_, err = out.Write(append(text, '\n'))
	return err
}

// show prints the answer to a call, and returns an error if it tells of a failure.
func (s *session) show(ctx context.Context, c *call, body jsontext.Value) (err error) {
	var result struct {
		Schedule struct{ ID string }
		Attempt  struct{ Outcome string }
		Results  []struct{ Error *model.Problem }
		Items    []jsontext.Value
		// NextCursor is the feed's.
		NextCursor string
	}
	empty := len(body) == 0
	if empty {
		body = []byte("{}")
	}
	if err := json.Unmarshal(body, &result, asWritten, json.MatchCaseInsensitiveNames(true)); err != nil {
		return err
	}
	switch table := resultTables[c.ID]; {
	case s.Bool("json"):
		err = printJSON(s.out, body)
	case s.Bool("quiet") && result.Schedule.ID != "":
		_, err = fmt.Fprintln(s.out, result.Schedule.ID)
	case empty:
		_, err = fmt.Fprintln(s.out, "Done.")
	case table != nil:
		err = table(s, body)
	case result.NextCursor != "":
		err = s.showItems(ctx, c.ID, result.Items)
		s.notef("For the next stretch: --after %s", result.NextCursor)
	default:
		err = terminal.Table(s.out, s.details(body, ""))
	}
	if c.Secret && !s.Bool("json") {
		s.notef("Keep the secret now: no read returns it.")
	}
	for _, item := range result.Results {
		if item.Error != nil {
			return exitf(exitPartial, "some items were refused")
		}
	}
	if outcome := result.Attempt.Outcome; outcome != "" && outcome != model.Succeeded {
		return exitf(exitPartial, "the test callback did not succeed")
	}
	return err
}

// details lays out the members of a JSON object in their order, leaving out those that are empty.
func (s *session) details(object jsontext.Value, indent string) (rows [][]string) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), asWritten)
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		token, _ := decoder.ReadToken()
		name := token.String()
		var value jsontext.Value
		value, err = decoder.ReadValue()
		switch text := string(value); {
		case name == "data" && text != "null":
			rows = append(rows, []string{indent + name, text})
		case text == "null" || text == "{}" || text == "[]":
		case name == "labels" || name == "headers":
			var pairs map[string]string
			err = json.Unmarshal(value, &pairs, asWritten)
			rows = append(rows, []string{indent + name, pairsText(pairs)})
		case value.Kind() == '{':
			rows = append(append(rows, []string{indent + name}), s.details(value, indent+"  ")...)
		default:
			rows = append(rows, s.detail(indent, name, value))
		}
	}
	return rows
}

func (s *session) detail(indent, name string, value jsontext.Value) []string {
	text := string(value)
	var list []string
	if json.Unmarshal(value, &list) == nil {
		text = strings.Join(list, ", ")
	} else if value.Kind() == '"' {
		unquoted, _ := jsontext.AppendUnquote(nil, value) // What is not UTF-8 is replaced.
		text = string(unquoted)
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil && (instantName.MatchString(name) || name == "plannedFor") {
		text = localTime(t) + " (" + s.fromNow(t) + ")"
	} else if err == nil && name == "now" {
		text = localTime(t)
	}
	if seconds, err := strconv.Atoi(text); err == nil && strings.HasSuffix(name, "Seconds") {
		name, text = strings.TrimSuffix(name, "Seconds"), duration.Format(seconds)
	}
	return []string{indent + strings.ReplaceAll(kebab(name), "-", " "), text}
}

// asWritten leaves data's keys, numbers and escapes as they are.
var asWritten = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
