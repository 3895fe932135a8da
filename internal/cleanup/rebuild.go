package cleanup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// readyEntry makes sure that a worktree has an entry to come back with, and returns its snapshot.
func (r *restoring) readyEntry(ctx context.Context, t *tree, s *saved, entry string, inTrash bool) (snap snapshot.Snapshot, err error) {
	kept, err := firstCommit(ctx, t.main, s.Snapshot)
	if err != nil {
		return snap, err
	}
	if r.agent.Discarded.SnapshotExpired { // git may not have pruned it yet
		kept = ""
	}
	if kept == "" {
		snap, err = r.standIn(ctx, t, s, inTrash)
	} else {
		snap, err = snapshot.Load(ctx, t.main, kept)
	}
	if err != nil || kept != "" && worktree.Marked(entry) {
		return snap, err
	}
	return snap, writeEntry(ctx, t.at(r.scratch, entry), s.Head, snap.Index)
}

// standIn finds the nearest thing to a snapshot that has expired, or that the user deleted.
// One expires only once it is merged, so without its branch the base branch has the work.
func (r *restoring) standIn(ctx context.Context, t *tree, s *saved, inTrash bool) (snap snapshot.Snapshot, err error) {
	branch := cmp.Or(s.Head.Branch, t.Branch)
	own, err := t.main.Branch(ctx, branch)
	if err != nil {
		return snap, err
	}
	if inTrash {
		own = s.Head.Commit
	} else if r.agent.Discarded.SnapshotExpired || s.Ref != "" && own != s.Head.Commit { // another agent may have the name now
		own = ""
	}
	head, err := firstCommit(ctx, t.main, own, git.BranchPrefix+t.BaseBranch, "HEAD")
	if err != nil {
		return snap, err
	} else if head == "" {
		return snap, api.Errorf(api.CodeNoCommits, "%s has no commits any more, so nothing was restored. Put the agent's repository back.", t.Root)
	}
	s.Head, s.Own, s.Copies = git.Head{Commit: head, Branch: branch}, git.Head{}, ""
	why := "The snapshot of %s is past its retention or was deleted"
	if s.Ref == "" {
		why = "No snapshot of %s could be taken while a repository was missing"
	}
	r.tell(why+", so the worktree is now on commit %.10s, with nothing staged.", t.Root, head)
	base, err := firstCommit(ctx, t.main, t.Base)
	if base == "" || head != own {
		r.update(t, func(c *api.Checkout) { c.Base, c.Start = head, "" })
	}
	return snapshot.Snapshot{Tree: head, Head: head, Index: head}, err
}

// writeEntry makes an entry as "git worktree add" would. Of an old one it keeps what names no objects of this repository.
func writeEntry(ctx context.Context, repo *git.Repo, head git.Head, staged string) error {
	for _, old := range children(repo.GitDir) {
		if !slices.Contains([]string{"modules", "lfs", "info", "config.worktree"}, filepath.Base(old)) {
			if err := removeAll(old); err != nil {
				return err
			}
		}
	}
	if err := os.MkdirAll(repo.GitDir, 0o777); err != nil {
		return err
	}
	err := errors.Join(
		writeDurably(filepath.Join(repo.GitDir, "HEAD"), cmp.Or(head.Commit, "ref: "+git.BranchPrefix+head.Branch)+"\n"),
		writeDurably(filepath.Join(repo.GitDir, "commondir"), "../..\n"))
	if err != nil {
		return err
	}
	if err := repo.Command("read-tree", staged).Run(ctx); err != nil {
		return err
	}
	return worktree.MarkEntry(repo.GitDir) // last, as it shows that the entry is whole
}

// rebuild checks a snapshot's files out, and only then moves them to where the trash would have had them.
func (r *restoring) rebuild(ctx context.Context, t *tree, s saved, snap snapshot.Snapshot, now spot) error {
	top := filepath.Join(r.scratch, "worktree")
	if err := os.Mkdir(top, 0o777); err != nil {
		return err
	}
	index, err := t.at(top, now.entry).NewIndex()
	if err != nil {
		return err
	}
	defer index.Close()
	if err := index.Command("read-tree", "--reset", "-u", "--no-recurse-submodules", snap.Tree).Run(ctx); err != nil {
		return err
	}
	if s.Copies != "" {
		if err := unpackCopies(s.Copies, top); errors.Is(err, fs.ErrNotExist) {
			r.draft.Warn("%s is missing, so uncommitted files have git's line endings and permissions.", s.Copies)
		} else if err != nil {
			return err
		}
	}
	if err := r.makeRoots(t, top); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(now.top), 0o777); err != nil {
		return err
	}
	_ = os.Remove(now.top) // an empty folder, where an outer worktree has it as a submodule
	r.tell("The worktree was made again from saved work, so it has none of its ignored files until setup has run.")
	return os.Rename(top, now.top)
}

// makeRoots makes the folder of each root that has no file in git.
func (r *restoring) makeRoots(t *tree, top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	r.update(t, func(c *api.Checkout) {
		if c.Path != t.top {
			err = errors.Join(err, root.MkdirAll(below(c.Path, t.top), 0o777))
		}
	})
	return errors.Join(err, root.Close())
}
