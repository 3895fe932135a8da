package autopilot

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/pullrequest"
)

// Fix gives the agent the failed CI, the open threads, the requests for changes and the conflict of one root's pull request, or of
// all, as its next turn. Nothing is pushed or posted afterwards, and nothing counts as handled.
func (p *Pilot) Fix(ctx context.Context, a api.Agent, only string) (api.AgentState, error) {
	if a.Autopilot.On() {
		return api.AgentState{}, api.Errorf(api.CodeRefused, "Autopilot is on, and gives the agent all that by itself. Stop it to take over.")
	}
	if err := p.opts.Agents.CheckReadsMessages(a); err != nil { // before any marker is written
		return api.AgentState{}, err
	}
	roots, err := p.rootsToFix(ctx, a, only)
	if err != nil {
		return api.AgentState{}, err
	}
	var b brief
	for _, r := range roots {
		r.head = r.pr.HeadCommit // the user can see whether there is something to push first
		n := newsOf(r, progress{})
		n.remarks = slices.DeleteFunc(n.remarks, func(about remark) bool { return about.thread == nil && about.verdict != api.ReviewChangesRequested })
		b.news = append(b.news, n)
	}
	if err := p.complete(ctx, a, &b); err != nil {
		return api.AgentState{}, err
	}
	merged, err := p.mergeBases(ctx, a, roots, &b)
	if err != nil {
		return api.AgentState{}, err
	}
	if b.isEmpty() && merged != nil {
		return p.opts.Agents.Get(ctx, a.ID)
	} else if b.isEmpty() {
		return api.AgentState{}, api.Errorf(api.CodeRefused, "There is nothing to send: no failed CI, no conflict, and no open thread or request for changes by anyone with write access.")
	}
	var writes []agent.WithMessage
	if merged != nil {
		writes = append(writes, agent.About(a.ID, merged))
	}
	return p.opts.Agents.Send(context.WithoutCancel(ctx), a.ID, api.SendMessage{Text: b.fixPrompt()}, writes...)
}

func (p *Pilot) rootsToFix(ctx context.Context, a api.Agent, only string) ([]root, error) {
	if only != "" {
		target, err := p.opts.Pulls.Target(ctx, a, only)
		if err != nil {
			return nil, err
		}
		a.PullRequests = slices.DeleteFunc(slices.Clone(a.PullRequests), func(link api.PullRequestLink) bool { return link.Root != target.Root })
	}
	roots, err := p.readRoots(ctx, a, record{}, writers{})
	if roots = (situation{roots: roots}).open(); err == nil && len(roots) == 0 {
		err = api.Errorf(api.CodeRefused, "The agent has no open pull request. Open one with `spinney pr %s`.", a.ID)
	}
	return roots, err
}

// mergeBases adds the conflicts to a brief, those left from an earlier merge too, and returns the last operation that it ran.
func (p *Pilot) mergeBases(ctx context.Context, a api.Agent, roots []root, b *brief) (merged *api.Operation, err error) {
	if _, b.conflicts, err = findConflicts(ctx, a, roots); err != nil || b.conflicts != "" {
		return nil, err
	}
	for _, r := range roots {
		if r.pr.Mergeable != api.MergeConflict {
			continue
		}
		result, err := p.opts.Pulls.BringUnasked(ctx, a, r.path, pullrequest.FromBase)
		if err != nil {
			return nil, err
		}
		if result.Operation == nil {
			continue
		}
		state, err := p.opts.Agents.Get(ctx, a.ID) // its base has moved
		if err != nil {
			return nil, err
		}
		a, merged = state.Agent, result.Operation
	}
	if merged != nil {
		_, b.conflicts, err = findConflicts(ctx, a, roots)
	}
	return merged, err
}
