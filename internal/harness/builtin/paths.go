package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/rooted"
)

// describePath names a call's file or folder before it is looked at.
func (c *call) describePath(verb string) {
	name := cmp.Or(c.args.text("path"), ".")
	if c.hook.Path = name; !filepath.IsAbs(name) && name[0] != '~' {
		c.hook.Path = filepath.Join(c.t.s.spec.Dirs[0], name)
	}
	if path, err := c.t.roots.Resolve(name); err == nil {
		c.hook.Path = path.Abs() // so that a link does not take a file past a hook
	}
	c.view.Paths = []string{c.t.relative(c.hook.Path)}
	c.view.Title = verb + " " + c.view.Paths[0]
}

// locate finds the call's file or folder, as hooks left it, and refuses one that is outside the roots or ignored.
func (c *call) locate() (path rooted.Path, isDir bool, err error) {
	asked, askedErr := c.t.roots.Resolve(cmp.Or(c.args.text("path"), "."))
	if path, err = c.t.roots.Resolve(c.hook.Path); err != nil {
		return path, false, err
	}
	if askedErr == nil && asked.Abs() == path.Abs() {
		path = asked // which knows the name that it was asked for by
	}
	if c.view.Paths = []string{c.t.relative(path.Abs())}; path.Named != path.Abs() && path.Named != path.Real() {
		c.view.Paths = append(c.view.Paths, c.t.relative(path.Named)) // rules may name either
	}
	info, err := path.Stat()
	if isDir = err == nil && info.IsDir(); c.t.ignored(path, isDir) {
		return path, isDir, fmt.Errorf("%s is hidden from you by .cursorignore", c.view.Paths[0])
	}
	return path, isDir, nil
}

// failure says what could not be done to the call's file.
func (c *call) failure(verb string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist. Use list to find the right name", c.view.Paths[0])
	}
	return fmt.Errorf("cannot %s %s: %w", verb, c.view.Paths[0], err)
}

func (t *turn) relative(path string) string { return harness.RelativePath(path, t.s.spec.Dirs[0]) }

func (t *turn) ignored(path rooted.Path, isDir bool) bool {
	config := t.s.spec.Config
	return config.Ignored(path.Abs(), isDir) || (path.Named != path.Abs() && config.Ignored(path.Named, isDir))
}

// unreadable reports whether a rule keeps the agent from reading a file. Approving a search or an edit judges no such thing.
func (t *turn) unreadable(path rooted.Path) bool {
	rules, ok := t.sink.(interface{ Unreadable(path string) bool })
	return ok && (rules.Unreadable(path.Abs()) || (path.Named != path.Abs() && rules.Unreadable(path.Named)))
}

func (t *turn) hidden(path rooted.Path, isDir bool) bool {
	return t.ignored(path, isDir) || t.unreadable(path)
}

// seenFiles remembers what each file held when the model last read or wrote it.
type seenFiles struct {
	mu      sync.Mutex
	digests map[string]string
}

func (s *seenFiles) note(path rooted.Path, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.digests == nil {
		s.digests = map[string]string{}
	}
	s.digests[path.Real()] = digest(data)
}

// check reports whether the model has seen the file at all, and whether as it is now.
func (s *seenFiles) check(path rooted.Path, data []byte) (seen, current bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, seen := s.digests[path.Real()]
	return seen, known == digest(data)
}

func (s *seenFiles) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.digests = nil
}
