package dashboard

import (
	"strings"

	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// endpointGroups names the secret headers that are set, since the form cannot show them.
func endpointGroups(secretHeaders ...string) []group {
	secretHelp := "Encrypted, and never shown again."
	if len(secretHeaders) > 0 {
		secretHelp = "Set now: " + strings.Join(secretHeaders, ", ") + ". What you enter replaces all of them; leave it empty to keep them."
	}
	return []group{
		{Title: "Where", Fields: []field{
			{Name: "url", Kind: textKind, Label: "URL", Required: true, Example: "https://example.com/hooks/bide"},
			{Name: "name", Kind: textKind, Label: "Name", Help: "Optional and unique."},
			labelsField,
		}},
		{Title: "Request", Folded: true, Fields: []field{
			{Name: "method", Kind: selectKind, Label: "Method", Options: []option{{"POST", "POST"}, {"PUT", "PUT"}, {"PATCH", "PATCH"}, {"DELETE", "DELETE"}, {"GET", "GET"}}},
			{Name: "bodyMode", Kind: selectKind, Label: "Body", Options: []option{{"envelope", "An envelope with ids and the data"}, {"direct", "The data alone"}}},
			{Name: "headers", Kind: pairsKind, Label: "Headers", Example: "X-Team: billing", Help: "One Name: value on each line."},
			{Name: "secretHeaders", Kind: pairsKind, Label: "Secret headers", Example: "Authorization: Bearer …", Help: secretHelp},
			{Name: "signatureHeader", Kind: textKind, Label: "Signature header"},
		}},
		{Title: "Limits", Folded: true, Fields: []field{
			{Name: "timeoutSeconds", Kind: secondsKind, Label: "Timeout"},
			{Name: "maxConcurrency", Kind: numberKind, Label: "Most attempts at once"},
			{Name: "maxPerSecond", Kind: numberKind, Label: "Most attempts a second"},
			{Name: "ackTimeoutSeconds", Kind: secondsKind, Label: "Wait for an acknowledgement", Help: "For long work that the receiver answers with 202."},
		}},
		{Title: "Retries", Folded: true, Fields: retryFields},
	}
}

var overlapField = field{Name: "overlapSeconds", Kind: numberKind, Required: true}

func listEndpoints(v *visit) {
	call := v.filter("health", "status", "cursor")
	v.render("endpoints", "Endpoints", data{"Page": list[model.Endpoint](v, "endpoints.list", call, pageSize), "Filtered": len(call.Query) > 0})
}

func showEndpoint(v *visit) { v.renderEndpoint(nil) }

func (v *visit) renderEndpoint(test *model.Attempt) {
	e := read[model.EndpointResult](v, "endpoints.read", service.Call{Param: v.id()}).Endpoint
	page := data{"Endpoint": e, "Test": test}
	if v.Can("schedules.list") {
		page["Schedules"] = list[model.Schedule](v, "schedules.list", where("endpoint", e.ID), 5)
	}
	v.render("endpoint", endpointName(e), page)
}

func testEndpoint(v *visit) {
	if result, ok := perform[model.AttemptResult](v); ok {
		v.renderEndpoint(&result.Attempt)
		return
	}
	showEndpoint(v)
}

func rotateSecret(v *visit) {
	if result, ok := perform[model.EndpointSecret](v, overlapField); ok {
		v.renderSigningSecret("Secret rotated", result)
		return
	}
	showEndpoint(v)
}

func newEndpoint(v *visit) { v.render("form", "New endpoint", v.blank(endpointGroups()).once()) }

func createEndpoint(v *visit) {
	m := v.submitted(endpointGroups())
	if result, ok := create[model.EndpointSecret](v, m); ok {
		v.renderSigningSecret("Endpoint added", result)
		return
	}
	v.render("form", "New endpoint", m)
}

func (v *visit) renderSigningSecret(title string, result *model.EndpointSecret) {
	next := "/endpoints/" + result.Endpoint.ID
	if result.SigningSecret == "" {
		v.redirect(next)
		return
	}
	v.render("secret", title, secret{
		Label: "Signing secret", Value: result.SigningSecret, Next: next,
		Use: "Give it to the receiver at " + result.Endpoint.URL + ", which checks each callback's signature with it.",
	})
}

func editEndpoint(v *visit) {
	e := read[model.EndpointResult](v, "endpoints.read", service.Call{Param: v.id()}).Endpoint
	if m := v.edit(v.blank(endpointGroups(e.SecretHeaderNames...)).load(e, "retry").from(e.Version)); m != nil {
		v.render("form", "Edit endpoint", m)
	}
}
