package agent

import (
	"context"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

// approval is a request that a harness is waiting on.
type approval struct {
	item    *api.Item // nil unless the user is asked
	decided chan api.Decision
}

// Answer approves or denies an open approval. The first answer wins.
func (m *Manager) Answer(ctx context.Context, id string, number int, decision api.Decision) (api.AgentState, error) {
	return m.call(ctx, id, func(r *runner) error {
		a := r.approvals[number]
		if a == nil {
			return r.whyNotOpen(ctx, number)
		}
		// Prove that the database takes writes before the harness acts on the answer.
		if err := r.save(); err != nil {
			return err
		}
		r.decide(a, decision)
		return r.save()
	})
}

func (r *runner) whyNotOpen(ctx context.Context, number int) error {
	if err := r.save(); err != nil {
		return err
	}
	items, err := store.Get(ctx, r.m.opts.Store, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(r.id, number, number) })
	if err != nil {
		return err
	}
	if len(items) == 0 || items[0].Approval == nil {
		return api.Errorf(api.CodeNotFound, "Item %d of agent %s is not an approval.", number, r.id)
	}
	return api.Errorf(api.CodeRefused, "That request was already %s.", items[0].Approval.Decision)
}

func (r *runner) openApproval(a *approval, tool api.Tool) {
	decision, reason := harness.Judge(r.agent.Permissions, tool, pathsOf(r.agent))
	stopping := r.turn != nil && r.turn.ctx.Err() != nil
	switch {
	case stopping:
		a.decided <- api.DecisionCancelled
		return
	case decision == api.DecisionApproved:
		a.decided <- decision
		return
	case decision == api.DecisionOpen && r.turn == nil:
		decision, reason = api.DecisionDenied, "It asked between turns. Send a message to let it ask again."
	}
	item := r.transcript.add(api.Item{Kind: api.ItemApproval, Tool: inline(tool), Approval: &api.Approval{Decision: decision, Reason: reason}})
	if decision != api.DecisionOpen {
		a.decided <- decision
		return
	}
	a.item, r.approvals[item.Number] = item, a
	r.showApprovals()
}

func (r *runner) decide(a *approval, decision api.Decision) {
	a.item.Approval.Decision = decision
	r.transcript.edited(a.item)
	delete(r.approvals, a.item.Number)
	a.decided <- decision
	r.showApprovals()
}

func (r *runner) cancelApproval(a *approval) {
	if a.item != nil && r.approvals[a.item.Number] == a {
		r.decide(a, api.DecisionCancelled)
	}
}

// rejudgeApprovals answers the open requests that a new permission mode no longer asks about.
func (r *runner) rejudgeApprovals() {
	for _, a := range r.openApprovals() {
		decision, reason := harness.Judge(r.agent.Permissions, *a.item.Tool, pathsOf(r.agent))
		if decision != api.DecisionOpen {
			a.item.Approval.Reason = reason
			r.decide(a, decision)
		}
	}
}

// openApprovals returns the unanswered requests, oldest first.
func (r *runner) openApprovals() []*approval {
	return slices.SortedFunc(maps.Values(r.approvals), func(a, b *approval) int { return a.item.Number - b.item.Number })
}

func (r *runner) showApprovals() {
	if open := r.openApprovals(); len(open) > 0 {
		r.agent.Status, r.agent.Activity = api.StatusNeedsYou, describeWanted(*open[0].item.Tool)
	} else {
		r.agent.Status, r.agent.Activity = api.StatusWorking, "Working"
	}
}

func (s sink) Approve(ctx context.Context, call harness.ToolCall) harness.Verdict {
	a := &approval{decided: make(chan api.Decision, 1)}
	s.r.post(func() { s.r.openApproval(a, call.Tool) })
	select {
	case decision := <-a.decided:
		return harness.Verdict{Decision: decision}
	case <-ctx.Done():
		s.r.post(func() { s.r.cancelApproval(a) })
	case <-s.r.quit:
	}
	return harness.Verdict{Decision: api.DecisionCancelled}
}
