package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// AnswerStep retries, skips or approves a step, or allows it paths that it does not own.
func (s *Scheduler) AnswerStep(ctx context.Context, id, stepID string, answer api.AnswerStep) (api.Plan, error) {
	switch {
	case len(answer.Message) > api.MaxInlineBytes:
		return api.Plan{}, api.Errorf(api.CodeTooLarge, "The message is larger than the limit of 64 KiB. Send it to the step's subagent instead.")
	case answer.Action != api.StepRetry && (answer.Message != "" || answer.Fresh):
		return api.Plan{}, api.Errorf(api.CodeInvalid, "Only a retry takes a message or starts afresh. Leave those out.")
	case answer.Action != api.StepAllow && len(answer.Paths) > 0:
		return api.Plan{}, api.Errorf(api.CodeInvalid, "Only allow takes paths. Leave them out.")
	}
	return s.change(ctx, id, func(e *edit) error {
		step := findStep(e.Plan, stepID)
		switch {
		case !e.exists():
			return errNoPlan(e.parent)
		case step == nil:
			return api.Errorf(api.CodeNotFound, "The plan has no step %q. `spinney plan show %s` lists them.", stepID, e.parent.ID)
		case e.State == api.PlanDraft:
			return api.Errorf(api.CodeRefused, "The plan is a draft. Edit it, or start it with `spinney plan start %s`.", e.parent.ID)
		}
		switch answer.Action {
		case api.StepRetry:
			return e.answerRetry(step, answer)
		case api.StepSkip:
			return e.skip(ctx, step)
		case api.StepApprove:
			return e.approve(step)
		case api.StepAllow:
			return e.allow(step, answer.Paths)
		}
		return api.Errorf(api.CodeInvalid, "There is no action %q. Choose one of: retry, skip, approve, allow.", answer.Action)
	})
}

func (e *edit) answerRetry(step *api.Step, answer api.AnswerStep) error {
	switch step.State {
	case api.StepIsFailed, api.StepIsHeld:
	case api.StepIsSkipped:
		order, i := newGraph(e.Spec().Steps), placeOf(e.Plan, step.ID)
		for j, later := range e.Steps {
			if order.follows[j][i] && later.Agent != "" && later.State != api.StepIsSkipped {
				return api.Errorf(api.CodeRefused, "Step %q has already started without %q. Add a new step for its work instead.", later.ID, step.ID)
			}
		}
	default:
		return api.Errorf(api.CodeRefused, "Step %q is %s. Only a step that failed, is held or was skipped can be retried.", step.ID, step.State)
	}
	if e.retry(step); answer.Fresh {
		e.drop(step.Agent)
		e.forget(step)
	}
	e.progressOf(step).Message = strings.TrimSpace(answer.Message)
	e.reopen()
	return nil
}

// retry gives a step its chances again.
func (e *edit) retry(step *api.Step) {
	moveTo(step, api.StepIsWaiting)
	p := e.progressOf(step)
	*p = progress{Queued: p.Queued, Recheck: true}
}

func (e *edit) skip(ctx context.Context, step *api.Step) error {
	switch step.State {
	case api.StepIsSkipped:
		return nil
	case api.StepIsMerged:
		return api.Errorf(api.CodeRefused, "Step %q is already merged. `spinney ops` lists its merge, which can be undone.", step.ID)
	}
	moveTo(step, api.StepIsSkipped)
	e.drop(step.Agent)
	return e.tell(ctx, fmt.Sprintf("Step %q was skipped, so none of its work was merged.", step.Name()), "")
}

// approve accepts the result that is held. If the subagent takes another turn, the user is asked again.
func (e *edit) approve(step *api.Step) error {
	p := e.progressOf(step)
	switch {
	case step.State != api.StepIsHeld:
		return api.Errorf(api.CodeRefused, "Step %q is %s, and does not wait for approval.", step.ID, step.State)
	case step.Hold == api.HoldOwnership:
		return api.Errorf(api.CodeRefused, "Step %q changed paths that it does not own. Allow them with `spinney plan allow %s %[1]s`, or retry it.", step.ID, e.parent.ID)
	case step.Hold == api.HoldConflict:
		return api.Errorf(api.CodeRefused, "Step %q has conflicts, so it cannot be merged. Resolve them in its worktree, then retry it.", step.ID)
	case step.Hold == api.HoldChecks:
		p.WaivedTurn = p.JudgedTurn
	}
	p.ApprovedTurn = p.JudgedTurn
	e.backToGate(step)
	return nil
}

func (e *edit) allow(step *api.Step, paths []string) error {
	if len(step.Outside) == 0 {
		return api.Errorf(api.CodeRefused, "Step %q is not kept back by a path that it does not own, so there is nothing to allow.", step.ID)
	}
	if len(paths) == 0 {
		paths = slices.Clone(step.Outside)
	}
	for _, path := range paths {
		if !slices.Contains(step.Outside, path) {
			return &api.Error{Code: api.CodeInvalid, Paths: step.Outside, Message: fmt.Sprintf("%q is not one of the paths that keep step %q back. Choose from those.", path, step.ID)}
		}
	}
	step.Allowed = slices.Compact(slices.Sorted(slices.Values(append(step.Allowed, paths...))))
	step.Outside = slices.DeleteFunc(step.Outside, func(path string) bool { return slices.Contains(paths, path) })
	switch {
	case len(step.Outside) > 0:
		step.Detail = describeBreach(*step, step.Outside)
	case step.State == api.StepIsHeld:
		e.backToGate(step)
	default: // it is still on its turn to fix that
		moveTo(step, step.State)
	}
	return nil
}

func (e *edit) backToGate(step *api.Step) {
	if moveTo(step, api.StepIsChecking); !e.active() {
		step.State = api.StepIsWaiting
	}
}
