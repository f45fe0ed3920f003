package dashboard_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// browser keeps cookies, follows redirects and fills in forms. It runs no script: test/browser covers those.
type browser struct {
	t      testing.TB
	url    string
	client *http.Client
}

type page struct {
	*browser
	status int
	header http.Header
	path   string
	source string
}

func newBrowser(t testing.TB, s *servertest.Server) *browser {
	jar, _ := cookiejar.New(nil)
	b := &browser{t, s.URL, &http.Client{Jar: jar, Transport: &http.Transport{}}}
	t.Cleanup(b.client.CloseIdleConnections)
	return b
}

func signedIn(t testing.TB, s *servertest.Server, token string) *browser {
	b := newBrowser(t, s)
	b.request("POST /sign-in", url.Values{"key": {token}}).shows(http.StatusOK, "Sign out")
	return b
}

func issue(s *servertest.Server, scopes ...string) model.KeyToken {
	return servertest.Must[model.KeyToken](s, "POST /v1/keys", model.KeyInput{Name: "test", Scopes: scopes})
}

func schedule(s *servertest.Server, body string) model.ScheduleResult {
	return servertest.Must[model.ScheduleResult](s, "POST /v1/schedules", strings.Replace(body, "{", `{"url":"http://127.0.0.1:9/never",`, 1))
}

func (b *browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) setCookie(name, value string) {
	u, err := url.Parse(b.url)
	b.check(err)
	b.client.Jar.SetCookies(u, []*http.Cookie{{Name: strings.ReplaceAll(name, "PORT", u.Port()), Value: value}})
}

func (b *browser) get(path string) page { return b.request("GET "+path, nil) }

func (b *browser) request(route string, form url.Values, headers ...string) page {
	b.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, b.url+path, strings.NewReader(form.Encode()))
	b.check(err)
	headers = append([]string{"Accept", "text/html", "Content-Type", "application/x-www-form-urlencoded"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := b.client.Do(request)
	b.check(err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	b.check(err)
	return page{b, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(source)}
}

func (p page) has(text string) bool { return strings.Contains(html.UnescapeString(p.source), text) }

func (p page) shows(status int, texts ...string) page {
	p.t.Helper()
	_, main, _ := strings.Cut(p.source, "<main")
	if p.status != status {
		p.t.Fatalf("%s: status %d, want %d: %.900s", p.path, p.status, status, cmp.Or(main, p.source))
	}
	for _, text := range texts {
		if !p.has(text) {
			p.t.Fatalf("%s lacks %q: %.3000s", p.path, text, cmp.Or(main, p.source))
		}
	}
	return p
}

// submit sends the page's form as it stands, with names and values in turn typed into it.
func (p page) submit(typed ...string) page {
	p.t.Helper()
	root, err := html.Parse(strings.NewReader(p.source))
	p.check(err)
	values := url.Values{}
	for node := range root.Descendants() {
		attributes := attributesOf(node)
		_, checked := attributes["checked"]
		_, selected := attributes["selected"]
		switch name, kind := attributes["name"], attributes["type"]; {
		case node.Data == "input" && (checked || (kind != "radio" && kind != "checkbox")):
			values.Add(name, attributes["value"])
		case node.Data == "textarea" && node.FirstChild != nil:
			values.Set(name, strings.ReplaceAll(node.FirstChild.Data, "\n", "\r\n"))
		case node.Data == "option" && (selected || !values.Has(attributesOf(node.Parent)["name"])):
			values.Set(attributesOf(node.Parent)["name"], attributes["value"])
		}
	}
	for i := 0; i < len(typed); i += 2 {
		values.Set(typed[i], typed[i+1])
	}
	return p.request("POST "+p.path, values)
}

func attributesOf(node *html.Node) map[string]string {
	attributes := map[string]string{}
	for _, a := range node.Attr {
		attributes[a.Key] = a.Val
	}
	return attributes
}
