package autopilot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

const mergedIn = "Spinney merged newer commits into your branch, from the pull request's base or from others who pushed to it, and they conflict with your changes. " +
	"Git's part of the merge is done, so only the files are left to put right. Below, the user's side is that of those commits."

func errConflicts(paths []string) *api.Error {
	failure := api.Errorf(api.CodeConflict, "There are still conflicts in %s, so nothing was pushed. Have the agent resolve them, or do that yourself, and start autopilot again.", git.NamePaths(paths))
	failure.Paths = paths
	return failure
}

// findConflicts returns the agent's files that hold conflicts, and a prompt to resolve them. It goes by the files alone, so
// it finds those of a merge that a crash cut off from its round, and those of the agent's own merges.
func findConflicts(ctx context.Context, a api.Agent, roots []root) (paths []string, prompt string, err error) {
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, "", err
	}
	var task integrate.Task
	var own strings.Builder
	anyHanded := false
	for _, c := range checkouts {
		now, err := snapshot.Take(ctx, c.Repo)
		if err != nil {
			return nil, "", err
		}
		handed, err := integrate.Unresolved(ctx, a, c, c.Base, now.Tree, &task)
		if err != nil {
			return nil, "", err
		}
		published := []string{c.Base}
		if i := slices.IndexFunc(roots, func(r root) bool { return r.path == c.Root && r.head != "" && !r.lacks && !r.pr.HeadDeleted }); i >= 0 {
			published = append(published, roots[i].pr.HeadCommit)
		}
		marked, err := gainedMarkers(ctx, c.Repo, published, now.Tree)
		if err != nil {
			return nil, "", err
		}
		anyHanded, paths = anyHanded || len(handed) > 0, append(paths, handed...)
		for _, path := range marked {
			if !slices.Contains(handed, path) {
				paths = append(paths, path)
				fmt.Fprintf(&own, "    %q\n", c.AgentsPath(path))
			}
		}
	}
	if anyHanded {
		prompt = task.Prompt(a.ID, mergedIn)
	}
	if own.Len() > 0 {
		prompt += "\n\nThese files hold conflict markers. Edit each so that none remains, keeping what both sides meant to do:\n\n" + own.String()
	}
	return paths, strings.Trim(prompt, "\n"), nil
}

// gainedMarkers returns the files whose markers are in none of the published commits. Markers that were there belong in the file.
func gainedMarkers(ctx context.Context, repo *git.Repo, published []string, files string) (marked []string, err error) {
	options := []string{"-z", "--name-only", "--no-renames", "--pickaxe-regex", "-S^(<{7}|>{7}) "}
	// Git also lists those that lost them, so the last comparison is with nothing.
	for _, from := range append(published, repo.EmptyTree()) {
		if marked, err = repo.DiffTree(from, files, options, marked...).Records(ctx); err != nil || len(marked) == 0 {
			return nil, err
		}
	}
	return marked, nil
}
