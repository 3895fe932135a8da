package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

func (inv *invocation) printPlan(plan api.Plan, err error) error {
	if err != nil {
		return err
	}
	return inv.result(plan, func() {
		inv.printf("%s\n\n", strings.TrimSpace(fmt.Sprintf("The plan is %s. %s", strings.Replace(string(plan.State), "draft", "a draft", 1), oneLine(plan.Detail))))
		rows := [][]string{{"STEP", "STATE", "AGENT", "FILES", "AFTER", "OWNS"}}
		for _, step := range plan.Steps {
			owns := cmp.Or(api.OneLine(strings.Join(step.Owns, " "), 80), "what no other does")
			if step.ReadOnly {
				owns = "read-only"
			}
			name := step.ID
			if step.Host != "" {
				name += " @" + oneLine(step.Host)
			}
			rows = append(rows, []string{name, string(step.State), cmp.Or(step.Agent, "-"), fmt.Sprint(step.Files), cmp.Or(api.OneLine(strings.Join(step.After, " "), 60), "-"), owns})
		}
		inv.table(rows)
		if advice := adviseOnPlan(plan); advice != "" {
			inv.printf("\n%s\n", advice)
		}
	})
}

func (inv *invocation) printProblems(found api.PlanProblems, err error) error {
	if err != nil {
		return err
	}
	err = inv.result(found, func() {
		for _, problem := range found.Problems {
			inv.printf("%s\n", oneLine(problem.Message))
		}
	})
	if err == nil && len(found.Problems) > 0 {
		return exitError{status: exitUsage}
	}
	return err
}

// adviseOnPlan is empty if the plan needs nothing from the user.
func adviseOnPlan(plan api.Plan) string {
	switch plan.State {
	case api.PlanDraft:
		return fmt.Sprintf("Review the draft with `spinney plan export %s`, and start it with `spinney plan start %[1]s`.", plan.Agent)
	case api.PlanStopped:
		return fmt.Sprintf("Carry the stopped plan on with `spinney plan start %s`.", plan.Agent)
	}
	var lines []string
	for _, step := range plan.Steps {
		if advice := adviseOnStep(plan.Agent, step); advice != "" {
			lines = append(lines, advice)
		}
	}
	switch {
	case lines != nil:
	case plan.State == api.PlanHeld:
		return oneLine(plan.Detail) + "\nApprove them with `spinney trust`."
	case plan.State == api.PlanFailed:
		return fmt.Sprintf("%s\n`spinney check %s` shows why. Ask for a fix with `spinney send %[2]s TEXT`, or check again with `spinney plan start %[2]s`.", oneLine(plan.Detail), plan.Agent)
	}
	return strings.Join(lines, "\n")
}

func adviseOnStep(parentID string, step api.Step) string {
	command := func(name string) string { return fmt.Sprintf("`spinney plan %s %s %s`", name, parentID, step.ID) }
	otherwise := fmt.Sprintf("Retry it with %s, or skip it with %s.", command("retry"), command("skip"))
	switch {
	case step.NeedsYou:
		return fmt.Sprintf("Step %s waits for you. `spinney wait %s` says what for.", step.ID, step.Agent)
	case step.State == api.StepIsFailed:
		return fmt.Sprintf("Step %s failed. %s\n  %s", step.ID, oneLine(step.Detail), otherwise)
	case step.State != api.StepIsHeld:
		return ""
	}
	text := fmt.Sprintf("Step %s is held. %s\n", step.ID, oneLine(step.Detail))
	switch step.Hold {
	case api.HoldOwnership:
		for _, path := range step.Outside[:min(len(step.Outside), 20)] {
			text += "    " + oneLine(path) + "\n"
		}
		text += fmt.Sprintf("  Allow that with %s.\n", command("allow"))
	case api.HoldApproval:
		text += fmt.Sprintf("  Review it with `spinney diff %s`, and merge it with %s.\n", step.Agent, command("approve"))
	case api.HoldChecks:
		text += fmt.Sprintf("  `spinney check %s` shows them. Merge it anyway with %s.\n", step.Agent, command("approve"))
	case api.HoldConflict:
		text += "  The conflicts are marked in its worktree.\n"
	}
	return text + "  " + otherwise
}
