package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/dashboard"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
)

func TestSignIn(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for _, row := range []struct {
		name, next, origin, wantPath string
		wantSecure                   bool
	}{
		{name: "it leads to the page that was asked for", next: "/failures?state=ambiguous", wantPath: "/failures?state=ambiguous"},
		{name: "it never leads to another host", next: "//example.com", wantPath: "/"},
		{name: "nor by a backslash", next: `/\example.com`, wantPath: "/"},
		{name: "behind an HTTPS proxy the cookie is secure", origin: "https://bide.example.com", wantPath: "/", wantSecure: true},
	} {
		t.Run(row.name, func(t *testing.T) {
			b := newBrowser(t, s)
			b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
			form := url.Values{"key": {" " + s.Token + "\n"}, "next": {row.next}}
			p := b.request("POST /sign-in", form, "Origin", row.origin, "Sec-Fetch-Site", "same-origin").shows(http.StatusSeeOther)
			cookie, err := http.ParseSetCookie(p.header.Get("Set-Cookie"))
			b.check(err)
			if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != row.wantSecure || strings.Contains(cookie.Value, s.Token) {
				t.Errorf("cookie: %v", cookie)
			}
			if got := p.header.Get("Location"); got != row.wantPath {
				t.Errorf("it leads to %q, want %q", got, row.wantPath)
			}
		})
	}
}

func TestSessionsEnd(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	other, _ := vault.New(vault.NewKey())
	revoked := issue(s, model.Admin)
	s.Call("DELETE /v1/keys/"+revoked.Key.ID, nil)
	earlier := time.Now().Add(-11 * time.Hour)
	for _, row := range []struct{ name, cookie, want string }{
		{"one sealed by any node works", dashboard.SealSession(s.Service.Vault, s.Token, earlier), "Sign out"},
		{"with their time", dashboard.SealSession(s.Service.Vault, s.Token, earlier.Add(-time.Hour)), "Sign in to Bide"},
		{"with their key", dashboard.SealSession(s.Service.Vault, revoked.Token, earlier), "Sign in to Bide"},
		{"under another master key", dashboard.SealSession(other, s.Token, earlier), "Sign in to Bide"},
		{"when the cookie is cut short", "x", "Sign in to Bide"},
	} {
		t.Run(row.name, func(t *testing.T) {
			b := newBrowser(t, s)
			b.setCookie("bide_sessionPORT", row.cookie)
			b.get("/keys").shows(http.StatusOK, row.want)
		})
	}
	b := signedIn(t, s, s.Token)
	s.Advance(30 * 24 * time.Hour)
	b.get("/keys").shows(http.StatusOK, "Sign out")
	b.request("POST /sign-out", nil)
	b.get("/keys").shows(http.StatusOK, "Sign in to Bide")
}

func TestSigningOutEndsACopyOfTheCookie(t *testing.T) {
	servertest.OnEachEngine(t, func(t *testing.T, s *servertest.Server) {
		holding := func(s *servertest.Server, began time.Time) *browser {
			b := newBrowser(t, s)
			b.setCookie("bide_sessionPORT", dashboard.SealSession(s.Service.Vault, s.Token, began))
			return b
		}
		before, ended, after := time.Now().Add(-time.Hour), time.Now().Add(-time.Minute), time.Now()
		var peer *servertest.Server
		if s.Config.Database != "" {
			peer = servertest.Start(t, func(c *server.Config) { *c = s.Config }).As(t, s.Token)
			holding(peer, ended).get("/keys").shows(http.StatusOK, "Sign out")
		}
		holding(s, ended).request("POST /sign-out", nil).shows(http.StatusOK, "Sign in to Bide")
		holding(s, ended).get("/keys").shows(http.StatusOK, "Sign in to Bide")
		if peer != nil {
			proctest.Eventually(t, "the other node to end it", func() bool { return holding(peer, ended).get("/keys").has("Sign in to Bide") })
		}
		s.Restart()
		holding(s, ended).get("/keys").shows(http.StatusOK, "Sign in to Bide")
		holding(s, before).get("/keys").shows(http.StatusOK, "Sign out")

		for i := range 100 {
			holding(s, after.Add(-time.Duration(i+1))).request("POST /sign-out", nil)
		}
		holding(s, ended).get("/keys").shows(http.StatusOK, "Sign in to Bide")
		holding(s, after).get("/keys").shows(http.StatusOK, "Sign out")
	})
}

func TestALinkSignsInOnce(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	path := strings.TrimPrefix(s.SignInLink(s.Token), s.URL)
	first := newBrowser(t, s)
	first.get(path).shows(http.StatusOK, "Schedule your first callback")
	first.get(path).shows(http.StatusOK, "Schedule your first callback")
	newBrowser(t, s).get(path).shows(http.StatusUnauthorized, "This link has been used")
}

func TestGuards(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	path := "/schedules/" + schedule(s, `{"delaySeconds":3600}`).Schedule.ID
	admin, reader := signedIn(t, s, s.Token), signedIn(t, s, issue(s, model.SchedulesRead).Token)

	admin.request("POST "+path+"/cancel", nil, "Sec-Fetch-Site", "same-site").shows(http.StatusForbidden, "another site")
	admin.request("POST "+path+"/cancel", nil, "Origin", "http://example.com").shows(http.StatusForbidden, "another site")
	admin.get(path + "/cancel").shows(http.StatusNotFound)
	newBrowser(t, s).request("POST "+path+"/cancel", nil, "Accept", "*/*").shows(http.StatusUnauthorized, `"code":"unauthenticated"`)
	reader.request("POST "+path+"/cancel", nil).shows(http.StatusForbidden, "schedules:write scope")
	reader.get("/keys").shows(http.StatusForbidden, "admin scope")

	seen := reader.get(path).shows(http.StatusOK, ">Active<")
	for _, control := range []string{"formaction", "/edit", "/schedules/new", `href="/endpoints`, `href="/keys`} {
		if admin.get(path).shows(http.StatusOK, control); seen.has(control) {
			t.Errorf("a key that only reads is offered %s", control)
		}
	}
	if policy := seen.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("policy: %q", policy)
	}

	admin.get("/nowhere").shows(http.StatusNotFound, "There is no page")
	if missing := s.Call("GET /nowhere", nil); missing.Problem().Code != model.NotFound || missing.Header.Get("Content-Type") != "application/problem+json" {
		t.Errorf("an unknown path: %v %s", missing.Header, missing.Body)
	}
}

func TestEveryKeyHasAFirstPage(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for scope, want := range map[string]string{
		model.SchedulesRead: "Schedule your first callback", model.SchedulesWrite: "Enter a URL",
		model.EndpointsRead: "No endpoints yet", model.EndpointsWrite: "New endpoint",
	} {
		signedIn(t, s, issue(s, scope).Token).get("/").shows(http.StatusOK, want)
	}
	schedule(s, `{"delaySeconds":3600}`)
	limited := servertest.Must[model.KeyToken](s, "POST /v1/keys", `{"name":"slow","scopes":["admin"],"maxPerSecond":5}`)
	signedIn(t, s, limited.Token).get("/").shows(http.StatusOK, "Needs attention")
}
