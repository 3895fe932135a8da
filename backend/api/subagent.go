package api

import "slices"

// MaxSubagentDepth is how many levels of subagents an agent may have under it.
const MaxSubagentDepth = 2

// Subagent is what sets an agent with a parent apart.
type Subagent struct {
	Depth      int    `json:"depth" doc:"1 for a child, 2 for a grandchild."`
	Shared     bool   `json:"shared,omitempty" doc:"It works in its parent's checkouts, and has no worktree of its own."`
	Definition string `json:"definition,omitempty" doc:"The name of the definition that it was started from."`
	Step       string `json:"step,omitempty" doc:"The step of its parent's plan that it carries out."`

	Permissions        Permissions `json:"permissions,omitempty" enum:"read-only,ask,edits,auto" doc:"What was asked for. It has as much of that as the agents above it have."`
	StoppedWithParent  bool        `json:"stoppedWithParent,omitempty" doc:"Stopping its parent cut its work short."`
	ArchivedWithParent bool        `json:"archivedWithParent,omitempty" doc:"It comes back when its parent is unarchived."`

	Host  string `json:"host,omitempty" doc:"The host that was asked for, if that is not its parent's. The turns that its parent gives it run there."`
	Bound bool   `json:"bound,omitempty" doc:"It is held until it has been taken to that host."`
}

// Shares reports whether the agent works in its parent's checkouts.
func (a Agent) Shares() bool { return a.Subagent != nil && a.Subagent.Shared }

// IsBound reports whether the agent is a subagent that must go to another host before it has a turn.
func (a Agent) IsBound() bool { return a.Subagent != nil && a.Subagent.Bound }

// IsStep reports whether the agent carries out a step of its parent's plan.
func (a Agent) IsStep() bool { return a.Subagent != nil && a.Subagent.Step != "" }

// OwnsWorktrees reports whether the agent works in worktrees that were made for it.
func (a Agent) OwnsWorktrees() bool {
	return !a.Shares() && slices.ContainsFunc(a.Checkouts, func(c Checkout) bool { return c.Kind == CheckoutWorktree })
}

// TreeUsage is what the agent and all its subagents have spent, which its budget bounds.
func (a Agent) TreeUsage() Usage {
	if a.SubagentUsage == nil {
		return a.Usage
	}
	return a.Usage.Plus(*a.SubagentUsage)
}

// Outstanding is work under an agent that keeps it from being done.
type Outstanding struct {
	Source   string `json:"source" doc:"plan, subagents or pull_request. More may appear."`
	Summary  string `json:"summary"`
	NeedsYou bool   `json:"needsYou,omitempty"`
	Failed   bool   `json:"failed,omitempty" doc:"Nothing more of it can run. The agent shows as failed, with the summary as its error."`
	Stopped  bool   `json:"stopped,omitempty" doc:"It was stopped unfinished. The agent shows as stopped."`
}

// OutstandingSubagents is the source for the subagents that are no plan's steps.
const OutstandingSubagents = "subagents"

// OutstandingPullRequest is the source for the pull requests that an agent's policy opens when it has finished.
const OutstandingPullRequest = "pull_request"

// CodeWorkFailed is the error of an agent whose own turn went well, but whose outstanding work failed.
const CodeWorkFailed Code = "work_failed"

// Status is what the work makes of its agent's.
func (o Outstanding) Status() Status {
	switch {
	case o.Stopped:
		return StatusStopped
	case o.Failed:
		return StatusFailed
	case o.NeedsYou:
		return StatusNeedsYou
	default:
		return StatusWaiting
	}
}
