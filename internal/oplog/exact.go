package oplog

import (
	"context"
	"io"
	"io/fs"

	"github.com/spinney-app/spinney/internal/git"
)

// Content is what a path is to hold, byte for byte. No filter of git's touches it.
type Content struct {
	Link  bool
	Mode  fs.FileMode // of a file; zero keeps that of the file it replaces, or else takes Usual
	Usual fs.FileMode
	Bytes io.Reader
}

// Replace plans to give a path a content, or with nil to remove it. If a file or link is there,
// expected is given a copy of its bytes, and says whether that is the one which may be replaced.
func (c *Checkout) Replace(path string, content *Content, expected func(saved string) bool) error {
	j := c.draft.journal
	before, err := j.capture(c.disk, path)
	if err != nil {
		return err
	}
	if before = before.asFile(); before.Kind == special || before.Kind != absent && !expected(j.path(before)) {
		return errChangedMeanwhile([]string{path}, c.Repo.Top)
	}
	if content == nil {
		c.put(path, before, state{})
		for above := range git.Folders(path) {
			c.prune[above] = true
		}
		return nil
	}
	after, err := j.add(func(w io.Writer) (state, error) {
		sum, err := copyAndSum(w, content.Bytes)
		switch {
		case content.Link:
			return state{Kind: link, Sum: sum}, err
		case content.Mode != 0:
			return state{Kind: file, Mode: content.Mode, Sum: sum}, err
		case before.Kind == file:
			return state{Kind: file, Mode: before.Mode, Sum: sum}, err
		}
		return state{Kind: file, Mode: content.Usual, Sum: sum}, err
	})
	if err == nil {
		c.put(path, before, after)
	}
	return err
}

// MakeFolder makes sure that a folder exists afterwards. A new one gets the mode, unless that is zero.
func (c *Checkout) MakeFolder(path string, mode fs.FileMode) {
	c.kept, c.restore[path] = append(c.kept, path), mode
}

// DropFolder plans to remove a folder, and those above it, if they end up empty.
func (c *Checkout) DropFolder(path string) {
	c.prune[path] = true
	for above := range git.Folders(path) {
		c.prune[above] = true
	}
}

// ReplaceIndex is SetIndex without the look at every file.
func (c *Checkout) ReplaceIndex(ctx context.Context, index *git.Index) error {
	own, err := c.Repo.CopyIndex()
	if err != nil {
		return err
	}
	defer own.Close()
	change := &indexChange{Place: c.place}
	if change.Before, err = c.draft.journal.addIndex(ctx, own); err != nil {
		return err
	}
	if change.After, err = c.draft.journal.addIndex(ctx, index); err != nil {
		return err
	}
	c.draft.rec.Actions = append(c.draft.rec.Actions, action{Index: change})
	return nil
}
