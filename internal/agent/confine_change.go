package agent

import (
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// A sandbox is fixed when a harness starts, while permissions can change at any time.

var errOutgrown = errors.New("the harness needs another sandbox")

// lacksSandbox reports whether the running harness was started without the sandbox that its permissions now call for.
func (r *runner) lacksSandbox() bool {
	started := r.guard.confinement
	return started.shown.Kind == api.SandboxNone && !started.shown.Missing && r.m.confinementFor(r.agent).confined()
}

// showSandbox keeps what is shown true when the permissions change under a running harness.
func (r *runner) showSandbox() {
	shown := r.guard.confinement.shown
	if r.agent.Sandbox == nil || shown.Kind != api.SandboxNone {
		return
	}
	if wanted := r.m.confinementFor(r.agent); !wanted.confined() {
		shown = wanted.shown
	} else if shown.Missing = r.turn != nil; shown.Missing {
		shown.Detail, shown.Fix = "Its harness was started without one. It is started again, confined, before a command runs unasked.", ""
	} else {
		shown.Detail, shown.Fix = "Its harness is confined from the next turn.", ""
	}
	r.agent.Sandbox = &shown
}

// outgrewSandbox reports whether a call would run unasked with no sandbox, or fail in one that is still read-only.
func (r *runner) outgrewSandbox(call harness.ToolCall, judged api.Approval) bool {
	if started := r.guard.confinement; started.confined() {
		changes := call.Kind == api.ToolEdit || call.Kind == api.ToolDelete || call.Kind == api.ToolMove || call.Kind == api.ToolExecute
		return changes && started.readOnly && !started.eachCommand && r.agent.Permissions != api.PermissionsReadOnly
	}
	return judged.Decision == api.DecisionApproved && r.agent.Permissions == api.PermissionsAuto && r.lacksSandbox() &&
		r.judge(call, api.PermissionsEdits).Decision != api.DecisionApproved
}

// startAgainConfined answers a call that has outgrown the sandbox. The harness is waiting on it, so little is cut off.
func (r *runner) startAgainConfined() harness.Verdict {
	if r.guard.interrupt != nil {
		r.guard.interrupt(errOutgrown)
	}
	return harness.Verdict{Decision: api.DecisionCancelled}
}
