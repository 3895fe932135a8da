package plan

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/evidence"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

// The reports on all of a plan's steps should leave most of a small context window for the work.
const (
	allReportsBytes = 64 << 10
	maxReportBytes  = 12 << 10
	pathsInAPrompt  = 50
)

// Guide tells a model how to write a plan.
const Guide = `Split work into steps that Spinney runs for you, each in a subagent with its own worktree, in parallel where the order allows.
Spinney starts a step once the steps in its "after" are merged, from their result. It merges each result into your files, after the project's checks have passed on it, and tells you of each.
- id: a short name. title: a few words for the user.
- prompt: all that the subagent needs. It does not see this conversation.
- owns: the paths that it may change, as patterns with *, ?, ** and {a,b}, such as "src/api/**". With several roots, start each with its root's folder name. A result that changes another path is not merged. Steps that may run together must not overlap, so order them with "after" or narrow them.
- readOnly: for a step that only reads and reports, in place of owns. The steps after it are given its report.
- approval: its result waits for the user.
- harness, model, host: only if the user asked for them. By default they are yours.
- shared: paths that any step may change, such as lockfiles.
- deferChecks: run the checks only at the end. Set it when an early step breaks the build until later ones have run, as when an interface changes before its callers.
A plan with a fault is refused, with the reasons: mend them and call again. While a plan runs, a call adds steps to it.
Once it is accepted, end your turn. Nothing is merged while you work, and you get another turn when the plan is done.`

const (
	multitaskPrompt = "Split the request below across subagents: look at as much of the code as it takes to divide it well, " +
		"call the propose_plan tool of the spinney MCP server, and end your turn. Do not do the work yourself."
	buildPrompt = "Build in parallel: turn your plan into steps for subagents with the propose_plan tool of the spinney MCP server, " +
		"and end your turn. Change no files yourself. The user will review the steps and start them."
	stepChecksPrompt = "Your result was not merged, because the project's checks fail on it. Your worktree now also holds your parent's latest files. " +
		"Fix the cause, within the paths that you may change. If it lies outside them, change nothing and say so."
	wholeChecksPrompt = "The plan's steps are finished and merged into your files, but the project's checks fail on the result. Fix the cause."
	reportPrompt      = "The results are in your files. Tell the user what was done, and what the steps left open."
)

func quoteList(items []string) string {
	lines := make([]string, 0, len(items))
	for _, item := range items[:min(len(items), pathsInAPrompt)] {
		lines = append(lines, fmt.Sprintf("%q", item))
	}
	text := lexical.Quoted(strings.Join(lines, "\n"))
	if more := len(items) - len(lines); more > 0 {
		text += fmt.Sprintf("and %d more.\n", more)
	}
	return text
}

// describeRoots is empty for a single root, which has no name.
func describeRoots(l layout) string {
	if len(l) == 1 {
		return ""
	}
	text := "Paths in the plan start with the name of a root:\n" + quoteList(l.names())
	for _, r := range l {
		if r.NotIsolated {
			text += fmt.Sprintf("The folder %q is in no repository and has no worktree, so no step may change it.\n", r.Root)
		}
	}
	return text
}

func describeLimits(plan api.Plan, step api.Step) string {
	var text string
	switch {
	case step.ReadOnly:
		return "This step is read-only: change no files, and leave none behind.\n"
	case len(step.Owns) > 0:
		text = "You may change only the paths that match these patterns:\n" + quoteList(step.Owns)
	default:
		order, i := newGraph(plan.Spec().Steps), placeOf(plan, step.ID)
		var others []string
		for j, other := range plan.Steps {
			if order.beside(i, j) && !other.State.Finished() {
				others = append(others, other.Owns...)
			}
		}
		if len(others) == 0 {
			return "Others may be working on the same files, so change no more than you need to.\n"
		}
		text = "Other steps own the paths that match these patterns, so leave them alone:\n" + quoteList(others)
	}
	if len(plan.Shared) > 0 {
		text += "Any step may change these:\n" + quoteList(plan.Shared)
	}
	return text
}

func breachPrompt(plan api.Plan, step api.Step, paths []string) string {
	return "Your result was not merged, because it changes paths that this step may not:\n" + quoteList(paths) + describeLimits(plan, step) +
		"Put those files back as you found them, and remove any that you added. If the work cannot be done without them, leave them and say why: the user then decides."
}

// briefing tells a step's subagent its limits, and what the steps before it reported.
func (p *pass) briefing(ctx context.Context, i int) (string, error) {
	step := &p.Steps[i]
	text := fmt.Sprintf("You are carrying out the step %q of a plan, in a worktree of your own. Spinney checks your result and merges it, so do not commit, merge or push.\n", step.ID) +
		describeRoots(layoutOf(p.parent.Checkouts)) + describeLimits(p.Plan, *step)
	if p.DeferChecks {
		text += "The project may not build until other steps have run. Leave what they own to them.\n"
	}
	text += evidence.Briefing + "\n"
	if p.progressOf(step).Queued {
		conversation, err := p.s.opts.Agents.Record(ctx, p.parent.ID)
		if err != nil {
			return "", err
		}
		text += "The user wrote your task as a follow-up to another agent, which goes on with its own work. For context, that conversation was:\n" + lexical.Quoted(conversation)
	}
	err := p.s.opts.Store.Read(ctx, func(tx *store.Tx) error {
		for _, id := range step.After {
			earlier := findStep(p.Plan, id)
			if earlier.State == api.StepIsSkipped {
				text += fmt.Sprintf("The step %q before yours was skipped, so its work is not in your files.\n", id)
				continue
			}
			author, err := tx.Agent(earlier.Agent)
			if err != nil {
				return err
			}
			stated, err := evidence.StatedBy(ctx, tx, author)
			if err != nil {
				return err
			}
			said := strings.Join(append([]string{stated.Summary}, stated.Risks...), "\nRisk: ")
			text += fmt.Sprintf("The work of the step %q before yours is in your files. It reported:\n", id) + lexical.Quoted(clipReport(said, len(step.After)))
		}
		return nil
	})
	return text, err
}

func clipReport(text string, of int) string {
	if limit := min(maxReportBytes, allReportsBytes/of); len(text) > limit {
		return api.Clip(text, limit) + "\n(The rest is left out.)"
	}
	return text
}

// report is the evidence of a step, for its parent. The merge is news even if that cannot be read.
func (p *pass) report(ctx context.Context, step api.Step) string {
	found, err := evidence.Of(ctx, p.s.opts.Store, step.Agent)
	if err != nil {
		slog.Error("cannot read a step's evidence", "agent", step.Agent, "error", err)
		return ""
	}
	found.Dependants = evidence.Dependants(p.Plan, step.Agent)
	return clipReport(evidence.Text(found), len(p.Steps))
}
