package cleanup

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// parentsAtOnce keeps a command line within what every system allows.
const parentsAtOnce = 200

var objectID = regexp.MustCompile(`\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b`)

// save keeps all that git can hold of one worktree, and plans the move of its entry to the trash.
func (d *discarding) save(ctx context.Context, t *tree) error {
	d.rec.Worktrees = append(d.rec.Worktrees, saved{Root: t.Root, Ref: discardRef(d.agent.ID, t.index, d.draft.ID())})
	s := &d.rec.Worktrees[len(d.rec.Worktrees)-1]
	named, err := d.snapshot(ctx, t, s)
	if err != nil {
		return err
	}
	if s.Own, err = ownBranch(ctx, t.main, filepath.Base(d.folder), s.Head.Branch); err != nil {
		return err
	}
	named = append(named, t.Base, s.Own.Commit)
	if t.entry != "" {
		named = append(named, objectsNamedIn(t.entry)...)
		s.Entry = filepath.Base(t.entry)
		s.TrashedEntry = trashedEntry(t, d.draft.ID()+d.rec.Share)
		d.unsaved = append(d.unsaved, unpushedSubmodules(ctx, t)...)
		d.draft.Rename(t.entry, s.TrashedEntry)
	}
	s.Replaced = t.replaced
	if err := anchor(ctx, t.main, s.Ref, s.Snapshot, named); err != nil {
		return err
	}
	d.draft.Touched("Saved the work on %s as %s.", t.Root, s.Snapshot)
	return nil
}

func trashedEntry(t *tree, operation string) string {
	return filepath.Join(t.main.CommonDir, entryTrash, fmt.Sprintf("%s-%d", operation, t.index))
}

// snapshot saves as much as can be read, and returns the other objects that the index needs.
// The files of a worktree that git cannot read are still safe, since the trash then never expires.
func (d *discarding) snapshot(ctx context.Context, t *tree, s *saved) ([]string, error) {
	unread := "It is no longer a worktree"
	if t.onDisk && t.entry != "" {
		named, err := d.snapshotFiles(ctx, t, s)
		if d.why.automatic || !unreadable(err) {
			return named, err
		}
		unread = strings.TrimSuffix(err.Error(), ".")
	}
	if t.onDisk || t.replaced && d.present {
		d.unsaved = append(d.unsaved, fmt.Sprintf("every file in %s (%s)", filepath.Base(t.top), unread))
	}
	if t.entry != "" {
		if named, err := snapshotEntry(ctx, t, s); !unreadable(err) {
			return named, err
		}
	}
	return nil, d.snapshotLastSeen(ctx, t, s)
}

// unreadable tells a fault in the worktree from one, such as a full disk, that must stop the discard.
func unreadable(err error) bool {
	return api.HasCode(err, api.CodeGitFailed) && !oplog.CouldNotWrite(err)
}

func (d *discarding) snapshotFiles(ctx context.Context, t *tree, s *saved) (named []string, err error) {
	repo := t.at(t.top, t.entry)
	if s.Head, err = repo.Head(ctx); err != nil {
		return nil, err
	}
	snap, err := snapshot.Save(ctx, repo, s.Ref)
	if err != nil {
		return nil, err
	}
	skipped, err := snapshot.LeftOut(ctx, repo, snap)
	if err != nil {
		return nil, err
	}
	for _, skip := range skipped {
		if path := repo.Abs(skip.Path); !slices.Contains(topsOf(d.trees), path) {
			d.addUnsaved(path, strings.TrimSuffix(skip.Reason, "."))
		}
	}
	s.Snapshot, s.Unsettled = snap.Commit, repo.RequireSettled() != nil
	s.Copies = filepath.Join(d.copiesDir(), d.agent.ID, fmt.Sprintf("%s-%d.tar", d.draft.ID(), t.index))
	if err := copyChanged(ctx, repo, snap, s.Copies); err != nil {
		return nil, err
	}
	return namedByIndex(ctx, repo)
}

// firstCommit returns the first of these revisions that names a commit, or "".
func firstCommit(ctx context.Context, repo *git.Repo, revisions ...string) (string, error) {
	for _, revision := range revisions {
		if revision == "" || revision == git.BranchPrefix {
			continue
		}
		if commit, err := repo.Resolve(ctx, revision+"^{commit}"); err != nil || commit != "" {
			return commit, err
		}
	}
	return "", nil
}

// namedByIndex lists what an index needs beyond its tree: the sides of resolved conflicts, and the empty file of "git add -N".
func namedByIndex(ctx context.Context, repo *git.Repo) ([]string, error) {
	empty, err := repo.Command("hash-object", "--stdin").Stdin(strings.NewReader("")).Line(ctx)
	if err != nil {
		return nil, err
	}
	resolved, err := repo.Command("ls-files", "--resolve-undo").Line(ctx)
	return append(objectID.FindAllString(resolved, -1), empty), err
}

// objectsNamedIn lists what an entry's reflog, its refs and the state of a rebase or merge point at.
// Git stops protecting those once the entry is in the trash, and fails on them if it comes back without.
func objectsNamedIn(entry string) (ids []string) {
	_ = filepath.WalkDir(entry, func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case file.IsDir() && filepath.Dir(path) == entry && (file.Name() == "modules" || file.Name() == "lfs"):
			return filepath.SkipDir
		case file.Type().IsRegular() && !strings.Contains(file.Name(), "index") && file.Name() != "FETCH_HEAD":
			text, _ := os.ReadFile(path) // git could not read it either
			ids = append(ids, objectID.FindAllString(string(text), -1)...)
		}
		return nil
	})
	return ids
}

// anchor points ref at a commit that keeps the snapshot, and those of ids that exist, from git's garbage collector.
func anchor(ctx context.Context, repo *git.Repo, ref, snap string, ids []string) error {
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool {
		return len(id) != len(repo.ZeroID()) || id == repo.ZeroID()
	})
	found, err := repo.Command("cat-file", "--batch-check=%(objectname) %(objecttype)").
		Stdin(strings.NewReader(strings.Join(ids, "\n") + "\n")).Env("GIT_NO_LAZY_FETCH=1").Line(ctx)
	if err != nil {
		return err
	}
	var commits []string
	var others strings.Builder
	for line := range strings.SplitSeq(found, "\n") {
		switch id, kind, _ := strings.Cut(line, " "); kind {
		case "commit":
			commits = append(commits, id)
		case "blob":
			fmt.Fprintf(&others, "100644 blob %s\t%[1]s\n", id)
		case "tree":
			fmt.Fprintf(&others, "040000 tree %s\t%[1]s\n", id)
		}
	}
	tree, err := repo.Command("mktree").Stdin(strings.NewReader(others.String())).Line(ctx)
	if err != nil {
		return err
	}
	tip := snap
	for parents := range slices.Chunk(commits, parentsAtOnce) {
		if tip, err = repo.CommitTree(ctx, tree, "Spinney: a discarded worktree", append([]string{tip}, parents...)...); err != nil {
			return err
		}
	}
	return repo.SetRef(ctx, ref, tip)
}
