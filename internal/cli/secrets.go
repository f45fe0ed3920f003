package cli

import (
	"errors"
	"os"
	"strings"
	"unicode"

	"golang.org/x/text/transform"

	"github.com/bide-dev/bide/internal/inbox"
)

// secretVariable reads a variable or, if its _FILE form is set, that file.
func secretVariable(name string) (string, error) {
	if path := os.Getenv(name + "_FILE"); path != "" {
		return secretFile(name+"_FILE", path)
	}
	return strings.TrimSpace(os.Getenv(name)), nil
}

// secretFile names the setting in an error, and not the path, which may be a secret given in the wrong place.
func secretFile(setting, path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", invalidf("%s must name a file that holds the secret: %w", setting, errors.Unwrap(err))
	}
	text, _, err = transform.Bytes(toUTF8(), text)
	secret := strings.TrimSpace(string(text))
	if err == nil && secret == "" {
		err = invalidf("%s names a file that is empty", setting)
	}
	return secret, err
}

// signingSecrets returns those in the variable and, if it is named, in file. Commas or white space separate several.
func signingSecrets(file string) (secrets []string, err error) {
	var more string
	if file != "" {
		if more, err = secretFile("--signing-secret-file", file); err != nil {
			return nil, err
		}
	}
	secrets = strings.FieldsFunc(os.Getenv(inbox.SecretVariable)+","+more, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(secrets) == 0 {
		return nil, invalidf("there is no signing secret: put the endpoint's in %s, or in a file named by --signing-secret-file", inbox.SecretVariable)
	}
	return secrets, nil
}
