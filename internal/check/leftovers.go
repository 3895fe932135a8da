package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// moveLeftovers takes the files that appeared during a run out of the worktree of a plan's step, and returns the changes that remain.
// Left there, they would be held against the step or merged as its work. They are kept with the logs, in case one was the user's.
func (j *job) moveLeftovers(ctx context.Context, before api.Agent, files []changedFile) (remaining []changedFile, err error) {
	now := j.agent
	if !now.IsStep() || now.Promotion != nil || before.Status.Busy() || before.InTurn() || now.Status.Busy() || before.Turns != now.Turns {
		return files, nil
	}
	folder := filepath.Join(j.opts.LogDir, j.agentID, newID())
	var moved []string
	for _, file := range files {
		to := filepath.Join(folder, filepath.FromSlash(file.name))
		if file.added && os.MkdirAll(filepath.Dir(to), 0o700) == nil && os.Rename(file.path, to) == nil {
			moved = append(moved, file.name)
		} else {
			remaining = append(remaining, file)
		}
	}
	if len(moved) == 0 {
		return files, nil
	}
	ranOn, _ := treesOf(before)
	for i, c := range j.checks {
		if hasResult(c) && slices.Equal(c.Trees, ranOn) && !c.StartedAt.Before(j.began) {
			addNote(&j.checks[i], fmt.Sprintf("These files appeared as the checks ran, and were moved to %s so that they are not merged: %s. Have git ignore them.", folder, git.NamePaths(moved)))
		}
	}
	return remaining, j.look(ctx)
}
