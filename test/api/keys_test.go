package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestKeys(t *testing.T) {
	scenarios(t, revokedAndExpiredKeysStop, onlyOperatorsCrossEnvironments, environmentsShareParents, keyHasARateOfItsOwn)
}

func revokedAndExpiredKeysStop(u *user) {
	const read = "GET /v1/schedules"
	revoked, expiring := u.addKey(`"scopes":["admin"]`), u.addKey(`"scopes":["admin"],`+member("expiresAt", instant(u.settle().Add(time.Hour))))
	child := u.with(revoked.Token).addKey(`"scopes":["schedules:read"]`)
	must[any](u, "DELETE /v1/keys/"+revoked.Key.ID, nil)
	u.with(revoked.Token).refused(model.Unauthenticated, read, nil)
	must[any](u.with(expiring.Token), read, nil)
	u.advance(time.Hour)
	u.with(expiring.Token).refused(model.Unauthenticated, read, nil)
	equal(u, "what the revoked key made", servertest.List[model.Key](u.api, "/v1/keys?limit=1&createdBy="+revoked.Key.ID), []model.Key{child.Key})
	equal(u, "a token in the list", strings.Contains(string(u.api.Call("GET /v1/keys", nil).Body), "bide_"), false)
}

func onlyOperatorsCrossEnvironments(u *user) {
	other, operator := newUser(u.T, u.operator), u.with(u.operator.Token)
	const admin = `"name":"k","scopes":["admin"]`
	u.refused(model.Forbidden, "POST /v1/keys", object(admin, `"operator":true`))
	u.refused(model.Forbidden, "POST /v1/keys", object(admin, member("environment", other.env)))
	u.refused(model.Forbidden, "POST /v1/environments", `{"organization":"o","project":"p","name":"n"}`)
	u.refused(model.NotFound, "PATCH /v1/environments/"+u.env, object(member("alertEndpoint", other.endpoint)))
	deputy := operator.addKey(`"scopes":["admin"],"operator":true,` + member("environment", u.env))
	u.refused(model.Forbidden, "DELETE /v1/keys/"+deputy.Key.ID, nil)
	equal(u, "a deputy's key", u.with(deputy.Token).addKey(`"scopes":["admin"],`+member("environment", other.env)).Key.Environment, other.env)
	operator.refused(model.NotFound, "GET /v1/endpoints/"+u.endpoint, nil)
}

func environmentsShareParents(u *user) {
	operator := u.with(u.operator.Token)
	add := func(project, name string) model.Environment {
		return must[model.EnvironmentResult](operator, "POST /v1/environments", model.EnvironmentInput{Organization: "acme", Project: project, Name: name}).Environment
	}
	live, test, cousin := add("shop", "live"), add("shop", "test"), add("blog", "live")
	equal(u, "shared parents", []bool{live.ProjectID == test.ProjectID, live.ProjectID == cousin.ProjectID, live.OrganizationID == cousin.OrganizationID}, []bool{true, false, true})
	operator.refused(model.NameTaken, "POST /v1/environments", `{"organization":"acme","project":"shop","name":"live"}`)
	operator.refused(model.NameTaken, "PATCH /v1/environments/"+test.ID, `{"name":"live"}`)
	equal(u, "the newest", servertest.List[model.Environment](operator.api, "/v1/environments?limit=2")[:3], []model.Environment{cousin, test, live})
}

func keyHasARateOfItsOwn(u *user) {
	limited := u.with(u.addKey(`"scopes":["admin"],"maxPerSecond":1`).Token)
	accepted := 0
	for _, r := range race(20, func(int) servertest.Response { return limited.api.Call("POST /v1/schedules", u.body(inAnHour)) }) {
		if r.Status == http.StatusCreated {
			accepted++
		} else {
			equal(u, "the refusal", []any{r.Status, r.Problem().Code, r.Header.Get("Retry-After")}, []any{http.StatusTooManyRequests, model.RateLimited, "1"})
		}
	}
	equal(u, "some but not all", accepted > 0 && accepted < 20, true)
	equal(u, "what another key finds", len(u.occurrences("")), accepted)
}
