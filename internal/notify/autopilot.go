package notify

import (
	"context"
	"fmt"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// endsRound reports whether an agent has only finished what autopilot asked of it, which is no news.
func endsRound(agent api.Agent) bool {
	return agent.Status == api.StatusDone && agent.Autopilot != nil && agent.Autopilot.State == api.AutopilotFixing
}

// outcomeOf leaves out a stop that has no error, which was the user's own doing or a merge.
func outcomeOf(pilot *api.Autopilot) string {
	if pilot == nil || pilot.Working() || (!pilot.On() && pilot.Error == nil) {
		return ""
	}
	return fmt.Sprint(pilot.StartedAt.UnixNano(), " ", pilot.State, " ", pilot.Rounds)
}

// followAutopilot tells of an outcome in the place of whatever was to be told of the turn that led to it.
func (n *Notifier) followAutopilot(ctx context.Context, agent api.Agent, now situation, changed, wasRead bool) {
	isNews := changed && now.outcome != "" && !now.setAside
	if changed || wasRead || now.setAside {
		n.withdraw(ctx, func(about news) bool { return about.agent.ID == agent.ID && (about.ofAutopilot || isNews) })
	}
	if !isNews {
		return
	}
	kind := api.NotifyNeedsYou
	if agent.Autopilot.On() {
		kind = api.NotifyDone
	}
	n.pending = append(n.pending, news{kind: kind, agent: agent, since: time.Now(), ofAutopilot: true})
}
