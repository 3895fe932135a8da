package handoff

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// comeBack undoes a move. All that the worktrees hold is merged into the main checkouts, and they go to the trash.
func (m Mover) comeBack(ctx context.Context, a api.Agent, undoes string, moved record) (*api.Operation, error) {
	opened, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	folder, ok := worktree.Folder(m.Agents.WorktreeDir(), a.Checkouts[0])
	if !ok || slices.ContainsFunc(opened, func(c worktree.Opened) bool { return !worktree.Made(c.Repo.Top) }) {
		return nil, api.Errorf(api.CodeRefused, "Nothing was undone, because %s is no longer the worktree that Spinney made. Apply the agent's changes instead.", a.Checkouts[0].Path)
	}
	return m.run(ctx, a, opened, oplog.Spec{Undoes: undoes}, func(d *oplog.Draft, a api.Agent) error {
		if err := requireOnlyWorktrees(folder, opened); err != nil {
			return err
		}
		rec := record{Back: true, InMain: moved.InMain, InWorktrees: a.Checkouts, Turns: a.Turns, Repositories: slices.Clone(moved.Repositories)}
		for i, c := range opened {
			if err := bringHome(ctx, d, c, d.Checkouts[i], d.Checkouts[len(opened)+i], &rec.Repositories[i]); err != nil {
				return err
			}
			d.MoveRef(c.Main, fmt.Sprintf("%soperations/%s/merged-%d", snapshot.RefPrefix, d.ID(), i), "", rec.Repositories[i].Merged)
		}
		// This comes after all that can refuse, since it cannot be taken back.
		var warnings []string
		rec.TornDown, warnings = m.Agents.Teardown(ctx, a)
		for _, warning := range warnings {
			d.Warn("%s", warning)
		}
		rec.Trashed = trashPlaces(m.Agents.WorktreeDir(), d.ID(), folder, opened)
		for _, r := range rec.Trashed {
			d.Rename(string(r.From), string(r.To))
		}
		d.Touched("Moved %s, with its ignored files, to the trash at %s.", folder, rec.Trashed[0].To)
		for i, c := range opened {
			if err := dropBranch(ctx, d, c, &rec.Repositories[i]); err != nil {
				return err
			}
		}
		place(d, a, rec.InMain, "This agent moved back to the main checkout, with its changes.")
		return d.Remember(rec)
	})
}

// requireOnlyWorktrees refuses files that lie between the worktrees, where no snapshot holds them.
func requireOnlyWorktrees(folder string, opened []worktree.Opened) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(opened, func(c worktree.Opened) bool { return c.Repo.Top == path }):
			return fs.SkipDir
		case entry.Type().IsRegular() && entry.Name() != ".DS_Store":
			return errCannotCome(path, "It is in none of the agent's repositories.")
		}
		return nil
	})
}

func errCannotCome(path, reason string) error {
	refusal := api.Errorf(api.CodeRefused, "Nothing was undone, because %q cannot come back to the main checkout. %s Move it elsewhere, and try again.", path, reason)
	refusal.Paths = []string{path}
	return refusal
}

func bringHome(ctx context.Context, d *oplog.Draft, c worktree.Opened, main, own *oplog.Checkout, r *repository) error {
	skipped, err := snapshot.LeftOut(ctx, c.Repo, own.Snapshot)
	if skipped = c.WithoutNested(skipped); err != nil {
		return err
	} else if len(skipped) > 0 {
		return errCannotCome(c.Repo.Abs(skipped[0].Path), skipped[0].Reason)
	}
	source, err := own.Look(ctx)
	if err != nil {
		return err
	}
	base, applied, err := main.Base(ctx, c.Root)
	if err == nil && !applied {
		base.Tree, err = c.Main.Tree(ctx, c.Base)
	}
	if err != nil {
		return err
	}
	theirs, err := reachable(ctx, c, base.Tree, source)
	if err != nil {
		return err
	}
	if _, err := main.Save(ctx); err != nil {
		return err
	}
	merged, err := mergeInto(ctx, main, base.Tree, theirs, source)
	if err != nil {
		return err
	}
	if r.Merged, err = c.Main.CommitTree(ctx, merged, "Spinney: the main checkout after a move back"); err != nil {
		return err
	}
	r.Staging, err = restage(ctx, d, main, reversed(r.Staging))
	return err
}

// reachable is a worktree's files, less the changes that are none: a file that git now ignores, and the commit of another root.
func reachable(ctx context.Context, c worktree.Opened, base string, source *oplog.Saved) (string, error) {
	changes, err := c.Main.Changes(ctx, base, source.Tree)
	if err != nil {
		return "", err
	}
	held := map[string]git.Entry{}
	for _, change := range changes {
		switch {
		case slices.Contains(c.Nested, change.Path), !change.To.Exists() && source.LeftOut(change.Path):
			held[change.Path] = change.From
		case change.From.Mode == git.ModeSubmodule || change.To.Mode == git.ModeSubmodule:
			return "", errCannotCome(c.Repo.Abs(change.Path), "It is a submodule that has changed.")
		}
	}
	return c.Main.EditTree(ctx, source.Tree, held)
}

// mergeInto plans to give a main checkout the changes from base to theirs. A file that arrives whole has the raw bytes and permissions that it has in source.
func mergeInto(ctx context.Context, main *oplog.Checkout, base, theirs string, source *oplog.Saved) (tree string, err error) {
	now, err := main.Look(ctx)
	if err != nil {
		return "", err
	}
	merge, err := main.Repo.MergeTrees(ctx, base, now.Tree, theirs)
	if err != nil {
		return "", err
	}
	if len(merge.Conflicts) > 0 {
		conflict := api.Errorf(api.CodeConflict, "Nothing was undone, because later edits to %s in %s clash with the agent's. Take back those edits, and try again.",
			git.NamePaths(merge.Conflicts), main.Repo.Top)
		conflict.Paths = merge.Conflicts
		return "", conflict
	}
	changed, err := main.Repo.ChangesByPath(ctx, now.Tree, merge.Tree)
	if err != nil {
		return "", err
	}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if now.Absent[oplog.Name(path)] {
			return "", api.Errorf(api.CodeRefused, "Nothing was undone, because the sparse checkout in %s leaves out %q, which the agent changed. Add it with \"git sparse-checkout add\", and try again.", main.Repo.Top, path)
		}
	}
	return merge.Tree, main.Receive(ctx, merge.Tree, now.Absent, source, func(path string) *oplog.Saved {
		if _, arrives := changed[path]; arrives && !source.Absent[oplog.Name(path)] {
			return source
		}
		return nil
	})
}

// dropBranch deletes the move's branch if it is still where it began, and only the worktree has it checked out.
func dropBranch(ctx context.Context, d *oplog.Draft, c worktree.Opened, r *repository) error {
	head, err := c.Repo.Head(ctx)
	switch r.Head = head; {
	case head == r.Branch:
		d.MoveRef(c.Main, git.BranchPrefix+head.Branch, head.Commit, "")
		d.Touched("Deleted the branch %s in %s.", head.Branch, c.Main.Top)
	case head.Branch != "":
		d.Warn("The agent's commits stay on the branch %s in %s. What they changed is in the main checkout, uncommitted.", head.Branch, c.Main.Top)
	default:
		d.Warn("The agent was on no branch, at commit %.12s in %s. What its commits changed is in the main checkout, uncommitted.", head.Commit, c.Main.Top)
	}
	return err
}
