package server

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// linkRoute registers a route that only daemons call, from a pattern such as "POST /link/moves/{id}".
// It needs the owner's token. No answer is replayed, and only its handler limits the body.
func (s *server) linkRoute(pattern string, handler http.HandlerFunc) {
	s.linkRoutes.Handle(pattern, handler)
}

func ownerOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := requireOwner(r.Context()); err != nil {
			writeError(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) attachRoutes() {
	outdated := host.WatchProgram(s.Daemon.Home)
	var attached atomic.Int32
	s.linkRoute("GET "+link.AttachPath, link.HandleStream(func(r *http.Request, w io.Writer) error {
		others := attached.Add(1) - 1
		defer attached.Add(-1)
		about, err := s.describeToLink(r.Context(), outdated())
		if about.InUse = about.InUse || others > 0; err == nil {
			err = json.NewEncoder(w).Encode(about)
		}
		if err == nil {
			select {
			case <-r.Context().Done():
			case <-s.Done:
			}
		}
		return err
	}))
	s.linkRoute(link.Prefix, func(w http.ResponseWriter, r *http.Request) {
		writeError(w, api.Errorf(api.CodeVersionMismatch, "The daemon on the host is version %s, which cannot do that (%s %s). "+
			"It is replaced at the next connection that finds its turns and terminals ended.", api.Version, r.Method, r.URL.Path))
	})
}

func (s *server) describeToLink(ctx context.Context, outdated bool) (link.About, error) {
	about := link.About{
		Version: api.Version, Platform: host.Platform, Home: s.Daemon.Home, PID: s.Daemon.PID,
		Link: link.Version, Oldest: link.Oldest, Outdated: outdated,
	}
	err := s.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if about.ID, err = tx.DatabaseID(ctx); err != nil || !outdated {
			return err
		}
		all, err := tx.Agents(nil, "", math.MaxInt32)
		about.InUse = slices.ContainsFunc(all.Agents, s.Resident.NeedsDaemon)
		return err
	})
	return about, err
}
