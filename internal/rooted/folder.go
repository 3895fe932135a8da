package rooted

import (
	"io/fs"
	"os"
	"path"
)

// Entries lists what a folder holds, in no order.
func (p Path) Entries() ([]fs.DirEntry, error) {
	dir, err := p.openFolder(p.rel, false)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	file, err := dir.Open(".")
	if err != nil {
		return nil, plainly(err)
	}
	defer func() { _ = file.Close() }()
	entries, err := file.ReadDir(-1)
	return entries, plainly(err)
}

// Below is the place at a path, with slashes, from a folder. Unlike Resolve it follows no link: using a path that holds one fails.
func (p Path) Below(rel string) Path { return p.child(rel) }

// Loader loads many files, and is quick when neighbours come together. It is for one goroutine, and must be closed.
type Loader struct {
	root, rel string
	dir       *os.Root
}

// Load is Path's, with a limit of its own.
func (l *Loader) Load(p Path, limit int64) ([]byte, error) {
	if rel := path.Dir(p.rel); l.dir == nil || l.root != p.root.real || l.rel != rel {
		l.Close()
		dir, err := p.openFolder(rel, false)
		if err != nil {
			return nil, err
		}
		*l = Loader{p.root.real, rel, dir}
	}
	data, _, err := loadUpTo(l.dir, path.Base(p.rel), limit)
	return data, err
}

// Close lets go of the open folder.
func (l *Loader) Close() {
	if l.dir != nil {
		_ = l.dir.Close()
		l.dir = nil
	}
}
