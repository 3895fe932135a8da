// Package promotion lends the user's main checkout to an agent, and gives it back.
//
// A promote parks the user's branch, files and index in its operation's journal, and makes the main checkout a copy of
// the agent's worktree, which stays where it is on a detached HEAD. A demote carries what was edited meanwhile to the
// worktree, and restores what was parked. Each is one operation over all roots and all the agents that it moves.
package promotion

import (
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// Agents stops an agent's turn for as long as it is being moved.
type Agents interface {
	Suspend(ctx context.Context, id string) (resume func(), err error)
}

// Promoter promotes and demotes. Its methods take an agent's whole ID.
type Promoter struct {
	Store  *store.Store
	Log    *oplog.Log
	Agents Agents
}

// Promote brings an agent into the main checkout, and demotes any that is there. It does nothing for one that is promoted.
func (p Promoter) Promote(ctx context.Context, id string) (*api.Operation, error) {
	agent, err := p.agent(ctx, id)
	if err != nil || agent.Promotion != nil {
		return nil, err
	}
	return p.run(ctx, request{
		spec:     oplog.Spec{Kind: api.OperationPromote, Agent: id, Summary: fmt.Sprintf("Promote %q", agent.Title)},
		arriving: []string{id},
	})
}

// Demote returns an agent to its worktrees. Unless forced, it fails with CodeBranchSwitched if a main checkout has left the agent's branch.
func (p Promoter) Demote(ctx context.Context, id string, force bool) (*api.Operation, error) {
	agent, err := p.agent(ctx, id)
	if err != nil {
		return nil, err
	}
	return p.run(ctx, request{
		spec:    oplog.Spec{Kind: api.OperationDemote, Agent: id, Summary: fmt.Sprintf("Demote %q", agent.Title)},
		leaving: []string{id}, force: force,
	})
}

// Undo demotes the agents that an operation promoted, and promotes those that it demoted.
func (p Promoter) Undo(ctx context.Context, target api.Operation) (*api.Operation, error) {
	var done outcome
	if err := p.Log.Details(ctx, target.ID, &done); err != nil {
		return nil, err
	}
	spec := oplog.Spec{Kind: api.OperationDemote, Agent: target.Agent, Undoes: target.ID}
	if len(done.Left) > 0 {
		spec.Kind = api.OperationPromote
	}
	return p.run(ctx, request{spec: spec, arriving: done.Left, leaving: done.Arrived, undoes: done})
}

// request names the agents to move.
type request struct {
	spec              oplog.Spec
	arriving, leaving []string
	force             bool
	undoes            outcome
}

// outcome is what an operation remembers for its undo.
type outcome struct {
	Arrived []string `json:"arrived"`
	Left    []string `json:"left"`
	// Returned describes each worktree as a demote left it, by its top folder.
	Returned map[string]returned `json:"returned"`
}

type returned struct {
	Tree    string `json:"tree"`
	Commit  string `json:"commit"`
	Staging string `json:"staging"`
}

func (p Promoter) run(ctx context.Context, r request) (*api.Operation, error) {
	x, err := p.prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := x.reviveWorktrees(ctx); err != nil {
		return nil, err
	}
	if err := x.open(ctx); err != nil {
		return nil, err
	}
	for _, mover := range x.movers() {
		resume, err := p.Agents.Suspend(ctx, mover.ID)
		if err != nil {
			return nil, err
		}
		defer resume()
	}
	r.spec.Writes = x.repos()
	return p.Log.Run(ctx, r.spec, func(d *oplog.Draft) error { return x.plan(ctx, d) })
}

func (p Promoter) agent(ctx context.Context, id string) (api.Agent, error) {
	return store.Get(ctx, p.Store, func(tx *store.Tx) (api.Agent, error) { return tx.Agent(id) })
}
