package delivery

import (
	"bytes"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
)

const (
	redacted = "[redacted]"

	// minSecretPart is the shortest piece of a value that counts as a secret by itself. "Bearer" is shorter.
	minSecretPart = 8

	// minCutSecret is the shortest start of a secret that is hidden where a body breaks off.
	// Anything shorter is as likely the end of an ordinary word.
	minCutSecret = 4
)

// redact returns the start of a response with every echo of a secret replaced.
// A body that is not whole may end part of the way through one.
func redact(body []byte, whole bool, secrets []string) []byte {
	if len(body) == 0 {
		return nil
	}
	hidden := make([]bool, len(body))
	for _, secret := range spellings(secrets) {
		for i := 0; len(secret) > 0; i++ {
			next := bytes.IndexByte(body[i:], secret[0])
			if i += next; next < 0 {
				break
			}
			rest := body[i:]
			if bytes.HasPrefix(rest, secret) || !whole && len(rest) >= minCutSecret && bytes.HasPrefix(secret, rest) {
				for j := range min(len(rest), len(secret)) {
					hidden[i+j] = true
				}
			}
		}
	}
	var shown []byte
	for i := range min(len(body), maxResponse) {
		if !hidden[i] {
			shown = append(shown, body[i])
		} else if i == 0 || !hidden[i-1] {
			shown = append(shown, redacted...)
		}
	}
	return shown[:min(len(shown), maxResponse)]
}

// spellings returns the ways in which a server is likely to echo the secrets:
// whole or a part alone, and as sent or escaped for JSON, HTML or a URL.
func spellings(secrets []string) [][]byte {
	var forms []string
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		parts := strings.FieldsFunc(secret, func(r rune) bool { return strings.ContainsRune(" \t,;=\"", r) })
		parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < minSecretPart })
		_, credentials, _ := strings.Cut(secret, " ")
		for _, part := range append(parts, secret, credentials) {
			quoted, _ := json.Marshal(part) // a string always encodes
			inJSON := string(quoted[1 : len(quoted)-1])
			forms = append(forms, part, inJSON, escapeSlashes(part), escapeSlashes(inJSON), html.EscapeString(part), url.QueryEscape(part))
		}
	}
	slices.Sort(forms)
	var distinct [][]byte
	for _, form := range slices.Compact(forms) {
		distinct = append(distinct, []byte(form))
	}
	return distinct
}

// escapeSlashes does what PHP's JSON encoder does by default.
func escapeSlashes(s string) string { return strings.ReplaceAll(s, "/", `\/`) }
