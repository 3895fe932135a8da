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

// CheckOut plans the files and the index of a checkout whose branch moves. Both are given as trees. Each entry of the
// index keeps its flags, and a sparse checkout stays sparse.
func CheckOut(ctx context.Context, target *oplog.Checkout, files, staged string) error {
	now, err := target.Look(ctx)
	if err != nil {
		return err
	}
	next := staging{tree: staged}
	if next.changes, err = target.Repo.Changes(ctx, now.Staged, staged); err != nil {
		return err
	}
	if err := next.findHidden(ctx, target.Repo, now, files); err != nil {
		return err
	}
	absent := maps.Clone(now.Absent)
	for _, path := range next.hide {
		absent[oplog.Name(path)] = true
	}
	for path := range next.unstaged {
		delete(absent, oplog.Name(path))
	}
	if err := target.Receive(ctx, files, absent, now, func(string) *oplog.Saved { return nil }); err != nil {
		return err
	}
	return next.plan(ctx, target)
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
		d.Warn("What was staged of %s clashed with %s, and is no longer staged.", git.NamePaths(clashed), m.BaseBranch)
	}
	return CheckOut(ctx, m.target, files, staged)
}

// findHidden lets a file be off the disk only if the index will have all of it.
func (s *staging) findHidden(ctx context.Context, repo *git.Repo, now *oplog.Saved, files string) (err error) {
	if s.unstaged, err = repo.ChangesByPath(ctx, s.tree, files); err != nil {
		return err
	}
	for path, change := range s.unstaged {
		if now.Absent[oplog.Name(path)] && change.From.Exists() {
			s.show = append(s.show, path)
		}
	}
	here, err := now.Entries(ctx, repo)
	if err != nil {
		return err
	}
	var added []string
	for _, change := range s.changes {
		if _, differs := s.unstaged[change.Path]; !change.From.Exists() && !differs && !here[change.Path].Exists() {
			added = append(added, change.Path)
		}
	}
	s.hide, err = repo.OutsideSparse(ctx, added)
	return err
}

func (s *staging) plan(ctx context.Context, target *oplog.Checkout) error {
	if len(s.changes)+len(s.show) == 0 {
		return nil
	}
	index, err := target.Repo.CopyIndex()
	if err != nil {
		return err
	}
	defer index.Close()
	entries := map[string]git.Entry{}
	for _, change := range s.changes {
		entries[change.Path] = change.To
	}
	if err := index.SetKeepingFlags(ctx, entries); err != nil {
		return err
	}
	if err := index.Mark(ctx, "--skip-worktree", s.hide); err != nil {
		return err
	}
	if err := index.Mark(ctx, "--no-skip-worktree", s.show); err != nil {
		return err
	}
	return target.SetIndex(ctx, index)
}
