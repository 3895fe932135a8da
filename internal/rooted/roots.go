// Package rooted gives the editor and the built-in harness's tools the files in an agent's checkouts, and no others.
// A path's links are followed once, by Resolve. Every later step goes through os.Root and follows none,
// so what is read or written is what was judged, even if the folders change in between.
package rooted

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

const maxLinks = 40

var (
	errSwapped = errors.New("it was replaced by a link or moved while in use")
	errSealed  = errors.New("it is Spinney's own data")
)

// Roots are an agent's checkouts. Relative paths count from the first.
type Roots struct{ roots []root }

type root struct {
	given, real string
	// sealed is a folder that is never entered, or nil.
	sealed fs.FileInfo
}

// Path is a place inside a root, with no link on the way to it. It need not exist.
type Path struct {
	root root
	rel  string // with slashes; "." for the root
	// Named is the absolute path as it was asked for, before links were followed.
	Named string
}

// NewRoots fails if a folder is missing.
func NewRoots(dirs ...string) (Roots, error) {
	var r Roots
	for _, dir := range dirs {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return Roots{}, err
		}
		r.roots = append(r.roots, root{given: filepath.Clean(dir), real: resolved})
	}
	return r, nil
}

// Seal keeps every path out of a folder, even if a root holds it. A root below that folder is still open.
func (r Roots) Seal(dir string) {
	sealed, _ := os.Stat(dir) // what is missing needs no seal
	for i := range r.roots {
		r.roots[i].sealed = sealed
	}
}

// Resolve finds the place that a path names, and fails if that is in no root.
func (r Roots) Resolve(name string) (Path, error) {
	if strings.ContainsRune(name, 0) {
		return Path{}, errors.New("a path cannot hold a NUL")
	}
	named := filepath.Clean(name)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			named = filepath.Join(home, rest)
		}
	}
	if !filepath.IsAbs(named) {
		named = filepath.Join(r.roots[0].given, named)
	}
	resolved, err := followLinks(named, maxLinks)
	found := Path{Named: named}
	var given []string
	for _, candidate := range r.roots {
		given = append(given, candidate.given)
		if rel, relErr := filepath.Rel(candidate.real, resolved); relErr == nil && filepath.IsLocal(rel) && len(candidate.real) > len(found.root.real) {
			found.root, found.rel = candidate, filepath.ToSlash(rel)
		}
	}
	if found.rel == "" {
		return found, &OutsideError{Name: name, Roots: given}
	}
	return found, plainly(err)
}

// OutsideError is about a path that leads out of the roots.
type OutsideError struct {
	Name  string
	Roots []string
}

func (e *OutsideError) Error() string {
	return fmt.Sprintf("%s leads outside the folders that file tools can use: %s", e.Name, strings.Join(e.Roots, ", "))
}

// followLinks resolves as much of a path as exists, also through a link to what does not. If it fails, it returns how far it came.
func followLinks(name string, linksLeft int) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil {
		return resolved, nil
	}
	if name == filepath.Dir(name) {
		return name, err
	}
	parent, err := followLinks(filepath.Dir(name), linksLeft)
	name = filepath.Join(parent, filepath.Base(name))
	target, notLink := os.Readlink(name)
	switch {
	case err != nil || notLink != nil:
		return name, err
	case linksLeft == 0:
		return name, errors.New("its links go round in a circle")
	case !filepath.IsAbs(target):
		target = filepath.Join(parent, target)
	}
	return followLinks(filepath.Clean(target), linksLeft-1)
}

// Abs is the absolute path, under the root's name as it was given.
func (p Path) Abs() string { return filepath.Join(p.root.given, filepath.FromSlash(p.rel)) }

// Real is the absolute path with no link in it.
func (p Path) Real() string { return filepath.Join(p.root.real, filepath.FromSlash(p.rel)) }

func (p Path) child(name string) Path {
	return Path{root: p.root, rel: path.Join(p.rel, name), Named: filepath.Join(p.Named, name)}
}

// InGit reports whether the path is git's own data, also as a file system that ignores case or has short names would read it.
func (p Path) InGit() bool {
	for part := range strings.SplitSeq(strings.ToLower(p.rel), "/") {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}

// Stat describes what is at the path.
func (p Path) Stat() (fs.FileInfo, error) {
	dir, err := p.openFolder(path.Dir(p.rel), false)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	info, err := dir.Lstat(path.Base(p.rel))
	return info, plainly(err)
}

// openFolder goes down from the root one folder at a time, making those that are missing if asked to.
func (p Path) openFolder(rel string, create bool) (*os.Root, error) {
	seen, err := os.Lstat(p.root.real)
	if err != nil {
		return nil, plainly(err)
	}
	dir, err := os.OpenRoot(p.root.real)
	if dir, err = p.root.entered(dir, err, seen); err != nil || rel == "." {
		return dir, err
	}
	for name := range strings.SplitSeq(rel, "/") {
		parent := dir
		if create {
			err = parent.Mkdir(name, 0o777)
		}
		if err == nil || errors.Is(err, fs.ErrExist) {
			dir, err = p.root.descend(parent, name)
		}
		_ = parent.Close()
		if err != nil {
			return nil, plainly(err)
		}
	}
	return dir, nil
}

func (r root) descend(parent *os.Root, name string) (*os.Root, error) {
	seen, err := parent.Lstat(name)
	switch {
	case err != nil:
		return nil, plainly(err)
	case seen.Mode()&fs.ModeSymlink != 0:
		return nil, errSwapped
	case !seen.IsDir():
		return nil, fmt.Errorf("%s is not a folder", name)
	}
	dir, err := parent.OpenRoot(name)
	return r.entered(dir, err, seen)
}

// entered checks that the folder which was opened is the one that was looked at, and is not sealed.
func (r root) entered(dir *os.Root, err error, seen fs.FileInfo) (*os.Root, error) {
	if err != nil {
		return nil, plainly(err)
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(seen, opened) {
		_ = dir.Close()
		return nil, errSwapped
	}
	if os.SameFile(seen, r.sealed) {
		_ = dir.Close()
		return nil, errSealed
	}
	return dir, nil
}

// ErrFolder is the error for a folder where a file is wanted.
var ErrFolder = errors.New("it is a folder")

// openFile opens a regular file only, since a pipe or a device could block for ever.
func openFile(dir *os.Root, name string) (*os.File, fs.FileInfo, error) {
	seen, err := dir.Lstat(name)
	switch {
	case err != nil:
		return nil, nil, plainly(err)
	case seen.IsDir():
		return nil, nil, ErrFolder
	case seen.Mode()&fs.ModeSymlink != 0:
		return nil, nil, errSwapped
	case !seen.Mode().IsRegular():
		return nil, nil, errors.New("it is a pipe, socket or device, not a file")
	}
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, plainly(err)
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(seen, opened) || !opened.Mode().IsRegular() {
		_ = file.Close()
		return nil, nil, errSwapped
	}
	return file, opened, nil
}

// plainly leaves out the system call and the part of the path that it was given, which would only mislead.
func plainly(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
