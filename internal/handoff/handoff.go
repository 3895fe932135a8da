// Package handoff moves an agent, with its changes and conversation, from the main checkout into a worktree and back.
//
// A move is one operation over all the agent's roots. The worktrees are made first, and are compared with the
// main checkouts before anything there changes. A file that may hold anyone else's work is left where it is.
package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Mover moves agents whose workspace the caller has found to be trusted.
type Mover struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
}

// record is what a move, in either direction, remembers for its reverse.
type record struct {
	// Back is set for a move from the worktrees to the main checkouts.
	Back bool `json:"back,omitempty"`
	// InMain and InWorktrees are the agent's checkouts on each side.
	InMain      []api.Checkout `json:"inMain"`
	InWorktrees []api.Checkout `json:"inWorktrees"`
	// Repositories follows the order of worktree.OpenAll.
	Repositories []repository `json:"repositories"`

	// The rest is set only for a move back.
	Turns    int      `json:"turns,omitempty"`
	Trashed  []rename `json:"trashed,omitempty"` // the agent's folder, then git's entries
	TornDown bool     `json:"tornDown,omitempty"`
}

type repository struct {
	// Branch is the one that the move made, and where it began.
	Branch  git.Head       `json:"branch"`
	Staging []stagedChange `json:"staging,omitempty"`

	// After a move back, Merged is a commit of the main checkout's files, and Head is the worktree's. If that is Branch, it was deleted.
	Merged string   `json:"merged,omitempty"`
	Head   git.Head `json:"head,omitzero"`
}

type rename struct {
	From oplog.Name `json:"from"`
	To   oplog.Name `json:"to"`
}

// Move takes an agent out of the main checkout. A turn that is running carries on in the worktree.
func (m Mover) Move(ctx context.Context, a api.Agent, request api.Move) (*api.Operation, error) {
	if a.Promotion != nil {
		return nil, api.Errorf(api.CodeRefused, "The agent %q is promoted, and still has its worktree. Demote it to send it back there: `spinney demote %s`.", a.Title, a.ID)
	}
	if inWorktrees(a) {
		return nil, api.Errorf(api.CodeRefused, "The agent %q already works in a worktree, at %s.", a.Title, a.Checkouts[0].Path)
	}
	return m.leave(ctx, a, request, "")
}

// Undo reverses a move in either direction, and keeps what was done since.
func (m Mover) Undo(ctx context.Context, a api.Agent, target api.Operation) (*api.Operation, error) {
	var rec record
	if err := m.Operations.Details(ctx, target.ID, &rec); err != nil {
		return nil, err
	}
	switch {
	case a.Promotion != nil:
		return nil, api.Errorf(api.CodeRefused, "Nothing was undone, because the agent %q has been promoted since. Demote it, and try again.", a.Title)
	case rec.Back == inWorktrees(a):
		return nil, api.Errorf(api.CodeRefused, "Nothing was undone, because the agent %q has moved again since. Undo that move instead.", a.Title)
	case rec.Back:
		return m.leaveAgain(ctx, a, target.ID, rec)
	default:
		return m.comeBack(ctx, a, target.ID, rec)
	}
}

func inWorktrees(a api.Agent) bool {
	return slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Kind == api.CheckoutWorktree })
}

// run carries out one operation while the agent is paused. The draft's first checkouts are the main ones, in the order of opened.
func (m Mover) run(ctx context.Context, a api.Agent, opened []worktree.Opened, spec oplog.Spec, plan func(*oplog.Draft, api.Agent) error) (*api.Operation, error) {
	spec.Kind, spec.Agent, spec.Summary = api.OperationMove, a.ID, fmt.Sprintf("Move %q to a worktree", a.Title)
	var worktrees []*git.Repo
	for _, c := range opened {
		if err := c.Main.RequireSettled(); err != nil { // known before the turn is stopped for nothing
			return nil, err
		}
		if spec.Writes = append(spec.Writes, c.Main); c.Repo != c.Main {
			worktrees = append(worktrees, c.Repo)
		}
	}
	spec.Writes = append(spec.Writes, worktrees...)
	resume, err := m.Agents.Suspend(ctx, a.ID)
	if err != nil {
		return nil, err
	}
	defer resume()
	return m.Operations.Run(ctx, spec, func(d *oplog.Draft) error {
		now, err := m.Agents.Get(ctx, a.ID)
		if err != nil {
			return err
		}
		if now.Agent.Discarded != nil || !slices.EqualFunc(now.Agent.Checkouts, a.Checkouts, func(a, b api.Checkout) bool { return a.Path == b.Path }) {
			return api.Errorf(api.CodeBusy, "The agent has just been moved or discarded, so nothing was changed.")
		}
		for i, c := range opened {
			d.Checkouts[i].Root = c.Root
		}
		if err := m.requireNoTenant(ctx, opened); err != nil {
			return err
		}
		return plan(d, now.Agent)
	})
}

// requireNoTenant refuses while the files in a main checkout are a promoted agent's, and the user's are parked.
func (m Mover) requireNoTenant(ctx context.Context, opened []worktree.Opened) error {
	promoted, err := store.Get(ctx, m.Store, (*store.Tx).PromotedAgents)
	for _, tenant := range promoted {
		for _, root := range tenant.Promotion.Roots {
			if top, _ := git.FindTop(root.Root); slices.ContainsFunc(opened, func(c worktree.Opened) bool { return c.Main.Top == top }) {
				return api.Errorf(api.CodeRefused, "The agent %q is promoted in %s, so nothing was changed. Run `spinney demote %s` first.", tenant.Title, top, tenant.ID)
			}
		}
	}
	return err
}

// place plans the agent's switch of checkouts, and tells it and the user.
func place(d *oplog.Draft, a api.Agent, checkouts []api.Checkout, notice string) {
	briefing := []string{"You have been moved, with your changes. Paths from earlier in this conversation are out of date."}
	for i, c := range checkouts {
		if !c.NotIsolated {
			briefing = append(briefing, fmt.Sprintf("Work in %q now, and leave %q alone.", c.Path, a.Checkouts[i].Path))
		}
	}
	d.ChangeAgent(oplog.AgentChange{
		Agent: a.ID, Placement: &oplog.Placement{Checkouts: checkouts},
		Notice: strings.Join(append([]string{notice}, d.Warnings()...), " "), Briefing: strings.Join(briefing, " "),
	}, oplog.AgentChange{})
}
