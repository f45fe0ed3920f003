//go:build linux

package rig

import (
	"net/http"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
)

// AwaitReady waits until /readyz has a status.
func (c *Client) AwaitReady(status int) {
	c.t.Helper()
	proctest.Eventually(c.t, "/readyz to answer "+http.StatusText(status), func() bool {
		answer, err := c.Try(patience, "GET /readyz", nil)
		return err == nil && answer.Status == status
	})
}

// AwaitClosed waits until a node that is stopping takes no more requests.
func (c *Client) AwaitClosed() {
	c.t.Helper()
	proctest.Eventually(c.t, "intake to stop", func() bool { _, err := c.Try(patience, "GET /healthz", nil); return err != nil })
}

// WantUnavailable checks that a node is alive but not ready, and tells a create for an endpoint to come back.
func (c *Client) WantUnavailable(endpoint string) {
	c.t.Helper()
	c.AwaitReady(http.StatusServiceUnavailable)
	answer, err := c.Try(patience, "POST /v1/schedules", model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(0)}, Endpoint: endpoint})
	if err != nil {
		c.t.Fatal(err)
	}
	if answer.Status != http.StatusServiceUnavailable || Decode[model.Problem](c.t, answer).Code != model.ServiceUnavailable || answer.Header.Get("Retry-After") == "" {
		c.t.Errorf("a create got %d %s with %v, want service_unavailable with Retry-After", answer.Status, answer.Body, answer.Header)
	}
	if answer, err := c.Try(patience, "GET /healthz", nil); err != nil || answer.Status != http.StatusOK {
		c.t.Errorf("/healthz answered %d, %v", answer.Status, err)
	}
}
