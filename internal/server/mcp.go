package server

import (
	"net/http"

	"github.com/bide-dev/bide/internal/mcp"
)

// mcp serves the operations as tools for agents.
func (s *Server) mcp() http.Handler { return mcp.Handler(s.Service, BuildVersion()) }
