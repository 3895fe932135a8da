package integrate

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/worktree"
)

// BranchMerge is a merge in the other direction: of the base branch's files into the agent's.
// The base branch takes the user's side, so its conflicts are shown and handed over as an apply's are.
type BranchMerge struct{ m *merge }

// MergeBranch merges two trees that came from base. It writes objects only.
func MergeBranch(ctx context.Context, a api.Agent, c worktree.Opened, base, branch, agents string) (BranchMerge, error) {
	return mergeWith(ctx, a, c, base, branch, agents, parties{ours: "the base branch", theirs: "the agent"})
}

func mergeWith(ctx context.Context, a api.Agent, c worktree.Opened, base, branch, agents string, names parties) (b BranchMerge, err error) {
	m := &merge{Opened: c, agent: a, roots: review.GroupingOf(a, c), base: oplog.Base{Tree: base}, ours: branch, theirs: agents, parties: names}
	m.Main = c.Repo // the worktree's merge attributes decide, whatever the user has checked out
	if m.result, err = m.Main.MergeTrees(ctx, base, branch, agents); err != nil || len(m.result.Conflicts) == 0 {
		return BranchMerge{m}, err
	}
	if m.userChanges, err = m.Main.ChangesByPath(ctx, base, branch); err == nil {
		m.agentChanges, err = m.Main.ChangesByPath(ctx, base, agents)
	}
	return BranchMerge{m}, err
}

// Paths returns those in conflict, sorted.
func (b BranchMerge) Paths() []string { return b.m.result.Conflicts }

// Conflicts describes the conflicts.
func (b BranchMerge) Conflicts(ctx context.Context) ([]api.Conflict, error) {
	var preview api.ApplyPreview
	err := b.m.addConflicts(ctx, &preview)
	return preview.Conflicts, err
}

// PreferringBranch returns the merged files, with the base branch's version of each one in conflict.
func (b BranchMerge) PreferringBranch(ctx context.Context) (string, error) {
	all, err := b.m.conflicts(ctx)
	if err != nil {
		return "", err
	}
	entries := all.withoutDisplaced()
	for _, c := range all.clashes {
		for _, path := range c.paths {
			entries[path] = all.ours[path]
		}
	}
	return b.m.Main.EditTree(ctx, b.m.result.Tree, entries)
}

// HandOver returns the merged files with the conflicts laid out for the agent, as Resolve does, and adds those to its task.
func (b BranchMerge) HandOver(ctx context.Context, task *Task) (tree string, contested []oplog.Contested, err error) {
	m := b.m
	h, err := m.handOver(ctx)
	if err != nil {
		return "", nil, err
	}
	entries := h.withoutDisplaced()
	for path, entry := range h.written {
		entries[path] = entry
	}
	for _, path := range h.aside {
		if entries[path] = h.theirs[path]; h.ours[path].Exists() && h.ours[path].Mode != git.ModeSubmodule {
			entries[h.copyOf(path)] = h.ours[path]
		}
	}
	if len(h.aside) > 0 {
		notes, err := m.Main.StoreBlob(ctx, h.notes())
		if err != nil {
			return "", nil, err
		}
		entries[h.notesFile()] = git.Entry{Mode: git.ModeFile, ID: notes}
	}
	for _, path := range slices.Concat(h.marked, h.aside) {
		contested = append(contested, oplog.Contested{Path: oplog.Name(path), Blob: h.theirs[path].ID})
	}
	task.add(m.Opened, h.marked, len(h.aside) > 0)
	tree, err = m.Main.EditTree(ctx, m.result.Tree, entries)
	return tree, contested, err
}

// ApplyBase returns what an apply would be measured from now. It refuses while conflicts that the agent was handed remain in its files.
func ApplyBase(ctx context.Context, log *oplog.Log, a api.Agent, c worktree.Opened, agentHead, files string) (oplog.Base, error) {
	m := &merge{Opened: c, agent: a, theirs: files}
	userHead, err := m.userHead(ctx)
	if err != nil {
		return oplog.Base{}, err
	}
	if err := m.findBase(ctx, log, userHead, agentHead); err != nil {
		return oplog.Base{}, err
	}
	return m.base, m.requireResolved(ctx)
}
