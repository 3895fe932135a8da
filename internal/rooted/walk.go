package rooted

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Walk says how to go through a folder. It never follows a link or enters git's own data, and passes over what it cannot read.
type Walk struct {
	// Depth is how many levels to visit. 0 is all.
	Depth int
	// GitIgnored includes what git ignores. The folder that the walk starts in is entered either way.
	GitIgnored bool
	// Hidden leaves out a file, or a folder with all that it holds.
	Hidden func(path Path, isDir bool) bool
}

// Entry is something that a walk found.
type Entry struct {
	Path
	// Rel counts from where the walk started, with slashes.
	Rel  string
	Type fs.FileMode

	dir  *os.Root
	name string
}

// Load is Path's, made quicker by the folder that the walk has open. It works only during the visit.
func (e Entry) Load() ([]byte, error) {
	data, _, err := load(e.dir, e.name)
	return data, err
}

// Run visits entries in order of their names, each folder before what it holds, until visit returns false.
func (w Walk) Run(ctx context.Context, start Path, visit func(Entry) bool) error {
	dir, err := start.openFolder(start.rel, false)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	w.folder(ctx, Entry{Path: start}, dir, ignoresAbove(start), visit)
	return ctx.Err()
}

func (w Walk) folder(ctx context.Context, at Entry, dir *os.Root, rules ignores, visit func(Entry) bool) (goOn bool) {
	file, err := dir.Open(".")
	if err != nil {
		return true
	}
	found, _ := file.ReadDir(-1)
	_ = file.Close()
	slices.SortFunc(found, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if !w.GitIgnored {
		rules = rules.in(dir, at.Real())
	}
	for _, child := range found {
		entry := Entry{Path: at.child(child.Name()), Rel: strings.TrimPrefix(at.Rel+"/"+child.Name(), "/"), Type: child.Type(), dir: dir, name: child.Name()}
		if entry.name == ".git" || (!w.GitIgnored && rules.match(entry.Real(), child.IsDir())) || (w.Hidden != nil && w.Hidden(entry.Path, child.IsDir())) {
			continue
		}
		if ctx.Err() != nil || !visit(entry) {
			return false
		}
		if !child.IsDir() || strings.Count(entry.Rel, "/")+1 == w.Depth {
			continue
		}
		if below, err := at.root.descend(dir, entry.name); err == nil {
			goOn = w.folder(ctx, entry, below, rules, visit)
			if _ = below.Close(); !goOn {
				return false
			}
		}
	}
	return true
}
