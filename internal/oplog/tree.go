package oplog

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

// Reasons why one path of a tree cannot be written.
var (
	errUnsaved = errors.New("an unsaved file is in the way")
	errEdited  = errors.New("the file is not the one in the snapshot")
)

// WriteTree plans the changes that take the checkout from the tree it holds to another. Git's filters
// run now, into a scratch folder, so one that fails cannot leave half a result.
func (c *Checkout) WriteTree(ctx context.Context, from, to string) error {
	changes, err := c.Repo.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	var oldPaths, newPaths, unsaved, edited []string
	for _, change := range changes {
		if change.From.Mode == git.ModeSubmodule || change.To.Mode == git.ModeSubmodule {
			return InTheWay([]string{change.Path}, c.Repo.Top)
		}
		if change.From.Exists() {
			oldPaths = append(oldPaths, change.Path)
		}
		if change.To.Exists() {
			newPaths = append(newPaths, change.Path)
		}
	}
	oldFiles, err := c.export(ctx, from, oldPaths, false)
	if err != nil {
		return err
	}
	defer oldFiles.close()
	newAttributes := slices.ContainsFunc(changes, func(change git.Change) bool { return path.Base(change.Path) == ".gitattributes" })
	newFiles, err := c.export(ctx, to, newPaths, newAttributes)
	if err != nil {
		return err
	}
	defer newFiles.close()
	for _, change := range changes {
		switch err := c.planChange(ctx, change, oldFiles, newFiles); {
		case errors.Is(err, errUnsaved):
			unsaved = append(unsaved, change.Path)
		case errors.Is(err, errEdited):
			edited = append(edited, change.Path)
		case err != nil:
			return err
		}
	}
	if len(unsaved) > 0 {
		return InTheWay(unsaved, c.Repo.Top)
	}
	if len(edited) > 0 {
		return errChangedMeanwhile(edited, c.Repo.Top)
	}
	return nil
}

func (c *Checkout) export(ctx context.Context, tree string, paths []string, ownAttributes bool) (disk, error) {
	dir, err := c.draft.scratch()
	if err != nil {
		return disk{}, err
	}
	if err := c.Repo.Export(ctx, tree, paths, dir, ownAttributes); err != nil {
		return disk{}, err
	}
	return openDisk(dir)
}

func (c *Checkout) planChange(ctx context.Context, change git.Change, oldFiles, newFiles disk) error {
	var after state
	if change.To.Exists() {
		var err error
		if after, err = c.draft.journal.capture(newFiles, change.Path); err != nil {
			return err
		}
		if after.Sum == "" {
			return &fs.PathError{Op: "check out", Path: change.Path, Err: fs.ErrNotExist}
		}
	}
	if !change.From.Exists() {
		return c.planAddition(change.Path, after)
	}
	before, err := c.draft.journal.capture(c.disk, change.Path)
	if err != nil {
		return err
	}
	checkedOut, err := c.draft.journal.capture(oldFiles, change.Path)
	if err != nil {
		return err
	}
	if before.Kind != checkedOut.Kind || before.Kind == link && before != checkedOut {
		return errEdited
	}
	if before.Sum != checkedOut.Sum {
		if after, err = c.keepWhatGitDrops(ctx, change, before, checkedOut, after); err != nil {
			return err
		}
	}
	if before.Kind == file && after.Kind == file {
		after.Mode = nextMode(before.Mode, change)
	}
	if after.Kind == absent {
		for above := range git.Folders(change.Path) {
			c.prune[above] = true
		}
	}
	c.put(change.Path, before, after)
	return nil
}

func (c *Checkout) planAddition(path string, after state) error {
	found, err := c.disk.look(path)
	switch {
	case err != nil:
		return err
	case found.asFile().Kind == absent:
		c.put(path, state{}, after)
	case found.Kind != after.Kind || found.Sum != after.Sum:
		return errUnsaved
	}
	return nil
}

// keepWhatGitDrops handles a file whose bytes are not those that git would check out: it has other
// line endings, or parts that a clean filter strips. Those are carried over into the new content.
func (c *Checkout) keepWhatGitDrops(ctx context.Context, change git.Change, before, checkedOut, after state) (state, error) {
	j := c.draft.journal
	raw, err := j.content(before)
	if err != nil {
		return state{}, err
	}
	// Asked now, of the journalled bytes, this also catches an edit made since the snapshot.
	if same, err := c.isBlob(ctx, change.Path, raw, change.From.ID); err != nil {
		return state{}, err
	} else if !same {
		return state{}, errEdited
	}
	if after.Kind != file {
		return after, nil
	}
	old, errOld := j.content(checkedOut)
	next, errNext := j.content(after)
	if err := errors.Join(errOld, errNext); err != nil {
		return state{}, err
	}
	if kept, ok := keepLineEndings(raw, old, next); ok {
		return j.addFile(kept, after.Mode)
	}
	merged, clean, err := c.Repo.MergeFiles(ctx, j.path(checkedOut), j.path(before), j.path(after))
	if err != nil {
		return state{}, err
	}
	if clean {
		return j.addFile(merged, after.Mode)
	}
	c.draft.Warn("%q held text that a git filter leaves out of commits, and that text was replaced. Undo brings it back.", change.Path)
	return after, nil
}

// isBlob reports whether git would store a file's raw bytes as this blob.
func (c *Checkout) isBlob(ctx context.Context, path string, raw []byte, blob string) (bool, error) {
	id, err := c.Repo.StoreFile(ctx, path, bytes.NewReader(raw))
	if err == nil && id != blob {
		id, err = c.Repo.StoreBlob(ctx, string(raw)) // it was committed before its attributes were set
	}
	return id == blob, err
}

// nextMode keeps a file's permissions, apart from the one bit that git records.
func nextMode(mode fs.FileMode, change git.Change) fs.FileMode {
	switch change.To.Mode {
	case change.From.Mode:
		return mode
	case git.ModeExecutable:
		return mode | mode&0o444>>2
	default:
		return mode &^ 0o111
	}
}
