package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// place is where a path leads, from the most ordinary to the least.
type place int

const (
	inside place = iota
	inHarnessConfig
	inGit
	outside // or not known
)

const separator = string(filepath.Separator)

// harnessConfig names what holds a project's hooks, MCP servers and permission rules.
var harnessConfig = []string{".claude", ".codex", ".mcp.json", ".spinney"}

// RelativePath returns a path relative to the checkout dir when it is inside it, and otherwise absolute.
// A path with ".." stays as written, because a link may give it another meaning once cleaned.
func RelativePath(path, dir string) string {
	if path == "" || strings.HasPrefix(path, "~") || slices.Contains(parts(path), "..") {
		return path
	}
	if !filepath.IsAbs(path) {
		return filepath.ToSlash(filepath.Clean(path))
	}
	resolved, _ := resolve(dir)
	for _, base := range []string{dir, resolved} {
		if rel, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(rel) {
			if strings.HasPrefix(rel, "~") {
				return "./" + filepath.ToSlash(rel)
			}
			return filepath.ToSlash(rel)
		}
	}
	return filepath.Clean(path)
}

// locate takes the worst of the ways in which a tool might read a path: as the system does,
// cleaned first, and as the last link itself, which is what a delete or a move acts on.
func locate(path string, dirs []string) place {
	if path == "" || len(dirs) == 0 || strings.HasPrefix(path, "~") {
		return outside // some tools expand ~
	}
	if !filepath.IsAbs(path) {
		if filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) {
			return outside // on Windows, relative to a drive
		}
		path = dirs[0] + separator + path
	}
	cleaned := filepath.Clean(path)
	asWritten, ok1 := resolve(path)
	asCleaned, ok2 := resolve(cleaned)
	parent, ok3 := resolve(filepath.Dir(cleaned))
	if !ok1 || !ok2 || !ok3 {
		return outside
	}
	worst := max(classify(asWritten, dirs), classify(asCleaned, dirs))
	if slices.Contains(dirs, cleaned) {
		return worst
	}
	return max(worst, classify(filepath.Join(parent, filepath.Base(cleaned)), dirs))
}

func classify(resolved string, dirs []string) place {
	best := outside
	for _, dir := range dirs {
		base, ok := resolve(dir)
		if rel, err := filepath.Rel(base, resolved); ok && err == nil && filepath.IsLocal(rel) && !inOtherCheckout(base, resolved) {
			best = min(best, classifyInside(resolved, rel))
		}
	}
	return best
}

// inOtherCheckout reports whether a folder that is in no repository holds path only by way of one. That is
// the user's own checkout, or a stranger to the workspace, unless it is among the agent's too.
func inOtherCheckout(folder, path string) bool {
	top := ""
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			top = dir
		}
	}
	return len(top) > len(folder)
}

func classifyInside(resolved, rel string) place {
	if _, err := os.Lstat(filepath.Join(resolved, ".git")); err == nil || rel == "." {
		return inGit
	}
	found := inside
	for _, part := range parts(rel) {
		// Some file systems ignore case, trailing dots and stream names, or have short names.
		name, _, _ := strings.Cut(strings.ToLower(part), ":")
		name = strings.TrimRight(name, ". ")
		if name == ".git" || name == "git~1" {
			return inGit
		}
		if slices.Contains(harnessConfig, name) {
			found = inHarnessConfig
		}
	}
	return found
}

// resolve follows the links in an absolute path whose end need not exist. A link to nowhere fails it.
func resolve(path string) (string, bool) {
	volume := filepath.VolumeName(path)
	current := volume + separator
	for _, part := range parts(path[len(volume):]) {
		current = filepath.Join(current, part)
		stat, err := os.Lstat(current)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || stat.Mode()&fs.ModeIrregular != 0 { // a Windows junction is irregular
			return "", false
		}
		if stat.Mode()&fs.ModeSymlink != 0 {
			if current, err = filepath.EvalSymlinks(current); err != nil {
				return "", false
			}
		}
	}
	return current, true
}

func parts(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }
