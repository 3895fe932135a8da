package integrate

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

const (
	contextLines     = 3
	usualMarkerSize  = 7
	mostHunksCounted = 127 // git merge-file's exit status counts conflicts up to this; a higher one is a failure
)

// mergeText merges a markable clash's lines. Its markers are longer than anything that starts
// a line of the files, so that a heading's underline or an old marker cannot pass for one.
func mergeText(ctx context.Context, repo *git.Repo, v versions, options ...string) (text string, markerSize int, err error) {
	dir, err := os.MkdirTemp("", "spinney-merge-")
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	markerSize = usualMarkerSize
	var files []string
	for i, entry := range []git.Entry{v.ours, v.base, v.theirs} {
		var content []byte
		if entry.IsFile() {
			if content, err = repo.Command("cat-file", "blob", entry.ID).Output(ctx); err != nil {
				return "", 0, err
			}
		}
		for line := range strings.Lines(string(content)) {
			markerSize = max(markerSize, len(line)-len(strings.TrimLeft(line, "<=>"))+1)
		}
		files = append(files, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(files[i], content, 0o600); err != nil {
			return "", 0, err
		}
	}
	args := slices.Concat([]string{"merge-file", "--stdout", "--marker-size=" + strconv.Itoa(markerSize)}, options, []string{"--"}, files)
	merged, err := repo.Command(args...).Output(ctx)
	if exit, ran := errors.AsType[*exec.ExitError](err); ran && exit.ExitCode() > 0 && exit.ExitCode() <= mostHunksCounted {
		err = nil
	}
	return string(merged), markerSize, err
}

// hunksOf reads the places where the two sides clash out of mergeText's result.
func hunksOf(text string, markerSize int) (hunks []api.ConflictHunk) {
	lines := slices.Collect(strings.Lines(text))
	next := func(from int, marker string) int {
		marker = strings.Repeat(marker, markerSize)
		if i := slices.IndexFunc(lines[from:], func(line string) bool { return strings.HasPrefix(line, marker) }); i >= 0 {
			return from + i
		}
		return len(lines)
	}
	join := func(from, to int) string { return strings.Join(lines[from:to], "") }
	for shared, open := 0, next(0, "<"); open < len(lines); {
		divider := next(open, "=")
		end := next(divider, ">")
		following := next(end, "<")
		hunks = append(hunks, api.ConflictHunk{
			Line: open + 1, Yours: join(open+1, divider), Agent: join(divider+1, end),
			Before: join(max(shared, open-contextLines), open), After: join(end+1, min(following, end+1+contextLines)),
		})
		shared, open = end+1, following
	}
	return hunks
}

// fitting returns the hunks that fit in what one file may send.
func fitting(hunks []api.ConflictHunk) []api.ConflictHunk {
	kept, room := []api.ConflictHunk{}, api.MaxInlineBytes
	for _, hunk := range hunks {
		if size := len(hunk.Before) + len(hunk.Yours) + len(hunk.Agent) + len(hunk.After); size <= room {
			kept, room = append(kept, hunk), room-size
		}
	}
	return kept
}
