package permit

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/backend/api"
)

const maxPatternBytes = 1000

// tool is the kind of call that a pattern is for.
type tool string

const (
	toolShell tool = "Shell"
	toolRead  tool = "Read"
	toolWrite tool = "Write"
	toolFetch tool = "WebFetch"
	toolMCP   tool = "Mcp"
)

// pattern is TOOL(GLOB). A bare TOOL has no glob, and matches every call.
type pattern struct {
	tool tool
	glob string
}

func (p pattern) String() string {
	if p.glob == "" {
		return string(p.tool)
	}
	return string(p.tool) + "(" + p.glob + ")"
}

// Normalise checks a pattern that the user wrote, and returns it as it is stored.
func Normalise(text string) (string, error) {
	p, err := parsePattern(text)
	if err == nil && p.tool == toolShell && isCompound(p.glob) {
		err = badPattern(text, "each command of a line is judged by itself, so write one rule for each")
	}
	return p.String(), err
}

// parsePattern gives the tool, if it can, even with an error.
func parsePattern(text string) (pattern, error) {
	name, rest, hasGlob := strings.Cut(strings.TrimSpace(text), "(")
	var p pattern
	for _, known := range []tool{toolShell, toolRead, toolWrite, toolFetch, toolMCP} {
		if strings.EqualFold(strings.TrimSpace(name), string(known)) {
			p.tool = known
		}
	}
	glob, closed := strings.CutSuffix(rest, ")")
	p.glob = strings.TrimSpace(glob)
	switch {
	case p.tool == "":
		return p, badPattern(text, "it must start with Shell, Read, Write, WebFetch or Mcp")
	case len(text) > maxPatternBytes || strings.ContainsFunc(p.glob, unicode.IsControl):
		return p, badPattern(text, "it must be one line of at most 1,000 bytes")
	case hasGlob && (!closed || p.glob == ""):
		return p, badPattern(text, "it needs something to match between ( and a final )")
	case (p.tool == toolRead || p.tool == toolWrite) && !doublestar.ValidatePattern(filepath.ToSlash(p.glob)):
		return p, badPattern(text, "a [ or { in its path is not closed")
	case p.tool == toolFetch && strings.Contains(p.glob, "/"):
		return p, badPattern(text, "it must name only a host, such as example.org")
	case p.tool == toolMCP && hasGlob && !strings.ContainsAny(p.glob, ":*"):
		return p, badPattern(text, "it must be SERVER:TOOL or SERVER:*")
	}
	return p, nil
}

func badPattern(text, why string) error {
	return api.Errorf(api.CodeInvalid, "%q is not a rule: %s. An example is Shell(npm test *).", api.Clip(text, 200), why)
}

// isCompound finds a shell operator that stands as a word, outside quotes.
func isCompound(glob string) bool {
	for word := range strings.SplitSeq(unquote(glob), " ") {
		if word == "&&" || word == "||" || word == "|" || word == "&" || word == ">" || word == ">>" || word == ";" {
			return true
		}
	}
	return false
}
