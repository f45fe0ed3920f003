package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/lookup"
)

// values are the members of a query or a body.
type values map[string]any

func (v values) set(f field, value any) {
	if f.parent != "" {
		if v[f.parent] == nil {
			v[f.parent] = values{}
		}
		v = v[f.parent].(values)
	}
	v[f.JSON] = value
}

func (v values) query() url.Values {
	query := url.Values{}
	for name, value := range v {
		if list, ok := value.([]string); ok {
			query[name] = list
		} else {
			query.Set(name, fmt.Sprint(value))
		}
	}
	return query
}

// readValues turns the flags that were given into members.
func (s *session) readValues(ctx context.Context, list fields) (values, error) {
	v := values{}
	for _, f := range list {
		if !s.IsSet(f.flag) {
			continue
		}
		value, err := s.readValue(ctx, f)
		if err != nil {
			return nil, err
		}
		v.set(f, value)
	}
	return v, nil
}

func (s *session) readValue(ctx context.Context, f field) (value any, err error) {
	text := s.String(f.flag)
	switch f.kind {
	case switchField:
		return s.Bool(f.flag), nil
	case endpointField:
		return lookup.EndpointID(ctx, s.api, text)
	case scheduleField:
		return lookup.ScheduleID(ctx, s.api, text)
	case textField:
		value = text
	case numberField:
		if value, err = strconv.Atoi(strings.TrimSpace(text)); err != nil {
			err = errors.New("must be a whole number")
		}
	case durationField:
		value, err = duration.Seconds(text)
	case instantField:
		// Only a schedule outlives the command, so only there would the zone of this machine be a guess.
		value, err = readInstant(text, s.now(), s.hasFlag("tz"), strings.HasSuffix(f.JSON, "Since"))
	case jsonField:
		value, err = s.readJSON(text)
	case listField:
		value, err = readList(s.StringSlice(f.flag), f.JSON == "label")
	case pairsField, secretsField:
		value, err = readPairs(s.StringSlice(f.flag), f.JSON)
	}
	if err != nil {
		return nil, invalidf("--%s %w", f.flag, err)
	}
	return value, nil
}

func (s *session) hasFlag(name string) bool {
	for _, flag := range s.Flags {
		if flag.Names()[0] == name {
			return true
		}
	}
	return false
}

func (s *session) readJSON(text string) (raw jsontext.Value, err error) {
	raw = []byte(text)
	if path, ok := strings.CutPrefix(text, "@"); ok {
		if raw, err = s.readText(path, core.MaxBatchBytes); err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
	}
	err = raw.Compact(jsontext.AllowDuplicateNames(false))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf(`is not JSON: %w at byte %d. Write it like '{"order":17}', '"text"' or @file.json`, syntax.Err, syntax.ByteOffset)
	}
	if !utf8.Valid(raw) {
		return nil, errors.New("must be UTF-8")
	}
	return raw, err
}

// cutPair splits key=value or key:value at whichever mark comes first.
func cutPair(pair string) (key, value string, ok bool) {
	i := strings.IndexAny(pair, "=:")
	if i <= 0 {
		return "", "", false
	}
	return strings.TrimSpace(pair[:i]), strings.TrimSpace(pair[i+1:]), true
}

var (
	joinedLabels    = regexp.MustCompile(`^[^:=]+=.*,[^,=]+=`)
	errJoinedLabels = errors.New("could be one label or several: give the flag once for each, or write one whose value has a comma as KEY:VALUE")
)

func readList(items []string, labels bool) (list []string, err error) {
	for _, item := range items {
		if !labels {
			list = append(list, strings.FieldsFunc(item, func(r rune) bool { return r == ',' || r == ' ' })...)
			continue
		}
		key, value, ok := cutPair(item)
		if !ok {
			return nil, errors.New("must be KEY=VALUE")
		}
		if joinedLabels.MatchString(item) {
			return nil, errJoinedLabels
		}
		list = append(list, key+":"+value)
	}
	return list, nil
}

// readPairs never repeats a secret's value, which may be the secret itself, given by mistake.
func readPairs(items []string, field string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, item := range items {
		key, value, ok := cutPair(item)
		if field == "labels" && joinedLabels.MatchString(item) {
			return nil, errJoinedLabels
		}
		if field == "secretHeaders" {
			if value = os.Getenv(value); value == "" {
				return nil, errors.New("takes NAME=VARIABLE: the name, without $, of an environment variable that is set. The secret itself is never a flag")
			}
		}
		if !ok {
			return nil, errors.New("must be KEY=VALUE")
		}
		if _, twice := pairs[key]; twice {
			return nil, fmt.Errorf("has %q twice", key)
		}
		pairs[key] = value
	}
	return pairs, nil
}
