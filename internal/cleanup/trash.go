package cleanup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/handoff"
)

// In the trash, only Spinney makes folders whose names end in these.
const (
	deletingSuffix = ".deleting"
	scratchSuffix  = ".rebuilding"
	ignoredSuffix  = ".before-setup"
)

// trashDue is true once both the date that the user was given and today's setting have passed.
func (s *sweep) trashDue(discarded *api.Discarded) bool {
	return discarded.TrashUntil != nil && time.Now().After(*discarded.TrashUntil) && time.Since(discarded.At) > s.limits.TrashRetention()
}

// deleteSavedTrash deletes an agent's trash only if snapshots hold its work, and still do.
func (s *sweep) deleteSavedTrash(ctx context.Context, agent api.Agent, rec record) error {
	const fix = "Restore it, or delete it with `spinney gc --empty-trash --include-unsaved`."
	if unsaved := agent.Discarded.Unsaved; len(unsaved) > 0 {
		return api.Errorf(api.CodeRefused, "Only its trash holds: %s. %s", strings.Join(unsaved, "; "), fix)
	}
	trees, err := s.trustedTrees(ctx, agent, rec)
	if repositoryMissing(agent, err) {
		return errNoRepository(agent)
	} else if err != nil {
		return err
	}
	for _, t := range trees {
		if kept, err := firstCommit(ctx, t.main, rec.of(t.Root).Ref); err != nil {
			return err
		} else if kept == "" {
			return api.Errorf(api.CodeRefused, "Its snapshot in %s was deleted, so only the trash holds its work. %s", t.Root, fix)
		}
	}
	if late := writtenSince(rec.Trash, rec.SavedAt); late != "" {
		return api.Errorf(api.CodeRefused, "%s was written after the work was saved, so only the trash holds it. %s", late, fix)
	}
	return s.deleteTrash(ctx, agent, rec)
}

func errNoRepository(agent api.Agent) error {
	missing := agent.Checkouts[max(0, slices.IndexFunc(agent.Checkouts, func(c api.Checkout) bool { return !exists(c.Root) }))]
	return api.Errorf(api.CodeRefused,
		"The repository at %s is missing, so only the trash holds its work. Put that back, or run `spinney gc --empty-trash --include-unsaved`.", missing.Root)
}

// writtenSince finds a file that an editor saved during the discard, or that a program still had open.
func writtenSince(dir string, since time.Time) (found string) {
	_ = filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || !file.Type().IsRegular() || file.Name() == ".git" || file.Name() == finderFile {
			return nil
		}
		if info, err := file.Info(); err == nil && info.ModTime().After(since) && info.ModTime().Before(time.Now()) {
			found = path
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// emptyUnclaimed deletes what undone moves and restores left in the trash before a time.
func (s *sweep) emptyUnclaimed(ctx context.Context, before time.Time) {
	emptied, err := handoff.EmptyTrash(ctx, s.Operations, s.trashDir(), before)
	for _, path := range children(s.trashDir()) {
		if info, errStat := os.Lstat(path); errStat != nil || !strings.HasSuffix(path, ignoredSuffix) || !info.ModTime().Before(before) {
			continue
		}
		if errRemove := removeAll(path); errRemove != nil {
			err = errors.Join(err, errRemove)
		} else {
			emptied++
		}
	}
	if s.result.TrashEmptied += emptied; err != nil {
		s.warn("Could not empty all of the trash: %v", err)
	}
}

// deleteTrash leaves the entries, bar their submodules, since they hold the raw index and the reflog.
func (s *sweep) deleteTrash(ctx context.Context, agent api.Agent, rec record) error {
	doomed := []string{rec.Trash}
	for _, saved := range rec.Worktrees {
		if saved.TrashedEntry != "" {
			doomed = append(doomed, filepath.Join(saved.TrashedEntry, "modules"))
		}
	}
	for _, dir := range doomed {
		if dir == "" {
			continue
		}
		if err := deleteWhole(dir); err != nil {
			return err
		}
	}
	for _, l := range rec.Lodgers {
		if l.lockedBySpinney() {
			_ = os.Remove(filepath.Join(l.Entry, lockFile)) // git says how to unlock one that stays
		}
	}
	s.result.TrashEmptied++
	return s.Agents.AmendDiscarded(ctx, agent.ID, func(d *api.Discarded) { d.TrashEmptied, d.TrashUntil, d.Unsaved = true, nil, nil })
}

// deleteWhole renames a folder first, so that a restore never takes half of one for all of it.
func deleteWhole(dir string) error {
	if err := removeAll(dir + deletingSuffix); err != nil || !isFolder(dir) {
		return err
	}
	if err := os.Rename(dir, dir+deletingSuffix); err != nil {
		return err
	}
	return removeAll(dir + deletingSuffix)
}

// removeLeftovers finishes what a crash cut short. Anything else that no agent claims is left alone.
func (s *sweep) removeLeftovers(ctx context.Context) {
	for _, path := range children(s.trashDir()) {
		var err error
		if id, ok := strings.CutSuffix(filepath.Base(path), scratchSuffix); ok {
			err = s.with(ctx, id, func(api.Agent) error { return removeAll(path) })
		} else if name, ok := strings.CutSuffix(filepath.Base(path), deletingSuffix); ok && filepath.Ext(name) == "" { // a move's has more to it
			err = removeAll(path)
		}
		if err != nil {
			s.warn("Could not delete %s: %v", path, err)
		}
	}
	for _, dir := range children(s.copiesDir()) {
		_ = s.with(ctx, filepath.Base(dir), func(agent api.Agent) error { // what is not an agent's is not ours
			for _, archive := range slices.DeleteFunc(children(dir), func(path string) bool { return !s.isStale(agent, path) }) {
				_ = os.Remove(archive)
			}
			return os.Remove(dir) // only if it is empty
		})
	}
}

// isStale reports whether an archive is old, and of a discard that is over or never happened.
func (s *sweep) isStale(agent api.Agent, archive string) bool {
	if operation, _, _ := strings.Cut(filepath.Base(archive), "-"); restoresFrom(agent, operation) {
		return false
	}
	info, err := os.Lstat(archive)
	return err == nil && time.Since(info.ModTime()) > s.limits.SnapshotRetention()
}
