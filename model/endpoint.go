package model

// The health of endpoints.
const (
	Up   = "up"
	Down = "down"
)

// EndpointInput defines an endpoint. A create needs URL. In an update, only the
// fields that are present change.
type EndpointInput struct {
	URL               string            `json:"url,omitzero" doc:"Where callbacks go. Required in a create."`
	Name              string            `json:"name,omitzero" doc:"Unique in the environment."`
	Labels            map[string]string `json:"labels,omitzero" doc:"Up to 16 pairs to find it by."`
	Method            string            `json:"method,omitzero" enum:"POST,PUT,PATCH,DELETE,GET" doc:"Default POST. GET sends no body."`
	BodyMode          string            `json:"bodyMode,omitzero" enum:"envelope,direct" doc:"Default envelope. Direct sends data alone."`
	Headers           map[string]string `json:"headers,omitzero"`
	SecretHeaders     map[string]string `json:"secretHeaders,omitzero" doc:"Encrypted at rest and never read back. Moving url to another origin needs them again."`
	SignatureHeader   string            `json:"signatureHeader,omitzero" doc:"Default Waiver-Signature."`
	TimeoutSeconds    *int              `json:"timeoutSeconds,omitzero" minimum:"1" maximum:"900" doc:"For the whole attempt. Default 30."`
	Retry             *Retry            `json:"retry,omitzero"`
	MaxConcurrency    *int              `json:"maxConcurrency,omitzero" minimum:"1" maximum:"10000" doc:"Attempts at once, over all nodes. Default 64."`
	MaxPerSecond      *int              `json:"maxPerSecond,omitzero" minimum:"1" maximum:"1000000" doc:"Attempts in any second, over all nodes."`
	AckTimeoutSeconds *int              `json:"ackTimeoutSeconds,omitzero" minimum:"1" doc:"After a 202, how long to wait for a word at Bide-Ack-Url."`
}

// Endpoint says where callbacks go, how they are signed, and how fast.
type Endpoint struct {
	ID                string            `json:"id"`
	URL               string            `json:"url"`
	Name              *string           `json:"name"`
	Labels            map[string]string `json:"labels"`
	Status            string            `json:"status" enum:"active,paused"`
	Health            string            `json:"health" enum:"up,down"`
	Version           int               `json:"version"`
	Method            string            `json:"method" enum:"POST,PUT,PATCH,DELETE,GET"`
	BodyMode          string            `json:"bodyMode" enum:"envelope,direct"`
	Headers           map[string]string `json:"headers"`
	SecretHeaderNames []string          `json:"secretHeaderNames"`
	SignatureHeader   string            `json:"signatureHeader"`
	TimeoutSeconds    int               `json:"timeoutSeconds"`
	Retry             Retry             `json:"retry"`
	MaxConcurrency    int               `json:"maxConcurrency"`
	MaxPerSecond      *int              `json:"maxPerSecond"`
	AckTimeoutSeconds *int              `json:"ackTimeoutSeconds"`
	CreatedAt         Time              `json:"createdAt"`
	UpdatedAt         Time              `json:"updatedAt"`
	CreatedBy         string            `json:"createdBy" doc:"The id of the API key that made it."`
}

// EndpointResult wraps one endpoint.
type EndpointResult struct {
	Endpoint Endpoint `json:"endpoint"`
}

// EndpointSecret is an endpoint with its signing secret, which no read returns.
type EndpointSecret struct {
	Endpoint      Endpoint `json:"endpoint"`
	SigningSecret string   `json:"signingSecret,omitzero" doc:"Absent from a replayed create once the secret has been rotated."`
}

// EndpointQuery asks for a page of endpoints. Every filter that is set must match.
type EndpointQuery struct {
	Status    string   `json:"status,omitzero" enum:"active,paused"`
	Health    string   `json:"health,omitzero" enum:"up,down"`
	Name      string   `json:"name,omitzero" doc:"The whole name."`
	URL       string   `json:"url,omitzero" doc:"The whole URL."`
	Label     []string `json:"label,omitzero" doc:"key:value. With several, all must match."`
	CreatedBy string   `json:"createdBy,omitzero" doc:"The id of an API key."`
	Paging
}

// Rotation replaces an endpoint's signing secret.
type Rotation struct {
	OverlapSeconds *int `json:"overlapSeconds,omitzero" minimum:"0" doc:"How long the old secret still signs. Default 86400; 0 after a leak."`
}
