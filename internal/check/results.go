package check

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

// definition is a check of one root.
type definition struct {
	api.CheckCommand
	// dir is where it runs, as a folder of the main checkout.
	root, dir string
	approved  bool
}

// definitions lists a workspace's checks. A broken file is an error unless an approved copy stands in for it,
// so that work is never taken to have no checks for want of a comma.
func (r *Runner) definitions(ctx context.Context, workspaceID string) (defined []definition, err error) {
	projects, err := workspace.Projects(ctx, r.opts.Store, workspaceID)
	for _, project := range projects {
		commands := project.Approved
		if project.Waiting() {
			commands = project.Proposed.Checks
		} else if len(commands) == 0 && project.Broken != nil {
			return nil, project.Broken
		}
		for _, command := range commands {
			defined = append(defined, definition{CheckCommand: command, root: project.Root, dir: project.Dir, approved: !project.Waiting()})
		}
	}
	return defined, err
}

const noteNotRun = "It has not been run yet."

// relist returns one check for each definition, in their order, keeping the earlier results of those that are unchanged.
func relist(defined []definition, earlier []api.Check) (checks []api.Check) {
	for _, d := range defined {
		check := api.Check{Name: d.Name, Root: d.root, Command: d.Command, State: api.CheckStopped, Note: noteNotRun}
		same := func(c api.Check) bool {
			return c.Name == d.Name && c.Root == d.root && c.Command == d.Command && c.State != api.CheckUnapproved
		}
		if !d.approved {
			check.State, check.Note = api.CheckUnapproved, ""
		} else if i := slices.IndexFunc(earlier, same); i >= 0 {
			check = earlier[i]
		}
		checks = append(checks, check)
	}
	return checks
}

// enqueue makes the approved checks that are due into new runs, and reports whether there are any.
func enqueue(checks []api.Check, due func(api.Check) bool) (some bool) {
	for i, c := range checks {
		if c.State == api.CheckUnapproved || !due(c) {
			continue
		}
		if some = true; c.State != api.CheckQueued {
			checks[i] = api.Check{ID: newID(), Name: c.Name, Root: c.Root, Command: c.Command, State: api.CheckQueued, Writes: c.Writes}
		}
	}
	return some
}

func addNote(check *api.Check, note string) { check.Note = strings.TrimSpace(check.Note + " " + note) }

func hasResult(c api.Check) bool { return c.State == api.CheckPassed || c.Failed() }

// judge returns a copy of some checks that says which are stale, by the agent's files as they were last seen.
func judge(checks []api.Check, of api.Agent) []api.Check {
	checks = slices.Clone(checks)
	trees, unreadable := treesOf(of)
	for i, c := range checks {
		checks[i].Stale = hasResult(c) && (unreadable != nil || !slices.Equal(c.Trees, trees))
		checks[i].Passed = c.State == api.CheckPassed && !checks[i].Stale
	}
	return checks
}

// stopPending returns a copy of some checks in which none is queued or running.
func stopPending(checks []api.Check, why string) []api.Check {
	checks = slices.Clone(checks)
	for i, c := range checks {
		if c.State.Pending() {
			checks[i].State, checks[i].Note = api.CheckStopped, why
		}
	}
	return checks
}

// tie records the files that a check is about.
func tie(check *api.Check, checkouts []api.Checkout, trees []string) {
	check.Trees = trees
	if i := slices.IndexFunc(checkouts, func(c api.Checkout) bool { return c.Root == check.Root }); i >= 0 {
		check.Tree = trees[i]
	}
}
