package dashboard

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// group is a part of a form. A folded one opens on request, or for a fault in it.
type group struct {
	Title  string
	Folded bool
	Fields []field
}

// form is a set of fields with what they hold.
type form struct {
	Groups []group
	Values url.Values
	// Hidden goes back with the form as it came.
	Hidden url.Values
	// Conflicts is what others changed while the form was open.
	Conflicts []conflict
	fault     model.FieldError
	zone      *time.Location
}

// blank is a form with names and values in turn.
func (v *visit) blank(groups []group, pairs ...string) *form {
	return &form{Groups: groups, Values: with(nil, pairs...), Hidden: url.Values{}, zone: v.Now.Location()}
}

func (v *visit) posted(fields []field) *form { return v.submitted([]group{{Fields: fields}}) }

// submitted is the form as the browser sent it. Its wall times are in the zone that it was shown in.
func (v *visit) submitted(groups []group) *form {
	m := v.blank(groups)
	m.Values = v.r.PostForm
	if zone, _ := core.ParseZone(v.Param("zone")); zone != nil {
		m.zone = zone
	}
	return m
}

func (m *form) fields() (fields []field) {
	for _, g := range m.Groups {
		fields = append(fields, g.Fields...)
	}
	return fields
}

func (m *form) applies(f field) bool { return f.On == "" || slices.Contains(f.Is, m.Values.Get(f.On)) }

// body is the request for the fields that apply and that include picks. An empty one is null.
func (m *form) body(include func(field) bool) ([]byte, *model.Problem) {
	members := map[string]any{}
	for _, f := range m.fields() {
		if f.Kind == radioKind || !m.applies(f) || !include(f) {
			continue
		}
		value, problem := m.value(f)
		if problem != nil {
			return nil, problem
		}
		if outer, inner, nested := strings.Cut(f.Name, "."); !nested {
			members[f.Name] = value
		} else if object, ok := members[outer].(map[string]any); ok {
			object[inner] = value
		} else {
			members[outer] = map[string]any{inner: value}
		}
	}
	return encode(members), nil
}

// encode writes JSON with data as it was typed.
func encode(value any) []byte {
	var out bytes.Buffer
	_ = service.Encode(&out, value) // Fields and the types of package model always encode.
	return out.Bytes()
}

// load fills the form from a resource. The members of an object in it count as its own, and under the object's name.
func (m *form) load(resource any, objects ...string) *form {
	members := decoded[map[string]json.RawMessage](encode(resource))
	for _, object := range objects {
		for name, raw := range decoded[map[string]json.RawMessage](members[object]) {
			members[name], members[object+"."+name] = raw, raw
		}
	}
	for _, f := range m.fields() {
		m.fill(f, members[f.Name])
	}
	return m
}

// blame puts a refusal beside its field, and returns it in the form's own words.
func (m *form) blame(problem *model.Problem) *model.Problem {
	for _, f := range m.fields() {
		for _, fault := range problem.Errors {
			if fault.Location == "body."+f.Name && m.applies(f) {
				detail := problem.Detail
				if rest, ok := strings.CutPrefix(detail, f.Name); ok {
					detail = "“" + f.Label + "”" + rest
				}
				m.fault = model.FieldError{Location: f.Name, Message: detail}
				return core.Refuse(problem.Code, "%s", detail)
			}
		}
	}
	return problem
}

// control is a field as its template draws it.
type control struct {
	field
	Values            []string
	Value, Unit, Zone string
	Fault             string
	Units             []unit
	Applies           bool
}

// Controls prepares a group for its template.
func (m *form) Controls(g group) (controls []control) {
	for _, f := range g.Fields {
		c := control{
			field: f, Values: m.Values[f.Name], Value: m.Values.Get(f.Name), Unit: cmp.Or(m.Values.Get(f.Name+".unit"), "1"),
			Zone: m.Zone(), Units: units, Applies: m.applies(f),
		}
		if f.Name == m.fault.Location {
			c.Fault = m.fault.Message
		}
		controls = append(controls, c)
	}
	return controls
}

// Zone is that of the form's wall times.
func (m *form) Zone() string { return m.zone.String() }

// Faulty reports whether the refusal is of a field in a group.
func (m *form) Faulty(g group) bool {
	return slices.ContainsFunc(g.Fields, func(f field) bool { return f.Name == m.fault.Location })
}

// Has reports whether an option is chosen.
func (c control) Has(value string) bool { return slices.Contains(c.Values, value) }

// once gives a form an idempotency key, so that sending it twice makes one resource.
func (m *form) once() *form {
	m.Hidden.Set("idempotencyKey", rand.Text())
	return m
}

// create runs the route's operation on a submitted form. On a refusal the form is ready to be shown again.
func create[T any](v *visit, m *form) (result *T, ok bool) {
	key := v.Param("idempotencyKey")
	body, problem := m.body(func(f field) bool { return f.Required || m.Values.Get(f.Name) != "" })
	if problem == nil {
		result, problem = do[T](v, v.op.ID, service.Call{Body: body, IdempotencyKey: &key})
	}
	if problem == nil {
		return result, true
	}
	m.Hidden.Set("idempotencyKey", key)
	if v.Problem = m.blame(problem); problem.Code == model.IdempotencyMismatch {
		m.once()
		v.Problem = core.Refuse(problem.Code, "This form has already been sent with other values. Send it again to create a second one.")
	}
	return nil, false
}

func (m *form) clone() *form {
	other := *m
	other.Values, other.Hidden = maps.Clone(m.Values), maps.Clone(m.Hidden)
	return &other
}
