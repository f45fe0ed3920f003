package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/urfave/cli/v3"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/lookup"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

var verbAliases = map[string][]string{"read": {"get"}, "list": {"ls"}}

// resourceCommands has a command for each operation: schedules.create is `bide schedules create`.
func resourceCommands() (resources []*cli.Command) {
	byName := map[string]*cli.Command{}
	for _, op := range service.Operations {
		name, _, _ := strings.Cut(op.ID, ".")
		if byName[name] == nil {
			byName[name] = &cli.Command{Name: name, Usage: resourceUsages[name], HideHelpCommand: true}
			resources = append(resources, byName[name])
		}
		byName[name].Commands = append(byName[name].Commands, newOperation(op).command())
	}
	return resources
}

// operation is an operation of the API with the flags that fill it in.
type operation struct {
	*service.Operation
	verb   string
	fields fields
}

func newOperation(op *service.Operation) operation {
	_, verb, _ := strings.Cut(op.ID, ".")
	// These come from an argument, or from the command's own loop.
	taken := []string{"action", "cursor", "dryRun", "advanceSeconds", op.Param()}
	if verb == "list" {
		taken = append(taken, "limit")
	}
	return operation{op, verb, fieldsOf(cmp.Or(op.Query, op.Body), "").without(taken...)}
}

// argument is what the command takes besides flags, or empty.
func (op operation) argument() string {
	switch {
	case op.ID == "clock.advance":
		return "DURATION"
	case op.verb == "bulk":
		action, _ := op.Body.FieldByName("Action")
		return strings.ReplaceAll(action.Tag.Get("enum"), ",", "|")
	case op.Param() == "token":
		return "ACK-URL"
	case op.Param() == "id":
		return strings.ToUpper(op.Subject())
	}
	return strings.ToUpper(op.Param())
}

func (op operation) command() *cli.Command {
	patch := op.Method == http.MethodPatch
	cmd := &cli.Command{
		Name: kebab(op.verb), Aliases: verbAliases[op.verb], Usage: op.Summary, ArgsUsage: op.argument(),
		Description: cmp.Or(descriptions[op.ID], op.Description),
		Flags:       op.fields.flags(patch), Metadata: map[string]any{keyless: op.Scope == ""},
	}
	if patch {
		cmd.Flags = append(cmd.Flags, &cli.StringSliceFlag{Name: "clear", Usage: "remove what the `FLAG` set, or restore its default"})
	}
	if op.Idempotent {
		cmd.Flags = append(cmd.Flags, valueFlag("idempotency-key", "make nothing new if this `KEY`, of 16 to 255 characters, was used in the last 24 hours"))
	}
	if op.Conditional {
		cmd.Flags = append(cmd.Flags, valueFlag("if-match", "change nothing unless it is at this `VERSION`"))
	}
	run := op.run
	switch op.verb {
	case "list":
		cmd.Flags, run = append(cmd.Flags, listFlags()...), op.list
	case "bulk":
		cmd.Flags, run = append(cmd.Flags, switchFlag("dry-run", "count the matches, and change nothing"), yesFlag()), op.bulk
	}
	if op.verb == "list" || op.ID == "schedules.create" || op.ID == "schedules.put" {
		cmd.Flags = append(cmd.Flags, switchFlag("quiet", "print only ids", "q"))
	}
	cmd.Flags = append(cmd.Flags, jsonFlag())
	arguments := min(len(cmd.ArgsUsage), 1)
	return remote(cmd, arguments, arguments, run)
}

// call is an operation with its input read.
type call struct {
	operation
	api     *client.Client
	param   string
	values  values
	options []client.Option
}

func (op operation) prepare(ctx context.Context, s *session) (c *call, err error) {
	c = &call{operation: op, api: s.api}
	if c.values, err = s.readValues(ctx, op.fields); err != nil {
		return nil, err
	}
	if err := c.readArgument(ctx, s); err != nil {
		return nil, err
	}
	if err := c.readClears(s); err != nil {
		return nil, err
	}
	if op.Method == http.MethodPatch && len(c.values) == 0 {
		return nil, invalidf("say what to change; `%s --help` has the flags", s.FullName())
	}
	if op.Idempotent && s.IsSet("idempotency-key") {
		c.options = append(c.options, client.IdempotencyKey(s.String("idempotency-key")))
	}
	if op.Conditional && s.IsSet("if-match") {
		version, err := strconv.Atoi(strings.Trim(s.String("if-match"), `" `))
		if err != nil {
			return nil, invalidf("--if-match must be a version, such as 7")
		}
		c.options = append(c.options, client.IfVersion(version))
	}
	return c, nil
}

func (c *call) readArgument(ctx context.Context, s *session) (err error) {
	text := s.Args().First()
	switch argument := c.argument(); {
	case argument == "":
	case strings.TrimSpace(text) == "":
		return invalidf("the argument is empty: %s %s", s.FullName(), argument)
	case argument == "SCHEDULE":
		c.param, err = lookup.ScheduleID(ctx, c.api, text)
	case argument == "ENDPOINT":
		c.param, err = lookup.EndpointID(ctx, c.api, text)
	case argument == "ACK-URL":
		c.param = path.Base(text)
	case argument == "DURATION":
		if c.values["advanceSeconds"], err = duration.Seconds(text); err != nil {
			return invalidf("the argument %w", err)
		}
	case c.verb == "bulk":
		if c.values["action"] = text; !slices.Contains(strings.Split(argument, "|"), text) {
			return invalidf("the action must be one of %s", strings.ReplaceAll(argument, "|", ", "))
		}
	default:
		c.param = text
	}
	return err
}

func (c *call) readClears(s *session) error {
	names, _ := readList(s.StringSlice("clear"), false)
	for _, name := range names {
		name, found := strings.TrimLeft(name, "-"), false
		for _, f := range c.fields {
			if name != f.flag && name != f.path() && name != f.parent && name != kebab(f.JSON) {
				continue
			}
			if s.IsSet(f.flag) {
				return invalidf("--%s is both given and cleared", f.flag)
			}
			found = true
			c.values.set(f, nil)
		}
		if !found {
			return invalidf("--clear takes the name of one of this command's flags, and %q is none", name)
		}
	}
	return nil
}

// send makes the request. A refusal comes back with flags in place of the names of fields.
func (c *call) send(ctx context.Context) (client.Response, error) {
	request := client.Request{Param: c.param}
	var err error
	if c.Query != nil {
		request.Query = c.values.query()
	} else if c.Body != nil {
		if request.Body, err = json.Marshal(c.values, asWritten); err != nil {
			return client.Response{}, invalidf("the flags must be UTF-8: %w", err)
		}
	}
	response, err := c.api.Do(ctx, c.ID, request, c.options...)
	if problem, ok := errors.AsType[*model.Problem](err); ok {
		problem.Detail = c.fields.reword(problem.Detail)
	}
	return response, err
}

// withRerun adds to a failed create how to repeat it. Being turned away proves nothing,
// since an earlier try may have been carried out unheard.
func (c *call) withRerun(s *session, err error) error {
	failed, ok := errors.AsType[*client.Error](err)
	if !ok || !c.Idempotent {
		return err
	}
	if problem, ok := errors.AsType[*model.Problem](err); ok && problem.Status < http.StatusInternalServerError && problem.Code != model.RateLimited {
		return err
	}
	flags := "--idempotency-key " + shellWord(failed.IdempotencyKey)
	for _, f := range c.fields {
		// A time such as +2h would be another by then, and the key would refuse it.
		if sent, _ := c.values[f.JSON].(string); f.kind == instantField && sent != s.String(f.flag) {
			flags += " --" + f.flag + " " + sent
		}
	}
	return unsettledCreate{err, flags}
}

func (op operation) run(ctx context.Context, s *session) error {
	c, err := op.prepare(ctx, s)
	if err != nil {
		return err
	}
	response, err := c.send(ctx)
	if err != nil {
		return c.withRerun(s, err)
	}
	if response.Replayed() {
		s.notef("This idempotency key was used before, so nothing new was made.")
	}
	return s.show(ctx, c, response.Body)
}
