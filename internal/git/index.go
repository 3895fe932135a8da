package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Index is a temporary index. Commands run on it leave the user's staging alone.
type Index struct {
	repo *Repo
	dir  string
}

// NewIndex returns an empty temporary index. Close it.
func (r *Repo) NewIndex() (*Index, error) {
	dir, err := os.MkdirTemp("", "spinney-index-")
	if err != nil {
		return nil, fmt.Errorf("making a temporary index: %w", err)
	}
	return &Index{repo: r, dir: dir}, nil
}

// CopyIndex returns a temporary copy of the checkout's index. Close it.
func (r *Repo) CopyIndex() (*Index, error) { return r.CopyIndexFrom(r.IndexPath()) }

// CopyIndexFrom returns a temporary index for this checkout, with the content of an index file. Close it.
func (r *Repo) CopyIndexFrom(file string) (*Index, error) {
	index, err := r.NewIndex()
	if err != nil {
		return nil, err
	}
	if err := copyKeepingTime(file, index.Path()); err != nil {
		index.Close()
		return nil, fmt.Errorf("copying the index of %s: %w", r.Top, err)
	}
	return index, nil
}

// TreeIndex returns a temporary index that holds a tree. Close it.
func (r *Repo) TreeIndex(ctx context.Context, tree string) (*Index, error) {
	index, err := r.NewIndex()
	if err != nil {
		return nil, err
	}
	if err := index.Command("read-tree", "--no-sparse-checkout", tree).Run(ctx); err != nil {
		index.Close()
		return nil, err
	}
	return index, nil
}

// IndexPath returns the file that holds the checkout's own index.
func (r *Repo) IndexPath() string { return filepath.Join(r.GitDir, "index") }

// Path returns the file that holds the index.
func (i *Index) Path() string { return filepath.Join(i.dir, "index") }

// Close deletes the index.
func (i *Index) Close() { _ = os.RemoveAll(i.dir) }

// Command prepares a git command that uses this index.
func (i *Index) Command(args ...string) *Command {
	return i.repo.Command(args...).Env("GIT_INDEX_FILE=" + i.Path())
}

// WriteTree stores the index as a tree. An index with the same bytes as an earlier one, as when no file has changed, needs no git.
func (i *Index) WriteTree(ctx context.Context) (string, error) {
	write := i.Command("write-tree").Line
	content, err := os.ReadFile(i.Path())
	if err != nil { // git takes a missing index for an empty one
		return write(ctx)
	}
	return i.repo.derive(ctx, fmt.Sprintf("index %x", sha256.Sum256(content)), i.repo.freshen, write)
}

// Set adds or replaces entries, and removes those that are zero.
func (i *Index) Set(ctx context.Context, entries map[string]Entry) error {
	return i.repo.SetEntries(entries).KeepingFlags().Env("GIT_INDEX_FILE=" + i.Path()).Run(ctx)
}

// SetKeepingFlags is Set, but an entry that is replaced stays marked skip-worktree or assume-unchanged.
func (i *Index) SetKeepingFlags(ctx context.Context, entries map[string]Entry) error {
	before, err := i.Staging(ctx)
	if err == nil {
		err = i.Set(ctx, entries)
	}
	for option, tags := range map[string]string{"--skip-worktree": "Ss", "--assume-unchanged": "hs"} {
		var marked []string
		for path, entry := range entries {
			if entry.Exists() && before[path] != "" && strings.Contains(tags, before[path][:1]) {
				marked = append(marked, path)
			}
		}
		if err == nil {
			err = i.Mark(ctx, option, marked)
		}
	}
	return err
}

// Mark sets or clears a flag of some entries, by an option of "git update-index".
func (i *Index) Mark(ctx context.Context, option string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return i.Command("update-index", option, "-z", "--stdin").onFullIndex().StdinRecords(paths).KeepingFlags().Run(ctx)
}

// SetEntries prepares the command that does Index.Set to the checkout's own index.
func (r *Repo) SetEntries(entries map[string]Entry) *Command {
	var removals, additions []string
	for path, entry := range entries {
		if entry.Exists() {
			additions = append(additions, entry.Mode+" "+entry.ID+"\t"+path)
		} else {
			removals = append(removals, "0 "+r.ZeroID()+"\t"+path)
		}
	}
	return r.Command("update-index", "-z", "--index-info").onFullIndex().StdinRecords(append(removals, additions...))
}

// onFullIndex expands a sparse index first. Otherwise git may add an entry beside the collapsed folder that holds it, and corrupt the index.
func (c *Command) onFullIndex() *Command {
	c.settings = append(c.settings, "index.sparse=false")
	return c
}

// copyKeepingTime keeps the modification time, by which git knows to reread files
// that were edited in the same instant as the index was written.
func copyKeepingTime(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was ever staged
	} else if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
