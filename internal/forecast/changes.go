package forecast

import (
	"context"
	"maps"

	"github.com/spinney-app/spinney/internal/git"
)

// changes is where one side differs from its ground. A rename counts under both its names.
type changes struct {
	paths   map[string]bool
	folders map[string]bool // those above the paths
	// emptied holds the folders that are gone, if git could take that for a rename.
	emptied map[string]bool
}

func (r *repository) changesBetween(ctx context.Context, from, to string) (*changes, error) {
	key := [2]string{from, to}
	if c, known := r.changes.get(key); known {
		return c, nil
	}
	c := &changes{paths: map[string]bool{}, folders: map[string]bool{}, emptied: map[string]bool{}}
	if from == to {
		return c, nil
	}
	all, err := r.git.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	adds := false
	for _, change := range all {
		c.paths[change.Path], adds = true, adds || !change.From.Exists()
		for folder := range git.Folders(change.Path) {
			if c.folders[folder] = true; !change.To.Exists() {
				c.emptied[folder] = true
			}
		}
	}
	if !adds {
		clear(c.emptied)
	}
	if len(c.emptied) > 0 {
		remaining, err := r.git.FoldersOf(ctx, to)
		if err != nil {
			return nil, err
		}
		for _, folder := range remaining {
			delete(c.emptied, folder)
		}
	}
	r.changes.now[key] = c
	return c, nil
}

// overlaps reports whether the two could conflict at all.
func (c *changes) overlaps(other *changes) bool { return c.reaches(other) || other.reaches(c) }

func (c *changes) reaches(other *changes) bool {
	for path := range c.paths {
		if other.paths[path] || other.folders[path] {
			return true
		}
	}
	for folder := range c.emptied {
		if other.folders[folder] {
			return true
		}
	}
	return false
}

// within reports whether the other changes every one of these paths too.
func (c *changes) within(other *changes) bool {
	for path := range c.paths {
		if !other.paths[path] {
			return false
		}
	}
	return true
}

// sharedWith returns the changes at the paths that the other has too.
func (c *changes) sharedWith(other *changes) *changes {
	shared := &changes{paths: maps.Clone(c.paths), folders: maps.Clone(c.folders), emptied: maps.Clone(c.emptied)}
	maps.DeleteFunc(shared.paths, func(path string, _ bool) bool { return !other.paths[path] })
	maps.DeleteFunc(shared.folders, func(path string, _ bool) bool { return !other.folders[path] })
	maps.DeleteFunc(shared.emptied, func(path string, _ bool) bool { return !other.emptied[path] })
	return shared
}
