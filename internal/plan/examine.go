package plan

import (
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
)

// checkAttempts bounds the runs of checks whose files change under them.
const checkAttempts = 3

// verdict is what an examination found. With no hold and no error, the result may be merged.
type verdict struct {
	files   int
	checked bool
	hold    api.StepHold
	detail  string
	outside []string
	// prompt asks the agent to fix the fault, if it can.
	prompt     string
	unapproved bool
	err        error
}

// examination judges one step's result. It has its own copy of the plan.
type examination struct {
	opts       Options
	plan       api.Plan
	place      int
	layout     layout
	skipChecks bool
	recheck    bool
}

func (x examination) run(ctx context.Context) verdict {
	step := x.plan.Steps[x.place]
	changes, err := x.opts.Gatherer.Changed(ctx, step.Agent)
	if err != nil || len(changes) == 0 {
		return verdict{err: err}
	}
	v := x.judge(ctx, step, changes)
	v.files = len(changes)
	return v
}

func (x examination) judge(ctx context.Context, step api.Step, changes []api.FileChange) verdict {
	if paths := outside(x.plan, x.place, x.layout.namesOf(changes)); len(paths) > 0 {
		return verdict{hold: api.HoldOwnership, outside: paths, detail: describeBreach(step, paths), prompt: breachPrompt(x.plan, step, paths)}
	}
	caughtUp, err := x.opts.Gatherer.CatchUp(ctx, step.Agent)
	if err != nil {
		return verdict{err: err}
	}
	if caughtUp.Prompt != "" {
		paths := make([]string, len(caughtUp.Conflicts))
		for i, file := range caughtUp.Conflicts {
			paths[i] = x.layout.nameOf(file.Root, file.Path)
		}
		return verdict{hold: api.HoldConflict, detail: fmt.Sprintf("It conflicts with its parent's files in %s.", inWords(paths, pathsInASentence)), prompt: caughtUp.Prompt}
	}
	if x.skipChecks {
		return verdict{}
	}
	return runChecks(ctx, x.opts, step.Agent, stepChecksPrompt, x.recheck)
}

// runChecks judges an agent's present files. ask is what it is told if they fail. With again, it reuses no result.
func runChecks(ctx context.Context, opts Options, agentID, ask string, again bool) verdict {
	held := verdict{hold: api.HoldChecks}
	for range checkAttempts {
		checks, err := opts.Checks.Run(ctx, agentID, api.RunChecks{Wait: true, Again: again})
		if err != nil {
			return verdict{err: err}
		}
		switch api.VerdictOf(checks) {
		case api.VerdictNone, api.VerdictPassed:
			return verdict{checked: len(checks) > 0}
		case api.VerdictFailed:
			held.detail, held.prompt = describeFailures(checks), ask+"\n\n"+opts.Checks.Failures(agentID, checks)
			return held
		case api.VerdictUnapproved:
			held.detail, held.unapproved = "The commands of the project's checks wait for your approval.", true
			return held
		case api.VerdictStopped:
			held.detail = "The checks were stopped before they gave a result."
			return held
		}
	}
	held.detail = "The files change whenever the checks run. Have git ignore what the checks write, then retry."
	return held
}

// merge brings in a result that has passed, if it and the parent's files are still what was examined.
func (x examination) merge(ctx context.Context, passed verdict, turn int) (result api.MergeResult, err error) {
	id := x.plan.Steps[x.place].Agent
	if passed.checked {
		if caughtUp, err := x.opts.Gatherer.CatchUp(ctx, id); err != nil {
			return result, err
		} else if caughtUp.Operation != nil || caughtUp.Prompt != "" {
			return result, errOvertaken
		}
		// Nothing watches an idle agent's files, which may have been edited by hand while the parent had a turn.
		if now, err := x.opts.Checks.Describe(ctx, id); err != nil {
			return result, err
		} else if now.Verdict != api.VerdictPassed {
			return result, errOvertaken
		}
	}
	return x.opts.Gatherer.Merge(ctx, id, func(changes []api.FileChange) error {
		state, err := x.opts.Agents.Get(ctx, id)
		child := state.Agent
		stale := passed.checked && api.VerdictOf(child.Checks) != api.VerdictPassed || passed.files == 0 && len(changes) > 0
		if err == nil && (child.Turns != turn || stale || len(outside(x.plan, x.place, x.layout.namesOf(changes))) > 0) {
			return errOvertaken
		}
		return err
	})
}
