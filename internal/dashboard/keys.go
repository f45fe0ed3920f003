package dashboard

import (
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// secret is shown once, in the answer to the form that made it.
type secret struct{ Label, Value, Use, Next string }

var keyGroups = []group{
	{Title: "Key", Fields: []field{
		{Name: "name", Kind: textKind, Label: "Name", Required: true, Example: "billing-service", Help: "Who or what will use it."},
		{Name: "scopes", Kind: checksKind, Label: "Scopes", Required: true, Options: []option{
			{model.SchedulesRead, "See schedules, occurrences and attempts"}, {model.SchedulesWrite, "Create, change and redeliver them"},
			{model.EndpointsRead, "See endpoints"}, {model.EndpointsWrite, "Add, change and test them"}, {model.Admin, "All of that, and keys"},
		}},
	}},
	{Title: "Limits", Folded: true, Fields: []field{
		{Name: "expiresAt", Kind: instantKind, Label: "Expires"},
		{Name: "maxPerSecond", Kind: numberKind, Label: "Most requests a second"},
	}},
}

func listKeys(v *visit) {
	v.render("keys", "API keys", data{
		"Page": list[model.Key](v, "keys.list", v.filter("cursor"), pageSize), "Own": core.APIKeyID.Of(v.Key.Key),
		"Environment": core.EnvironmentID.Of(v.Key.Env),
	})
}

func newKey(v *visit) { v.render("form", "New API key", v.blank(keyGroups).once()) }

func createKey(v *visit) {
	m := v.submitted(keyGroups)
	if result, ok := create[model.KeyToken](v, m); ok {
		v.render("secret", "Key created", secret{Label: "API key", Value: result.Token, Next: "/keys", Use: "Send it as a bearer token, or set it as BIDE_API_KEY."})
		return
	}
	v.render("form", "New API key", m)
}

func revokeKey(v *visit) {
	if _, ok := perform[model.KeyResult](v); ok {
		v.done("/keys")
		return
	}
	v.refuse(v.Problem)
}
