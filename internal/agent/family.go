package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

var errUnwritten = api.Errorf(api.CodeInternal, "UNWRITTEN")

// Birth is what other packages may add to the start of an agent.
type Birth struct {
	// ID is chosen by a caller that records it first. By default it is new.
	ID string
	// Parent makes it a subagent, in worktrees that start from the parent's files as they are now.
	Parent string
	// Shared puts a subagent in its parent's checkouts instead.
	Shared bool
	// Like starts its worktrees from the same commits and files that this agent started from.
	Like string
	// Briefing is told to its harness before the first prompt, and not shown.
	Briefing string
	// NoTurn records the prompt, and starts no harness until the next message.
	NoTurn bool
	// Prepare sets fields before the agent is first saved, and Write runs in that transaction.
	Prepare func(*api.Agent)
	Write   func(*store.Tx, api.Agent) error
}

// StartAs is Start with a Birth.
func (m *Manager) StartAs(_ context.Context, _ api.StartAgent, _ Birth) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}

// Children lists an agent's subagents, oldest first.
func (m *Manager) Children(_ context.Context, _ string) ([]api.Agent, error) {
	return nil, errUnwritten
}

// Yield gives up a turn's slot, and lets operations into its checkouts, while wait runs.
func (m *Manager) Yield(_ context.Context, _ string, _ func() error) error { return errUnwritten }

// Tell shows a notice in an agent's conversation and briefs its harness before the next prompt. It starts no turn.
func (m *Manager) Tell(_ context.Context, _, _, _ string, _ ...func(*store.Tx) error) error {
	return errUnwritten
}

// SetOutstanding is for use in Amend. It replaces the work from one source, or removes it if summary is empty.
func SetOutstanding(_ *api.Agent, _ api.Outstanding) {}
