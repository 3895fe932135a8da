package harness

import (
	"fmt"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	contextLines = 3
	// maxDiffLines is well under the number of distinct lines that go-diff can map to runes.
	maxDiffLines = 200_000
)

// diffLine is one line with its ending, marked ' ', '-' or '+'.
type diffLine struct {
	mark byte
	text string
}

// NewEdit describes the change from before to after. A nil before means that the file is new.
func NewEdit(path string, before *string, after string) api.Edit {
	edit := api.Edit{Path: path, Created: before == nil}
	old := ""
	if before != nil {
		old = *before
	}
	var lines []diffLine
	for _, diff := range diffByLine(old, after) {
		for text := range strings.Lines(diff.Text) {
			line := diffLine{' ', text}
			switch diff.Type {
			case diffmatchpatch.DiffInsert:
				line.mark = '+'
				edit.Added++
			case diffmatchpatch.DiffDelete:
				line.mark = '-'
				edit.Removed++
			}
			if len(lines) <= maxDiffLines {
				lines = append(lines, line)
			}
		}
	}
	if len(lines) <= maxDiffLines {
		edit.Hunks = hunks(lines)
	}
	return edit
}

func diffByLine(before, after string) []diffmatchpatch.Diff {
	if strings.Count(before, "\n")+strings.Count(after, "\n") > 2*maxDiffLines {
		return []diffmatchpatch.Diff{{Type: diffmatchpatch.DiffDelete, Text: before}, {Type: diffmatchpatch.DiffInsert, Text: after}}
	}
	differ := diffmatchpatch.New()
	a, b, lines := differ.DiffLinesToRunes(before, after)
	return differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), lines)
}

// hunks renders the changed lines with their context, or nothing when that is too long to show.
func hunks(lines []diffLine) string {
	shown := make([]bool, len(lines))
	for i, line := range lines {
		if line.mark != ' ' {
			for j := max(0, i-contextLines); j <= min(len(lines)-1, i+contextLines); j++ {
				shown[j] = true
			}
		}
	}
	var out strings.Builder
	oldSeen, newSeen := 0, 0
	for start, end := 0, 0; start < len(lines); start = end {
		for end < len(lines) && shown[end] == shown[start] {
			end++
		}
		oldCount, newCount := countSides(lines[start:end])
		if shown[start] {
			fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(oldSeen, oldCount), span(newSeen, newCount))
			if !writeLines(&out, lines[start:end]) {
				return ""
			}
		}
		oldSeen, newSeen = oldSeen+oldCount, newSeen+newCount
	}
	return out.String()
}

func countSides(lines []diffLine) (oldCount, newCount int) {
	for _, line := range lines {
		if line.mark != '+' {
			oldCount++
		}
		if line.mark != '-' {
			newCount++
		}
	}
	return oldCount, newCount
}

// span follows unified diffs, where an empty range names the line before it.
func span(seen, count int) string { return fmt.Sprintf("%d,%d", seen+min(count, 1), count) }

// writeLines says nothing of a missing last newline, since the text is often an excerpt.
func writeLines(out *strings.Builder, lines []diffLine) (fits bool) {
	for _, line := range lines {
		if out.Len()+len(line.text)+2 > api.MaxInlineBytes {
			return false
		}
		out.WriteByte(line.mark)
		out.WriteString(strings.TrimSuffix(line.text, "\n"))
		out.WriteByte('\n')
	}
	return true
}
