// Package integrate brings an agent's work into the user's main checkout. It decides what to write,
// and oplog writes it, so everything here can be undone and a conflict changes nothing.
package integrate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Apply merges what an agent changed since its last apply into the main checkout, as uncommitted
// edits beside the user's own. It never touches the index, HEAD or the agent's worktree.
func Apply(ctx context.Context, log *oplog.Log, a api.Agent) (api.ApplyResult, error) {
	checkouts, err := openWorktrees(ctx, a)
	if err != nil {
		return api.ApplyResult{}, err
	}
	spec := oplog.Spec{Kind: api.OperationApply, Summary: fmt.Sprintf("Apply %q", a.Title), Agent: a.ID}
	for _, c := range checkouts {
		spec.Writes = append(spec.Writes, c.Main)
	}
	var result api.ApplyResult
	result.Operation, err = log.Run(ctx, spec, func(d *oplog.Draft) error {
		err := planApply(ctx, d, a, checkouts)
		result.Warnings = d.Warnings()
		return err
	})
	if err != nil {
		return api.ApplyResult{}, err
	}
	if result.Operation != nil {
		result.Warnings = result.Operation.Warnings
	}
	return result, nil
}

func openWorktrees(ctx context.Context, a api.Agent) ([]worktree.Opened, error) {
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	checkouts = slices.DeleteFunc(checkouts, func(c worktree.Opened) bool { return c.Kind != api.CheckoutWorktree })
	if len(checkouts) == 0 {
		return nil, api.Errorf(api.CodeRefused, "This agent has no worktree. It works in your main checkout, so its changes are already there.")
	}
	return checkouts, nil
}

func planApply(ctx context.Context, d *oplog.Draft, a api.Agent, checkouts []worktree.Opened) error {
	var merges []*merge
	var conflicts []string
	for i, c := range checkouts {
		target := d.Checkouts[i]
		agent, err := takeSettled(ctx, c.Repo)
		if err != nil {
			return err
		}
		m, err := newMerge(ctx, a, c, target, target.Snapshot, agent)
		if err != nil {
			return err
		}
		merges, conflicts = append(merges, m), append(conflicts, m.result.Conflicts...)
	}
	if len(conflicts) > 0 {
		err := api.Errorf(api.CodeConflict,
			"The agent's changes conflict with yours in %s, so nothing was applied. Ask the agent to resolve them, or change those files and apply again.",
			git.NamePaths(conflicts))
		err.Paths = conflicts
		return err
	}
	for i, m := range merges {
		target := d.Checkouts[i]
		if err := target.WriteTree(ctx, m.ours, m.result.Tree); err != nil {
			return err
		}
		target.Root = m.Root
		target.MoveBase(m.Root, m.base, oplog.Base{Tree: m.theirs, Fork: m.base.Fork})
		if err := m.explain(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

func takeSettled(ctx context.Context, repo *git.Repo) (snapshot.Snapshot, error) {
	if err := repo.RequireSettled(); err != nil {
		return snapshot.Snapshot{}, err
	}
	return snapshot.Take(ctx, repo)
}

// explain warns about whatever makes the result differ from what the user would expect.
func (m *merge) explain(ctx context.Context, d *oplog.Draft) error {
	for _, warning := range m.warnings {
		d.Warn("%s", warning)
	}
	head, err := m.Main.Head(ctx)
	if err != nil {
		return err
	}
	if head.Branch != m.BaseBranch && m.BaseBranch != "" {
		d.Warn("The agent started from %[1]s, which %[2]s is no longer on. Commits that are on %[1]s were not applied.", m.BaseBranch, m.Main.Top)
	}
	var overruled []string
	for _, path := range slices.Sorted(maps.Keys(m.agentChanges)) {
		if slices.Contains(m.base.Contested, oplog.Contested{Path: oplog.Name(path), Blob: m.agentChanges[path].To.ID}) {
			overruled = append(overruled, path)
		}
	}
	if len(overruled) > 0 {
		d.Warn("The agent settled the conflict in %s by keeping its own side, which replaced yours. Undo brings yours back.", git.NamePaths(overruled))
	}
	applied, err := m.Main.Changes(ctx, m.base.Fork, m.base.Tree)
	var gone []string
	for _, change := range applied {
		onlyIgnored := !change.To.Exists() && fileAt(m.Repo, change.Path) != nil
		if now, ok := m.userChanges[change.Path]; ok && now.To == change.From && !onlyIgnored {
			gone = append(gone, change.Path)
		}
	}
	if len(gone) > 0 {
		d.Warn("What was applied earlier to %s is no longer in your checkout, and was not applied again. To get it back, undo that apply and then apply.", git.NamePaths(gone))
	}
	return err
}
