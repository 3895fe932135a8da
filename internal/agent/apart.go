package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// A subagent is apart when another daemon runs its parent. On a host it is then a top agent, held to the terms that it came with.
// A host keeps a stand-in for a subagent that has gone apart from a parent there.

// IsAway reports whether the agent is a stand-in.
func IsAway(agent api.Agent) bool { return hasLeft(agent) }

// Expected reports whether a subagent must still go somewhere, or come back, before its parent can judge its result.
func Expected(agent api.Agent) bool {
	return agent.Discarded == nil && (isHeld(agent) || IsAway(agent))
}

// TermsOf returns the terms of an agent that this daemon runs for another. Those of a move that failed, or of an earlier stay, do not count.
func TermsOf(agent api.Agent) *api.Terms {
	if !isLocal(agent) || agent.Terms == nil || agent.Terms.Epoch != agent.Epoch {
		return nil
	}
	return agent.Terms
}

// OnAnyHost drops an error about a harness that holds only for this machine.
func OnAnyHost(err error) error {
	if api.HasCode(err, api.CodeHarnessMissing) || api.HasCode(err, api.CodeHarnessLogin) {
		return nil
	}
	return err
}

// bindIfDue holds a new turn of a subagent that is meant for another host. One that the user has brought back here stays.
func (r *runner) bindIfDue() {
	if r.agent.Subagent == nil || r.agent.Subagent.Host == "" || r.agent.Parent == nil {
		return
	}
	due := r.agent.Epoch == 1
	if above, err := r.ancestors(); err == nil {
		if terms := TermsOf(above[len(above)-1]); terms != nil {
			due = !slices.Contains(terms.Here, r.agent.Subagent.Host)
		}
	}
	mark(&r.agent, func(s *api.Subagent) { s.Bound = due })
}

// Unbind ends the hold on one turn of a subagent without moving it. With a failure the turn ends unrun, and otherwise it runs here.
func (m *Manager) Unbind(ctx context.Context, id string, turn int, failure *api.Error) error {
	_, err := m.call(ctx, id, func(r *runner) error {
		if !r.agent.IsBound() || !RunsHere(r.agent) || r.agent.Turns != turn {
			return nil
		}
		if failure != nil {
			return r.request(func() error { return r.giveUpHeldTurn(failure) })
		}
		if err := r.request(func() error { mark(&r.agent, func(s *api.Subagent) { s.Bound = false }); return nil }); err != nil {
			return err
		}
		return r.wakeUp(ctx)
	})
	return err
}

// StopWithParent is Stop for a subagent whose work may be taken up again.
func (m *Manager) StopWithParent(ctx context.Context, id string) error {
	r, err := m.runner(ctx, id)
	if err != nil {
		return err
	}
	return m.stopTree(context.WithoutCancel(ctx), r, true)
}

// SetTerms holds an agent and its subagents to new terms. With resume, those that had paused at a share carry on if they can.
func (m *Manager) SetTerms(ctx context.Context, id string, terms api.Terms, resume bool) error {
	follow := func(r *runner) {
		r.followParent()
		if r.turn != nil {
			r.checkBudgetSoon()
		}
	}
	top, err := m.call(ctx, id, func(r *runner) error {
		if !RunsHere(r.agent) || r.agent.Epoch != terms.Epoch {
			return errElsewhere(r.agent)
		}
		r.agent.Terms = &terms
		follow(r)
		return r.save()
	})
	if err == nil {
		err = m.visit(ctx, id, m.Descendants, follow)
	}
	if err != nil || !resume {
		return err
	}
	under, err := m.Descendants(ctx, id)
	for _, a := range slices.Backward(append([]api.Agent{top.Agent}, under...)) {
		if PausedAtShare(a, terms) && RunsHere(a) {
			if _, failed := m.continueOne(ctx, a.ID); !isRefusal(failed) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}

// PausedAtShare reports whether one of these shares is what holds the agent.
func PausedAtShare(agent api.Agent, terms api.Terms) bool {
	held := agent.Pause
	return held != nil && held.Reason == api.PauseBudget && slices.ContainsFunc(terms.Shares, func(s api.Share) bool { return s.Of == held.BudgetOf })
}

// News is how a subagent stands on another host, for the daemon that has its stand-in.
type News struct {
	Status api.Status `json:"status"`
	Pause  *api.Pause `json:"pause,omitempty"`
	// Usage covers its own subagents too.
	Usage     api.Usage      `json:"usage"`
	Terms     *api.Terms     `json:"terms,omitempty"`
	Discarded *api.Discarded `json:"discarded,omitempty"`
}

// HearOf brings a stand-in up to date, and with it what the agents above have spent.
func (m *Manager) HearOf(ctx context.Context, id string, news News) error {
	under, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (api.Usage, error) { return tx.UsageUnder(id) })
	if err != nil {
		return err
	}
	_, err = m.Amend(ctx, id, func(a *api.Agent) error {
		if IsAway(*a) { // it may have come back meanwhile
			a.Status, a.Pause, a.Usage, a.Terms, a.Discarded = news.Status, news.Pause, news.Usage.Minus(under), news.Terms, news.Discarded
		}
		return nil
	})
	if err != nil {
		return err
	}
	return m.visit(ctx, id, m.Ancestors, (*runner).followTree)
}
