package oplog

import (
	"context"
	"maps"

	"github.com/spinney-app/spinney/internal/git"
)

// Leave has Restore and Receive treat these files as ignored ones, although the snapshot holds them.
func (c *Checkout) Leave(paths map[string]bool) { c.left = paths }

// Restore plans to give the checkout the files and the index that were saved, exactly. It leaves HEAD alone.
func (c *Checkout) Restore(ctx context.Context, saved *Saved) error {
	return c.RestoreWith(ctx, saved, saved.Tree, nil)
}

// RestoreWith is Restore with changes on top: the files become tree, and these entries are staged.
func (c *Checkout) RestoreWith(ctx context.Context, saved *Saved, tree string, staged map[string]git.Entry) error {
	absent := maps.Clone(saved.Absent)
	for path := range staged {
		delete(absent, Name(path)) // its entry loses the flag that excused it
	}
	if err := c.become(ctx, tree, absent, saved, func(string) bool { return true }); err != nil {
		return err
	}
	index, err := c.savedIndex(ctx, saved)
	if err != nil {
		return err
	}
	defer index.Close()
	if len(staged) > 0 {
		if err := index.Set(ctx, staged); err != nil {
			return err
		}
	}
	return c.SetIndex(ctx, index)
}

// savedIndex falls back on the snapshot when git cannot read the raw index, as once a split index's shared half has expired.
func (c *Checkout) savedIndex(ctx context.Context, saved *Saved) (*git.Index, error) {
	index, err := saved.journal.openIndex(c.Repo, saved.Index)
	if err != nil {
		return nil, errJournal(err, saved.journal)
	}
	if _, err := index.Staging(ctx); err == nil {
		return index, nil
	}
	index.Close()
	c.draft.Warn("Git could not read the saved index of %s. What was staged is staged again, without flags such as assume-unchanged.", c.Repo.Top)
	return c.Repo.TreeIndex(ctx, saved.Staged)
}

// Receive plans to turn the checkout's files into tree, which comes from another checkout of the repository, and lacks what that one
// lacks on disk. A file that is the same in both trees arrives with its raw bytes and permissions if exact says so.
func (c *Checkout) Receive(ctx context.Context, tree string, from *Saved, exact func(path string) bool) error {
	return c.become(ctx, tree, from.Absent, from, exact)
}

// Differs reports whether a file has other content, raw bytes or permissions in the two.
func (s *Saved) Differs(ctx context.Context, repo *git.Repo, other *Saved) (func(path string) bool, error) {
	for _, side := range []*Saved{s, other} {
		if _, err := side.Entries(ctx, repo); err != nil {
			return nil, err
		}
	}
	return func(path string) bool {
		mine, theirs := s.Raw[Name(path)], other.Raw[Name(path)]
		return s.entries[path] != other.entries[path] || s.mode(path) != other.mode(path) || mine.Sum != theirs.Sum
	}, nil
}

// Unusual reports whether a file is uncommitted, or is not as git would check it out.
func (s *Saved) Unusual(path string) bool {
	_, raw := s.Raw[Name(path)]
	_, mode := s.Modes[Name(path)]
	return raw || mode
}

// become writes tree, and then puts what git drops on top, for the files that source holds and exact chooses.
func (c *Checkout) become(ctx context.Context, tree string, absent map[Name]bool, source *Saved, exact func(string) bool) error {
	now, err := c.Look(ctx)
	if err != nil {
		return err
	}
	want := &Saved{Tree: tree, Absent: absent}
	if tree == source.Tree {
		want.entries = source.entries
	}
	from, err := now.onDisk(ctx, c.Repo, c.left)
	if err != nil {
		return err
	}
	to, err := want.onDisk(ctx, c.Repo, nil)
	if err != nil {
		return err
	}
	if _, err := source.Entries(ctx, c.Repo); err != nil {
		return err
	}
	var exactly []string
	for path, entry := range want.entries {
		if entry.IsFile() && !absent[Name(path)] && entry == source.entries[path] && exact(path) {
			exactly = append(exactly, path)
		}
	}
	if err := c.WriteTree(ctx, from, to); err != nil {
		return err
	}
	if err := c.overlay(ctx, exactly, now, source); err != nil {
		return err
	}
	c.planFolders(now, want, source)
	return nil
}

// onDisk returns the tree of the files that are on disk. What a submodule holds is its own business.
func (s *Saved) onDisk(ctx context.Context, repo *git.Repo, left map[string]bool) (string, error) {
	entries, err := s.Entries(ctx, repo)
	if err != nil {
		return "", err
	}
	without := map[string]git.Entry{}
	for path, entry := range entries {
		if entry.Mode == git.ModeSubmodule || s.Absent[Name(path)] || left[path] {
			without[path] = git.Entry{}
		}
	}
	return repo.EditTree(ctx, s.Tree, without)
}

// planFolders gives new folders their saved permissions, and submodules the empty folder that git expects.
func (c *Checkout) planFolders(now, want, source *Saved) {
	for path, entry := range now.entries {
		if entry.Mode == git.ModeSubmodule && want.entries[path].Mode != git.ModeSubmodule {
			c.prune[path] = true
			for above := range git.Folders(path) {
				c.prune[above] = true
			}
		}
	}
	for path, entry := range want.entries {
		if entry.Mode == git.ModeSubmodule && !want.Absent[Name(path)] {
			c.kept = append(c.kept, path)
		}
	}
	for path, s := range c.files {
		for above := range git.Folders(path) {
			if mode, ok := source.Folders[Name(above)]; ok && s.After.Kind != absent {
				c.restore[above] = mode
			}
		}
	}
}
