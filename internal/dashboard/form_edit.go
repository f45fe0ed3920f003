package dashboard

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// conflict is a field that someone else changed while a form was open.
type conflict struct {
	Label, Theirs string
	// Yours is set if saving would replace theirs.
	Yours *string
}

// digest stands for what a field holds. A form carries the digests of what it
// was shown with, which tells what the visitor changed without sending data twice.
func (m *form) digest(f field) string {
	var value any
	if m.applies(f) {
		var problem *model.Problem
		if value, problem = m.value(f); problem != nil {
			value = problem
		}
	}
	sum := sha256.Sum256(core.Canonical(encode(value)))
	if f.Kind == jsonKind {
		sum = sha256.Sum256(encode(value)) // The order of its keys is the visitor's to change.
	}
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// from marks the form as showing a version of its resource.
func (m *form) from(version int) *form {
	m.Hidden.Set("version", strconv.Itoa(version))
	for _, f := range m.fields() {
		m.Hidden.Set("was."+f.Name, m.digest(f))
	}
	return m
}

// edit sends what the visitor changed, if anything has been posted. current is
// the resource as it is now. It returns the form to show, or nil once saved.
func (v *visit) edit(current *form) *form {
	if !v.Posted() || v.failure != nil {
		return current
	}
	mine := v.submitted(current.Groups)
	for name := range current.Hidden {
		mine.Hidden.Set(name, v.Param(name))
	}
	call, _ := v.write()
	var problem *model.Problem
	if call.Body, problem = mine.body(mine.changed); problem == nil {
		_, problem = do[struct{}](v, v.op.ID, call)
	}
	switch {
	case problem == nil, problem.Code == model.VersionConflict && mine.savedIn(current):
		v.done(v.Resource())
		return nil
	case problem.Code == model.VersionConflict:
		v.Problem = core.Refuse(problem.Code, "Someone changed this while you were editing, so nothing was saved. "+
			"The form now has their version with your changes on top. Check it, and save again.")
		return mine.rebase(current)
	}
	v.Problem = mine.blame(problem)
	return mine
}

func (m *form) changed(f field) bool { return m.digest(f) != m.Hidden.Get("was."+f.Name) }

// savedIn reports whether a newer version has all of the visitor's changes, as when the form was sent twice.
func (m *form) savedIn(current *form) bool {
	return !slices.ContainsFunc(m.fields(), func(f field) bool { return m.changed(f) && m.digest(f) != current.digest(f) })
}

// rebase lays the visitor's changes over a newer version, and lists what that version changed.
func (m *form) rebase(current *form) *form {
	merged := current.clone()
	for _, f := range m.fields() {
		if !m.changed(f) || !m.applies(f) {
			continue
		}
		merged.Values[f.Name], merged.Values[f.Name+".unit"] = m.Values[f.Name], m.Values[f.Name+".unit"]
		if !merged.applies(f) {
			merged.Values[f.On] = m.Values[f.On]
		}
	}
	for _, f := range m.fields() {
		if current.digest(f) != m.Hidden.Get("was."+f.Name) {
			c := conflict{Label: f.Label, Theirs: current.shown(f)}
			if merged.digest(f) != current.digest(f) {
				c.Yours = new(cmp.Or(merged.shown(f), "Empty"))
			}
			merged.Conflicts = append(merged.Conflicts, c)
		}
	}
	return merged
}

// shown is what a field holds, in words.
func (m *form) shown(f field) string {
	text := m.Values.Get(f.Name)
	if !m.applies(f) {
		return ""
	}
	for _, o := range f.Options {
		if o.Value == text {
			return o.Label
		}
	}
	value, _ := m.value(f)
	if n, ok := value.(float64); ok && f.Kind == secondsKind {
		return seconds(int(n))
	}
	return text
}
