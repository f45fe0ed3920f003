package core_test

import (
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/core"
)

func TestAnAlertIsRetractedOnlyForThoseThatRecovered(t *testing.T) {
	turn := core.Turn{Now: epoch, Keys: new(core.Keys)}
	env := &core.Environment{Key: 1, AlertEndpoint: 1, Alerts: map[string]core.Key{}}
	var failed, recovered []core.Event
	for endpoint := range core.Key(150) {
		failed = append(failed, core.Event{Type: core.EndpointFailing, Endpoint: 2 + endpoint})
		recovered = append(recovered, core.Event{Type: core.EndpointRecovered, Endpoint: 2 + endpoint})
	}
	failing, err := turn.Alert(env, nil, append(failed, failed[0]))
	if err == nil {
		err = turn.Retract(failing, failing, recovered[:100])
	}
	if err != nil || failing.Status != core.Active || !strings.HasPrefix(string(failing.Data), `{"count":50,"endpointIds":[]`) {
		t.Errorf("the alert is %s with %s: %v", failing.Status, failing.Data, err)
	}
}
