package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

// layout copies, inside one folder, where a workspace's folders are relative to one another.
type layout struct {
	folder string
	tops   []string // of the main checkouts
	plain  []string // the roots that are not in a repository
}

// place returns the counterpart of one of the layout's original folders.
func (l layout) place(original string) string {
	parts := pathParts(original)
	shared := len(parts)
	for _, other := range slices.Concat(l.tops, l.plain) {
		for other := pathParts(other); shared > len(other) || !slices.Equal(parts[:shared], other[:shared]); {
			shared--
		}
	}
	return filepath.Join(l.folder, filepath.Join(parts[shared:]...))
}

// pathParts counts a Windows drive as a folder, so that roots on two drives have a place too.
func pathParts(path string) []string {
	volume := filepath.VolumeName(path)
	path = strings.TrimSuffix(volume, ":") + path[len(volume):]
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

func (l layout) link() error {
	for _, root := range l.plain {
		if slices.ContainsFunc(l.plain, func(other string) bool { return other != root && lexical.Within(other, root) }) {
			continue
		}
		if err := l.linkFolder(root, l.place(root)); err != nil {
			return err
		}
	}
	return nil
}

// linkFolder links a folder whole, unless a repository is in it: that one's place is its worktree's, so it links what is around it.
func (l layout) linkFolder(original, place string) error {
	if slices.Contains(l.tops, original) {
		return nil
	}
	if !slices.ContainsFunc(l.tops, func(top string) bool { return lexical.Within(original, top) }) {
		if err := os.MkdirAll(filepath.Dir(place), 0o777); err != nil {
			return err
		}
		// Windows lets few accounts make links. The harness is given the folder's own path too.
		if err := os.Symlink(original, place); !errors.Is(err, fs.ErrExist) && runtime.GOOS != "windows" {
			return err
		}
		return nil
	}
	entries, err := os.ReadDir(original)
	for _, entry := range entries {
		if err := l.linkFolder(filepath.Join(original, entry.Name()), filepath.Join(place, entry.Name())); err != nil {
			return err
		}
	}
	return err
}

// Link makes the links, in an agent's Folder, to its roots that are not isolated. It replaces nothing.
func Link(folder string, checkouts []api.Checkout) error {
	l := layout{folder: folder}
	for _, c := range checkouts {
		if c.NotIsolated {
			l.plain = append(l.plain, c.Root)
			continue
		}
		top, err := git.FindTop(c.Root)
		if err != nil {
			return err
		}
		l.tops = append(l.tops, top)
	}
	return l.link()
}

// clearLayout removes the links and empty folders that are left around removed worktrees, and nothing else.
func clearLayout(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); entry.Type() {
		case fs.ModeSymlink:
			_ = os.Remove(path)
		case fs.ModeDir:
			clearLayout(path)
		}
	}
	_ = os.Remove(folder) // only if it is empty
}

// Folder returns the one folder that holds all the worktrees of the agent that c belongs to. With one repository,
// or one that holds the others, that is a worktree's own top. It reports false unless c is a worktree below home.
func Folder(home string, c api.Checkout) (string, bool) {
	c = c.Here()
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	below, err := filepath.Rel(home, c.Path)
	parts := pathParts(below)
	if err != nil || c.Kind != api.CheckoutWorktree || !filepath.IsLocal(below) || len(parts) < 2 {
		return "", false
	}
	return filepath.Join(home, parts[0], parts[1]), true
}

// TrashDir returns the folder that takes removed worktrees. It follows home if that is a link to another disk, since a rename cannot cross disks.
func TrashDir(home string) string {
	if info, err := os.Lstat(home); err == nil && !info.IsDir() {
		if resolved, err := filepath.EvalSymlinks(home); err == nil {
			return filepath.Join(resolved, ".trash")
		}
	}
	return filepath.Join(filepath.Dir(home), "trash")
}

// Top returns the top folder of a checkout, whose root may be a subfolder. A worktree need not exist for it.
func Top(c api.Checkout) (string, error) {
	mainTop, err := git.FindTop(c.Root)
	if err != nil || c.Kind != api.CheckoutWorktree {
		return mainTop, err
	}
	return topBeside(mainTop, c.Here())
}

func topBeside(mainTop string, c api.Checkout) (string, error) {
	sub, err := subfolder(mainTop, c.Root)
	if err != nil {
		return "", err
	}
	top := filepath.Clean(c.Path)
	for ; sub != "."; sub = filepath.Dir(sub) {
		top = filepath.Dir(top)
	}
	return top, nil
}

// First returns the index of the first of the checkouts that is in the same repository as the one at i, and so stands for it.
func First(checkouts []api.Checkout, i int) int {
	if i == 0 || checkouts[i].NotIsolated {
		return i
	}
	top, err := git.FindTop(checkouts[i].Root)
	for earlier, c := range checkouts[:i] {
		if other, _ := git.FindTop(c.Root); err == nil && other == top && !c.NotIsolated {
			return earlier
		}
	}
	return i
}
