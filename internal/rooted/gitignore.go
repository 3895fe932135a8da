package rooted

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/repoconfig"
)

// ignores are the rules that git applies in a folder, weakest first.
type ignores []ignore

type ignore struct {
	base string // the folder that the list counts from, with slashes and one at the end
	list repoconfig.Ignore
}

// ignoresAbove gathers the rules between a path and the top of its repository, which may be above the root.
func ignoresAbove(start Path) (rules ignores) {
	var above []string
	for dir := start.Real(); !isRepository(dir); above = append(above, dir) {
		if dir == filepath.Dir(dir) {
			above = slices.DeleteFunc(above, func(dir string) bool { return len(dir) < len(start.root.real) })
			break
		}
		dir = filepath.Dir(dir)
	}
	for _, name := range slices.Backward(above) {
		if dir, err := os.OpenRoot(name); err == nil {
			rules = rules.in(dir, name)
			_ = dir.Close()
		}
	}
	return rules
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// in returns the rules for what a folder holds. A repository starts afresh.
func (r ignores) in(dir *os.Root, name string) ignores {
	if _, err := dir.Lstat(".git"); err == nil {
		r = parseIgnores(name, peek(filepath.Join(commonDir(name), "info", "exclude")))
	}
	data, _, _ := load(dir, ".gitignore")
	return append(slices.Clip(r), parseIgnores(name, string(data))...)
}

// commonDir finds git's data for a checkout, which a worktree shares with its main checkout.
func commonDir(top string) string {
	follow := func(from, to string) string {
		if to = strings.TrimSpace(to); filepath.IsAbs(to) {
			return to
		}
		return filepath.Join(from, to)
	}
	dir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(peek(dir), "gitdir:"); ok {
		dir = follow(top, target)
	}
	return follow(dir, peek(filepath.Join(dir, "commondir")))
}

// peek reads one of git's own files, or nothing.
func peek(name string) string {
	dir, err := os.OpenRoot(filepath.Dir(name) + string(filepath.Separator)) // the slash keeps a pipe from being opened
	if err != nil {
		return ""
	}
	defer func() { _ = dir.Close() }()
	data, _, _ := load(dir, filepath.Base(name))
	return string(data)
}

func parseIgnores(dir, text string) ignores {
	if text == "" {
		return nil
	}
	return ignores{{base: strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/", list: repoconfig.ParseIgnore(text)}}
}

func (r ignores) match(name string, isDir bool) bool {
	for _, file := range slices.Backward(r) {
		if ignored, decided := file.list.Match(strings.TrimPrefix(filepath.ToSlash(name), file.base), isDir); decided {
			return ignored
		}
	}
	return false
}
