package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// rawJSONTag marks a string that holds JSON, to be sent exactly as it is.
const rawJSONTag = "!json"

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

// appendJSON writes YAML as JSON, with keys in their order and numbers as they are spelled.
func (d *decoder) appendJSON(out []byte, n *yaml.Node, depth int) (_ []byte, err error) {
	if n, err = d.follow(n, depth); err != nil {
		return nil, err
	}
	switch n.Kind {
	case yaml.MappingNode:
		members, err := d.members(n, "data", depth)
		out = append(out, '{')
		for i := 0; i < len(members) && err == nil; i++ {
			if out, err = jsontext.AppendQuote(comma(out, i), members[i].name); err == nil {
				out, err = d.appendJSON(append(out, ':'), members[i].value, depth+1)
			}
		}
		return append(out, '}'), err
	case yaml.SequenceNode:
		out = append(out, '[')
		for i := 0; i < len(n.Content) && err == nil; i++ {
			out, err = d.appendJSON(comma(out, i), n.Content[i], depth+1)
		}
		return append(out, ']'), err
	}
	return appendScalar(out, n)
}

func comma(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendScalar(out []byte, n *yaml.Node) ([]byte, error) {
	switch tag := n.ShortTag(); {
	case tag == rawJSONTag:
		raw := jsontext.Value(n.Value)
		if err := raw.Compact(jsontext.AllowDuplicateNames(false)); err != nil {
			return nil, faultf(n.Line, "what follows %s is not JSON: %v", rawJSONTag, err)
		}
		return append(out, raw...), nil
	case n.Style == 0 && jsonNumber.MatchString(n.Value):
		return append(out, n.Value...), nil
	case tag == "!!null":
		return append(out, "null"...), nil
	case tag == "!!bool":
		return append(out, strings.ToLower(n.Value)...), nil
	case tag == "!!int" || tag == "!!float":
		return nil, faultf(n.Line, "%s in data could be a number or text: put quotes around it, or write the number as JSON does", n.Value)
	}
	return jsontext.AppendQuote(out, n.Value)
}

// dataNode writes data as YAML if that reads back as the same bytes, and otherwise as tagged JSON.
func dataNode(raw []byte) *yaml.Node {
	node := toNode(raw)
	if text, err := yaml.Marshal(node); err == nil {
		if root, err := onlyDocument(text); err == nil {
			if back, err := (&decoder{budget: MaxBytes}).appendJSON(nil, root, 0); err == nil && bytes.Equal(back, raw) {
				return node
			}
		}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: rawJSONTag, Value: string(raw)}
}

// toNode turns valid JSON into YAML.
func toNode(raw []byte) *yaml.Node {
	return nextNode(jsontext.NewDecoder(bytes.NewBuffer(raw), asWritten))
}

// looksTyped matches text that this reader, or one of YAML 1.1, would take for something else.
var looksTyped = regexp.MustCompile(`^(?i:[-+.\d].*|y|n|yes|no|on|off|<<)$`)

func nextNode(d *jsontext.Decoder) *yaml.Node {
	token, _ := d.ReadToken()
	node := &yaml.Node{Kind: yaml.SequenceNode}
	switch token.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
	case '[':
	case '"':
		node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token.String()}
		if looksTyped.MatchString(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	}
	for kind := d.PeekKind(); kind != '}' && kind != ']' && kind != 0; kind = d.PeekKind() {
		node.Content = append(node.Content, nextNode(d))
	}
	_, _ = d.ReadToken() // The closing bracket.
	return node
}
