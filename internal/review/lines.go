package review

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/internal/lexical"
)

// lineMap relates the lines of two versions of a file. Indentation and line endings do not count.
type lineMap struct {
	old, next []string
	now       []int // for each of old, its number in next, or 0
}

func newLineMap(old, next string) *lineMap {
	m := &lineMap{old: trimmedLines(old), next: trimmedLines(next)}
	m.now = make([]int, len(m.old))
	for j, i := range lexical.PairLines(m.old, m.next) {
		if i >= 0 {
			m.now[i] = j + 1
		}
	}
	return m
}

func trimmedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// follow returns where the lines from first to last, counted from 1, are now. They are gone if
// all that is left of them is blank lines and brackets, which could be any others.
func (m *lineMap) follow(first, last int) (newFirst, newLast int, found bool) {
	if last > len(m.old) {
		return 0, 0, false
	}
	wanted := m.old[first-1 : last]
	telling, whole := slices.ContainsFunc(wanted, hasWords), true
	for i, line := range wanted {
		now := m.now[first-1+i]
		if now == 0 {
			whole = false
			continue
		}
		if newLast = now; newFirst == 0 {
			newFirst = newLast
		}
		found = found || !telling || hasWords(line)
	}
	// To a diff, lines that moved were deleted.
	if moved := placesOf(wanted, m.next); !whole && telling && len(moved) == 1 && len(placesOf(wanted, m.old)) == 1 {
		return moved[0] + 1, moved[0] + len(wanted), true
	}
	return newFirst, newLast, found
}

func hasWords(line string) bool {
	return strings.ContainsFunc(line, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
}

// placesOf returns the first two places where a run of lines starts.
func placesOf(run, lines []string) (starts []int) {
	for i := 0; i+len(run) <= len(lines) && len(starts) < 2; i++ {
		if slices.Equal(run, lines[i:i+len(run)]) {
			starts = append(starts, i)
		}
	}
	return starts
}
