package core

// Secrets is the part of an endpoint that is encrypted at rest.
type Secrets struct {
	Signing string `json:"signing"`
	// Shown is set if Signing was given to a caller, who may have deployed it.
	Shown   bool `json:"shown,omitzero"`
	Rotated bool `json:"rotated,omitzero"`
	// Old also signs until OldUntil.
	Old      string            `json:"old,omitzero"`
	OldUntil Millis            `json:"oldUntil,omitzero"`
	Headers  map[string]string `json:"headers,omitzero"`
}

// Rotate puts a new secret in front. During an overlap it replaces only the new
// one, so a retried call never evicts the secret that is deployed.
func (s *Secrets) Rotate(secret string, overlap, now Millis) {
	switch {
	case overlap == 0 || !s.Shown:
		s.Old, s.OldUntil = "", 0
	case now < s.OldUntil:
		s.OldUntil = now + overlap
	default:
		s.Old, s.OldUntil = s.Signing, now+overlap
	}
	s.Signing, s.Shown, s.Rotated = secret, true, true
}

// Signers lists the secrets that sign now, the old one last, and says until when.
func (s *Secrets) Signers(now Millis) (secrets []string, until Millis) {
	if now < s.OldUntil {
		return []string{s.Signing, s.Old}, s.OldUntil
	}
	return []string{s.Signing}, Never
}
