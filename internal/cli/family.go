package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// nested is an agent in a list, with how many of the agents above it are listed too.
type nested struct {
	api.Agent
	depth int
}

// nest puts each subagent under its parent, oldest first, and keeps the order of the rest.
func nest(agents []api.Agent) (ordered []nested) {
	listed, children := map[string]bool{}, map[string][]api.Agent{}
	for _, agent := range agents {
		if listed[agent.ID] = true; agent.Parent != nil {
			children[*agent.Parent] = append(children[*agent.Parent], agent)
		}
	}
	var add func(api.Agent, int)
	add = func(agent api.Agent, depth int) {
		ordered = append(ordered, nested{agent, depth})
		slices.SortStableFunc(children[agent.ID], func(a, b api.Agent) int { return a.CreatedAt.Compare(b.CreatedAt) })
		for _, child := range children[agent.ID] {
			add(child, depth+1)
		}
	}
	for _, agent := range agents {
		if agent.Parent == nil || !listed[*agent.Parent] {
			add(agent, 0)
		}
	}
	return ordered
}

func (n nested) title() string {
	return strings.Repeat("↳", n.depth) + strings.Repeat(" ", min(n.depth, 1)) + n.Title
}

// parallelMarks are the words that parallel work adds to a status.
func parallelMarks(agent api.Agent) (marks string) {
	switch api.VerdictOf(agent.Checks) {
	case api.VerdictPassed:
		marks += ", checks pass"
	case api.VerdictFailed:
		marks += ", checks fail"
	case api.VerdictPending:
		marks += ", checking"
	default:
	}
	if len(agent.Clashes) > 0 {
		marks += ", will conflict"
	}
	if landing := agent.Landing; landing != nil && landing.State.Pending() {
		marks += ", landing"
	} else if landing != nil && landing.State == api.LandingLanded {
		marks += ", landed"
	}
	return marks
}

// parallelRows are the rows that parallel work adds to an agent's table.
func parallelRows(agent api.Agent) (rows [][]string) {
	if sub := agent.Subagent; sub != nil {
		facts := []string{*agent.Parent}
		if sub.Step != "" {
			facts = append(facts, "step "+sub.Step+" of its plan")
		}
		if sub.Definition != "" {
			facts = append(facts, "as "+sub.Definition)
		}
		if sub.Shared {
			facts = append(facts, "in its checkouts")
		}
		rows = append(rows, []string{"Parent", strings.Join(facts, ", ")})
	}
	if plan := agent.Plan; plan != nil {
		progress := fmt.Sprintf("%s, %d of %s done", plan.State, plan.Finished-plan.Skipped, lexical.Count(plan.Steps, "step"))
		if plan.Skipped > 0 {
			progress += fmt.Sprintf(", %d skipped", plan.Skipped)
		}
		rows = append(rows, []string{"Plan", progress})
	}
	for _, work := range agent.Outstanding {
		if work.Summary != agent.Activity {
			rows = append(rows, []string{"Outstanding", work.Summary})
		}
	}
	if candidate := agent.Candidate; candidate != nil {
		rows = append(rows, []string{"Candidate", fmt.Sprintf("%d of %d%s", candidate.Number, candidate.Of, map[bool]string{true: ", picked"}[candidate.Picked])})
	}
	for _, check := range agent.Checks {
		rows = append(rows, []string{"Check", check.Name + " " + check.Outcome() + map[bool]string{true: ", before the latest edits"}[check.Stale]})
	}
	for _, clash := range agent.Clashes {
		rows = append(rows, []string{"Conflict", fmt.Sprintf("with %s in %s", cmp.Or(clash.With, "the base branch"), strings.Join(clash.Paths, ", "))})
	}
	if landing := agent.Landing; landing != nil {
		rows = append(rows, []string{"Landing", cmp.Or(landing.Detail, string(landing.State))})
	}
	return rows
}

// overseersOutcome is how a wait ends for an agent whose status is that of the work under it.
func overseersOutcome(agent api.Agent) error {
	advice := "`spinney list` shows its subagents."
	if agent.Plan != nil && agent.Plan.State != api.PlanDone {
		advice = fmt.Sprintf("`spinney plan %s` shows its steps.", agent.ID)
	}
	switch {
	case agent.Status == api.StatusNeedsYou:
		return exitError{exitNeedsYou, agent.Activity + "\n" + advice}
	case agent.Error != nil:
		return exitError{exitFailed, agent.Error.Message + "\n" + advice}
	default:
		return exitError{exitFailed, "The work under the agent was stopped. " + advice}
	}
}
