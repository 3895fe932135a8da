package agent

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// An agent that is to open pull requests when it finishes is not done until it has. That work is stored with the
// finish as outstanding, so each finish has it once, whatever restarts or moves come between. Another package does it.

var publishing = api.Outstanding{Source: api.OutstandingPullRequest, Summary: "Opening a pull request once its checks have run"}

// OwesPullRequests reports whether an agent has finished, and only its pull requests are left to open.
func OwesPullRequests(agent api.Agent) bool {
	return slices.ContainsFunc(agent.Outstanding, func(work api.Outstanding) bool { return work.Source == api.OutstandingPullRequest })
}

// MayPublish reports whether an agent's mode and permissions let its work be pushed without a click.
func MayPublish(agent api.Agent) bool {
	return agent.Parent == nil && agent.Subagent == nil && !isUnpicked(agent) &&
		agent.Permissions != api.PermissionsReadOnly && agent.Mode != api.ModePlan && agent.Mode != api.ModeAsk
}

func isUnpicked(agent api.Agent) bool { return agent.Candidate != nil && !agent.Candidate.Picked }

func publishesWhenFinished(agent api.Agent) bool {
	piloted := agent.Autopilot.On() // which pushes for itself
	return agent.PullRequestPolicy != nil && agent.PullRequestPolicy.WhenFinished && MayPublish(agent) && !piloted && !agent.Archived && agent.Discarded == nil
}

func hasWorkToPublish(agent api.Agent) bool {
	return slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Changes.Files > 0 || c.Changes.Error != nil }) ||
		slices.ContainsFunc(agent.PullRequests, func(link api.PullRequestLink) bool { return link.State == api.PullRequestOpen })
}

// forgoPublishing drops what a finish left to do, once the agent is stopped or has more work. Its next finish brings that back.
func (r *runner) forgoPublishing() {
	if a := &r.agent; OwesPullRequests(*a) && (len(a.Outstanding) > 1 || !publishesWhenFinished(*a) || !a.Overseeing && a.Pause == nil && a.Status != api.StatusDone) {
		SetOutstanding(a, api.Outstanding{Source: api.OutstandingPullRequest})
	}
}

// publishIfFinished comes after the agent's status is settled for a save.
func (r *runner) publishIfFinished() {
	a, was := &r.agent, r.saved
	worked := was.Overseeing || (was.InTurn() || was.Pause != nil) && r.unprompted != a.Turns
	picked := isUnpicked(was) && !isUnpicked(*a)
	if a.Status == api.StatusDone && (worked || picked) && !OwesPullRequests(was) && publishesWhenFinished(*a) && hasWorkToPublish(*a) {
		SetOutstanding(a, publishing)
		r.showOutstanding()
	}
}
