package server

import (
	"net/http"

	"github.com/bide-dev/bide/internal/api"
	"github.com/bide-dev/bide/internal/dashboard"
	"github.com/bide-dev/bide/internal/mcp"
)

// pages serves the paths that are not the API's.
func (s *Server) pages() http.Handler {
	s.dashboard = dashboard.New(s.Service, api.OpenAPI)
	mux := http.NewServeMux()
	mux.Handle("/", s.dashboard)
	mux.Handle(mcp.Path, mcp.Handler(s.Service, BuildVersion()))
	return mux
}

// SignInLink returns a link that signs a browser in to the dashboard with an API key. It works once.
func (s *Server) SignInLink(token string) string { return s.URL + s.dashboard.SignInPath(token) }
