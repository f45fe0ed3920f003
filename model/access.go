package model

// The scopes of API keys.
const (
	SchedulesRead  = "schedules:read"
	SchedulesWrite = "schedules:write"
	EndpointsRead  = "endpoints:read"
	EndpointsWrite = "endpoints:write"
	Admin          = "admin"
)

// KeyInput defines an API key.
type KeyInput struct {
	Name         string   `json:"name"`
	Scopes       []string `json:"scopes" enum:"schedules:read,schedules:write,endpoints:read,endpoints:write,admin"`
	Environment  string   `json:"environment,omitzero" doc:"An environment id. Default: the caller's own. Another needs an operator key."`
	ExpiresAt    string   `json:"expiresAt,omitzero" doc:"An instant."`
	MaxPerSecond *int     `json:"maxPerSecond,omitzero" minimum:"1" doc:"Requests a second on each node."`
	Operator     bool     `json:"operator,omitzero" doc:"May create environments and issue keys for any. Only an operator key can set it."`
}

// Key is an API key, without its token.
type Key struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	Scopes       []string `json:"scopes"`
	Environment  string   `json:"environment"`
	Operator     bool     `json:"operator"`
	MaxPerSecond *int     `json:"maxPerSecond"`
	ExpiresAt    *Time    `json:"expiresAt"`
	RevokedAt    *Time    `json:"revokedAt"`
	CreatedAt    Time     `json:"createdAt"`
	CreatedBy    *string  `json:"createdBy" doc:"The id of the key that made it; null for one issued from the store."`
}

// KeyToken is a new key with its token, which is shown only this once.
type KeyToken struct {
	Key   Key    `json:"key"`
	Token string `json:"token"`
}

// KeyResult wraps one key.
type KeyResult struct {
	Key Key `json:"key"`
}

// KeyQuery asks for a page of keys. An operator key sees those of every environment.
type KeyQuery struct {
	Environment string `json:"environment,omitzero" doc:"An environment id."`
	CreatedBy   string `json:"createdBy,omitzero" doc:"The id of an API key."`
	Paging
}

// EnvironmentInput names a new environment. Parents that are missing are made.
type EnvironmentInput struct {
	Organization string `json:"organization"`
	Project      string `json:"project"`
	Name         string `json:"name"`
}

// EnvironmentUpdate changes the fields that are present.
type EnvironmentUpdate struct {
	Name          string `json:"name,omitzero"`
	AlertEndpoint string `json:"alertEndpoint,omitzero" doc:"The id of the endpoint that gets this environment's alerts."`
}

// Environment is one tenant.
type Environment struct {
	ID             string  `json:"id"`
	Name           string  `json:"name"`
	Organization   string  `json:"organization"`
	OrganizationID string  `json:"organizationId"`
	Project        string  `json:"project"`
	ProjectID      string  `json:"projectId"`
	AlertEndpoint  *string `json:"alertEndpoint"`
	CreatedAt      Time    `json:"createdAt"`
}

// EnvironmentResult wraps one environment.
type EnvironmentResult struct {
	Environment Environment `json:"environment"`
}
