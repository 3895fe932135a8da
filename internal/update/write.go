package update

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
)

// write plans the root's files, index, branch and apply base, and returns the paths that change.
func (m *merge) write(ctx context.Context, d *oplog.Draft, task *integrate.Task) (written []string, err error) {
	m.target.Root = m.Root
	files, contested, err := m.files.HandOver(ctx, task)
	if err != nil {
		return nil, err
	}
	now, err := m.target.Look(ctx)
	if err != nil {
		return nil, err
	}
	commit, err := m.mergeCommit(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := m.checkOut(ctx, d, now, files, commit); err != nil {
		return nil, err
	}
	if err := m.target.MoveTip(ctx, commit); err != nil {
		return nil, err
	}
	next := oplog.Base{Fork: m.baseTo, Contested: slices.Concat(m.applyBase.Contested, contested)}
	if m.ownBranch() && m.baseFrom == m.baseTo {
		next.Fork = m.applyBase.Fork
	}
	if next.Tree, _, err = m.follow(ctx, m.applyBase.Tree, m.baseFrom, m.baseTo); err != nil {
		return nil, err
	}
	m.target.MoveBase(m.Root, m.applyBase, next)

	changes, err := m.Repo.Changes(ctx, now.Tree, files)
	m.explain(d, changes)
	for _, change := range changes {
		written = append(written, change.Path)
	}
	return written, err
}

// checkOut plans the merged files, and an index that follows commit. It keeps what was staged.
func (m *merge) checkOut(ctx context.Context, d *oplog.Draft, now *oplog.Saved, files, commit string) error {
	staged, err := m.Repo.Tree(ctx, now.Staged)
	if err != nil {
		return err
	}
	staged, clashed, err := m.follow(ctx, staged, m.head.Commit, commit)
	if err != nil {
		return err
	}
	if len(clashed) > 0 {
		d.Warn("What was staged of %s clashed with %s, and is no longer staged.", git.NamePaths(clashed), m.branch())
	}
	return m.target.CheckOut(ctx, files, staged)
}

func (m *merge) explain(d *oplog.Draft, changes []git.Change) {
	switch m.behind {
	case 0:
		d.Touched("The agent had merged %s itself. Its changes in %s are now measured from there.", m.branch(), m.Main.Top)
	case 1:
		d.Touched("Merged 1 commit of %s into %s in %s.", m.branch(), m.head, m.Main.Top)
	default:
		d.Touched("Merged %d commits of %s into %s in %s.", m.behind, m.branch(), m.head, m.Main.Top)
	}
	if len(m.replaced) > 0 {
		d.Warn("The worktree started with changes of yours to %s that %s does not have in that form. Its version replaced them.", git.NamePaths(m.replaced), m.branch())
	}
	for _, change := range changes {
		if change.To.Mode == git.ModeSubmodule && !slices.Contains(m.Nested, change.Path) {
			d.Warn("The submodule %q has another commit on %s. If the agent uses it, run \"git submodule update\" in %s.", change.Path, m.branch(), m.Repo.Top)
		}
	}
}

// mergeCommit returns the commit that the branch moves to. Markers are never committed: where the agent's
// commits conflict, it holds the base branch's version, and the agent's side is uncommitted again.
func (m *merge) mergeCommit(ctx context.Context, d *oplog.Draft) (string, error) {
	switch m.fork {
	case m.tip:
		return m.head.Commit, nil
	case m.head.Commit:
		return m.tip, nil
	}
	committed, err := m.Repo.Tree(ctx, m.head.Commit)
	if err != nil {
		return "", err
	}
	tree, clashed, err := m.follow(ctx, committed, m.fork, m.tip)
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("Merge branch '%s'", m.branch())
	if m.head.Branch != "" {
		message += " into " + m.head.Branch
	}
	if len(clashed) > 0 {
		d.Warn("The merge commit has %s's version of %s, and the agent's changes there are uncommitted again. Commit them before you push or merge its branch.", m.branch(), git.NamePaths(clashed))
		message += fmt.Sprintf("\n\nIn conflict, and taken from %s: %s.", m.branch(), git.NamePaths(clashed))
	}
	return Commit{Tree: tree, Message: message, Parents: []string{m.head.Commit, m.tip}}.Make(ctx, m.Repo)
}

// origin returns the checkout's new base. If that is more than a commit of the base branch, it is a commit that ref keeps.
func (m *merge) origin(ctx context.Context, ref string) (oplog.Origin, error) {
	if tree, err := m.Repo.Tree(ctx, m.baseTo); err != nil || tree == m.nextBase {
		return oplog.Origin{Base: m.baseTo}, err
	}
	base, err := m.Repo.CommitTree(ctx, m.nextBase, "Spinney: the user's uncommitted changes", m.baseTo)
	if err != nil {
		return oplog.Origin{}, err
	}
	return oplog.Origin{Base: base, Start: m.baseTo}, m.Repo.SetRef(ctx, ref, base)
}
