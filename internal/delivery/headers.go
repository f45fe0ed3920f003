package delivery

import (
	"errors"
	"fmt"
	"net/textproto"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/bide-dev/bide/signature"
)

// reservedHeaders holds, in canonical form, the names that Bide sets or that steer HTTP itself.
var reservedHeaders = []string{
	"Bide-Ack-Url", "Bide-Attempt", "Bide-Delivery-Id", "Bide-Occurrence-Id", "Bide-Redelivery", "Bide-Schedule-Id",
	signature.StandardIDHeader, signature.StandardSignatureHeader, signature.StandardTimestampHeader,
	"Content-Type", "Idempotency-Key", "Traceparent", "User-Agent",

	// A compressed response would hide an echoed secret from redaction.
	"Accept-Encoding",

	"Connection", "Content-Encoding", "Content-Length", "Expect", "Host", "Keep-Alive",
	"Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// CheckHeaders checks an endpoint's headers together: each by itself, and that no name is used twice.
func CheckHeaders(signatureHeader string, headers ...map[string]string) error {
	if err := CheckSignatureHeader(signatureHeader); err != nil {
		return err
	}
	used := map[string]bool{strings.ToLower(signatureHeader): true}
	for _, group := range headers {
		for name, value := range group {
			if err := CheckHeader(name, value); err != nil {
				return err
			}
			if used[strings.ToLower(name)] {
				return fmt.Errorf("the header %s is named twice among headers, secretHeaders and signatureHeader: keep one", name)
			}
			used[strings.ToLower(name)] = true
		}
	}
	return nil
}

// CheckHeader refuses a header that an endpoint may not add. The error never repeats the value.
func CheckHeader(name, value string) error {
	if err := CheckSignatureHeader(name); err != nil {
		return err
	}
	if textproto.CanonicalMIMEHeaderKey(name) == signature.Header {
		return errReserved(name)
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("the value of the header %s has a line break or a control character: remove it", name)
	}
	return nil
}

// CheckSignatureHeader refuses a name under which an endpoint's signature may not go.
func CheckSignatureHeader(name string) error {
	// A bad name is not repeated: it may be a whole pasted line, secret and all.
	if !httpguts.ValidHeaderFieldName(name) {
		return errors.New("a header name is letters, digits and hyphens, as in X-Api-Key, with no space or colon")
	}
	if slices.Contains(reservedHeaders, textproto.CanonicalMIMEHeaderKey(name)) {
		return errReserved(name)
	}
	return nil
}

func errReserved(name string) error {
	return fmt.Errorf("the header %s is Bide's to set: use another name", name)
}

// appendHeader leaves out a value that is empty or would break the line.
func appendHeader(dst []byte, name, value string) []byte {
	if value == "" || !httpguts.ValidHeaderFieldValue(value) {
		return dst
	}
	return append(appendName(dst, name), value...)
}

// appendName ends the line before, and starts a header.
func appendName(dst []byte, name string) []byte {
	return append(append(append(dst, "\r\n"...), name...), ": "...)
}
