package inbox

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// SecretVariable holds the signing secrets. Commands do not inherit it.
const SecretVariable = "BIDE_SIGNING_SECRET"

// Secrets returns those in [SecretVariable] and, if it is named, in file. Commas
// or white space separate several.
func Secrets(file string) ([]string, error) {
	text := os.Getenv(SecretVariable)
	if file != "" {
		content, err := os.ReadFile(file)
		if err != nil {
			// Without the name, which may be a secret given in the wrong place.
			return nil, fmt.Errorf("reading --signing-secret-file: %w", errors.Unwrap(err))
		}
		text += "\n" + strings.TrimPrefix(string(content), "\uFEFF")
	}
	secrets := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(secrets) == 0 {
		return nil, fmt.Errorf("there is no signing secret: put the endpoint's in %s, or in a file named by --signing-secret-file", SecretVariable)
	}
	return secrets, nil
}
