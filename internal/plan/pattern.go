package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxPatternBytes = 512
	maxAlternatives = 64
)

// In a name, these stand for wildcards. Brackets are ordinary, as many projects have folders such as [id].
const (
	anyRun  rune = -1 // *
	anyRune rune = -2 // ?
)

// windowsPath finds a backslash that escapes nothing, or would turn ** into a name.
var windowsPath = lexical.Lazy(`\\([\pL\pN._]|\*\*)`)

// name matches one file or folder name. A nil name is **, which matches any number of folders.
type name []rune

// glob is a pattern with no braces left.
type glob []name

// everything matches whatever lies in a folder.
var everything = glob{nil, {anyRun}}

// parsePattern returns a glob for each choice of a pattern's alternatives.
func parsePattern(text string) ([]glob, error) {
	if len(text) > maxPatternBytes {
		return nil, fmt.Errorf("is longer than the limit of %d bytes", maxPatternBytes)
	}
	choices, err := expandBraces(text)
	if err != nil {
		return nil, err
	}
	globs := make([]glob, len(choices))
	for i, choice := range choices {
		if globs[i], err = parseGlob(choice); err != nil {
			return nil, err
		}
	}
	return globs, nil
}

func expandBraces(text string) ([]string, error) {
	var cuts []int // the first opening brace, and the commas that belong to it
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '{' && depth == 0, c == ',' && depth == 1:
			cuts, depth = append(cuts, i), 1
		case c == '{':
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			return expandGroup(text, append(cuts, i))
		}
	}
	if cuts != nil {
		return nil, errors.New("has a { with no }")
	}
	return []string{text}, nil
}

func expandGroup(text string, cuts []int) (all []string, err error) {
	before, after := text[:cuts[0]], text[cuts[len(cuts)-1]+1:]
	for i, cut := range cuts[1:] {
		choices, err := expandBraces(before + text[cuts[i]+1:cut] + after)
		if err != nil {
			return nil, err
		}
		if all = append(all, choices...); len(all) > maxAlternatives {
			return nil, fmt.Errorf("has more than the limit of %d alternatives", maxAlternatives)
		}
	}
	return all, nil
}

func parseGlob(text string) (g glob, err error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("is empty")
	case text[0] == '/':
		return nil, errors.New("is absolute, and patterns count from the root")
	case windowsPath().MatchString(text):
		return nil, errors.New("has a backslash between names, and patterns use /")
	case text[0] == '!':
		return nil, errors.New("starts with !, and patterns cannot exclude paths")
	}
	parts := strings.Split(text, "/")
	for _, part := range parts {
		switch part {
		case "", ".":
		case "..":
			return nil, errors.New("leaves the root")
		case "**":
			g = append(g, nil)
		default:
			g = append(g, parseName(part))
		}
	}
	if last := parts[len(parts)-1]; last == "" || last == "." || last == "**" {
		g = append(g, everything...)
	}
	return slices.CompactFunc(g, func(a, b name) bool { return a == nil && b == nil }), nil
}

func parseName(text string) (n name) {
	runes := []rune(text)
	for i := 0; i < len(runes); i++ {
		switch c := runes[i]; {
		case c == '\\' && i+1 < len(runes):
			i++
			n = append(n, runes[i])
		case c == '*':
			n = append(n, anyRun)
		case c == '?':
			n = append(n, anyRune)
		default:
			n = append(n, c)
		}
	}
	return n
}

// exactly is the glob that matches one path.
func exactly(path string) (g glob) {
	for part := range strings.SplitSeq(path, "/") {
		g = append(g, name(part))
	}
	return g
}

func (n name) isPlain() bool {
	return n != nil && !slices.ContainsFunc(n, func(c rune) bool { return c < 0 })
}

// plainPath returns the path that a glob with no wildcards names.
func (g glob) plainPath() (string, bool) {
	parts := make([]string, len(g))
	for i, n := range g {
		if !n.isPlain() {
			return "", false
		}
		parts[i] = string(n)
	}
	return strings.Join(parts, "/"), true
}

// covers reports whether a path is one of the glob's. One with no wildcards may name a folder, and covers what is in it.
func (g glob) covers(path string) bool {
	if plain, isPlain := g.plainPath(); isPlain {
		return path == plain || strings.HasPrefix(path, plain+"/")
	}
	_, matches := commonPath(g, exactly(path))
	return matches
}
