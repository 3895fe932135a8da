package integrate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Crossing is the changes that one checkout has made since a base, on their way into another of the same repository.
type Crossing struct {
	Base string // less what git has come to ignore in the source
	// Source is its files, less what cannot arrive. Target is its files, with the ignored ones that the base has.
	Source, Target string
	// Held lists the changed paths that cannot arrive: submodules, files too large to save, and those outside a sparse checkout.
	Held []string
}

// Cross reads both checkouts as an apply does. It writes objects only.
func Cross(ctx context.Context, source worktree.Opened, from snapshot.Snapshot, target *git.Repo, into snapshot.Snapshot, base string) (_ Crossing, err error) {
	m := &merge{Opened: source, base: oplog.Base{Tree: base}, ours: into.Tree, theirs: from.Tree, remaining: map[string]bool{}}
	m.Main = target
	if err := m.holdBack(ctx, from); err != nil {
		return Crossing{}, err
	}
	if m.userChanges, err = target.ChangesByPath(ctx, m.base.Tree, m.ours); err != nil {
		return Crossing{}, err
	}
	err = m.addIgnored(ctx)
	return Crossing{Base: m.base.Tree, Source: m.theirs, Target: m.ours, Held: slices.Sorted(maps.Keys(m.remaining))}, err
}

// MergeParent is MergeBranch with the files of a subagent's parent in the base branch's place.
func MergeParent(ctx context.Context, a api.Agent, c worktree.Opened, base, parents, agents string) (BranchMerge, error) {
	return mergeWith(ctx, a, c, base, parents, agents, parties{ours: "the parent", theirs: "the subagent"})
}

// Tree returns the merged files. Those in conflict are not fit to be written.
func (b BranchMerge) Tree() string { return b.m.result.Tree }

// Unresolved returns the paths of the conflicts that an agent was handed and that remain in its files, and adds them to its task.
func Unresolved(ctx context.Context, a api.Agent, c worktree.Opened, base, files string, task *Task) ([]string, error) {
	m := &merge{Opened: c, agent: a, base: oplog.Base{Tree: base}, theirs: files}
	err := m.requireResolved(ctx)
	left, some := asUnresolved(err)
	if !some {
		return nil, err
	}
	task.add(c, left.marked, left.folder)
	return left.described.Paths, nil
}

// IsSetAside reports whether a path is in the folder that holds the other side of an agent's conflicts.
func IsSetAside(c worktree.Opened, path string) bool {
	return strings.HasPrefix(path, review.AsideFolder(c)+"/")
}
