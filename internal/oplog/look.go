package oplog

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// maxConvertedBytes bounds the copies of committed files. Under core.autocrlf, every text file differs from its blob.
const maxConvertedBytes = 256 << 20

// Look returns the checkout as it is. Unlike Save, it keeps nothing past the draft.
func (c *Checkout) Look(ctx context.Context) (_ *Saved, err error) {
	if c.now != nil {
		return c.now, nil
	}
	s := &Saved{
		journal: c.draft.journal, Raw: ByName[state]{}, Converted: ByName[bool]{}, Usual: map[string]fs.FileMode{},
		Modes: ByName[fs.FileMode]{}, Folders: ByName[fs.FileMode]{}, Absent: ByName[bool]{}, Unsaved: ByName[bool]{},
	}
	if c.Snapshot, err = snapshot.Commit(ctx, c.Repo, c.Snapshot); err != nil {
		return nil, err
	}
	s.Commit, s.Tree, s.Staged = c.Snapshot.Commit, c.Snapshot.Tree, c.Snapshot.Index
	if s.Head, err = c.Repo.Head(ctx); err != nil {
		return nil, err
	}
	index, err := c.Repo.CopyIndex()
	if err != nil {
		return nil, err
	}
	defer index.Close()
	if s.Index, err = s.journal.addIndex(ctx, index); err != nil {
		return nil, err
	}
	sizes, err := c.statFiles(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := c.captureRaw(ctx, s, sizes); err != nil {
		return nil, err
	}
	if err := c.listUnsaved(ctx, s); err != nil {
		return nil, err
	}
	c.findEmptyFolders(s)
	c.now = s
	return s, nil
}

// statFiles notes the permissions of files and folders, and returns the size of each regular file.
func (c *Checkout) statFiles(ctx context.Context, s *Saved) (map[string]int64, error) {
	entries, err := s.Entries(ctx, c.Repo)
	if err != nil {
		return nil, err
	}
	type modes struct {
		git  string
		disk fs.FileMode
	}
	sizes, counts := map[string]int64{}, map[modes]int{}
	for path, entry := range entries {
		info, err := os.Lstat(c.Repo.Abs(path))
		switch {
		case err != nil:
			s.Absent[Name(path)] = true
			continue
		case info.IsDir():
			s.Folders[Name(path)] = info.Mode() & modeBits
		case info.Mode().IsRegular():
			mode := info.Mode() & modeBits
			sizes[path], s.Modes[Name(path)] = info.Size(), mode
			if counts[modes{entry.Mode, mode}]++; counts[modes{entry.Mode, mode}] > counts[modes{entry.Mode, s.Usual[entry.Mode]}] {
				s.Usual[entry.Mode] = mode
			}
		}
		c.statFolders(s, path)
	}
	maps.DeleteFunc(s.Modes, func(path Name, mode fs.FileMode) bool { return mode == s.Usual[entries[string(path)].Mode] })
	return sizes, nil
}

func (c *Checkout) statFolders(s *Saved, path string) {
	for above := range git.Folders(path) {
		if _, seen := s.Folders[Name(above)]; seen {
			return
		}
		if info, err := os.Lstat(c.Repo.Abs(above)); err == nil && info.IsDir() {
			s.Folders[Name(above)] = info.Mode() & modeBits
		}
	}
}

// findEmptyFolders adds the folders that hold no file of the snapshot's, which git does not see.
func (c *Checkout) findEmptyFolders(s *Saved) {
	for queue := append(slices.Collect(maps.Keys(s.Folders)), "."); len(queue) > 0; queue = queue[1:] {
		parent := string(queue[0])
		if s.entries[parent].Mode == git.ModeSubmodule {
			continue
		}
		entries, _ := os.ReadDir(c.Repo.Abs(parent)) // what cannot be read is never pruned
		for _, entry := range entries {
			name := Name(strings.TrimPrefix(parent+"/"+entry.Name(), "./"))
			if _, known := s.Folders[name]; known || !entry.IsDir() || s.Unsaved[name] || entry.Name() == ".git" {
				continue
			}
			if info, err := entry.Info(); err == nil {
				s.Folders[name], queue = info.Mode()&modeBits, append(queue, name)
			}
		}
	}
}

// captureRaw copies the uncommitted files, and those that a different size shows to be converted on their way into git.
func (c *Checkout) captureRaw(ctx context.Context, s *Saved, sizes map[string]int64) error {
	committed, err := c.Repo.Tree(ctx, c.Snapshot.Head)
	if err != nil {
		return err
	}
	changes, err := c.Repo.Changes(ctx, committed, s.Tree)
	if err != nil {
		return err
	}
	var wanted []string
	for _, change := range changes {
		if _, regular := sizes[change.Path]; regular {
			wanted = append(wanted, change.Path)
			delete(sizes, change.Path)
		}
	}
	converted, err := c.convertedFiles(ctx, s, sizes)
	if err != nil {
		return err
	}
	for _, path := range append(wanted, converted...) {
		if s.Raw[Name(path)], err = s.journal.capture(c.disk, path); err != nil {
			return err
		}
		if s.Raw[Name(path)].Kind != file {
			return errChangedMeanwhile([]string{path}, c.Repo.Top)
		}
	}
	return nil
}

// convertedFiles returns those to copy, and notes the rest: LFS files, which come back exactly, and all past the limit.
func (c *Checkout) convertedFiles(ctx context.Context, s *Saved, sizes map[string]int64) (wanted []string, err error) {
	paths := slices.Sorted(maps.Keys(sizes))
	var ids, converted []string
	for _, path := range paths {
		ids = append(ids, s.entries[path].ID)
	}
	blobSizes, err := c.Repo.BlobSizes(ctx, ids)
	for i, size := range blobSizes {
		if size != sizes[paths[i]] {
			converted = append(converted, paths[i])
		}
	}
	if err != nil || len(converted) == 0 {
		return nil, err
	}
	attributes, err := c.Repo.Command("check-attr", "-z", "--stdin", "filter").StdinRecords(converted).Records(ctx)
	if err != nil {
		return nil, err
	}
	room := int64(maxConvertedBytes)
	for facts := range slices.Chunk(attributes, 3) {
		if path, filter := facts[0], facts[2]; filter == "lfs" || sizes[path] > room {
			s.Converted[Name(path)] = true
		} else {
			wanted, room = append(wanted, path), room-sizes[path]
		}
	}
	return wanted, nil
}

func (c *Checkout) listUnsaved(ctx context.Context, s *Saved) error {
	ignored, err := snapshot.Ignored(ctx, c.Repo)
	for _, path := range ignored {
		s.Unsaved[Name(strings.TrimSuffix(path, "/"))] = true
	}
	for _, skipped := range c.Snapshot.Skipped {
		s.Unsaved[Name(skipped.Path)] = true
	}
	return err
}
