package core

import (
	"slices"

	"github.com/bide-dev/bide/model"
)

// Environment is one tenant.
type Environment struct {
	Key           Key
	Name          string
	Organization  Parent
	Project       Parent
	AlertEndpoint Key
	CreatedAt     Millis
	// Alerts holds the latest alert of each type, which later events may join.
	Alerts map[string]Key
}

// Parent is an organization or a project.
type Parent struct {
	Key  Key
	Name string
}

// APIKey is a caller. Only the hash of its token is kept.
type APIKey struct {
	Ref
	Hash                            []byte
	Name                            string
	Scopes                          []string
	Operator                        bool
	MaxPerSecond                    int
	CreatedBy                       Key
	CreatedAt, ExpiresAt, RevokedAt Millis
	SignOuts                        SignOuts
}

// Usable reports whether the key is neither revoked nor expired.
func (k *APIKey) Usable(now Millis) bool {
	return k.RevokedAt == 0 && (k.ExpiresAt == 0 || now < k.ExpiresAt)
}

// Has reports whether the key has a scope.
func (k *APIKey) Has(scope string) bool {
	return slices.Contains(k.Scopes, scope) || slices.Contains(k.Scopes, model.Admin)
}

// Need refuses a key that lacks a scope.
func (k *APIKey) Need(scope string) error {
	if !k.Has(scope) {
		return Refuse(model.Forbidden, "This needs a key with the %s scope.", scope)
	}
	return nil
}

// Reaches reports whether the key may administer an environment.
func (k *APIKey) Reaches(env Key) bool { return k.Operator || k.Env == env }

// Issue checks a request for a key and makes it, for the store to give it a key and a hash.
func (k *APIKey) Issue(in *model.KeyInput, now Millis) (*APIKey, error) {
	var c Checker
	issued := &APIKey{
		Ref:          Ref{Env: k.Env},
		Name:         c.Name("body.name", c.Required("body.name", in.Name)),
		Operator:     in.Operator,
		MaxPerSecond: c.Number("body.maxPerSecond", in.MaxPerSecond, 0, 1, 1_000_000),
		ExpiresAt:    c.Instant("body.expiresAt", in.ExpiresAt),
		CreatedBy:    k.Key,
	}
	if in.Environment != "" {
		issued.Env = c.ID("body.environment", EnvironmentID, in.Environment)
	}
	for _, scope := range in.Scopes {
		scope = c.Choice("body.scopes", c.Required("body.scopes", scope), "",
			model.SchedulesRead, model.SchedulesWrite, model.EndpointsRead, model.EndpointsWrite, model.Admin)
		if !slices.Contains(issued.Scopes, scope) {
			issued.Scopes = append(issued.Scopes, scope)
		}
	}
	switch {
	case c.Err != nil:
		return nil, c.Err
	case len(issued.Scopes) == 0:
		return nil, Invalid("body.scopes", "must list at least one scope")
	case issued.ExpiresAt != 0 && issued.ExpiresAt <= now:
		return nil, Invalid("body.expiresAt", "must be in the future")
	case !k.Operator && (issued.Operator || issued.Env != k.Env):
		return nil, Refuse(model.Forbidden, "Only an operator key may issue an operator key, or a key for another environment.")
	}
	return issued, nil
}
