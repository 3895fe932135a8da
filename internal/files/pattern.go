package files

import (
	"context"
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
)

// How many bytes of a long line are shown before its first match, and in all.
const (
	shownBefore = 24
	shownBytes  = 240
)

type pattern struct {
	expression *regexp.Regexp
	wholeWord  bool
	// mayMatch rules out a whole file much faster than the expression could.
	mayMatch func(text string) bool
}

func newPattern(request api.FileSearch) (*pattern, error) {
	p := &pattern{wholeWord: request.WholeWord, mayMatch: func(string) bool { return true }}
	source := request.Text
	if !request.Regex {
		source = regexp.QuoteMeta(source)
		if lower := strings.ToLower(request.Text); request.MatchCase {
			p.mayMatch = func(text string) bool { return strings.Contains(text, request.Text) }
		} else if utf8.RuneCountInString(lower) == len(lower) { // beyond ASCII, a letter can have two small forms
			p.mayMatch = func(text string) bool { return strings.Contains(strings.ToLower(text), lower) }
		}
	}
	if !request.MatchCase {
		source = "(?i)" + source
	}
	var err error
	p.expression, err = regexp.Compile(source)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, api.Errorf(api.CodeInvalid, "That is not a regular expression in RE2's syntax: %s. Correct it, or search for it as plain text.", invalid.Code)
	}
	return p, err
}

func (p *pattern) lines(ctx context.Context, text string, most int) (found []api.LineMatch) {
	if !p.mayMatch(text) {
		return nil
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; len(found) == most || ctx.Err() != nil {
			break
		}
		line = strings.TrimSuffix(line, "\n")
		if matches := p.matches(line); len(matches) > 0 {
			found = append(found, excerpt(number, line, matches))
		}
	}
	return found
}

// matches returns as many as an excerpt could show.
func (p *pattern) matches(line string) (kept [][]int) {
	most := shownBytes
	if p.wholeWord {
		most = -1
	}
	for _, match := range p.expression.FindAllStringIndex(line, most) {
		if match[0] < match[1] && (!p.wholeWord || isEdge(line, match[0]) && isEdge(line, match[1])) {
			kept = append(kept, match)
		}
	}
	return kept
}

// isEdge reports whether an offset is outside any word. RE2's own \b knows only ASCII.
func isEdge(line string, offset int) bool {
	inWord := func(char rune, _ int) bool {
		return char == '_' || unicode.In(char, unicode.Letter, unicode.Digit, unicode.Mark)
	}
	return !inWord(utf8.DecodeLastRuneInString(line[:offset])) || !inWord(utf8.DecodeRuneInString(line[offset:]))
}

func excerpt(number int, line string, matches [][]int) api.LineMatch {
	first := matches[0]
	indent := min(len(line)-len(strings.TrimLeft(line, " \t")), first[0])
	from := startOfRune(line, max(indent, first[0]-shownBefore))
	to := startOfRune(line, min(len(line), from+shownBytes))
	var before, after string
	if from > indent {
		before = "…"
	}
	if to < len(line) {
		after = "…"
	}
	// The clone lets go of the file's text.
	found := api.LineMatch{Line: number, Match: rangeOf(line, first[0], first[1]), Text: strings.Clone(before + line[from:to] + after)}
	shift := len(before) - from
	for _, match := range matches {
		if match[0] >= to {
			break
		}
		found.Ranges = append(found.Ranges, rangeOf(found.Text, match[0]+shift, min(match[1], to)+shift))
	}
	return found
}

func startOfRune(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
