package server

import (
	"io"
	"net/http"

	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/host/link"
)

// copyRoutes are a site's, for the daemon that keeps copies of its agents' files.
func (s *server) copyRoutes() {
	s.linkRoute("POST "+copies.Route+"{id}/hold", link.HandleStream(func(r *http.Request, w io.Writer) error {
		return s.Copies.Hold(r.Context(), r.PathValue("id"), w)
	}))
	s.linkRoute("POST "+copies.Route+"{id}/hold-next", link.HandleStream(func(r *http.Request, w io.Writer) error {
		return s.Copies.HoldNext(r.Context(), r.PathValue("id"), w)
	}))
	s.linkRoute("POST "+copies.Route+"{id}/refresh", link.Handle(func(r *http.Request, _ none) (none, error) {
		agent, err := s.trustedRecord(r.Context(), r.PathValue("id"))
		if err == nil {
			_, err = s.Agents.Refresh(r.Context(), agent.ID)
		}
		return none{}, err
	}))
}
