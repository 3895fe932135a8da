package repoconfig

import (
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/internal/lexical"
)

// IgnoreFile is a .cursorignore.
type IgnoreFile struct {
	Text string
	From Origin

	patterns Ignore
}

// Ignore is a list of patterns in git's syntax. Its paths have slashes, and count from the list's folder.
type Ignore []ignorePattern

type ignorePattern struct {
	glob                string
	negated, onlyFolder bool
}

// foldCase makes two spellings of one file equal, on the systems whose usual file system does.
func foldCase(text string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(text)
	}
	return text
}

// ParseIgnore reads a list. As in git, a pattern that is not valid matches nothing.
func ParseIgnore(text string) (list Ignore) {
	braces := strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`) // git gives them no meaning
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " \t")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		var pattern ignorePattern
		glob, pattern.negated = strings.CutPrefix(glob, "!")
		glob, pattern.onlyFolder = strings.CutSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		} else if strings.HasSuffix(glob, "/**") {
			glob += "/*" // what is inside, and not the folder
		}
		pattern.glob = foldCase(braces.Replace(strings.TrimPrefix(glob, "/")))
		list = append(list, pattern)
	}
	return list
}

// Match gives the last word of the list on one path, without regard to the folders above it.
func (list Ignore) Match(path string, isDir bool) (ignored, decided bool) {
	path = foldCase(path)
	for _, pattern := range slices.Backward(list) {
		if (isDir || !pattern.onlyFolder) && doublestar.MatchUnvalidated(pattern.glob, path) {
			return !pattern.negated, true
		}
	}
	return false, false
}

// Covers reports whether a path, or a folder above it, is ignored.
func (list Ignore) Covers(path string, isDir bool) bool {
	for i, char := range path {
		if char == '/' {
			if ignored, _ := list.Match(path[:i], true); ignored {
				return true
			}
		}
	}
	ignored, _ := list.Match(path, isDir)
	return ignored && path != "."
}

// loadIgnores reads the main checkout's file as well as the worktree's, so that an agent gains nothing by editing its own.
func (l *loading) loadIgnores(p place) {
	if p.personal() {
		return
	}
	for _, from := range p.find(".cursorignore") {
		if text, err := l.readText(from, from.Path); err != nil {
			l.warn(from, "%v, so it hides nothing.", err)
		} else if l.once("ignore", p.dir, text) {
			l.all.Ignores = append(l.all.Ignores, IgnoreFile{Text: text, From: from, patterns: ParseIgnore(text)})
		}
	}
}

// Ignored reports whether a .cursorignore hides a path from agents, in their checkout or in the main one.
func (c AgentConfig) Ignored(path string, isDir bool) bool {
	return slices.ContainsFunc(c.Ignores, func(file IgnoreFile) bool {
		relative, ok := file.From.relative(path)
		return ok && file.patterns.Covers(relative, isDir)
	})
}

func (o Origin) relative(path string) (string, bool) {
	if relative, ok := lexical.Below(o.Dir, path); ok {
		return relative, true
	}
	return lexical.Below(o.Main, path)
}
