package core

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/model"
)

const (
	maxDataBytes = 256 << 10
	maxDataDepth = 64
)

// data returns the value without white space between its tokens, or nil for null.
func (c *Checker) data(raw []byte) []byte {
	if len(raw) == 0 || string(raw) == "null" {
		return nil
	}
	// Most data is compact and shallow already, which takes no second parse to see.
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) > maxDataDepth && tooDeep(raw) {
		c.Note(TooDeep())
	}
	if slices.ContainsFunc([]byte(" \t\r\n"), func(space byte) bool { return bytes.IndexByte(raw, space) >= 0 }) {
		c.Note((*jsontext.Value)(&raw).Compact())
	}
	if len(raw) > maxDataBytes {
		c.Note(RefuseField(model.PayloadTooLarge, "body.data", "may be at most 256 KiB; store the rest elsewhere and send its id"))
	}
	return raw
}

// TooDeep refuses data for its nesting.
func TooDeep() error { return Invalid("body.data", "may be at most %d levels deep", maxDataDepth) }

func tooDeep(raw []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), Verbatim)
	for decoder.StackDepth() <= maxDataDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// Canonical rewrites valid JSON so that key order, white space and the escaping
// of strings make no difference. Numbers stay as written.
func Canonical(raw []byte) []byte {
	out, err := jsontext.AppendFormat(make([]byte, 0, len(raw)), raw, canonical)
	if err != nil {
		// Unescaped, every half of a surrogate pair would be the same character.
		out, err = jsontext.AppendFormat(out[:0], raw, canonical, Verbatim)
	}
	if err != nil {
		return raw
	}
	return out
}

var canonical = json.JoinOptions(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true))

// Verbatim reads and writes JSON without touching or judging its strings.
var Verbatim = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
