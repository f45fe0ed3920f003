package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/inbox"
)

func TestSecretFiles(t *testing.T) {
	for name, content := range map[string]string{
		"with a byte order mark": "\uFEFFc\r\n",
		"as PowerShell saves it": "\xff\xfec\x00\r\x00\n\x00",
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "secret")
			if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("BIDE_API_KEY_FILE", file)
			if got, err := secretVariable("BIDE_API_KEY"); got != "c" {
				t.Errorf("got %q, %v", got, err)
			}
			t.Setenv(inbox.SecretVariable, "a, b\n")
			if got, err := signingSecrets(file); !slices.Equal(got, []string{"a", "b", "c"}) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	t.Setenv("BIDE_MASTER_KEY_FILE", os.DevNull)
	if _, err := secretVariable("BIDE_MASTER_KEY"); err == nil || !strings.Contains(err.Error(), "empty") {
		t.Errorf("an empty file gave %v", err)
	}
	t.Setenv("BIDE_API_KEY_FILE", "bide_hidden")
	if _, err := secretVariable("BIDE_API_KEY"); err == nil || strings.Contains(err.Error(), "hidden") {
		t.Errorf("a secret in place of a file gave %v", err)
	}
}
