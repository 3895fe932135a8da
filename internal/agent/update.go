package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Update changes the fields that are set. Archiving stops the agent and ends its harness.
func (m *Manager) Update(ctx context.Context, id string, update api.UpdateAgent) (api.AgentState, error) {
	if update.Title != nil {
		title, err := checkTitle(*update.Title)
		if err != nil {
			return api.AgentState{}, err
		}
		update.Title = &title
	}
	archiving := update.Archived != nil && *update.Archived
	if archiving {
		if _, err := m.Stop(ctx, id); err != nil {
			return api.AgentState{}, err
		}
	}
	return m.call(ctx, id, func(r *runner) error {
		if archiving && r.turn != nil {
			return api.Errorf(api.CodeBusy, "The agent has just been given another turn. Stop it, then archive it.")
		}
		err := r.request(func() error {
			if r.agent.Archived && update.Archived != nil && !archiving {
				r.write(r.relistWorkspace)
			}
			applyUpdate(&r.agent, update)
			return nil
		})
		if err != nil {
			return err
		}
		if archiving {
			r.endProcesses()
			r.survey.due = nil // its workspace, and the trust that git needs, can now be removed
		}
		if update.Permissions != nil {
			r.rejudgeApprovals()
		}
		return r.save()
	})
}

// relistWorkspace brings back, untrusted, a workspace that was removed while the agent was archived.
func (r *runner) relistWorkspace(tx *store.Tx) error {
	workspace, err := tx.Workspace(r.agent.Workspace)
	if err != nil || workspace.Trusted {
		return err
	}
	return tx.PutWorkspace(workspace)
}

func applyUpdate(agent *api.Agent, update api.UpdateAgent) {
	setIfGiven(&agent.Title, update.Title)
	setIfGiven(&agent.Model, update.Model)
	setIfGiven(&agent.Permissions, update.Permissions)
	setIfGiven(&agent.Pinned, update.Pinned)
	setIfGiven(&agent.Archived, update.Archived)
	setIfGiven(&agent.Unread, update.Unread)
	setIfGiven(&agent.Settled, update.Settled)
}

func setIfGiven[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
