// Package client calls Bide's API.
//
//	c := client.New(client.Config{APIKey: os.Getenv("BIDE_API_KEY")})
//	made, err := c.Schedules.Create(ctx, model.ScheduleInput{
//		Trigger: model.Trigger{DelaySeconds: new(30)},
//		URL:     "https://example.com/hooks/bide",
//	})
//
// Reads and creates are retried, since a create always carries an idempotency
// key. Any other write is sent again only if a rate limit turned it away.
package client

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// DefaultBaseURL is where a server listens unless told otherwise.
const DefaultBaseURL = "http://127.0.0.1:7420"

// Config says how to reach a server. Only APIKey is required.
type Config struct {
	// BaseURL is DefaultBaseURL if empty. It may have a path.
	BaseURL string
	// APIKey is a token that starts with bide_.
	APIKey string
	// HTTPClient replaces the built-in one. Redirects are not followed, whatever it says.
	HTTPClient *http.Client
	// Timeout bounds each try: 30 s if 0. Operations that wait for callbacks get 15 minutes more.
	Timeout time.Duration
	// MaxRetries is how many more tries a call gets when that is safe: 5 if 0, none if negative.
	MaxRetries int
	// RetryDelay is the wait before the first retry, and doubles five times: 250 ms if 0.
	RetryDelay time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	Schedules    Schedules
	Occurrences  Occurrences
	Attempts     Attempts
	Endpoints    Endpoints
	Forecast     Forecast
	Stats        Stats
	Keys         Keys
	Environments Environments
	Clock        Clock

	baseURL, authorization string
	http                   http.Client
	timeout                time.Duration
	retry                  backOff
	misconfigured          error
}

// transport is shared, so that a client made for one call leaves no pool behind.
// The standard one keeps two idle connections to a host, and redials for the rest.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	MaxIdleConnsPerHost: 1024,
	// Shorter than the server's, so that a write does not meet a connection that is closing.
	IdleConnTimeout: 30 * time.Second,
}

// New makes a client. If config is faulty, every call returns the reason.
func New(config Config) *Client {
	c := &Client{
		baseURL:       strings.TrimRight(cmp.Or(strings.TrimSpace(config.BaseURL), DefaultBaseURL), "/"),
		authorization: "Bearer " + strings.TrimSpace(config.APIKey),
		http:          *cmp.Or(config.HTTPClient, &http.Client{Transport: transport}),
		timeout:       cmp.Or(config.Timeout, 30*time.Second),
		retry:         backOff{retries: cmp.Or(config.MaxRetries, 5), first: cmp.Or(config.RetryDelay, 250*time.Millisecond)},
	}
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.Schedules, c.Occurrences, c.Attempts, c.Endpoints = Schedules{c}, Occurrences{c}, Attempts{c}, Endpoints{c}
	c.Forecast, c.Stats, c.Keys, c.Environments, c.Clock = Forecast{c}, Stats{c}, Keys{c}, Environments{c}, Clock{c}

	u, err := url.Parse(c.baseURL)
	switch {
	case err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.ContainsAny(c.baseURL, "@?#"):
		c.misconfigured = errors.New("the API's URL must start with http:// or https://, and have no credentials or query")
	case !isHeaderText(c.authorization):
		c.misconfigured = errors.New("the API key must be one line of ASCII, starting with bide_")
	case c.timeout < 0 || c.retry.first < 0:
		c.misconfigured = errors.New("the client's Timeout and RetryDelay must not be negative")
	}
	return c
}

func isHeaderText(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
