package cleanup

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	lockFile = "locked"
	// idleLockFile is the lock while it is not in force, so that an operation can set or lift it with a rename.
	idleLockFile = "spinney-lock"
	lockReason   = "It is in Spinney's trash.\n"
)

// lodger is a worktree in an agent's folder whose entry stays in its repository: one that Spinney did not make,
// or any if a repository is missing. Unless it is locked, "git worktree prune" takes its index and its HEAD.
type lodger struct {
	Dir   string `json:"dir"` // from the agent's folder
	Entry string `json:"entry"`
}

// findLodgers runs no git.
func (s *site) findLodgers(ctx context.Context) (found []lodger, err error) {
	err = filepath.WalkDir(s.folder, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.Name() != ".git" {
			return ctx.Err()
		} else if file.IsDir() {
			return filepath.SkipDir
		}
		entry, points := worktree.ReadPointer(path)
		if !points || lexical.Within(s.folder, entry) || slices.ContainsFunc(s.trees, func(t *tree) bool { return git.SameFile(t.entry, entry) }) {
			return nil
		}
		if back, ok := worktree.ReadPointer(filepath.Join(entry, "gitdir")); ok && git.SameFile(back, path) {
			dir, err := filepath.Rel(s.folder, filepath.Dir(path))
			found = append(found, lodger{Dir: dir, Entry: entry})
			return err
		}
		return nil
	})
	return found, err
}

func (d *discarding) lockLodgers(ctx context.Context) (err error) {
	if d.rec.Lodgers, err = d.findLodgers(ctx); err != nil {
		return err
	}
	for _, l := range d.rec.Lodgers {
		if exists(filepath.Join(l.Entry, lockFile)) {
			continue
		}
		if err := writeDurably(filepath.Join(l.Entry, idleLockFile), lockReason); err != nil {
			return err
		}
		d.draft.Rename(filepath.Join(l.Entry, idleLockFile), filepath.Join(l.Entry, lockFile))
		d.draft.Touched("Locked the worktree %s, so that git keeps its commits and staging.", filepath.Join(d.folder, l.Dir))
	}
	return nil
}

func (r *restoring) releaseLodgers() error {
	for _, l := range r.rec.Lodgers {
		if !exists(filepath.Join(r.source, l.Dir, ".git")) || !vacant(l.Entry) {
			continue
		}
		if err := pointEntry(l.Entry, filepath.Join(r.dest, l.Dir)); err != nil {
			return err
		}
		if l.lockedBySpinney() {
			_ = os.Remove(filepath.Join(l.Entry, idleLockFile)) // the rename reports one that is in its way
			r.draft.Rename(filepath.Join(l.Entry, lockFile), filepath.Join(l.Entry, idleLockFile))
		}
	}
	return nil
}

func (l lodger) lockedBySpinney() bool {
	reason, _ := os.ReadFile(filepath.Join(l.Entry, lockFile))
	return string(reason) == lockReason
}

// vacant reports whether an entry is there, and the worktree that it names is not.
func vacant(entry string) bool {
	back, ok := worktree.ReadPointer(filepath.Join(entry, "gitdir"))
	if !ok {
		return false
	}
	target, _ := worktree.ReadPointer(back)
	return !git.SameFile(target, entry)
}
