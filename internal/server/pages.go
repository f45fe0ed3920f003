package server

import "net/http"

// pages serves the paths that are not the API's.
func (s *Server) pages() http.Handler { return nil }
