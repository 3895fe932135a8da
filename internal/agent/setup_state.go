package agent

import (
	"context"
	"net/http"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// setupState is a runner's side of setting up its worktrees.
type setupState struct {
	item   *api.Item
	answer chan<- api.SetupAction // set while setup holds the agent
	// leftovers end what finished setups left in the background.
	leftovers []func()
}

// AnswerSetup approves, retries or skips the setup that holds an agent.
func (m *Manager) AnswerSetup(ctx context.Context, id string, action api.SetupAction) (api.AgentState, error) {
	if state, remote, err := m.there(ctx, id, http.MethodPost, "/setup", api.AnswerSetup{Action: action}); remote {
		return state, err
	}
	return m.call(ctx, id, func(r *runner) error {
		if r.setup.answer == nil {
			return api.Errorf(api.CodeRefused, "The agent is not waiting on its worktree's setup.")
		}
		switch state := r.setup.item.Setup.State; {
		case state == api.SetupFailed && action == api.SetupApprove:
			return api.Errorf(api.CodeRefused, "The setup has failed, so there is nothing to approve. Retry it, or continue without it.")
		case state == api.SetupUnapproved && action == api.SetupRetry:
			return api.Errorf(api.CodeRefused, "The setup's commands are not approved. Approve them, or continue without them.")
		case action == api.SetupSkip && r.setup.item.Setup.Required != "":
			return api.Errorf(api.CodeRefused, "The agent cannot go on without these. %s", r.setup.item.Setup.Required)
		}
		err := r.request(func() error {
			r.agent.Status, r.agent.Activity, r.agent.Error = api.StatusStarting, "Starting", nil
			return nil
		})
		if err == nil {
			r.setup.answer <- action
			r.setup.answer = nil
		}
		return err
	})
}

// abandonSetup settles a setup whose turn has ended.
func (r *runner) abandonSetup() {
	if item := r.setup.item; item != nil && item.Unsettled() {
		r.transcript.abandon(item)
	}
	r.setup.item, r.setup.answer = nil, nil
}

// endProcesses ends all that runs for an agent between turns, without waiting.
func (r *runner) endProcesses() { r.endAll(&r.helpers, r.whyTerminalsEnd()) }

func (r *runner) endAll(ending *sync.WaitGroup, reason string) {
	r.endTerminals(ending, reason)
	r.endSession(ending)
	ending.Go(r.m.desktops.Release(r.id))
	for _, end := range r.setup.leftovers {
		ending.Go(end)
	}
	r.setup.leftovers = nil
}
