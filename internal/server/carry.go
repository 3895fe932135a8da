package server

import (
	"io"
	"net/http"

	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/host/link"
)

func (s *server) carryRoutes() {
	s.linkRoute("POST "+carry.Route+"{step}", link.HandleStream(func(r *http.Request, w io.Writer) error {
		return s.Carrier.Answer(r.Context(), r.PathValue("step"), r.Body, w)
	}))
}
