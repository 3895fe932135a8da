package oplog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

// writer performs a record's steps and actions. It is the only code that changes a user's files.
type writer struct {
	log     *Log
	rec     *record
	journal journal
	// By place. One that is only read is left out, since an action may move it away.
	repos map[int]*git.Repo
	disks map[int]disk
}

func (l *Log) newWriter(ctx context.Context, rec *record) (*writer, error) {
	w := &writer{log: l, rec: rec, journal: l.journalOf(rec.ID), repos: map[int]*git.Repo{}, disks: map[int]disk{}}
	for i := range rec.Places {
		if !slices.ContainsFunc(rec.Steps, func(s step) bool { return s.Place == i }) &&
			!slices.ContainsFunc(rec.Actions, func(a action) bool { return a.changes(i) }) {
			continue
		}
		if err := w.open(ctx, i); err != nil {
			w.close()
			return nil, err
		}
	}
	return w, nil
}

func (w *writer) open(ctx context.Context, place int) error {
	repos, err := reopen(ctx, w.rec.Places[place:place+1])
	if err != nil {
		return err
	}
	files, err := openDisk(repos[0].Top)
	if err == nil {
		w.repos[place], w.disks[place] = repos[0], files
	}
	return err
}

func (w *writer) close() {
	for _, files := range w.disks {
		files.close()
	}
}

// forward performs the steps and actions until one fails, and says how many may have had an effect.
func (w *writer) forward(ctx context.Context) (int, error) {
	for i, s := range w.rec.Steps {
		if err := w.perform(s); errors.Is(err, errEdited) {
			return i, errChangedMeanwhile([]string{string(s.Path)}, string(w.rec.Places[s.Place].Top))
		} else if err != nil {
			return i, err
		}
		w.log.reached("step done")
	}
	done := len(w.rec.Steps)
	if err := w.sync(); err != nil {
		return done, err
	}
	for i, a := range w.rec.Actions {
		if i == len(w.rec.Actions)-1 {
			if err := errors.Join(os.WriteFile(w.lastActionMark(), nil, 0o600), syncFolder(string(w.journal))); err != nil {
				return done, err
			}
		}
		done++
		if err := a.effect().perform(ctx, w); err != nil {
			return done, err
		}
		w.log.reached("action done")
	}
	return done, nil
}

// lastActionMark exists once all else is done. Without it, the user's own "git switch" after a crash could pass for that action.
func (w *writer) lastActionMark() string { return filepath.Join(string(w.journal), "last-action") }

// back reverses the first n steps and actions. A path that something else has edited is kept in both versions.
func (w *writer) back(ctx context.Context, n int) error {
	if err := os.Remove(w.lastActionMark()); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	steps := min(n, len(w.rec.Steps))
	for _, a := range slices.Backward(w.rec.Actions[:n-steps]) {
		done, err := a.effect().happened(ctx, w)
		if err == nil && done {
			err = a.effect().revert(ctx, w)
		}
		if err != nil {
			return err // what comes before it may depend on it
		}
		w.log.reached("action rolled back")
	}
	var failures []error
	for _, s := range slices.Backward(w.rec.Steps[:steps]) {
		err := w.perform(w.reverse(s))
		if errors.Is(err, errEdited) {
			err = w.keepBoth(s, s.Before, "from before it")
		}
		failures = append(failures, err)
		w.log.reached("step rolled back")
	}
	return errors.Join(append(failures, w.sync())...)
}

// reverse allows for a mode that was changed since, or that the file system could not store.
func (w *writer) reverse(s step) step {
	now, err := w.disks[s.Place].look(string(s.Path))
	if err == nil && now.Kind == file && now.sameContent(s.After) {
		s.Before, s.After = s.restoring(now), now
	}
	s.Before, s.After = s.After, s.Before
	return s
}

// verify reads every file back. One that differs was edited after it was written, and stays as it is.
func (w *writer) verify() {
	for _, s := range w.rec.Steps {
		if s.isFolder() {
			continue
		}
		if now, err := w.disks[s.Place].look(string(s.Path)); err != nil || !now.asFile().sameContent(s.After) {
			if err := w.keepBoth(s, s.After, "that it wrote"); err != nil {
				w.rec.warn("%q changed during the operation and was left as it is: %v.", s.Path, err)
			}
		}
	}
}

func (w *writer) holds(s step, want state) bool {
	found, err := w.disks[s.Place].look(string(s.Path))
	return err == nil && found.asFile() == want
}

// keepBoth leaves a path alone, and puts the other version where the user can find it.
func (w *writer) keepBoth(s step, other state, which string) error {
	if s.isFolder() {
		return nil
	}
	if other.Sum == "" {
		w.rec.warn("%q was edited during the operation and was left as it is.", s.Path)
		return nil
	}
	kept := filepath.Join(string(w.journal), keptFolder, fmt.Sprint(s.Place), filepath.FromSlash(string(s.Path)))
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(kept, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	w.rec.warn("%q was edited during the operation and was left as it is. The version %s is at %q.", s.Path, which, kept)
	return errors.Join(w.journal.copyTo(f, other), f.Close())
}

// perform takes a path from Before to After. It returns errEdited if the path holds neither.
func (w *writer) perform(s step) error {
	files, name := w.disks[s.Place], string(s.Path)
	switch {
	case s.After.Kind == folder:
		return files.makeFolder(name, s.After.Mode)
	case s.Before.Kind == folder:
		return files.removeIfEmpty(name)
	case w.holds(s, s.After):
		return nil
	case s.After.Kind == absent:
		return files.ifHolds(name, s.Before, func() error { return files.Remove(name) })
	}
	if err := files.makeFolder(path.Dir(name), 0); err != nil {
		return err
	}
	staged := w.stagingName(s)
	defer func() { _ = files.Remove(staged) }()
	if err := w.stage(files, staged, s.After); err != nil {
		return err
	}
	w.log.reached("file staged")
	return files.ifHolds(name, s.Before, func() error { return files.Rename(staged, name) })
}

// stagingName is where a file is written before it is renamed into place, so that no crash leaves half of one.
func (w *writer) stagingName(s step) string {
	return path.Join(path.Dir(string(s.Path)), ".spinney-"+w.rec.ID+".tmp")
}

func (w *writer) stage(files disk, name string, content state) error {
	if content.Kind == link {
		target, err := w.journal.content(content)
		if err != nil {
			return err
		}
		return files.Symlink(string(target), name)
	}
	f, err := files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = w.journal.copyTo(f, content)
	_ = f.Chmod(content.Mode) // some file systems have no modes
	return errors.Join(err, f.Sync(), f.Close())
}

// removeStaged deletes what a crash left of a staged file or index.
func (w *writer) removeStaged() {
	for _, repo := range w.repos {
		w.indexLock(repo).release()
	}
	for _, s := range w.rec.Steps {
		if found, _ := w.disks[s.Place].kindAt(w.stagingName(s)); found == file || found == link {
			_ = w.disks[s.Place].Remove(w.stagingName(s))
		}
	}
}

// sync makes the renames and removals durable.
func (w *writer) sync() error {
	folders := map[string]bool{}
	for _, s := range w.rec.Steps {
		parent := path.Dir(string(s.Path))
		if found, _ := w.disks[s.Place].kindAt(parent); found == folder {
			folders[filepath.Join(string(w.rec.Places[s.Place].Top), filepath.FromSlash(parent))] = true
		}
	}
	for dir := range folders {
		if err := syncFolder(dir); err != nil {
			return err
		}
	}
	return nil
}
