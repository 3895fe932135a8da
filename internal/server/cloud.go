package server

import (
	"github.com/spinney-app/spinney/internal/cloud"
	"github.com/spinney-app/spinney/internal/host/link"
)

func (s *server) cloudRoutes() {
	s.linkRoute("POST "+cloud.RestPath, link.HandleStream(s.Resident.Rest))
}
