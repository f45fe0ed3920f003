package dashboard

import (
	"encoding/base64"
	"time"

	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
)

// SealSession makes the value of a session cookie.
func SealSession(v *vault.Vault, token string, began time.Time) string {
	sealed, _ := v.Seal(sessionPurpose, session{Token: token, Began: began})
	return base64.RawURLEncoding.EncodeToString(sealed)
}

// Why explains an occurrence at a time.
func Why(o model.Occurrence, s model.Schedule, now time.Time) string {
	return (&visit{Now: now, names: names{listed: true}}).Why(o, s)
}
