package oplog

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

func byPath(a, b step) int {
	return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Path, b.Path))
}

// layout works out which folders a checkout's file changes need, and what is in their way.
type layout struct {
	*Checkout
	gone    map[string]bool // files and folders that will be removed
	needed  map[string]bool // folders that must exist afterwards
	blocked []string
}

// steps orders the planned changes: files go, then emptied folders; new folders come, then files.
func (c *Checkout) steps() ([]step, error) {
	l := layout{Checkout: c, gone: map[string]bool{}, needed: map[string]bool{}}
	for _, path := range c.kept {
		l.needed[path] = true
		for above := range git.Folders(path) {
			l.needed[above] = true
		}
	}
	var removals, writes []step
	for _, s := range slices.SortedFunc(maps.Values(c.files), byPath) {
		if s.After.Kind == absent {
			removals = append(removals, s)
			l.gone[string(s.Path)] = true
			continue
		}
		writes = append(writes, s)
		for above := range git.Folders(string(s.Path)) {
			l.needed[above] = true
		}
	}
	for _, s := range writes {
		if err := l.clearFolder(string(s.Path)); err != nil {
			return nil, err
		}
	}
	emptied, err := l.emptiedFolders()
	if err != nil {
		return nil, err
	}
	made, err := l.newFolders()
	if err != nil {
		return nil, err
	}
	if len(l.blocked) > 0 {
		return nil, InTheWay(l.blocked, c.Repo.Top)
	}
	return slices.Concat(removals, emptied, made, writes), nil
}

// clearFolder plans the removal of any folder at path. Each file in it that is not going anyway is in the way.
func (l *layout) clearFolder(path string) error {
	if found, err := l.disk.kindAt(path); err != nil || found != folder {
		return err
	}
	l.prune[path] = true
	entries, err := l.disk.entries(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		found, err := l.disk.kindAt(entry)
		if err != nil {
			return err
		}
		if found != folder && !l.gone[entry] {
			l.blocked = append(l.blocked, entry)
		}
		if len(l.blocked) >= maxListedFiles {
			break
		}
		if err := l.clearFolder(entry); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) emptiedFolders() ([]step, error) {
	var steps []step
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(l.prune))) {
		info, err := l.disk.lstat(path)
		if err != nil {
			return nil, err
		}
		if kindOf(info) != folder || l.needed[path] {
			continue
		}
		entries, err := l.disk.entries(path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(entries, func(entry string) bool { return !l.gone[entry] }) {
			l.gone[path] = true
			steps = append(steps, step{Place: l.place, Path: Name(path), Before: state{Kind: folder, Mode: info.Mode() & modeBits}})
		}
	}
	return steps, nil
}

func (l *layout) newFolders() ([]step, error) {
	wanted := map[string]fs.FileMode{}
	for path := range l.needed {
		wanted[path] = 0
	}
	maps.Copy(wanted, l.restore)
	var steps []step
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		found, err := l.disk.kindAt(path)
		switch {
		case err != nil:
			return nil, err
		case found == absent || l.gone[path]:
			steps = append(steps, step{Place: l.place, Path: Name(path), After: state{Kind: folder, Mode: wanted[path]}})
		case found != folder:
			l.blocked = append(l.blocked, path)
		}
	}
	return steps, nil
}
