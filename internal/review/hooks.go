package review

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// hookEffect is what a commit's hooks did to the checkout. Some rewrite files. Others take the
// changes that are not being committed off the disk, and lose them if they are cut short.
type hookEffect struct {
	afterTree string
	touched   []string
	rewritten string // tells the user of those, and where the files from before are
}

// hooksIn returns the folder that git takes a checkout's hooks from, and the names in it.
func hooksIn(ctx context.Context, repo *git.Repo) (dir string, names []string) {
	dir, _ = repo.HooksDir(ctx)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".sample") {
			names = append(names, entry.Name())
		}
	}
	return dir, names
}

// warnOfMissingHooks notices a hooks folder that is made by an install step, as Husky's is. Git skips it silently.
func (s *selection) warnOfMissingHooks(ctx context.Context) error {
	dir, found := hooksIn(ctx, s.Repo)
	if _, expected := hooksIn(ctx, s.Main); len(expected) > 0 && len(found) == 0 {
		s.warn("No git hooks ran, because %s is missing from the worktree. Install them there; for Husky, run your package manager's install.", dir)
	}
	return ctx.Err()
}

func (s *selection) saveFromHooks(ctx context.Context) (err error) {
	if _, names := hooksIn(ctx, s.Repo); len(names) > 0 {
		s.savedRef, err = s.save(ctx)
	}
	return err
}

// effectOfHooks compares a checkout with the snapshot commit that was saved before them.
func effectOfHooks(ctx context.Context, repo *git.Repo, saved string) (effect hookEffect) {
	after, err := snapshot.Take(ctx, repo)
	var changes []git.Change
	if err == nil {
		effect.afterTree = after.Tree
		changes, err = repo.Changes(ctx, saved, after.Tree)
	}
	var replaced []string
	for _, change := range changes {
		if effect.touched = append(effect.touched, change.Path); change.From.Exists() {
			replaced = append(replaced, change.Path)
		}
	}
	back := fmt.Sprintf("\"git restore --source=%.12s PATH\" in %s brings one back as it was.", saved, repo.Top)
	switch {
	case err != nil:
		effect.rewritten = fmt.Sprintf("The files could not be read after the hooks: %v. %s", err, back)
	case len(replaced) > 0:
		effect.rewritten = fmt.Sprintf("Files have changed on disk since the hooks started: %s. %s", git.NamePaths(replaced), back)
	}
	return effect
}

// allowForHooks warns of what they changed or added to the commit, and counts again what is left uncommitted.
func (s *selection) allowForHooks(ctx context.Context) error {
	if s.rewritten != "" {
		s.warn("%s", s.rewritten)
	}
	if s.afterTree == "" {
		return nil
	}
	altered, err := s.Repo.ChangesByPath(ctx, s.chosenTree, s.made.Commit)
	if err != nil {
		return err
	}
	uncommitted, err := s.Repo.ChangesByPath(ctx, s.made.Commit, s.afterTree)
	if err != nil {
		return err
	}
	s.remaining = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(append(s.remaining, s.touched...)))), func(path string) bool {
		_, differs := uncommitted[path]
		return !differs
	})
	for _, change := range s.changes {
		if !s.parts[change.Path] {
			delete(altered, change.Path)
		}
	}
	if len(altered) > 0 {
		s.warn("A hook changed what was committed of %s, so the commit may hold more than you chose.", git.NamePaths(slices.Sorted(maps.Keys(altered))))
	} else {
		s.dropSaved(ctx)
	}
	return nil
}

// dropSaved lets go of what was saved, if it is all still on disk.
func (s *selection) dropSaved(ctx context.Context) {
	if s.savedRef != "" && s.rewritten == "" {
		_ = s.Repo.Command("update-ref", "-d", s.savedRef).Run(ctx) // otherwise it expires
	}
}
