package dashboard

import (
	"crypto/rand"
	"encoding/base64"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

const (
	sessionPurpose = "dashboard session"
	sessionLife    = 12 * time.Hour
)

// session is what the cookie holds, sealed under the master key so that any node can read it.
type session struct {
	Token string
	// Began tells it from the key's other sessions. It is in real time: moving the clock of `bide dev` must not sign anyone out.
	Began time.Time
	// Place names the key's environment, if the key may read that.
	Place string
}

// SignInPath returns a path that signs one browser in with an API key. Only this process honours it.
func (d *Dashboard) SignInPath(token string) string {
	code := rand.Text()
	d.links.Store(code, token)
	return "/sign-in/" + code
}

// cookie has the port in its name, since browsers share cookies between the ports of a host.
func (v *visit) cookie(value string, life time.Duration) *http.Cookie {
	_, port, _ := net.SplitHostPort(v.r.Host)
	return &http.Cookie{
		Name: "bide_session" + port, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.secure(),
	}
}

// secure reports whether the browser uses HTTPS, to Bide or to a proxy in front of it.
func (v *visit) secure() bool {
	return v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https:") ||
		strings.HasPrefix(v.r.Header.Get("X-Forwarded-Proto"), "https")
}

// resume takes up the session in the request's cookie.
func (v *visit) resume() *model.Problem {
	if cookie, err := v.r.Cookie(v.cookie("", 0).Name); err == nil {
		sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // What does not decode does not open.
		if v.service.Vault.Open(sessionPurpose, sealed, &v.session) == nil && time.Since(v.session.Began) < sessionLife {
			return v.authenticate()
		}
	}
	return core.Refuse(model.Unauthenticated, "Sign in to the dashboard first. The API is under /v1.")
}

func (v *visit) authenticate() *model.Problem {
	key, err := v.service.Authenticate(v.ctx(), v.session.Token)
	if err != nil {
		return v.refusal(err)
	}
	if key.SignOuts.Ended(v.session.Began.UnixNano()) {
		return core.Refuse(model.Unauthenticated, "This session has been signed out. Sign in again.")
	}
	v.Key = key
	return nil
}

// signedIn serves a page to a session whose key may use an operation, which is nil if any key will do.
func signedIn(op *service.Operation, serve func(*visit)) func(*visit) {
	return func(v *visit) {
		problem := v.resume()
		if v.op = op; problem == nil && op != nil {
			problem = core.AsRefusal(v.Key.Need(op.Scope))
		}
		switch {
		case problem == nil:
			serve(v)
		case problem.Code != model.Unauthenticated:
			v.refuse(problem)
		case v.Posted() && !v.wantsHTML():
			v.answer(problem)
		case v.Posted() || v.r.URL.Path == "/":
			v.redirect("/sign-in")
		default:
			v.redirect("/sign-in?next=" + url.QueryEscape(v.r.URL.RequestURI()))
		}
	}
}

func showSignIn(v *visit) { v.render("sign-in", "Sign in", nil) }

func signIn(v *visit) {
	token := strings.TrimSpace(v.Param("key"))
	if !strings.HasPrefix(token, service.TokenPrefix) {
		v.Problem = core.Refuse(model.Unauthenticated, "An API key begins with %s. Paste the whole key.", service.TokenPrefix)
		showSignIn(v)
		return
	}
	v.begin(token)
}

func followLink(v *visit) {
	if token, ok := v.links.LoadAndDelete(v.r.PathValue("code")); ok {
		v.begin(token.(string))
	} else if v.resume() == nil {
		v.redirect("/")
	} else {
		v.Problem = core.Refuse(model.Unauthenticated, "This link has been used, or the server has restarted since. Sign in with an API key.")
		showSignIn(v)
	}
}

// localPath leaves out whatever a browser could read as another host, such as //host and /\host.
var localPath = regexp.MustCompile(`^/[a-z][\w/-]*(\?[!-~]*)?$`)

func (v *visit) begin(token string) {
	v.session = session{Token: token, Began: time.Now()}
	if v.Problem = v.authenticate(); v.Problem != nil {
		showSignIn(v)
		return
	}
	for _, env := range glance[model.Environment](v, "environments.list") {
		if env.ID == core.EnvironmentID.Of(v.Key.Env) {
			v.session.Place = env.Project + " / " + env.Name
		}
	}
	sealed, err := v.service.Vault.Seal(sessionPurpose, v.session)
	if err != nil {
		v.refuse(v.refusal(err))
		return
	}
	http.SetCookie(v.w, v.cookie(base64.RawURLEncoding.EncodeToString(sealed), sessionLife))
	if next := v.Param("next"); localPath.MatchString(next) {
		v.redirect(next)
		return
	}
	v.redirect("/")
}

// signOut keeps the cookie until the store has ended its session, so that the visitor can try again.
func signOut(v *visit) {
	problem := v.resume()
	if problem == nil {
		if err := v.service.SignOut(v.ctx(), v.Key.Key, v.session.Began.UnixNano()); err != nil {
			problem = v.refusal(err)
		}
	}
	if problem != nil && problem.Code != model.Unauthenticated {
		v.refuse(core.Refuse(problem.Code, "You are still signed in, because Bide could not record the end of this session. Sign out again shortly."))
		return
	}
	http.SetCookie(v.w, v.cookie("", -time.Second))
	v.redirect("/sign-in")
}
