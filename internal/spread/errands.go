package spread

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/subagent"
)

// maxErrandRounds keeps a host that never runs out of errands from keeping this daemon busy.
const maxErrandRounds = 5

var errEndlessErrands = errors.New("the host has ever more errands")

func (s *Spreader) runErrandsSoon(site host.Site) {
	s.jobs.due("errands "+keyOf(site), func(ctx context.Context) error { return s.runErrands(ctx, site) })
}

// runErrands answers all that a site's agents want of relatives elsewhere, in order, and runs none twice.
func (s *Spreader) runErrands(ctx context.Context, site host.Site) error {
	lock, _ := s.errands.LoadOrStore(site, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	l := s.Fleet.Current(site)
	if l == nil {
		return nil
	}
	for round := range maxErrandRounds {
		errands, err := link.Call[[]subagent.Errand](ctx, l, http.MethodGet, errandsPath, nil)
		if err != nil || len(errands) == 0 && round == 0 {
			return err
		}
		if len(errands) == 0 {
			return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.ForgetTreeRequestsDone(ctx, keyOf(site)) })
		}
		if err := s.Mirror.CatchUp(ctx, site); err != nil { // an errand may be the first that is heard of a new subagent
			return err
		}
		for _, errand := range errands[:min(len(errands), maxErrands)] {
			if !agent.IsID(errand.ID) {
				return api.Errorf(api.CodeHostFailed, "%s sent a request that is not valid.", site.Host)
			}
			text, failure := s.runErrand(ctx, site, errand)
			if ctx.Err() != nil || errand.Lasts() && (api.HasCode(failure, api.CodeUnavailable) || api.HasCode(failure, api.CodeInternal)) {
				return errors.Join(failure, ctx.Err())
			}
			given := answer{Text: text}
			if failure != nil {
				given.Error = api.AsError(failure)
			}
			if _, err := link.Call[struct{}](ctx, l, http.MethodPost, errandsPath+"/"+errand.ID, given); err != nil {
				return err
			}
		}
	}
	return errEndlessErrands
}

// runErrand lets a site speak only for the agents that it runs.
func (s *Spreader) runErrand(ctx context.Context, site host.Site, errand subagent.Errand) (string, error) {
	key := db.TreeRequestIsDoneParams{Site: keyOf(site), ID: errand.ID}
	done, err := store.Get(ctx, s.Store, func(tx *store.Tx) (int64, error) { return tx.TreeRequestIsDone(ctx, key) })
	if done > 0 || err != nil {
		return "It was done, but the answer was lost on the way.", err
	}
	from, err := s.Agents.Get(ctx, errand.From)
	if err != nil && !api.HasCode(err, api.CodeNotFound) {
		return "", err
	}
	if from.Agent.ID != errand.From || siteOf(from.Agent) != site || from.Agent.Discarded != nil {
		return "", api.Errorf(api.CodeForbidden, "The request is from an agent that this host does not run.")
	}
	return s.Subagents.RunErrand(ctx, from.Agent, errand, func(tx *store.Tx) error {
		return tx.MarkTreeRequestDone(ctx, db.MarkTreeRequestDoneParams(key))
	})
}
