package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const queuedTitleRunes = 60

// MultitaskQueue turns queued messages into steps that start at once, without waiting for the agent to plan them.
// They own no paths, so only a conflict or the checks can send one back.
func (s *Scheduler) MultitaskQueue(ctx context.Context, id string, request api.MultitaskQueue) (api.AgentState, error) {
	_, err := s.change(ctx, id, func(e *edit) error {
		if e.State == api.PlanDraft || e.State == api.PlanStopped {
			return api.Errorf(api.CodeRefused, "The agent has a plan that is not running. Start it or delete it first.")
		}
		messages, err := chooseQueued(e.parent.Queue, request.Messages)
		if err = cmp.Or(mayLead(e.parent), err); err != nil {
			return err
		}
		if !e.active() {
			e.replace(api.PlanSpec{})
		}
		spec, first := e.Spec(), len(e.Steps)
		for _, message := range messages {
			whole, err := s.opts.Agents.MessageText(ctx, e.parent.ID, message.ID)
			if err != nil {
				return err
			}
			spec.Steps = append(spec.Steps, api.StepSpec{
				ID: freeID(spec.Steps), Title: api.OneLine(whole.Text, queuedTitleRunes), Prompt: whole.Text,
				ReadOnly: e.parent.Permissions == api.PermissionsReadOnly || e.parent.Mode != "",
			})
		}
		v := s.validationFor(ctx, e.parent, spec)
		v.before = e.Plan
		if err := v.refuse(ctx); err != nil {
			return err
		}
		for i, message := range messages {
			if err := e.takeQueued(ctx, message.ID, spec.Steps[first+i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return api.AgentState{}, err
	}
	return s.opts.Agents.Get(ctx, id)
}

// takeQueued moves a message in one transaction, so that it is never both queued and a step, or neither.
func (e *edit) takeQueued(ctx context.Context, messageID string, spec api.StepSpec) error {
	e.State, e.Steps = api.PlanRunning, append(e.Steps, api.Step{StepSpec: spec, State: api.StepIsWaiting})
	e.Revision++
	e.progressOf(&e.Steps[len(e.Steps)-1]).Queued = true
	write := e.write(ctx)
	if _, err := e.s.opts.Agents.Unqueue(ctx, e.parent.ID, messageID, func(tx *store.Tx, _ string) error { return write(tx) }); err != nil {
		return err
	}
	return e.publish(ctx)
}

func chooseQueued(queue []api.Message, ids []string) ([]api.Message, error) {
	// A step has no attachments, and the harness already has a message that steers.
	movable := slices.DeleteFunc(slices.Clone(queue), func(m api.Message) bool { return m.Steering || len(m.Attachments) > 0 })
	for _, id := range ids {
		isIt := func(m api.Message) bool { return m.ID == id }
		if !slices.ContainsFunc(queue, isIt) {
			return nil, api.Errorf(api.CodeNotFound, "The message %q is no longer queued. It may have been sent.", id)
		} else if !slices.ContainsFunc(movable, isIt) {
			return nil, api.Errorf(api.CodeRefused, "The message %q has attachments or is steering, so it cannot run in parallel. Leave it in the queue.", id)
		}
	}
	chosen := slices.DeleteFunc(movable, func(m api.Message) bool { return len(ids) > 0 && !slices.Contains(ids, m.ID) })
	if len(chosen) == 0 {
		return nil, api.Errorf(api.CodeRefused, "The agent has no queued message that can run in parallel. Queue one without attachments first.")
	}
	return chosen, nil
}

func freeID(steps []api.StepSpec) string {
	for n := 1; ; n++ {
		if id := fmt.Sprintf("queued-%d", n); !slices.ContainsFunc(steps, func(step api.StepSpec) bool { return step.ID == id }) {
			return id
		}
	}
}
