package oplog

import (
	"context"
	"maps"

	"github.com/spinney-app/spinney/internal/git"
)

// restaging is how the index moves along with the branch.
type restaging struct {
	tree     string
	changes  []git.Change
	unstaged map[string]git.Change // from tree to the merged files
	// hide holds the new files that a sparse checkout leaves out. Show holds those it left out that now have uncommitted work, such as a conflict.
	hide, show []string
}

// CheckOut plans the files and the index of a checkout whose branch moves. Both are given as trees. Each entry of the
// index keeps its flags, and a sparse checkout stays sparse.
func (c *Checkout) CheckOut(ctx context.Context, files, staged string) error {
	now, err := c.Look(ctx)
	if err != nil {
		return err
	}
	next := restaging{tree: staged}
	if next.changes, err = c.Repo.Changes(ctx, now.Staged, staged); err != nil {
		return err
	}
	if err := next.findHidden(ctx, c.Repo, now, files); err != nil {
		return err
	}
	absent := maps.Clone(now.Absent)
	for _, path := range next.hide {
		absent[Name(path)] = true
	}
	for path := range next.unstaged {
		delete(absent, Name(path))
	}
	if err := c.Receive(ctx, files, absent, now, func(string) *Saved { return nil }); err != nil {
		return err
	}
	return next.plan(ctx, c)
}

// findHidden lets a file be off the disk only if the index will have all of it.
func (s *restaging) findHidden(ctx context.Context, repo *git.Repo, now *Saved, files string) (err error) {
	if s.unstaged, err = repo.ChangesByPath(ctx, s.tree, files); err != nil {
		return err
	}
	for path, change := range s.unstaged {
		if now.Absent[Name(path)] && change.From.Exists() {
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

func (s *restaging) plan(ctx context.Context, target *Checkout) error {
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
