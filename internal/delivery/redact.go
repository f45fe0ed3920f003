package delivery

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	redacted = "[redacted]"

	// minSecretPart is the shortest piece of a value that counts as a secret by itself. "Bearer" is shorter.
	minSecretPart = 8

	// minCutSecret is the shortest start of a secret that is hidden where a body breaks off.
	// Anything shorter is as likely the end of an ordinary word.
	minCutSecret = 4
)

// spelt is a secret: for each of its characters, the spellings.
type spelt [][]string

// redact returns the start of a response with every echo of a secret replaced.
// A body that is not whole may end part of the way through one.
func redact(body []byte, whole bool, secrets []spelt) []byte {
	if len(body) == 0 {
		return nil
	}
	hidden := make([]bool, len(body))
	for _, secret := range secrets {
		first := secret[0]
		for i, b := range body {
			if b != first[0][0] && (len(first) == 1 || !strings.ContainsRune(`\&%+`, rune(b))) {
				continue
			}
			n, breaksOff := echo(body[i:], secret)
			if breaksOff && !whole && len(body)-i >= minCutSecret {
				n = len(body) - i
			}
			for j := range n {
				hidden[i+j] = true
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

// echo is the length of a secret at the start of a text, each character in any
// of its spellings, or 0. breaksOff is set if the text ends in what may be one.
func echo(text []byte, secret spelt) (n int, breaksOff bool) {
	ends, next := append(make([]int, 0, 4), 0), make([]int, 0, 4)
	for _, forms := range secret {
		for _, end := range ends {
			for _, form := range forms {
				rest := text[end:]
				if bytes.HasPrefix(rest, []byte(form)) && !slices.Contains(next, end+len(form)) {
					next = append(next, end+len(form))
				}
				breaksOff = breaksOff || (len(rest) < len(form) && form[:len(rest)] == string(rest))
			}
		}
		if ends, next = next, ends[:0]; len(ends) == 0 {
			return 0, breaksOff
		}
	}
	return slices.Max(ends), breaksOff
}

// spell readies secrets for redact.
func spell(secrets []string) (all []spelt) {
	for _, part := range secretParts(secrets) {
		var chars spelt
		for char := range strings.SplitSeq(part, "") {
			chars = append(chars, spellings(char))
		}
		all = append(all, chars)
	}
	return all
}

// secretParts is what a server is likely to echo of the secrets: each whole, or a part alone.
func secretParts(secrets []string) (all []string) {
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		parts := strings.FieldsFunc(secret, func(r rune) bool { return strings.ContainsRune(" \t,;=\"", r) })
		parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < minSecretPart })
		_, credentials, _ := strings.Cut(secret, " ")
		all = append(append(all, parts...), secret, credentials)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(part string) bool { return part == "" })
}

var namedEscapes = map[string][]string{
	`"`: {`\"`, "&quot;", "&#034;"}, `'`: {"&apos;", "&#039;"}, "&": {"&amp;"}, "<": {"&lt;"}, ">": {"&gt;"},
	"/": {`\/`}, `\`: {`\\`}, "\t": {`\t`}, " ": {"+"},
}

// spellings lists how a character is written: first as sent, then in JSON, HTML or a URL. Encoders differ in which they escape.
func spellings(char string) []string {
	r, _ := utf8.DecodeRuneInString(char)
	if '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
		return []string{char}
	}
	forms := append([]string{char, fmt.Sprintf("&#%d;", r)}, namedEscapes[char]...)
	for _, hex := range []string{"x", "X"} {
		var inJSON, inURL string
		for _, unit := range utf16.Encode([]rune{r}) {
			inJSON += fmt.Sprintf(`\u%04`+hex, unit)
		}
		for _, b := range []byte(char) {
			inURL += fmt.Sprintf("%%%02"+hex, b)
		}
		forms = append(forms, inJSON, inURL, fmt.Sprintf("&#x%"+hex+";", r))
	}
	return forms
}
