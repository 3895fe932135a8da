// Package bestof gives one task to several agents, sets their results side by side, and keeps the one that the user picks.
//
// The candidates start from the same files, all or none. A pick is one operation, and nothing is ever merged here.
package bestof

import (
	"context"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/evidence"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what Contests works with.
type Options struct {
	Store     *store.Store
	Agents    *agent.Manager
	Cleaner   *cleanup.Cleaner
	Harnesses agent.Harnesses
	Settings  func() (settings.Settings, error)
	Hosts     Hosts
}

// Hosts takes candidates to other hosts.
type Hosts interface {
	// Resolve returns the host that a name stands for.
	Resolve(ctx context.Context, name string) (string, error)
	// Hold has an agent that is started with what it returns go to the request's host before its first turn.
	Hold(ctx context.Context, request api.StartAgent, birth agent.Birth) (api.StartAgent, agent.Birth, error)
}

// Contests is the way to every best-of-N. Its methods name one by any candidate's ID, or a prefix of it.
type Contests struct {
	Options
	// picking is held from reading which candidate is picked until that has been changed.
	picking sync.Mutex
}

// New returns Contests, which keep no state outside the store.
func New(opts Options) *Contests { return &Contests{Options: opts} }

// Get sets an agent beside the other candidates for its task. It runs no git.
func (c *Contests) Get(ctx context.Context, id string) (api.BestOf, error) {
	return store.Get(ctx, c.Store, func(tx *store.Tx) (contest api.BestOf, err error) {
		named, all, err := candidatesOf(ctx, tx, id)
		if err != nil {
			return contest, err
		}
		contest.Group = named.Candidate.Group
		for _, candidate := range all {
			stated, err := evidence.StatedBy(ctx, tx, candidate)
			if err != nil {
				return contest, err
			}
			contest.Candidates = append(contest.Candidates, api.CandidateResult{Agent: candidate, Stated: stated})
		}
		if winner := picked(all); winner != "" {
			if contest.Pick, err = tx.LatestPickID(ctx, winner); err != nil {
				return contest, err
			}
		}
		contest.Cursor, err = tx.Cursor()
		return contest, err
	})
}

// candidatesOf returns an agent, and all the candidates for its task in their order.
func candidatesOf(ctx context.Context, tx *store.Tx, id string) (named api.Agent, all []api.Agent, err error) {
	if named, err = tx.Agent(id); err != nil {
		return named, nil, err
	}
	if named.Candidate == nil {
		return named, nil, api.Errorf(api.CodeInvalid, "The agent %q is not a candidate in a best-of-N. Start one with `spinney best-of-n`.", named.Title)
	}
	ids, err := tx.CandidateIDs(ctx, named.Candidate.Group)
	if err != nil {
		return named, nil, err
	}
	all = make([]api.Agent, len(ids))
	for i, id := range ids {
		if all[i], err = tx.Agent(id); err != nil {
			return named, nil, err
		}
	}
	return named, all, nil
}

func (c *Contests) candidates(ctx context.Context, id string) (named api.Agent, all []api.Agent, err error) {
	err = c.Store.Read(ctx, func(tx *store.Tx) (err error) {
		named, all, err = candidatesOf(ctx, tx, id)
		return err
	})
	return named, all, err
}

// picked returns the ID of the candidate that is picked, or "".
func picked(all []api.Agent) string {
	if i := slices.IndexFunc(all, func(a api.Agent) bool { return a.Candidate.Picked }); i >= 0 {
		return all[i].ID
	}
	return ""
}
