package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// sink carries what a harness produces to its runner.
type sink struct{ r *runner }

func (s sink) Update(update harness.Update) { s.r.post(func() { s.r.record(update) }) }

func (s sink) Ask(context.Context, api.Question) api.Question {
	return api.Question{State: api.QuestionCancelled}
}

func (s sink) Proceed() bool { return true }

func (r *runner) record(update harness.Update) {
	switch update := update.(type) {
	case harness.Text:
		r.transcript.addText(update)
		if update.Thought {
			r.setActivity("Thinking")
		} else {
			r.setActivity("Replying")
		}
		// A harness may change files without reporting a tool call.
		r.surveySoon(slowSurveyDelay)
	case harness.ToolCall:
		r.recordTool(update)
	case harness.Plan:
		r.transcript.putPlan(update.Entries)
	case harness.Notice:
		r.transcript.notice(update.Level, update.Text)
	}
}

func (r *runner) recordTool(call harness.ToolCall) {
	running := call.Status == api.ToolRunning
	if running && r.turn == nil {
		call.Status = api.ToolUnknown // no turn's end will come to settle it
	}
	r.transcript.putTool(call)
	if running {
		r.setActivity(describeDoing(call.Tool))
	} else {
		r.setActivity("Working")
	}
	switch {
	case call.Kind == api.ToolRead, call.Kind == api.ToolSearch, call.Kind == api.ToolThink, call.Kind == api.ToolFetch:
	case running:
		r.surveySoon(slowSurveyDelay)
	default:
		r.surveySoon(quickSurveyDelay)
	}
}

func (r *runner) setActivity(activity string) {
	if r.agent.Status == api.StatusWorking {
		r.agent.Activity = activity
	}
}
