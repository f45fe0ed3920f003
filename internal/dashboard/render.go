package dashboard

import (
	"bytes"
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/bide-dev/bide/model"
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"number": number, "count": count, "seconds": seconds, "millis": millis, "indent": indent, "badge": badgeOf,
		"endpointName": endpointName, "statusText": http.StatusText, "lower": strings.ToLower,
		"args": func(values ...any) []any { return values },
	}).ParseFS(files, "templates/*.html"))
})

// notices say what an operation has just done.
var notices = map[string]string{
	"schedules.create": "Schedule created.", "schedules.update": "Changes saved.", "schedules.pause": "Schedule paused.",
	"schedules.resume": "Schedule resumed.", "schedules.run": "A run is on its way.", "schedules.cancel": "Schedule cancelled.",
	"schedules.delete": "Schedule deleted.", "occurrences.redeliver": "Redelivery ordered.", "occurrences.cancel": "Occurrence cancelled.",
	"endpoints.update": "Changes saved.", "endpoints.pause": "Endpoint paused.", "endpoints.resume": "Endpoint resumed.",
	"endpoints.delete": "Endpoint deleted.", "keys.revoke": "Key revoked.",
}

// view is the dot of a template.
type view struct {
	*visit
	Title string
	Data  any
}

// data is what a page shows, by name.
type data map[string]any

// With is the dot for a part of a page.
func (v view) With(part any) view {
	v.Data = part
	return v
}

// render sends a page, unless a read for it has failed.
func (v *visit) render(name, title string, shown any) {
	if v.failure != nil {
		v.Problem, name, title, shown = nil, "problem", v.failure.Title, v.failure
	}
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name+".html", view{v, title, shown}); err != nil {
		v.answer(v.refusal(err))
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if problem := cmp.Or(v.failure, v.Problem); problem != nil {
		v.w.WriteHeader(problem.Status)
	}
	_, _ = page.WriteTo(v.w)
}

func (v *visit) refuse(problem *model.Problem) {
	v.failure = problem
	v.render("problem", "", nil)
}

// answer sends a result or a refusal as JSON.
func (v *visit) answer(body any) {
	v.w.Header().Set("Content-Type", "application/json")
	if problem, ok := body.(*model.Problem); ok {
		v.w.Header().Set("Content-Type", "application/problem+json")
		v.w.WriteHeader(problem.Status)
	}
	_, _ = v.w.Write(encode(body))
}

func (v *visit) wantsHTML() bool { return strings.Contains(v.r.Header.Get("Accept"), "text/html") }

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }

// done leads to a page that says what the route's operation did.
func (v *visit) done(path string) { v.redirect(path + "?done=" + v.op.ID) }

// Notice says what the request before this one did.
func (v *visit) Notice() string { return notices[v.Param("done")] }

// Section is the first part of the path.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	return section
}

// Resource is the path of what the request's id names.
func (v *visit) Resource() string { return "/" + v.Section() + "/" + url.PathEscape(v.id()) }

// Here is where to load the page again, with names and values of its query changed. It is never a button's path.
func (v *visit) Here(pairs ...string) string {
	path := v.r.URL.Path
	if v.Posted() && v.id() != "" && !strings.HasSuffix(path, "/edit") {
		path = v.Resource()
	}
	return v.Link(path, pairs...)
}

// Link is a path with this page's query, and names and values of it changed.
func (v *visit) Link(path string, pairs ...string) string {
	return (&url.URL{Path: "/" + strings.TrimLeft(path, "/"), RawQuery: with(v.r.URL.Query(), append(pairs, "done", "")...).Encode()}).String()
}

// Origin is where the browser reaches this server.
func (v *visit) Origin() string {
	if v.secure() {
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}

// Place names the environment.
func (v *visit) Place() string { return v.session.Place }
