// Package dashboard serves Bide's pages.
package dashboard

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// Dashboard is safe for concurrent use.
type Dashboard struct {
	service *service.Service
	links   sync.Map
}

// New returns the dashboard of a service.
func New(s *service.Service) *Dashboard { return &Dashboard{service: s} }

// SignInPath returns a path that signs one browser in with an API key.
func (d *Dashboard) SignInPath(token string) string {
	code := rand.Text()
	d.links.Store(code, token)
	return "/sign-in/" + code
}

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(http.StatusNotFound)
	_ = json.NewEncoder(w).Encode(core.Refuse(model.NotFound, "There is no such route. /openapi.json lists them all."))
}
