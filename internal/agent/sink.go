package agent

import (
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// sink carries what a harness produces to its runner.
type sink struct{ r *runner }

func (s sink) Update(update harness.Update) { s.r.post(func() { s.r.record(update) }) }

func (r *runner) record(update harness.Update) {
	if r.heard(); r.agent.Terminal {
		r.recordInTerminal(update)
	}
	switch update := update.(type) {
	case harness.Text:
		r.recordText(update)
	case harness.ToolCall:
		r.recordTool(update)
	case harness.Plan:
		r.transcript.putPlan(update.Entries)
	case harness.Notice:
		r.transcript.notice(update.Level, update.Text)
	case harness.Usage:
		r.recordUsage(update)
	case harness.Context:
		r.agent.Context.Used, r.agent.Context.Size, r.agent.Context.Parts = update.Used, update.Size, update.Parts
	case harness.Commands:
		r.rememberCommands(update.Offered)
	case harness.Compacted:
		r.recordCompaction()
	case harness.Steered:
		r.steered(update.ID)
	case harness.Declined:
		r.declined(update)
	case harness.Alive:
		if update.Activity != "" {
			r.setActivity(api.OneLine(update.Activity, maxActivityRunes))
		}
	}
}

func (r *runner) recordText(piece harness.Text) {
	r.transcript.addText(piece)
	if piece.Thought {
		r.setActivity("Thinking")
	} else {
		r.setActivity("Replying")
	}
	if r.turn != nil {
		if detail, judged := r.turn.repeats.addText(piece.Text); judged {
			r.noteRepeat(detail)
		}
	}
	// A harness may change files without reporting a tool call.
	r.surveySoon(slowSurveyDelay)
}

func (r *runner) recordTool(call harness.ToolCall) {
	running := call.Status == api.ToolRunning
	if running && r.turn == nil {
		call.Status = api.ToolUnknown // no turn's end will come to settle it
	}
	begins := r.transcript.tools[call.ID] == nil
	r.transcript.putTool(call)
	if running {
		r.setActivity(describeDoing(call.Tool))
	} else {
		r.setActivity("Working")
	}
	switch t := r.turn; {
	case t == nil:
	case !running:
		r.noteRepeat(t.repeats.addCall(call.ID, call.Tool))
		r.pauseIfDue()
	case begins && t.pausing != nil && len(r.transcript.runningTools()) == 1: // it began while the turn was given a moment to end
		t.pauseDue = time.After(toolPatience)
	}
	switch {
	case call.Kind == api.ToolRead, call.Kind == api.ToolSearch, call.Kind == api.ToolThink, call.Kind == api.ToolFetch:
	case running:
		r.surveySoon(slowSurveyDelay)
	default:
		r.survey.churn = 0
		r.surveySoon(quickSurveyDelay)
	}
}

func (r *runner) setActivity(activity string) {
	if r.agent.Status == api.StatusWorking && r.turn.pausing == nil {
		r.agent.Activity = activity
	}
}

// showWaiting sets the running turn's status by what it waits for the user to answer.
func (r *runner) showWaiting() {
	t, a := r.turn, &r.agent
	if t == nil {
		return
	}
	switch open := r.openApprovals(); {
	case len(open) > 0:
		a.Status, a.Activity, a.Stall = api.StatusNeedsYou, describeWanted(*open[0].item.Tool), nil
	case len(r.questions) > 0:
		a.Status, a.Activity, a.Stall = api.StatusNeedsYou, describeQuestion(*r.questions[0].item.Question), nil
	case t.awaiting != "":
		a.Status, a.Activity = api.StatusNeedsYou, t.awaiting
	case t.aside:
		a.Status, a.Activity = api.StatusWaiting, t.describeAside()
	default:
		a.Status, a.Activity = api.StatusWorking, "Working"
		t.heardAt, t.watchDue = time.Now(), time.After(0)
	}
	a.Asking = len(r.approvals) == 0 && len(r.questions) > 0
	r.setWorking(a.Status == api.StatusWorking)
	if a.Status != api.StatusWorking {
		r.pauseIfDue()
	}
}
