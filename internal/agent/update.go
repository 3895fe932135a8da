package agent

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Update changes the fields that are set. Archiving stops the agent and ends its harness, and does the same for its subagents.
func (m *Manager) Update(ctx context.Context, id string, update api.UpdateAgent) (api.AgentState, error) {
	return m.update(ctx, id, update, false)
}

func (m *Manager) update(ctx context.Context, id string, update api.UpdateAgent, withParent bool) (api.AgentState, error) {
	state, err := m.updateOne(ctx, id, update, withParent)
	if err == nil && update.Archived != nil {
		err = m.archiveUnder(context.WithoutCancel(ctx), state.Agent.ID, *update.Archived)
	}
	if err == nil && (update.Permissions != nil || update.Mode != nil) {
		err = m.visit(ctx, id, m.Descendants, (*runner).followParent)
	}
	if err == nil && update.Budget != nil {
		err = m.visit(ctx, id, m.Descendants, (*runner).checkBudgetSoon)
	}
	return state, err
}

func (m *Manager) updateOne(ctx context.Context, id string, update api.UpdateAgent, withParent bool) (api.AgentState, error) {
	if update.Title != nil {
		title, err := checkTitle(*update.Title)
		if err != nil {
			return api.AgentState{}, err
		}
		update.Title = &title
	}
	if update.Mode != nil {
		if err := checkMode(*update.Mode); err != nil {
			return api.AgentState{}, err
		}
	}
	update, err := m.updateThere(ctx, id, update)
	if err != nil {
		return api.AgentState{}, err
	}
	if update.Harness != nil {
		if err := m.opts.Harnesses.Check(ctx, *update.Harness); err != nil {
			return api.AgentState{}, err
		}
	}
	archiving := update.Archived != nil && *update.Archived
	if archiving {
		if _, err := m.Stop(ctx, id); err != nil {
			return api.AgentState{}, err
		}
	}
	return m.call(ctx, id, func(r *runner) error {
		if r.agent.Moving != nil && (changesWork(update) || (archiving && !m.isStuck(ctx, r.agent))) {
			return errMoving(r.agent)
		}
		if !isLocal(r.agent) && changesWork(update) {
			return errElsewhere(r.agent)
		}
		if archiving && r.turn != nil {
			return api.Errorf(api.CodeBusy, "The agent has just been given another turn. Stop it, then archive it.")
		}
		switching := update.Harness != nil && *update.Harness != r.agent.Harness
		if switching && r.m.runsCommandLines(*update.Harness) {
			return api.Errorf(api.CodeRefused, "That harness would run this agent's messages as commands. Open a terminal in its checkout, or start a new agent.")
		}
		if switching && r.agent.Parent != nil && r.m.opts.Harnesses.InTerminal(*update.Harness) {
			return errTerminalSubagent
		}
		if switching && r.turn != nil {
			return api.Errorf(api.CodeBusy, "The agent is in a turn. Pause it or stop it, then change its harness.")
		}
		err := r.request(func() error {
			if switching {
				r.transcript.notice(api.LevelInfo, fmt.Sprintf("The agent's harness was changed from %s to %s.", r.agent.Harness, *update.Harness))
				r.switchHarness(*update.Harness)
			}
			if IsRemote(r.agent) && (update.Title != nil || update.Archived != nil) {
				r.queueDelivery(Delivery{Update: &api.UpdateAgent{Title: update.Title, Archived: update.Archived}})
			}
			if archiving {
				r.liftPause()
				r.agent.SnoozedUntil = nil
			}
			if r.agent.Archived && update.Archived != nil && !archiving {
				r.write(r.relistWorkspace)
			}
			if update.Archived != nil {
				mark(&r.agent, func(s *api.Subagent) { s.ArchivedWithParent = archiving && withParent })
			}
			if update.Permissions != nil {
				if err := r.askFor(*update.Permissions); err != nil {
					return err
				}
			}
			applyUpdate(&r.agent, update)
			if update.SnoozedUntil != nil {
				if err := r.snooze(*update.SnoozedUntil); err != nil {
					return err
				}
			}
			if held := r.agent.Pause; update.Budget != nil && held != nil && held.Reason == api.PauseBudget && held.ResumeAt == nil {
				r.hold(cmp.Or(r.overBudget(true), pausedUntilContinued))
			}
			return nil
		})
		if err != nil {
			return err
		}
		if archiving {
			r.endProcesses()
			r.survey.due = nil // its workspace, and the trust that git needs, can now be removed
		}
		if update.SnoozedUntil != nil {
			r.setAlarm()
		}
		if switching {
			r.dropSession()
		}
		if update.Budget != nil && r.turn != nil {
			r.watch()
		}
		if update.Permissions != nil || update.Mode != nil {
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
	setIfGiven(&agent.Mode, update.Mode)
	agent.Mode = storedMode(agent.Mode)
	setIfGiven(&agent.Budget, update.Budget)
	setIfGiven(&agent.Pinned, update.Pinned)
	setIfGiven(&agent.Archived, update.Archived)
	setIfGiven(&agent.Unread, update.Unread)
	setIfGiven(&agent.Settled, update.Settled)
}

// storedMode gives the ordinary mode one spelling.
func storedMode(mode string) string {
	if mode == api.ModeAgent {
		return ""
	}
	return mode
}

func setIfGiven[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
