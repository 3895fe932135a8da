package agent

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	// With no word of when a limit lifts, the wait doubles from firstWait to longestWait.
	firstWait   = 2 * time.Minute
	longestWait = time.Hour
	// maxWaits bounds how often in a row an agent resumes by itself without finishing a turn.
	maxWaits = 12
	// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
	clockCheck = time.Minute
)

var limitReasons = map[api.Code]api.PauseReason{api.CodeUsageLimit: api.PauseUsageLimit, api.CodeOutage: api.PauseOutage}

func atLimit(held *api.Pause) bool {
	return held.Reason == api.PauseUsageLimit || held.Reason == api.PauseOutage
}

// ContinueLater sets when an agent carries on with its unfinished turn or its queue.
func (m *Manager) ContinueLater(ctx context.Context, id string, later api.ContinueLater) (api.AgentState, error) {
	if state, remote, err := m.there(ctx, id, http.MethodPost, "/continue-later", later); remote {
		return state, err
	}
	return m.call(ctx, id, func(r *runner) error {
		if _, _, err := r.workLeft(ctx); err != nil {
			return err
		}
		return r.request(func() error { r.resumeAt(*cmp.Or(later.At, new(r.whenLimitLifts()))); return nil })
	})
}

// meetLimit does what the settings say for an agent whose provider ended its turn.
func (r *runner) meetLimit() {
	switch on := r.m.lastGoodSettings().OnLimit; {
	case on.Action == "wait" && r.waits < maxWaits:
		r.resumeAt(r.whenLimitLifts())
		r.waits++
	case on.Action == "switch":
		name := cmp.Or(on.Harness, r.agent.Harness)
		if name == r.agent.Harness && (on.Model == "" || on.Model == r.agent.Model) {
			return // it is what failed
		}
		if err := r.m.opts.Harnesses.Check(r.background, name); err != nil {
			r.transcript.warn("The agent could not be switched as the onLimit setting asks. " + err.Error())
			return
		}
		if r.agent.Parent != nil && r.m.opts.Harnesses.InTerminal(name) {
			r.transcript.warn("The agent was not switched as the onLimit setting asks. " + errTerminalSubagent.Message)
			return
		}
		if r.m.runsCommandLines(name) {
			r.transcript.warn("The agent was not switched as the onLimit setting asks, because that harness would run its messages as commands.")
			return
		}
		r.transcript.notice(api.LevelInfo, "As the onLimit setting asks, the agent carries on with "+describeChoice(name, on.Model)+".")
		r.switchHarness(name)
		r.agent.Model = on.Model
		r.resumeAt(time.Now())
	}
}

func describeChoice(harness, model string) string {
	if model == "" {
		return harness
	}
	return harness + " and the model " + model
}

func (r *runner) whenLimitLifts() time.Time {
	if why := r.agent.Error; why != nil && why.RetryAt != nil && why.RetryAt.After(time.Now()) {
		return *why.RetryAt
	}
	return time.Now().Add(min(firstWait<<r.waits, longestWait))
}

func (r *runner) resumeAt(at time.Time) {
	a := &r.agent
	a.Pause = &api.Pause{Reason: cmp.Or(a.Pause, &api.Pause{Reason: api.PauseUser}).Reason, ResumeAt: new(at.UTC())}
	a.Status, a.Archived = api.StatusWaiting, false
	a.Activity = "Continues at " + at.Local().Format("15:04 on Mon 2 Jan")
	r.resumeDue = time.After(0)
}

// resumeIfDue is the resume timer's. The agent's own record says whether it still holds.
func (r *runner) resumeIfDue() {
	r.resumeDue = nil
	held := r.agent.Pause
	if held == nil || held.ResumeAt == nil || r.closing || !RunsHere(r.agent) {
		return
	}
	if left := time.Until(*held.ResumeAt); left > 0 {
		r.resumeDue = time.After(min(left, clockCheck))
		return
	}
	if err := r.resume(r.background); err != nil && r.agent.Pause == held {
		r.agent.Status, r.agent.Activity, r.agent.Pause, r.agent.Error, r.agent.Unread = api.StatusFailed, "", nil, api.AsError(err), true
	}
	r.saveOrFail()
}
