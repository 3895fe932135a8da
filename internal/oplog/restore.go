package oplog

import (
	"context"
	"errors"
	"maps"
	"slices"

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
	if err := c.Receive(ctx, tree, absent, saved, func(string) *Saved { return saved }); err != nil {
		return err
	}
	if err := c.restoreSpares(saved); err != nil {
		return err
	}
	if tree == saved.Tree {
		c.restoreFolders(saved)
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

func (c *Checkout) restoreSpares(saved *Saved) error {
	var gone []string
	for _, name := range slices.Sorted(maps.Keys(saved.Spares)) {
		path := string(name)
		if found, err := c.disk.kindAt(path); err != nil || found != absent || c.files[path] != (step{}) {
			continue
		}
		if err := c.draft.journal.adopt(saved.journal, saved.Spares[name]); err != nil {
			return errJournal(err, saved.journal)
		}
		c.put(path, state{}, saved.Spares[name])
		gone = append(gone, path)
	}
	if len(gone) > 0 {
		c.draft.Warn("Ignored files of yours had been deleted meanwhile, and are back as they were: %s.", git.NamePaths(gone))
	}
	return nil
}

// restoreFolders brings back empty folders, and removes those that were not there. None is worth a refusal.
func (c *Checkout) restoreFolders(saved *Saved) {
	for name := range c.now.Folders {
		if _, was := saved.Folders[name]; !was {
			c.prune[string(name)] = true
		}
	}
	blocked := func(path string) bool {
		found, err := c.disk.kindAt(path)
		planned, changes := c.files[path]
		return err != nil || found != absent && found != folder && (!changes || planned.After.Kind != absent)
	}
	for name, mode := range saved.Folders {
		path := string(name)
		if _, is := c.now.Folders[name]; is {
			c.kept = append(c.kept, path)
		} else if !slices.ContainsFunc(slices.AppendSeq([]string{path}, git.Folders(path)), blocked) {
			c.kept, c.restore[path] = append(c.kept, path), mode
		}
	}
}

// savedIndex falls back on the snapshot when git cannot read the raw index, as once a split index's shared half has expired.
func (c *Checkout) savedIndex(ctx context.Context, saved *Saved) (*git.Index, error) {
	index, err := saved.journal.openIndex(c.Repo, saved.Index)
	if err != nil {
		return nil, errJournal(err, saved.journal)
	}
	if err := dropCollectedConflicts(ctx, c.Repo, index); err == nil {
		return index, nil
	}
	index.Close()
	c.draft.Warn("Git could not read the saved index of %s. What was staged is staged again, without flags such as assume-unchanged.", c.Repo.Top)
	return c.Repo.TreeIndex(ctx, saved.Staged)
}

// dropCollectedConflicts forgets the sides of resolved conflicts if git has collected them. No snapshot keeps those.
func dropCollectedConflicts(ctx context.Context, repo *git.Repo, index *git.Index) error {
	records, err := index.Command("ls-files", "-z", "--resolve-undo").Records(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, record := range records {
		_, _, entry := git.ParseStage(record)
		ids = append(ids, entry.ID)
	}
	if _, err := repo.BlobSizes(ctx, ids); err == nil {
		return nil
	}
	return index.Command("update-index", "--clear-resolve-undo").KeepingFlags().Run(ctx)
}

// ReceiveIndex plans to make the index say what another checkout's did.
func (c *Checkout) ReceiveIndex(ctx context.Context, from *Checkout) error {
	source, err := from.Repo.CopyIndex()
	if err != nil {
		return err
	}
	defer source.Close()
	index, err := c.Repo.CopyIndex()
	if err != nil {
		return err
	}
	defer index.Close()
	mine, errMine := index.Staging(ctx)
	theirs, errTheirs := source.Staging(ctx)
	if err := errors.Join(errMine, errTheirs); err != nil {
		return err
	}
	// Editing our own keeps git's cache of file times, which spares it reading every file again.
	if entries, plain := mine.ChangesTo(theirs); plain {
		if err := index.Set(ctx, entries); err != nil {
			return err
		}
		return c.SetIndex(ctx, index)
	}
	// Written afresh, it no longer depends on a shared index in the other checkout's folder.
	if err := source.Command("update-index", "--force-write-index").KeepingFlags().Run(ctx); err != nil {
		return err
	}
	whole, err := c.Repo.CopyIndexFrom(source.Path())
	if err != nil {
		return err
	}
	defer whole.Close()
	_ = whole.Command("update-index", "-q", "--unmerged", "--refresh").KeepingFlags().Run(ctx) // only fills the cache
	return c.SetIndex(ctx, whole)
}

// Receive plans to turn the checkout's files into tree, less those that are to be absent. New folders get the permissions that they
// have in from. A file gets the raw bytes and permissions that it has in the state that exact names, if git takes the two for the same.
func (c *Checkout) Receive(ctx context.Context, tree string, absent ByName[bool], from *Saved, exact func(path string) *Saved) error {
	now, err := c.Look(ctx)
	if err != nil {
		return err
	}
	want := &Saved{Tree: tree, Absent: absent}
	if tree == from.Tree {
		want.entries = from.entries
	}
	oldFiles, err := now.onDisk(ctx, c.Repo, c.left)
	if err != nil {
		return err
	}
	newFiles, err := want.onDisk(ctx, c.Repo, nil)
	if err != nil {
		return err
	}
	if err := c.WriteTree(ctx, oldFiles, newFiles); err != nil {
		return err
	}
	bySource := map[*Saved][]string{}
	for path, entry := range want.entries {
		source := exact(path)
		if source == nil || !entry.IsFile() || absent[Name(path)] || source.Absent[Name(path)] {
			continue
		}
		if entries, err := source.Entries(ctx, c.Repo); err != nil {
			return err
		} else if entries[path] == entry {
			bySource[source] = append(bySource[source], path)
		}
	}
	for source, paths := range bySource {
		if err := c.overlay(ctx, paths, now, source); err != nil {
			return err
		}
	}
	c.planFolders(now, want, from)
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
