package manifest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/model"
)

// Export is an environment as a file.
type Export struct {
	YAML []byte
	// Notes say what the file leaves out, and which variables it needs.
	Notes []string
}

// NewExport writes the named endpoints and the unfinished named schedules that have all the labels.
func NewExport(ctx context.Context, api *client.Client, name string, labels []string, step func()) (*Export, error) {
	x := &exporter{targets: map[string]model.ScheduleInput{}, variables: map[string]bool{}, owners: map[string]bool{}}
	endpoints, err := x.endpoints(ctx, api, labels)
	if err != nil {
		return nil, err
	}
	schedules, err := x.schedules(ctx, api, labels, step)
	if err != nil {
		return nil, err
	}
	root := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
		textNode("name"), textNode(name), textNode("endpoints"), listNode(endpoints), textNode("schedules"), listNode(schedules),
	}}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = cmp.Or(encoder.Encode(root), encoder.Close())
	if len(x.variables) > 0 {
		x.notef("Secret headers cannot be read back. Before an apply, set %s.", strings.Join(slices.Sorted(maps.Keys(x.variables)), ", "))
	}
	for _, owner := range slices.Sorted(maps.Keys(x.owners)) {
		if owner != "" && owner != name {
			x.notef("Some entries belong to the file named %q. To apply them from this one, add --adopt.", owner)
		}
	}
	x.YAML = out.Bytes()
	return &x.Export, err
}

type exporter struct {
	Export
	// targets says, by an endpoint's id, how a schedule refers to it.
	targets   map[string]model.ScheduleInput
	variables map[string]bool
	// owners has the names of the files that made the entries.
	owners map[string]bool
}

func (x *exporter) notef(format string, args ...any) {
	x.Notes = append(x.Notes, fmt.Sprintf(format, args...))
}

var escapeVariables = strings.NewReplacer("${", "$${").Replace

func (x *exporter) endpoints(ctx context.Context, api *client.Client, labels []string) (map[string]*yaml.Node, error) {
	var all []model.Endpoint
	for e, err := range api.Endpoints.All(ctx, model.EndpointQuery{}) {
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	entries, urls := map[string]*yaml.Node{}, map[string]bool{}
	for _, e := range slices.Backward(all) {
		in := endpointInput(&e)
		in.URL = escapeVariables(in.URL)
		switch {
		case in.Name != "":
			x.targets[e.ID] = model.ScheduleInput{Endpoint: in.Name}
		case !urls[e.URL] && len(stated(endpointDefaults(), in)) == 1:
			x.targets[e.ID] = model.ScheduleInput{URL: in.URL}
		default:
			x.notef("Left out %s, which has no name; schedules refer to it by its id.", e.ID)
		}
		if urls[e.URL] = true; in.Name == "" || !hasLabels(e.Labels, labels) {
			continue
		}
		for header, value := range in.Headers {
			in.Headers[header] = escapeVariables(value)
		}
		for _, header := range e.SecretHeaderNames {
			in.SecretHeaders[header] = "${" + x.variable(in.Name+"_"+header) + "}"
		}
		x.owners[e.Labels[OwnerLabel]] = true
		entries[in.Name] = entryNode(in.Name, stated(endpointDefaults(), in))
	}
	return entries, nil
}

func (x *exporter) schedules(ctx context.Context, api *client.Client, labels []string, step func()) (map[string]*yaml.Node, error) {
	entries, unnamed, defaults := map[string]*yaml.Node{}, 0, scheduleDefaults()
	for _, status := range []string{model.Active, model.Paused} {
		query := model.ScheduleQuery{ScheduleFilter: model.ScheduleFilter{Status: status, Label: labels}, Paging: model.Paging{Limit: new(500)}}
		for s, err := range api.Schedules.All(ctx, query) {
			if err != nil {
				return nil, err
			}
			if step(); s.Name == nil {
				unnamed++
				continue
			}
			in := scheduleInput(&s)
			if target, ok := x.targets[s.Endpoint]; ok {
				in.Endpoint, in.URL = target.Endpoint, target.URL
			}
			if status == model.Paused {
				x.notef("The schedule %q is paused, which a file does not record.", in.Name)
			}
			x.owners[s.Labels[OwnerLabel]] = true
			entries[in.Name] = entryNode(in.Name, stated(defaults, in))
		}
	}
	if unnamed > 0 {
		x.notef("Left out the schedules that have no name: %d.", unnamed)
	}
	return entries, nil
}

var notInVariables = regexp.MustCompile(`[^A-Z0-9]+`)

// variable makes up a name for a secret's variable that no other secret has.
func (x *exporter) variable(hint string) string {
	base := "SECRET_" + strings.Trim(notInVariables.ReplaceAllString(strings.ToUpper(hint), "_"), "_")
	name := base
	for n := 2; x.variables[name]; n++ {
		name = fmt.Sprint(base, "_", n)
	}
	x.variables[name] = true
	return name
}

func hasLabels(have map[string]string, want []string) bool {
	return !slices.ContainsFunc(want, func(label string) bool {
		key, value, _ := strings.Cut(label, ":")
		got, ok := have[key]
		return !ok || got != value
	})
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func entryNode(name string, fields []Difference) *yaml.Node {
	entry := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode("name"), textNode(name)}}
	for _, f := range fields {
		convert := toNode
		if f.Field == "data" {
			convert = dataNode
		}
		entry.Content = append(entry.Content, textNode(f.Field), convert(f.To))
	}
	return entry
}

// listNode sorts by name, so that two exports can be compared.
func listNode(entries map[string]*yaml.Node) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		list.Content = append(list.Content, entries[name])
	}
	return list
}
