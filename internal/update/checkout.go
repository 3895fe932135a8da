package update

import (
	"context"
	"maps"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// staging is how the index moves along with the branch.
type staging struct {
	tree     string
	changes  []git.Change
	unstaged map[string]git.Change // from tree to the merged files
	// hide holds the new files that a sparse checkout leaves out. Show holds those it left out that now have uncommitted work, such as a conflict.
	hide, show []string
}

// checkOut plans the merged files, and an index that follows commit. It keeps what was staged, and each entry's flags.
func (m *merge) checkOut(ctx context.Context, d *oplog.Draft, now *oplog.Saved, files, commit string) error {
	next, err := m.followStaged(ctx, d, now, commit)
	if err != nil {
		return err
	}
	if err := m.findHidden(ctx, now, files, &next); err != nil {
		return err
	}
	absent := maps.Clone(now.Absent)
	for _, path := range next.hide {
		absent[oplog.Name(path)] = true
	}
	for path := range next.unstaged {
		delete(absent, oplog.Name(path))
	}
	if err := m.target.Receive(ctx, files, absent, now, func(string) *oplog.Saved { return nil }); err != nil {
		return err
	}
	return m.stage(ctx, next)
}

func (m *merge) followStaged(ctx context.Context, d *oplog.Draft, now *oplog.Saved, commit string) (next staging, err error) {
	staged, err := m.Repo.Tree(ctx, now.Staged)
	if err != nil {
		return next, err
	}
	var clashed []string
	if next.tree, clashed, err = m.follow(ctx, staged, m.head.Commit, commit); err != nil {
		return next, err
	}
	if len(clashed) > 0 {
		d.Warn("What was staged of %s clashed with %s, and is no longer staged.", git.NamePaths(clashed), m.BaseBranch)
	}
	next.changes, err = m.Repo.Changes(ctx, staged, next.tree)
	return next, err
}

// findHidden lets a file be off the disk only if the index will have all of it.
func (m *merge) findHidden(ctx context.Context, now *oplog.Saved, files string, next *staging) (err error) {
	if next.unstaged, err = m.Repo.ChangesByPath(ctx, next.tree, files); err != nil {
		return err
	}
	for path, change := range next.unstaged {
		if now.Absent[oplog.Name(path)] && change.From.Exists() {
			next.show = append(next.show, path)
		}
	}
	here, err := now.Entries(ctx, m.Repo)
	if err != nil {
		return err
	}
	var added []string
	for _, change := range next.changes {
		if _, differs := next.unstaged[change.Path]; !change.From.Exists() && !differs && !here[change.Path].Exists() {
			added = append(added, change.Path)
		}
	}
	next.hide, err = m.Repo.OutsideSparse(ctx, added)
	return err
}

func (m *merge) stage(ctx context.Context, next staging) error {
	if len(next.changes)+len(next.show) == 0 {
		return nil
	}
	index, err := m.Repo.CopyIndex()
	if err != nil {
		return err
	}
	defer index.Close()
	entries := map[string]git.Entry{}
	for _, change := range next.changes {
		entries[change.Path] = change.To
	}
	if err := index.SetKeepingFlags(ctx, entries); err != nil {
		return err
	}
	if err := index.Mark(ctx, "--skip-worktree", next.hide); err != nil {
		return err
	}
	if err := index.Mark(ctx, "--no-skip-worktree", next.show); err != nil {
		return err
	}
	return m.target.SetIndex(ctx, index)
}
