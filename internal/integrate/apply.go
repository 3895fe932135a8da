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
func Apply(ctx context.Context, log *oplog.Log, agents Agents, a api.Agent, request api.Apply) (api.ApplyResult, error) {
	checkouts, err := openWorktrees(ctx, agents, a)
	if err != nil {
		return api.ApplyResult{}, err
	}
	spec := oplog.Spec{Kind: api.OperationApply, Summary: fmt.Sprintf("Apply %q", a.Title), Agent: a.ID}
	if len(request.Files) > 0 {
		spec.Summary = fmt.Sprintf("Apply chosen files of %q", a.Title)
	}
	for _, c := range checkouts {
		spec.Writes, spec.Reads = append(spec.Writes, c.Main), append(spec.Reads, c.Repo.Top)
	}
	var result api.ApplyResult
	result.Operation, err = log.Run(ctx, spec, func(d *oplog.Draft) error {
		if err := RequirePlace(ctx, agents, a, checkouts); err != nil {
			return err
		}
		merges, err := mergeAll(ctx, log, a, checkouts, request, func(i int) (snapshot.Snapshot, error) { return d.Checkouts[i].Snapshot, nil })
		if err != nil {
			return err
		}
		if err := settleAll(ctx, merges, request.Markers); err != nil {
			return err
		}
		for i, m := range merges {
			if err := m.plan(ctx, d, d.Checkouts[i]); err != nil {
				return err
			}
			result.Remaining += len(m.remaining)
		}
		result.Warnings = d.Warnings()
		return nil
	})
	if err != nil {
		return api.ApplyResult{}, err
	}
	if result.Operation != nil {
		result.Warnings = result.Operation.Warnings
	}
	return result, nil
}

// mergeAll merges the files that a request chooses, in every root. users gives the main checkout of each.
func mergeAll(ctx context.Context, log *oplog.Log, a api.Agent, checkouts []worktree.Opened, request api.Apply,
	users func(i int) (snapshot.Snapshot, error),
) (merges []*merge, err error) {
	for i, c := range checkouts {
		user, err := users(i)
		if err != nil {
			return nil, err
		}
		agent, err := takeSettled(ctx, c.Repo)
		if err != nil {
			return nil, err
		}
		m, err := newMerge(ctx, log, a, c, user, agent)
		if err != nil {
			return nil, err
		}
		m.oneOfSeveral = len(checkouts) > 1
		merges = append(merges, m)
	}
	if err := distribute(ctx, merges, request); err != nil {
		return nil, err
	}
	for _, m := range merges {
		if len(request.Files) > 0 {
			if err := m.narrow(ctx); err != nil {
				return nil, err
			}
		}
		if err := m.run(ctx); err != nil {
			return nil, err
		}
	}
	return merges, nil
}

func (m *merge) plan(ctx context.Context, d *oplog.Draft, target *oplog.Checkout) error {
	if err := target.WriteTree(ctx, m.ours, m.result.Tree); err != nil {
		return err
	}
	// A conflict that was handed to the agent stays on record until its answer is applied.
	contested := slices.DeleteFunc(slices.Clone(m.base.Contested), func(c oplog.Contested) bool { return !m.remaining[string(c.Path)] })
	target.Root = m.Root
	for _, c := range m.agent.Checkouts {
		target.KeepFolder(c.Root)
	}
	target.MoveBase(m.Root, m.base, oplog.Base{Tree: m.theirs, Fork: m.base.Fork, Contested: contested})
	if paths := m.settled[api.SideYours]; len(paths) > 0 {
		d.Touched("Your side won the conflicts in %s.", m.name(paths))
	}
	if paths := m.settled[api.SideAgent]; len(paths) > 0 {
		d.Touched("The agent's side won the conflicts in %s.", m.name(paths))
	}
	if paths := m.settled[api.SideMarkers]; len(paths) > 0 {
		d.Warn("Conflict markers were written to %s. Edit them out before you commit.", m.name(paths))
	}
	err := m.explain(ctx)
	for _, warning := range m.warnings {
		d.Warn("%s", warning)
	}
	return err
}

func takeSettled(ctx context.Context, repo *git.Repo) (snapshot.Snapshot, error) {
	if err := repo.RequireSettled(); err != nil {
		return snapshot.Snapshot{}, err
	}
	return snapshot.Take(ctx, repo)
}

// explain warns about whatever makes the result differ from what the user would expect.
func (m *merge) explain(ctx context.Context) error {
	head, err := m.Main.Head(ctx)
	if err != nil {
		return err
	}
	if head.Branch != m.BaseBranch && m.BaseBranch != "" {
		m.warn("The agent started from %[1]s, which %[2]s is no longer on. Commits that are on %[1]s were not applied.", m.BaseBranch, m.Main.Top)
	}
	var overruled []string
	for _, path := range slices.Sorted(maps.Keys(m.agentChanges)) {
		if slices.Contains(m.base.Contested, oplog.Contested{Path: oplog.Name(path), Blob: m.agentChanges[path].To.ID}) {
			overruled = append(overruled, path)
		}
	}
	if len(overruled) > 0 {
		m.warn("The agent settled the conflict in %s by keeping its own side, which replaced yours. Undo brings yours back.", m.name(overruled))
	}
	return m.explainGone(ctx)
}

// explainGone warns about changes that the base counts as being in the main checkout, and that the user has since taken out.
func (m *merge) explainGone(ctx context.Context) error {
	included, err := m.Main.ChangesByPath(ctx, m.start(), m.Base)
	if err != nil {
		return err
	}
	counted, err := m.Main.Changes(ctx, m.base.Fork, m.base.Tree)
	var applied, own []string
	for _, change := range counted {
		onlyIgnored := !change.To.Exists() && fileAt(m.Repo, change.Path) != nil
		if now, ok := m.userChanges[change.Path]; !ok || now.To != change.From || onlyIgnored {
			continue
		}
		if original, ok := included[change.Path]; ok && original.To == change.To {
			own = append(own, change.Path)
		} else {
			applied = append(applied, change.Path)
		}
	}
	if len(own) > 0 {
		m.warn("Your own changes to %s, which the worktree started with, are no longer in your checkout. Apply leaves them out, as they are not the agent's. If you want them, copy them from %s.",
			m.name(own), m.Repo.Top)
	}
	if len(applied) > 0 {
		m.warn("What was applied earlier to %s is no longer in your checkout, and was not applied again. To get it back, undo that apply and then apply.", m.name(applied))
	}
	return err
}
