package server

import "net/http"

func (s *server) mcpHandler() http.Handler { return http.NotFoundHandler() }
