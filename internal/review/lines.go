package review

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// lineMap relates the lines of two versions of a file. Indentation and line endings do not count.
type lineMap struct {
	old, next []string
	kept      map[int]int // from 0, in both
}

func newLineMap(old, next string) *lineMap {
	m := &lineMap{old: trimmedLines(old), next: trimmedLines(next), kept: map[int]int{}}
	differ := diffmatchpatch.New()
	oldRunes, nextRunes, _ := differ.DiffLinesToRunes(strings.Join(m.old, ""), strings.Join(m.next, ""))
	i, j := 0, 0
	for _, run := range differ.DiffMainRunes(oldRunes, nextRunes, false) {
		for range utf8.RuneCountInString(run.Text) {
			if run.Type == diffmatchpatch.DiffEqual {
				m.kept[i] = j
			}
			if run.Type != diffmatchpatch.DiffInsert {
				i++
			}
			if run.Type != diffmatchpatch.DiffDelete {
				j++
			}
		}
	}
	return m
}

func trimmedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line)+"\n")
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
		j, kept := m.kept[first-1+i]
		if whole = whole && kept; !kept {
			continue
		}
		if newLast = j + 1; newFirst == 0 {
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
