// Package manifest keeps an environment in step with a YAML file of named endpoints and schedules.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 64 << 20

// OwnerLabel holds, on what a file made, that file's name.
const OwnerLabel = "bide-apply"

// File is a manifest that has been checked as far as can be without a server.
type File struct {
	Name      string                       `json:"name"`
	Endpoints []Entry[model.EndpointInput] `json:"endpoints"`
	Schedules []Entry[model.ScheduleInput] `json:"schedules"`
}

// Entry is a definition and the line where it starts.
type Entry[T any] struct {
	Line  int
	Input T
}

func (e *Entry[T]) place(line int) reflect.Value {
	e.Line = line
	return reflect.ValueOf(&e.Input).Elem()
}

// Fault is a mistake in a file.
type Fault struct {
	Line    int
	Message string
}

func (f *Fault) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Message) }

func faultf(line int, format string, args ...any) error {
	return &Fault{max(line, 1), fmt.Sprintf(format, args...)}
}

// asFault puts a refusal at a line.
func asFault(line int, noun, name string, err error) error {
	if refusal := core.AsRefusal(err); refusal != nil {
		return faultf(line, "%s %q: %s", noun, name, refusal.Detail)
	}
	return err
}

// Parse reads a manifest, with getenv for its variables. It reports the faults of all entries together.
func Parse(text []byte, getenv func(string) string) (*File, error) {
	root, err := onlyDocument(text)
	if err != nil {
		return nil, err
	}
	var file File
	d := decoder{getenv: getenv, budget: 4*len(text) + 1<<24}
	if err := d.decode(root, reflect.ValueOf(&file).Elem(), "the file"); err != nil {
		return nil, err
	}
	if file.Name == "" {
		return nil, faultf(root.Line, "the file needs a name of its own, such as `name: billing`, by which --prune knows what it made")
	}
	if checkLabels(withOwner(nil, file.Name)) != nil {
		return nil, faultf(root.Line, "the file's name goes into the label %s, so it must be one line of at most 255 bytes", OwnerLabel)
	}
	return &file, errors.Join(file.check()...)
}

var (
	yamlLine     = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	pastedSpace  = regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{a0}`)
	unquotedCron = regexp.MustCompile(`(?m)^[^#\n]*\bcron:[ \t]+(@|\?[ \t]|\*[ \t/,])`)
)

func onlyDocument(text []byte) (root *yaml.Node, err error) {
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, faultf(1, "the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntax(text, err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, faultf(document.Line, "a second document starts here; give each a file of its own")
		default:
			root = document.Content[0]
		}
	}
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func explainSyntax(text []byte, err error) error {
	if at := unquotedCron.FindIndex(text); at != nil {
		return faultf(lineAt(text, at[0]), `a cron expression that starts with *, ? or @ needs quotes in YAML, as in cron: "*/5 * * * *"`)
	}
	if at := pastedSpace.FindIndex(text); at != nil {
		return faultf(lineAt(text, at[0]), "a no-break space, as pasting from a page leaves, stands where YAML needs a plain one")
	}
	message, line := err.Error(), 1
	if m := yamlLine.FindStringSubmatch(message); m != nil {
		message = message[len(m[0]):]
		line, _ = strconv.Atoi(m[1])
	}
	if strings.Contains(message, "cannot start any token") || strings.Contains(message, "tab character") {
		message += "; indent with spaces, and put quotes around text that starts with @, % or `"
	}
	return faultf(line, "this is not valid YAML: %s", message)
}

func (f *File) check() (faults []error) {
	seen := map[string]int{}
	named := func(line int, noun, name string, labels map[string]string, refusal error) {
		_, reserved := labels[OwnerLabel]
		switch first := seen[noun+name]; {
		case name == "":
			faults = append(faults, faultf(line, "every %s needs a name", noun))
		case first != 0:
			faults = append(faults, faultf(line, "%s %q is on line %d already", noun, name, first))
		case reserved:
			faults = append(faults, faultf(line, "%s %q: the label %s is set by `bide apply`; leave it out", noun, name, OwnerLabel))
		case refusal != nil:
			faults = append(faults, asFault(line, noun, name, refusal))
		}
		seen[noun+name] = line
	}
	for _, e := range f.Endpoints {
		_, err := settleEndpoint(e.Input)
		named(e.Line, endpoint, e.Input.Name, e.Input.Labels, err)
	}
	for _, s := range f.Schedules {
		_, err := settleSchedule(s.Input)
		if s.Input.DelaySeconds != nil {
			err = core.Invalid("body.delaySeconds", "would count from now again at every apply; give the time as at")
		}
		named(s.Line, schedule, s.Input.Name, s.Input.Labels, err)
	}
	return faults
}
