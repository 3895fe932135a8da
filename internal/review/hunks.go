package review

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

// changedLines holds the numbers of the lines that a patch removes from the old side, and adds to the new.
type changedLines struct{ removed, added map[int]bool }

// withHunks returns the old side of a picked file with only its chosen hunks made or, if reversed, the new side with only those taken back.
// All other lines keep the bytes that they have on that side, so whitespace that the patch ignores is neither committed nor reverted.
func (p pick) withHunks(ctx context.Context, reversed bool) (git.Entry, error) {
	start, end := oldEntry(p.FileChange), newEntry(p.FileChange)
	if reversed {
		start, end = end, start
	}
	if start.Exists() && !start.IsFile() || end.Exists() && !end.IsFile() {
		return end, nil // a link has no lines to choose among
	}
	all, err := p.changedLines(ctx)
	if err != nil {
		return git.Entry{}, err
	}
	chosen, ok := all.within(p.hunks)
	if !ok {
		return git.Entry{}, about(api.CodeInvalid, []string{p.Path}, "A hunk holds no changed line of %s. Take its numbers from the patch of the same range, or choose the whole file.")
	}
	if !end.Exists() && len(chosen.removed)+len(chosen.added) == len(all.removed)+len(all.added) {
		return end, nil
	}
	contents, err := p.span.Repo.Blobs(ctx, slices.DeleteFunc([]string{start.ID, end.ID}, func(id string) bool { return id == "" })...)
	if err != nil {
		return git.Entry{}, err
	}
	if reversed {
		all, chosen = changedLines{all.added, all.removed}, changedLines{chosen.added, chosen.removed}
	}
	id, err := p.span.Repo.StoreBlob(ctx, splice(contents[start.ID], contents[end.ID], all, chosen))
	return git.Entry{Mode: cmp.Or(start.Mode, end.Mode), ID: id}, err
}

// changedLines reads the patch that the user saw. With other options, such as less context, git may pair the lines differently.
func (p pick) changedLines(ctx context.Context) (changedLines, error) {
	s := p.span
	options := []string{"--patch", "--find-renames", "--full-index"}
	if s.ignoreWhitespace {
		options = append(options, git.IgnoreWhitespace)
	}
	patch, err := s.Repo.DiffTree(s.from, s.to, options, oldName(p.FileChange), p.Path).Output(ctx)
	// A name also matches the files of a folder that took its place.
	own := "\nindex " + cmp.Or(p.OldBlob, s.Repo.ZeroID()) + ".." + cmp.Or(p.NewBlob, s.Repo.ZeroID())
	_, section, _ := strings.Cut(string(patch), own)
	section, _, _ = strings.Cut(section, "\ndiff --git ")
	return parsePatch(section), err
}

func parsePatch(patch string) changedLines {
	lines := changedLines{removed: map[int]bool{}, added: map[int]bool{}}
	oldLine, newLine, inHunk := 0, 0, false
	for line := range strings.Lines(patch) {
		switch {
		case line[0] == '@':
			if starts := hunkHeader.FindStringSubmatch(line); starts != nil {
				oldLine, _ = strconv.Atoi(starts[1])
				newLine, _ = strconv.Atoi(starts[2])
				inHunk = true
			}
		case !inHunk:
		case line[0] == '-':
			lines.removed[oldLine] = true
			oldLine++
		case line[0] == '+':
			lines.added[newLine] = true
			newLine++
		case line[0] == ' ':
			oldLine, newLine = oldLine+1, newLine+1
		}
	}
	return lines
}

// within returns the lines that lie in the hunks, and whether every hunk has any.
func (c changedLines) within(hunks []api.Hunk) (changedLines, bool) {
	chosen := changedLines{removed: map[int]bool{}, added: map[int]bool{}}
	take := func(from, into map[int]bool, start, count int) (found bool) {
		for line := range from {
			if line >= start && line-start < count {
				into[line], found = true, true
			}
		}
		return found
	}
	for _, hunk := range hunks {
		removes := take(c.removed, chosen.removed, hunk.OldStart, hunk.OldLines)
		if adds := take(c.added, chosen.added, hunk.NewStart, hunk.NewLines); !removes && !adds {
			return chosen, false
		}
	}
	return chosen, true
}

// splice makes in start the chosen ones among all the changes that lead to end.
// Within a run of changed lines, the nth added takes the place of the nth removed.
func splice(start, end string, all, chosen changedLines) string {
	from, to := slices.Collect(strings.Lines(start)), slices.Collect(strings.Lines(end))
	var kept []string
	for i, j := 0, 0; i < len(from) || j < len(to); {
		removed, added := all.removed[i+1], all.added[j+1]
		if !added || removed {
			if i < len(from) && !chosen.removed[i+1] {
				kept = append(kept, from[i])
			}
			i++
		}
		if !removed || added {
			if chosen.added[j+1] {
				kept = append(kept, to[j])
			}
			j++
		}
	}
	ending := "\n"
	if strings.Contains(start, "\r\n") || !strings.Contains(start, "\n") && strings.Contains(end, "\r\n") {
		ending = "\r\n"
	}
	for i := 0; i < len(kept)-1; i++ {
		if !strings.HasSuffix(kept[i], "\n") { // it was the last line, and no longer is
			kept[i] += ending
		}
	}
	return strings.Join(kept, "")
}
