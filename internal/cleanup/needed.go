package cleanup

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// busyInParallel reports whether an agent that is between turns still has work going on for it.
func busyInParallel(agent api.Agent) bool {
	landing := agent.Landing != nil && agent.Landing.State.Pending()
	return landing || api.VerdictOf(agent.Checks) == api.VerdictPending || hasWorkUnder(agent)
}

func hasWorkUnder(agent api.Agent) bool {
	return !agent.Archived && (len(agent.Outstanding) > 0 || (agent.Plan != nil && agent.Plan.State != api.PlanDone))
}

// whyNeeded says which other agents need one's worktrees, or is empty.
func whyNeeded(agent api.Agent, agents []api.Agent) string {
	byID := func(id string) api.Agent {
		return agents[slices.IndexFunc(agents, func(a api.Agent) bool { return a.ID == id })]
	}
	for _, other := range agents {
		for below := other; below.Parent != nil; below = byID(*below.Parent) {
			if *below.Parent == agent.ID && (goesOn(other) || holdsUnmerged(other)) {
				return "Its subagents have work to give it."
			}
		}
	}
	if agent.Parent != nil && !agent.Archived && !agent.Settled && goesOn(byID(*agent.Parent)) {
		return "Its parent has yet to take its work."
	}
	if agent.Candidate != nil && !agent.Archived && !agent.Settled && !slices.ContainsFunc(agents, func(other api.Agent) bool {
		return other.Candidate != nil && other.Candidate.Group == agent.Candidate.Group && other.Candidate.Picked
	}) {
		return "It is a candidate, and none has been picked."
	}
	return ""
}

func goesOn(agent api.Agent) bool {
	unfinished := agent.Pause != nil || (agent.Status == api.StatusInterrupted && !agent.Settled)
	return !agent.Archived && agent.Discarded == nil && (agent.InTurn() || unfinished || hasWorkUnder(agent))
}

func holdsUnmerged(subagent api.Agent) bool {
	changed := slices.ContainsFunc(subagent.Checkouts, func(c api.Checkout) bool { return c.Changes.Files > 0 })
	return changed && subagent.OwnsWorktrees() && !subagent.Settled && !subagent.Archived && subagent.Discarded == nil
}
