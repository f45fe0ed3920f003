// Package dashboard serves Bide's pages. Each one calls the API's operations
// with the session's own key, so it can do no more than that key can.
package dashboard

import (
	"embed"
	"net/http"
	"sync"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

//go:embed static templates
var files embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// routes are the pages behind the sign-in. Each needs the scope of the operation that it is for.
var routes = []struct {
	pattern, operation string
	serve              func(*visit)
}{
	{"GET /{$}", "", showOverview},
	{"GET /timeline", "stats.read", showTimeline},
	{"GET /latest", "attempts.feed", showLatest},
	{"GET /search", "", search},

	{"GET /schedules", "schedules.list", listSchedules},
	{"GET /schedules/new", "schedules.create", newSchedule},
	{"POST /schedules/new", "schedules.create", createSchedule},
	{"POST /schedules/preview", "schedules.preview", previewSchedule},
	{"GET /schedules/{id}", "schedules.read", showSchedule},
	{"GET /schedules/{id}/edit", "schedules.update", editSchedule},
	{"POST /schedules/{id}/edit", "schedules.update", editSchedule},
	{"POST /schedules/{id}/pause", "schedules.pause", act(showSchedule)},
	{"POST /schedules/{id}/resume", "schedules.resume", act(showSchedule)},
	{"POST /schedules/{id}/run", "schedules.run", act(showSchedule)},
	{"POST /schedules/{id}/cancel", "schedules.cancel", act(showSchedule)},
	{"POST /schedules/{id}/delete", "schedules.delete", act(showSchedule)},

	{"GET /occurrences", "occurrences.list", listOccurrences},
	{"GET /occurrences/{id}", "occurrences.read", showOccurrence},
	{"POST /occurrences/{id}/redeliver", "occurrences.redeliver", act(showOccurrence, redeliveryField)},
	{"POST /occurrences/{id}/cancel", "occurrences.cancel", act(showOccurrence)},
	{"GET /failures", "occurrences.list", listFailures},
	{"GET /failures/redeliver", "occurrences.bulk", previewRedelivery},
	{"POST /failures/redeliver", "occurrences.bulk", stepRedelivery},

	{"GET /endpoints", "endpoints.list", listEndpoints},
	{"GET /endpoints/new", "endpoints.create", newEndpoint},
	{"POST /endpoints/new", "endpoints.create", createEndpoint},
	{"GET /endpoints/{id}", "endpoints.read", showEndpoint},
	{"GET /endpoints/{id}/edit", "endpoints.update", editEndpoint},
	{"POST /endpoints/{id}/edit", "endpoints.update", editEndpoint},
	{"POST /endpoints/{id}/pause", "endpoints.pause", act(showEndpoint)},
	{"POST /endpoints/{id}/resume", "endpoints.resume", act(showEndpoint)},
	{"POST /endpoints/{id}/delete", "endpoints.delete", act(showEndpoint)},
	{"POST /endpoints/{id}/test", "endpoints.test", testEndpoint},
	{"POST /endpoints/{id}/rotate", "endpoints.rotateSecret", rotateSecret},

	{"GET /keys", "keys.list", listKeys},
	{"GET /keys/new", "keys.create", newKey},
	{"POST /keys/new", "keys.create", createKey},
	{"POST /keys/{id}/revoke", "keys.revoke", revokeKey},

	{"GET /reference", "", showReference},
	{"GET /reference/{tag}", "", showReference},
}

// Dashboard is safe for concurrent use.
type Dashboard struct {
	service   *service.Service
	reference func() (*reference, error)
	mux       http.ServeMux
	origins   http.CrossOriginProtection
	// links holds the token of each sign-in link that has not been used.
	links sync.Map
}

// New returns the dashboard of a service, whose API openAPI describes.
func New(s *service.Service, openAPI func() []byte) *Dashboard {
	d := &Dashboard{service: s, reference: sync.OnceValues(func() (*reference, error) { return readReference(openAPI()) })}
	for _, route := range routes {
		d.handle(route.pattern, signedIn(service.Find(route.operation), route.serve))
	}
	d.handle("GET /sign-in", showSignIn)
	d.handle("POST /sign-in", signIn)
	d.handle("GET /sign-in/{code}", followLink)
	d.handle("POST /sign-out", signOut)
	d.mux.Handle("GET /static/{file}", http.FileServerFS(files))
	d.mux.HandleFunc("GET /static/all.css", serveStyles)
	d.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { notFound(d.visit(w, r)) })
	return d
}

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	d.mux.ServeHTTP(w, r)
}

func (d *Dashboard) handle(pattern string, serve func(*visit)) {
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		switch v := d.visit(w, r); {
		case d.origins.Check(r) != nil:
			v.refuse(core.Refuse(model.Forbidden, "This request came from another site, so nothing was changed. A proxy in front of Bide must pass on the Host header."))
		case r.ParseForm() != nil:
			v.refuse(core.Refuse(model.InvalidRequest, "The address or the form is not percent-encoded."))
		default:
			serve(v)
		}
	})
}

// serveStyles joins the style sheets, since no response is cached and a page waits for each.
func serveStyles(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	for _, name := range []string{"frame", "content", "lists", "forms", "timeline", "reference"} {
		sheet, _ := files.ReadFile("static/" + name + ".css") // They are embedded.
		_, _ = w.Write(sheet)
	}
}

func notFound(v *visit) {
	if !v.wantsHTML() {
		v.answer(core.Refuse(model.NotFound, "There is no such route. /openapi.json lists them all."))
		return
	}
	_ = v.resume() // With a session the page has the navigation; without one it is still a 404.
	v.refuse(core.Refuse(model.NotFound, "There is no page at this address."))
}
