package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

// pass brings a plan in line with its agents, and takes the next steps.
type pass struct {
	*edit
	// children are the subagents of the unfinished steps, by step ID.
	children map[string]api.Agent
	// blocked means that something was busy, and is worth another try.
	blocked bool
	// advanced means that a step has started or passed the gate, so the next wait starts short again.
	advanced bool
}

func (s *Scheduler) pass(ctx context.Context, r *run, approvalChanged bool) (*pass, error) {
	p := &pass{children: map[string]api.Agent{}}
	_, err := s.locked(ctx, r, func(e *edit) error {
		if p.edit = e; !agent.RunsHere(e.parent) {
			return nil
		}
		if e.stayedBehind(e.parent) {
			return e.halt(ctx)
		}
		if !e.active() {
			return nil
		}
		if approvalChanged {
			p.reconsiderChecks()
		}
		for i := range e.Steps {
			if err := p.observe(ctx, &e.Steps[i]); err != nil {
				return err
			}
		}
		if e.parent.Pause != nil || isGone(e.parent) || isSettingUp(e.parent) {
			return nil
		}
		// All that can start does so first, since a gate's checks may take long.
		if started, err := p.startNext(ctx); started || err != nil {
			return err
		}
		return p.tendGate(ctx)
	})
	return p, err
}

func isGone(a api.Agent) bool { return a.Discarded != nil || a.Archived }

func isSettingUp(a api.Agent) bool {
	return a.InTurn() && slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Setup != "" })
}

// isAtWork reports whether an agent has yet to give a result.
func isAtWork(a api.Agent) bool {
	return a.Status.Busy() || a.Status == api.StatusNeedsYou || a.Pause != nil || agent.Expected(a)
}

// isShutdown tells the daemon's end, after which the next one carries on, from a step's own failure.
func isShutdown(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, context.Canceled) || api.HasCode(err, api.CodeUnavailable)
}

func (p *pass) reconsiderChecks() {
	if p.Closing.Unapproved {
		p.Closing.Unapproved, p.Closing.Problem = false, ""
	}
	for i := range p.Steps {
		if step := &p.Steps[i]; step.State == api.StepIsHeld && p.progressOf(step).Unapproved {
			moveTo(step, api.StepIsChecking)
		}
	}
}

// observe moves a step as its subagent has moved.
func (p *pass) observe(ctx context.Context, step *api.Step) error {
	step.NeedsYou = false
	if step.Agent == "" || step.State.Finished() {
		return nil
	}
	state, err := p.s.opts.Agents.Get(ctx, step.Agent)
	if err != nil {
		return err
	}
	child := state.Agent
	p.children[step.ID] = child
	judged := step.State == api.StepIsHeld || step.State == api.StepIsFailed
	switch {
	case step.State == api.StepIsWaiting:
	case child.Discarded != nil && step.State != api.StepIsFailed:
		return p.fail(ctx, step, "Its subagent was discarded.")
	case judged && child.Turns == p.progressOf(step).JudgedTurn && !isAtWork(child):
	case isAtWork(child):
		if step.State != api.StepIsWorking { // the user has given it another turn
			moveTo(step, api.StepIsWorking)
		}
		step.Checked, step.NeedsYou = false, child.Status == api.StatusNeedsYou
	// A stop of the plan may reach another host only after the plan has been carried on.
	case child.Status == api.StatusInterrupted, child.Status == api.StatusStopped && child.Subagent.StoppedWithParent && child.Epoch > 1:
		step.State = api.StepIsWaiting // and startNext carries it on
	case child.Status == api.StatusStopped:
		return p.fail(ctx, step, "Its subagent was stopped.")
	case child.Status == api.StatusFailed:
		return p.fail(ctx, step, cmp.Or(child.Error, &api.Error{Message: "Its subagent failed."}).Message)
	case !isAtGate(*step):
		moveTo(step, api.StepIsChecking)
	}
	return nil
}

func (p *pass) fail(ctx context.Context, step *api.Step, why string) error {
	moveTo(step, api.StepIsFailed)
	step.Detail, p.progressOf(step).JudgedTurn = api.OneLine(why, maxDetailRunes), p.children[step.ID].Turns
	return p.tell(ctx, fmt.Sprintf("Step %q failed, and was not merged.", step.Name()),
		"The cause:\n"+lexical.Quoted(step.Detail)+"The steps that follow it wait until the user retries or skips it.")
}

// failOn fails a step over an error of Spinney's, unless that is the daemon's end.
func (p *pass) failOn(ctx context.Context, step *api.Step, err error) error {
	if err == nil || isShutdown(ctx, err) {
		return err
	}
	return p.fail(ctx, step, api.AsError(err).Message)
}

// startNext starts at most one subagent, so that the user's requests get the lock between worktrees.
func (p *pass) startNext(ctx context.Context) (started bool, err error) {
	for _, i := range p.ready() {
		step := &p.Steps[i]
		was, wasProgress := *step, *p.progressOf(step)
		switch {
		case step.Agent != "" && p.children[step.ID].Discarded == nil:
			err = p.carryOn(ctx, step)
		case p.blocked:
			continue
		default:
			err = p.start(ctx, i)
		}
		if err != nil {
			*step, *p.progressOf(step) = was, wasProgress
		}
		switch {
		case errors.Is(err, errAway):
			continue
		case api.HasCode(err, api.CodeInterrupted): // an agent above is being stopped, and the plan is next
			p.blocked = true
			return true, nil
		case api.HasCode(err, api.CodeHostUnreachable):
			p.blocked, step.Detail = true, describeOutOfReach(p.children[step.ID].Host)
			continue
		case api.HasCode(err, api.CodeBusy):
			p.blocked, step.Detail = true, "It waits for room under the limit on subagents."
			continue
		}
		p.advanced = true
		return true, p.failOn(ctx, step, err)
	}
	return false, nil
}

func (p *pass) start(ctx context.Context, i int) error {
	step := &p.Steps[i]
	prompt := strings.TrimSuffix(step.Prompt+"\n\n"+p.progressOf(step).Message, "\n\n")
	briefing, err := p.briefing(ctx, i)
	if err != nil {
		return err
	}
	host, err := p.s.opts.Hosts.Place(ctx, p.parent, step.Host, false) // an agent's choice was judged with its plan
	if err != nil {
		return err
	}
	p.forget(step)
	step.State, step.Agent = api.StepIsWorking, api.NewID()
	write := p.write(ctx)
	request := api.StartAgent{Prompt: prompt, Title: cmp.Or(api.OneLine(step.Title, maxTitleRunes), step.ID), Harness: step.Harness, Model: step.Model}
	_, err = p.s.opts.Agents.StartAs(ctx, request, agent.Birth{
		ID: step.Agent, Parent: p.parent.ID, Briefing: briefing, Relayed: hasBeenAway(p.parent) || p.Proposed && !p.progressOf(step).Queued,
		Prepare: func(a *api.Agent) { a.Subagent.Step, a.Subagent.Host, a.Subagent.Bound = step.ID, host, host != "" },
		Write:   func(tx *store.Tx, _ api.Agent) error { return write(tx) },
	})
	return err
}

var errAway = errors.New("the step's subagent is on another host")

// carryOn puts a step back to work with the subagent that it has, after a retry, a stop or a restart.
func (p *pass) carryOn(ctx context.Context, step *api.Step) (err error) {
	child, progress := p.children[step.ID], p.progressOf(step)
	message := progress.Message
	if message != "" && agent.IsAway(child) {
		return errAway
	}
	moveTo(step, api.StepIsWorking)
	switch progress.Message = ""; {
	case message != "":
		_, err = p.send(ctx, child.ID, message)
	case child.Status != api.StatusDone && !isAtWork(child):
		if _, err = p.s.opts.Agents.Continue(ctx, child.ID); api.HasCode(err, api.CodeOverBudget) {
			return nil // it is paused now, and needs the user
		} else if now, readErr := p.s.opts.Agents.Get(ctx, child.ID); readErr == nil && (now.Agent.Turns > child.Turns || isAtWork(now.Agent)) {
			return nil // Continue all may have come first
		}
	}
	return err
}
