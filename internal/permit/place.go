package permit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// place is where a path leads, from the most ordinary to the least.
type place int

const (
	inside place = iota
	inHarnessConfig
	inGit
	outside // or not known
)

const (
	separator = string(filepath.Separator)
	holeShown = "…"
)

// harnessConfig names what holds a project's hooks, plugins, MCP servers and permission rules.
var harnessConfig = []string{
	".claude", ".codex", ".copilot", ".cursor", ".gemini", ".opencode", ".qwen", ".spinney",
	".cursorignore", ".mcp.json", "opencode.json", "opencode.jsonc",
}

// nestedConfig is the same, in folders that hold other things too.
var nestedConfig = []string{".github/copilot", ".github/hooks", ".github/mcp.json", ".vscode/mcp.json"}

// target is a path that a call names.
type target struct {
	named string
	place place
	// readings are the ways in which a tool might read it: as the system does, cleaned first, and as the
	// last link itself, which is what a delete or a move acts on. There are none if that cannot be known.
	readings []string
	// written is the absolute path with its links not followed.
	written string
}

// locate finds where a path leads from the folder cwd, which is empty if it is not known.
func (j Judge) locate(path, cwd string) target {
	t := target{named: strings.ReplaceAll(path, hole, holeShown), place: outside}
	if path == "" || strings.Contains(path, hole) {
		return t
	}
	tilde := strings.HasPrefix(path, "~") // some tools expand it
	if path = expandHome(path); !filepath.IsAbs(path) {
		if tilde || cwd == "" || filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) { // on Windows, relative to a drive
			return t
		}
		path = cwd + separator + path
	}
	t.written = filepath.Clean(path)
	asWritten, ok1 := harness.Resolve(path)
	asCleaned, ok2 := harness.Resolve(t.written)
	parent, ok3 := harness.Resolve(filepath.Dir(t.written))
	if !ok1 || !ok2 || !ok3 {
		return t
	}
	t.readings = []string{asWritten, asCleaned}
	if !slices.Contains(j.Dirs, t.written) {
		t.readings = append(t.readings, filepath.Join(parent, filepath.Base(t.written)))
	}
	if t.readings = slices.Compact(t.readings); !tilde {
		t.place = inside
		for _, reading := range t.readings {
			t.place = max(t.place, classify(reading, j.Dirs))
		}
	}
	return t
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

func classify(resolved string, dirs []string) place {
	best := outside
	for _, dir := range dirs {
		base, ok := harness.Resolve(dir)
		if rel, within := lexical.Below(base, resolved); ok && within && !inOtherCheckout(base, resolved) {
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
	if found := classifyNames(rel); found != inside || !repoconfig.Governs(rel) {
		return found
	}
	return inHarnessConfig
}

func classifyNames(path string) place {
	found, parent := inside, ""
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		name := plainName(part)
		if name == ".git" || name == "git~1" { // its short name on Windows
			return inGit
		}
		if slices.Contains(harnessConfig, name) || slices.Contains(nestedConfig, parent+"/"+name) {
			found = inHarnessConfig
		}
		parent = name
	}
	return found
}

// whyGuarded says why no rule allows a change to a path, or nothing if one may. With whole set, all that is below it changes too.
func (j Judge) whyGuarded(t target, whole bool) string {
	found, paths := t.place, t.readings
	if paths == nil {
		found, paths = classifyNames(t.named), []string{t.named}
	}
	for _, path := range paths {
		switch {
		case t.place == outside && (classifyNames(path) == inGit || (whole && t.readings != nil && j.holdsCheckout(path))):
			found = inGit
		case found == inside && whole && holdsConfig(path):
			found = inHarnessConfig
		}
	}
	switch found {
	case inGit:
		return t.named + " is or holds git's own data."
	case inHarnessConfig:
		return t.named + " can change what a harness runs without asking."
	default:
		return ""
	}
}

// holdsCheckout reports whether a path is the top of a repository, or above one of the agent's or the user's checkouts.
func (j Judge) holdsCheckout(resolved string) bool {
	_, err := os.Lstat(filepath.Join(resolved, ".git"))
	return err == nil || slices.ContainsFunc(j.restrictedDirs(), func(dir string) bool {
		base, ok := harness.Resolve(dir)
		return ok && lexical.Within(resolved, base)
	})
}

// holdsConfig recognises a folder such as .github, of which only a part is configuration.
func holdsConfig(path string) bool {
	folder := plainName(filepath.Base(path)) + "/"
	return slices.ContainsFunc(nestedConfig, func(config string) bool { return strings.HasPrefix(config, folder) })
}

// plainName allows for file systems that ignore case, trailing dots and stream names.
func plainName(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ":")
	return strings.TrimRight(name, ". ")
}
