package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// examineWhole has the checks run on the parent's files once every step is finished, and again after each turn that may have mended them.
func (p *pass) examineWhole(ctx context.Context) error {
	if p.Closing.Problem != "" && p.parent.Turns != p.Closing.JudgedTurn {
		p.Closing = closing{SentBack: p.Closing.SentBack}
	}
	if p.Closing.Problem != "" || p.parent.InTurn() {
		return nil
	}
	if !slices.ContainsFunc(p.stepsThatAre(api.StepIsMerged), func(step api.Step) bool { return step.Files > 0 }) {
		return p.close(ctx, verdict{})
	}
	opts, id, again := p.s.opts, p.parent.ID, p.Closing.Recheck
	p.open(ctx, &gate{turn: p.parent.Turns}, func(ctx context.Context) verdict { return runChecks(ctx, opts, id, wholeChecksPrompt, again) })
	return nil
}

// close ends the plan, unless the checks have found a fault. No one step caused that, so the parent gets a turn to fix it.
func (p *pass) close(ctx context.Context, v verdict) error {
	if v.prompt != "" && !p.Closing.SentBack {
		p.Closing.SentBack, p.Closing.Recheck = true, false
		if _, v.err = p.send(ctx, p.parent.ID, v.prompt); v.err == nil {
			return nil
		}
	}
	if v.err != nil {
		if isShutdown(ctx, v.err) {
			return v.err
		}
		v.detail = api.OneLine(api.AsError(v.err).Message, maxDetailRunes)
	}
	if v.detail != "" {
		told := v.unapproved && p.Closing.ToldUnapproved
		p.Closing = closing{SentBack: p.Closing.SentBack, JudgedTurn: p.parent.Turns, Unapproved: v.unapproved, ToldUnapproved: v.unapproved, Problem: v.detail}
		if told {
			return nil
		}
		return p.tell(ctx, "The plan's steps are finished, but its result has not passed the checks.", lexical.Quoted(v.detail))
	}
	p.State, p.Detail = api.PlanDone, describeDone(p.record, v.checked)
	news := fmt.Sprintf("The plan is done: %s", p.Detail)
	if p.Proposed {
		if _, err := p.send(ctx, p.parent.ID, news+" "+reportPrompt); err == nil || isShutdown(ctx, err) {
			return err
		}
	}
	return p.tell(ctx, news, "")
}
