package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// The exit statuses, which scripts rely on.
const (
	exitDone     = 0
	exitFailed   = 1
	exitUsage    = 2
	exitRefused  = 3
	exitNeedsYou = 4
)

// exitError sets the status for an outcome that is not an API error. Its message may be empty.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

// report prints an error, and is the one place that turns it into an exit status.
func (inv *invocation) report(err error) int {
	if err == nil {
		return exitDone
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		if exit.message != "" {
			inv.note("%s", exit.message)
		}
		return exit.status
	}
	if errors.Is(err, context.Canceled) {
		inv.note("Cancelled.")
		return exitFailed
	}
	failure := api.AsError(err)
	inv.note("spinney: %s", describeError(failure))
	return exitStatusOf(failure.Code)
}

func exitStatusOf(code api.Code) int {
	switch code {
	case api.CodeInvalid, api.CodeNotARepository, api.CodeBadSettings, api.CodeTooLarge, api.CodeNotFound, api.CodeNoCloud:
		return exitUsage
	case api.CodeConflict, api.CodeRefused, api.CodeBranchSwitched, api.CodeChangedMeanwhile, api.CodeNoCommits, api.CodeBusy, api.CodeNeedsRepair,
		api.CodeUnknownForge, api.CodePushRejected, api.CodeBranchProtected, api.CodeBranchDeleted:
		return exitRefused
	case api.CodeUntrusted, api.CodeOverBudget, api.CodeForgeTokenMissing:
		return exitNeedsYou
	default:
		return exitFailed
	}
}

func describeError(failure *api.Error) string {
	text := failure.Message
	if failure.RetryAt != nil {
		text += " The limit lifts at " + failure.RetryAt.Local().Format("15:04 on Mon 2 Jan") + "."
	}
	for _, path := range failure.Paths {
		text += "\n  " + oneLine(path)
	}
	if output := strings.TrimSpace(failure.Output); output != "" && !strings.Contains(text, output) {
		text += "\n" + indent(output, "  | ")
	}
	return text
}

// outcomeOf is the result of a command that waited for an agent.
func outcomeOf(agent api.Agent) error {
	again := fmt.Sprintf("Carry on with `spinney continue %s`.", agent.ID)
	if agent.Pause != nil {
		again = adviseOnPause(agent)
	}
	if queued := len(agent.Queue); queued > 0 {
		again += fmt.Sprintf(" Its queue still holds %s, which will then run, so do not send any again.", lexical.Count(queued, "message"))
	}
	switch why := cmp.Or(agent.Error, &api.Error{}); why.Code {
	case api.CodeInvalid: // only its model or mode can be
		again = fmt.Sprintf("Carry on with `spinney continue %s --model NAME`, or --mode NAME.", agent.ID)
	case api.CodeBlockedByHook:
		again = fmt.Sprintf("Reword it, and send it with `spinney send %s TEXT`.", agent.ID)
	case api.CodeHarnessLogin, api.CodeHarnessMissing:
		if agent.Remote != nil { // its advice would mend this machine
			again = fmt.Sprintf("That is on %s. See what it lacks with `spinney host check %[1]s --harness %s`. %s", agent.Host, agent.Harness, again)
		}
	case api.CodeHarnessFailed:
		again += " It takes --model and --harness, to change those."
	}
	if heldBySetup(agent) {
		return exitError{exitNeedsYou, describeHold(agent) + "\n" + adviseOnHold(agent)}
	}
	switch {
	case agent.Status == api.StatusDone:
		return nil
	case agent.Status == api.StatusNeedsYou && agent.Pause != nil:
		return exitError{exitNeedsYou, agent.Error.Message + "\n" + again}
	case agent.Status == api.StatusNeedsYou:
		return exitError{exitNeedsYou, agent.Activity + "\n" + adviseOnRequest(agent)}
	case agent.Status == api.StatusStopped && agent.Pause != nil:
		return exitError{exitFailed, "The agent was paused. " + again}
	case agent.Status == api.StatusStopped:
		return exitError{exitFailed, "The agent was stopped. " + again}
	}
	if agent.Error == nil {
		return exitError{exitFailed, fmt.Sprintf("The agent is %s.", agent.Status)}
	}
	return exitError{exitFailed, "spinney: " + describeError(agent.Error) + "\n" + again}
}
