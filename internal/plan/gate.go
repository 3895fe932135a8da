package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxOvertaken = 5

// chances is how many turns a step gets to fix each kind of fault before it needs the user.
var chances = map[api.StepHold]int{api.HoldOwnership: 1, api.HoldConflict: 2, api.HoldChecks: 2}

// gate is the one result that is being examined, outside the lock: a step's, or with no step the whole plan's.
type gate struct {
	step, agent    string
	turn, revision int
	cancel         context.CancelFunc
	abandoned      bool
	ended          chan struct{}
	// verdict is set when the examination has ended.
	verdict *verdict
}

func (g *gate) abandon() {
	g.abandoned = true
	g.cancel()
}

func (e *edit) stillWants(g *gate) bool {
	if !e.active() || e.Revision != g.revision || !agent.RunsHere(e.parent) {
		return false
	}
	if g.step == "" {
		return e.State == api.PlanChecking && e.parent.Turns == g.turn
	}
	step := findStep(e.Plan, g.step)
	return step != nil && isAtGate(*step) && step.Agent == g.agent
}

// parentIsStill reports whether the parent's files can be read and written. A turn that waits, for a slot or for subagents, lets them be.
func (p *pass) parentIsStill() bool {
	return !p.parent.InTurn() || p.parent.Status == api.StatusWaiting
}

// tendGate acts on a verdict, or has the next result examined.
func (p *pass) tendGate(ctx context.Context) error {
	p.sumUp()
	p.explainQueue()
	g := p.run.gate
	if g != nil && (!p.stillWants(g) || g.step != "" && p.children[g.step].Turns != g.turn) {
		g.abandon()
	}
	switch {
	case g != nil && g.verdict == nil:
		return nil
	case g != nil && g.abandoned:
		p.run.gate = nil
	case g != nil && !p.parentIsStill():
		return nil
	case g != nil:
		p.run.gate, p.blocked = nil, false // a step that waits for room is tried again by the next pass
		err := p.act(ctx, g)
		p.advanced = !p.blocked && err == nil
		return err
	}
	if i := slices.IndexFunc(p.Steps, func(step api.Step) bool { return isAtGate(step) && !p.outOfReach(step) }); i >= 0 && p.parentIsStill() {
		p.examineStep(ctx, i)
	} else if p.State == api.PlanChecking || p.Closing.Problem != "" {
		return p.examineWhole(ctx)
	}
	return nil
}

// explainQueue says why the results that are ready do not move.
func (p *pass) explainQueue() {
	for i := range p.Steps {
		switch step := &p.Steps[i]; {
		case !isAtGate(*step):
		case p.outOfReach(*step):
			step.Detail = describeOutOfReach(p.children[step.ID].Host)
		case p.parentIsStill():
			step.Detail = ""
		default:
			step.Detail = "It is merged once the parent's turn has ended."
		}
	}
}

// open runs an examination, whose verdict a later pass finds.
func (p *pass) open(ctx context.Context, g *gate, examine func(context.Context) verdict) {
	s, r := p.s, p.run
	ctx, g.cancel = context.WithCancel(ctx)
	g.revision, g.ended, r.gate = p.Revision, make(chan struct{}), g
	s.workers.Go(func() {
		defer close(g.ended)
		defer g.cancel()
		v := examine(ctx)
		r.editing.Lock()
		g.verdict = &v
		r.editing.Unlock()
		s.wake(r)
	})
}

func (p *pass) examineStep(ctx context.Context, i int) {
	step, child := &p.Steps[i], p.children[p.Steps[i].ID]
	x := p.examination(i)
	x.skipChecks = p.DeferChecks || p.progressOf(step).WaivedTurn == child.Turns
	x.recheck = p.progressOf(step).Recheck
	p.open(ctx, &gate{step: step.ID, agent: child.ID, turn: child.Turns}, x.run)
}

func (p *pass) examination(i int) examination {
	x := examination{opts: p.s.opts, plan: p.Plan, place: i, layout: layoutOf(p.parent.Checkouts)}
	x.plan.Steps = slices.Clone(p.Steps)
	return x
}

func (p *pass) act(ctx context.Context, g *gate) error {
	v := *g.verdict
	switch {
	case ctx.Err() != nil: // the checks may have been cut short
		return ctx.Err()
	case isPassing(v.err):
		p.blocked = true
		return nil
	case g.step == "":
		return p.close(ctx, v)
	}
	step := findStep(p.Plan, g.step)
	progress := p.progressOf(step)
	if v.err != nil {
		return p.failOn(ctx, step, v.err)
	}
	// A merge that a crash kept from the record has left nothing to count.
	if step.State != api.StepIsMerging || v.files > 0 {
		step.Files, step.Checked = v.files, v.checked
	}
	switch progress.Unapproved, progress.Recheck = v.unapproved, false; {
	case v.hold != "" && v.prompt != "" && progress.SentBack[v.hold] < chances[v.hold]:
		return p.sendBack(ctx, step, v)
	case v.hold != "":
		return p.hold(ctx, step, v)
	case step.Approval && progress.ApprovedTurn != g.turn:
		return p.hold(ctx, step, verdict{hold: api.HoldApproval, detail: "Its result waits for your approval."})
	}
	return p.merge(ctx, step, v)
}

func (p *pass) sendBack(ctx context.Context, step *api.Step, v verdict) error {
	progress := p.progressOf(step)
	if progress.SentBack == nil {
		progress.SentBack = map[api.StepHold]int{}
	}
	progress.SentBack[v.hold]++
	progress.Overtaken = 0
	step.State, step.Hold, step.Detail, step.Outside = api.StepIsWorking, v.hold, v.detail, v.outside
	_, err := p.send(ctx, step.Agent, v.prompt)
	return p.failOn(ctx, step, err)
}

func (p *pass) hold(ctx context.Context, step *api.Step, v verdict) error {
	step.State, step.Hold, step.Detail, step.Outside = api.StepIsHeld, v.hold, v.detail, v.outside
	progress := p.progressOf(step)
	if progress.JudgedTurn = p.children[step.ID].Turns; v.unapproved && progress.ToldUnapproved {
		return nil
	}
	progress.ToldUnapproved = v.unapproved
	return p.tell(ctx, fmt.Sprintf("Step %q is held, and was not merged.", step.Name()), lexical.Quoted(v.detail))
}

var errOvertaken = errors.New("files changed between its checks and its merge")

// merge holds the lock throughout, so that no skip or stop is answered while it happens.
func (p *pass) merge(ctx context.Context, step *api.Step, v verdict) error {
	moveTo(step, api.StepIsMerging)
	if err := p.publish(ctx); err != nil {
		return err
	}
	// With no files it is still merged, which names any changes that cannot be, such as a nested repository.
	result, err := p.examination(placeOf(p.Plan, step.ID)).merge(ctx, v, p.children[step.ID].Turns)
	switch progress := p.progressOf(step); {
	case isPassing(err):
		p.blocked = true
		return nil
	case (errors.Is(err, errOvertaken) || api.HasCode(err, api.CodeConflict)) && progress.Overtaken < maxOvertaken:
		progress.Overtaken++
		moveTo(step, api.StepIsChecking)
		return nil
	case errors.Is(err, errOvertaken):
		return p.fail(ctx, step, "Its files or its parent's kept changing while it was checked. Retry it once they are still.")
	case err != nil:
		return p.failOn(ctx, step, err)
	case result.Operation != nil:
		progress.Merge = result.Operation.ID
	}
	if v.files > 0 { // catching up may have brought some of the same changes
		step.Files = len(result.Files)
	}
	moveTo(step, api.StepIsMerged)
	ctx = context.WithoutCancel(ctx)
	return p.tell(ctx, describeMerged(*step, result.Warnings), p.report(ctx, *step))
}
