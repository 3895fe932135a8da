// Package evidence reports what an agent did, from Spinney's own record: its tool calls, git, and the checks.
//
// What the agent says of its work is kept apart, and what the record cannot show is named. It changes nothing.
package evidence

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// The most entries that each list holds. A gap says when there were more.
const (
	maxFiles    = 2000
	maxCommands = 500
)

// Of gathers an agent's evidence, but for its dependants. Files that cannot be read are a gap, and no error.
func Of(ctx context.Context, st *store.Store, id string) (api.Evidence, error) {
	var agent api.Agent
	var calls *record
	var stated api.Stated
	err := st.Read(ctx, func(tx *store.Tx) (err error) {
		if agent, err = tx.Agent(id); err != nil {
			return err
		}
		if calls, err = readRecord(ctx, tx, agent); err == nil {
			stated, err = StatedBy(ctx, tx, agent)
		}
		return err
	})
	if err != nil {
		return api.Evidence{}, err
	}
	e := api.Evidence{
		Agent: agent.ID, FilesRead: calls.read, Commands: calls.commands, Stated: stated, Gaps: calls.gaps(),
		FilesChanged: []api.FileChange{}, Checks: append([]api.Check{}, agent.Checks...), Dependants: []api.Dependant{},
	}
	if _, err = workspace.Trusted(ctx, st, agent.Workspace); err == nil {
		err = addChanges(ctx, &e, agent)
	}
	if err != nil {
		gap(&e, "The files that it changed are unknown. %s", api.AsError(err).Message)
	}
	shorten(&e)
	return e, ctx.Err()
}

func gap(e *api.Evidence, format string, args ...any) {
	e.Gaps = append(e.Gaps, fmt.Sprintf(format, args...))
}

func addChanges(ctx context.Context, e *api.Evidence, agent api.Agent) error {
	results, err := Results(ctx, agent)
	if err != nil {
		return err
	}
	var changed []api.FileChange
	for _, result := range results {
		files, _, err := result.Roots.Diff(ctx, result.Base, result.Tree)
		if err != nil {
			return err
		}
		changed = append(changed, files...)
		for _, skipped := range result.Skipped {
			gap(e, "%q is left out of the files changed. %s", skipped.Path, skipped.Reason)
		}
		// The record of a check lags behind an edit that was made by hand.
		for i, check := range e.Checks {
			if result.Roots.Has(check.Root) && result.Tree != result.Changes.Tree && check.Tree != result.Tree && check.Tree != "" {
				e.Checks[i].Stale, e.Checks[i].Passed = true, false
			}
		}
	}
	e.FilesChanged = append(e.FilesChanged, changed...)
	for _, checkout := range agent.Checkouts {
		if checkout.NotIsolated {
			gap(e, "%s is not in a repository, so changes there are unknown.", checkout.Root)
		}
	}
	inMain := slices.ContainsFunc(results, func(r Result) bool { return r.Kind == api.CheckoutMain })
	if inMain || (agent.Subagent != nil && agent.Subagent.Shared) {
		gap(e, "It shares its checkout, so the files changed include what others changed there since it started.")
	}
	return nil
}

func shorten(e *api.Evidence) {
	if all := len(e.FilesRead); all > maxFiles {
		e.FilesRead = e.FilesRead[:maxFiles]
		gap(e, "Only the first %d of the %d files that it read are listed.", maxFiles, all)
	}
	if all := len(e.FilesChanged); all > maxFiles {
		e.FilesChanged = e.FilesChanged[:maxFiles]
		gap(e, "Only the first %d of the %d files that it changed are listed.", maxFiles, all)
	}
	if all := len(e.Commands); all > maxCommands {
		e.Commands = e.Commands[all-maxCommands:]
		gap(e, "Only the last %d of its %d commands are listed.", maxCommands, all)
	}
}
