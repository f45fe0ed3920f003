package manifest

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/service"
)

// decoder reads YAML by the type of the field that it fills, never by what a
// value looks like: where text is wanted, no, 1.10 and 2030-01-31 stay text.
type decoder struct {
	getenv func(string) string
	// budget bounds what aliases may expand to.
	budget int
}

const deepest = 100

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// follow resolves an alias, and charges for the node.
func (d *decoder) follow(n *yaml.Node, depth int) (*yaml.Node, error) {
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if d.budget -= 1 + len(n.Value); d.budget < 0 || depth > deepest {
		return nil, faultf(line, "this nests too deeply, or its aliases expand too far")
	}
	if n.Style&yaml.TaggedStyle != 0 && n.Tag != rawJSONTag && !slices.Contains([]string{"!!str", "!!map", "!!seq", "!!merge"}, n.Tag) {
		return nil, faultf(line, "the tag %s is not known; put quotes around text that starts with !", n.Tag)
	}
	return n, nil
}

type member struct {
	name  string
	line  int
	value *yaml.Node
}

// members lists a mapping in order. What << merges in gives way to the mapping's own keys.
func (d *decoder) members(n *yaml.Node, what string, depth int) (list []member, err error) {
	if n, err = d.follow(n, depth); err != nil {
		return nil, err
	}
	if n.Kind != yaml.MappingNode {
		return nil, faultf(n.Line, "%s must be a mapping, with lines such as `key: value`", what)
	}
	taken := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if key.Kind != yaml.ScalarNode {
			return nil, faultf(key.Line, "a key in %s must be text; put quotes around a value that starts with {", what)
		}
		if taken[key.Value] {
			return nil, faultf(key.Line, "%s has %q twice", what, key.Value)
		}
		taken[key.Value], d.budget = true, d.budget-len(key.Value)
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].ShortTag() != "!!merge" {
			list = append(list, member{pair[0].Value, pair[0].Line, pair[1]})
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, source := range sources {
			merged, err := d.members(source, "what << merges", depth+1)
			if err != nil {
				return nil, err
			}
			for _, m := range merged {
				if !taken[m.name] {
					taken[m.name], list = true, append(list, m)
				}
			}
		}
	}
	return list, nil
}

func (d *decoder) decode(n *yaml.Node, into reflect.Value, name string) (err error) {
	if n, err = d.follow(n, 0); err != nil || isNull(n) {
		return err
	}
	switch to := into.Addr().Interface().(type) {
	case *json.RawMessage:
		*to, err = d.appendJSON(nil, n, 0)
		return err
	case interface{ place(int) reflect.Value }:
		return d.decode(n, to.place(n.Line), "each of "+name)
	case *map[string]string:
		*to, err = d.pairs(n, name)
		return err
	case *string:
		*to, err = d.text(n, name, name)
		return err
	case *int:
		*to, err = number(n, name)
		return err
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(n, into.Elem(), name)
	case reflect.Slice:
		if n.Kind != yaml.SequenceNode {
			return faultf(n.Line, "%s must be a list, each entry starting with `- name:`", name)
		}
		into.Set(reflect.MakeSlice(into.Type(), len(n.Content), len(n.Content)))
		for i, item := range n.Content {
			if isNull(item) {
				return faultf(item.Line, "this entry of %s is empty", name)
			}
			if err := d.decode(item, into.Index(i), name); err != nil {
				return err
			}
		}
		return nil
	}
	return d.object(n, into, name)
}

func (d *decoder) object(n *yaml.Node, into reflect.Value, name string) error {
	members, err := d.members(n, name, 0)
	fields := service.Fields(into.Type())
	for _, m := range members {
		switch i := slices.IndexFunc(fields, func(f service.Field) bool { return f.JSON == m.name }); {
		case i >= 0:
			err = d.decode(m.value, into.FieldByIndex(fields[i].Index), m.name)
		case into.Type() != reflect.TypeFor[File]() || !strings.HasPrefix(m.name, "x-"):
			err = unknown(m, fields)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func unknown(m member, fields []service.Field) error {
	plain := strings.NewReplacer("_", "", "-", "").Replace(m.name)
	var names []string
	for _, f := range fields {
		if strings.EqualFold(plain, f.JSON) || strings.EqualFold(plain+"Seconds", f.JSON) {
			return faultf(m.line, "%.100q is not known here; write %s", m.name, f.JSON)
		}
		names = append(names, f.JSON)
	}
	return faultf(m.line, "%.100q is not known here; choose from %s", m.name, strings.Join(names, ", "))
}

func (d *decoder) pairs(n *yaml.Node, field string) (map[string]string, error) {
	members, err := d.members(n, field, 0)
	pairs := map[string]string{}
	for _, m := range members {
		if pairs[m.name], err = d.text(m.value, field+"."+m.name, field); err != nil {
			break
		}
	}
	return pairs, err
}

var reference = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)\}|\$\{`)

// text reads a scalar as it was written, and fills in ${VARIABLES} in the fields that have them.
func (d *decoder) text(n *yaml.Node, name, field string) (text string, err error) {
	if n, err = d.follow(n, 0); err != nil {
		return "", err
	}
	if n.Kind != yaml.ScalarNode {
		return "", faultf(n.Line, "%s must be text; put quotes around it if it starts with [ or {", name)
	}
	if !hasVariables(field) {
		return n.Value, nil
	}
	filled := false
	text = reference.ReplaceAllStringFunc(n.Value, func(match string) string {
		if match == "$${" {
			return "${"
		}
		variable := strings.Trim(match, "${}")
		value := d.getenv(variable)
		if filled = true; variable == "" {
			err = faultf(n.Line, "%s: a variable is written ${NAME}, and $${ stands for ${ itself", name)
		} else if value == "" {
			err = faultf(n.Line, "%s needs the environment variable %s, which is not set", name, variable)
		}
		return value
	})
	if field == "secretHeaders" && !filled {
		return "", faultf(n.Line, `%s must come from an environment variable, as in "Bearer ${TOKEN}", so that the file holds no secret`, name)
	}
	return text, err
}

func hasVariables(field string) bool {
	return field == "url" || field == "headers" || field == "secretHeaders"
}

func number(n *yaml.Node, name string) (int, error) {
	if strings.HasSuffix(name, "Seconds") {
		seconds, err := duration.Seconds(n.Value)
		if err != nil {
			return 0, faultf(n.Line, "%s %v", name, err)
		}
		return seconds, nil
	}
	whole, err := strconv.Atoi(n.Value)
	if err != nil {
		return 0, faultf(n.Line, "%s must be a whole number", name)
	}
	return whole, nil
}
