package oplog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// An editor's git status takes the lock for a moment, and another process's lock cannot be waited on.
const (
	lockPatience = 2 * time.Second
	lockInterval = 20 * time.Millisecond
)

// indexLock is git's index.lock. Ours is a hard link to a file named for the
// operation, which proves after a crash that the lock is ours to remove.
type indexLock struct {
	index, lock, proof string
	unlinked           bool // it is held on a file system without hard links
}

func (w *writer) indexLock(repo *git.Repo) *indexLock {
	return &indexLock{index: repo.IndexPath(), lock: repo.IndexPath() + ".lock", proof: filepath.Join(repo.GitDir, "spinney-"+w.rec.ID+".index")}
}

func (l *indexLock) take(j journal, content indexVersion) error {
	if err := l.write(l.proof, j, content); err != nil {
		return err
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(lockInterval) {
		err := os.Link(l.proof, l.lock)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			err = l.write(l.lock, j, content)
			l.unlinked = !errors.Is(err, fs.ErrExist)
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		if time.Now().After(deadline) {
			return api.Errorf(api.CodeBusy, "Nothing was changed, because another git holds %s. Wait for it. If none is running, delete that file.", l.lock)
		}
	}
}

func (l *indexLock) write(path string, j journal, content indexVersion) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if content.File.Kind != absent {
		err = errors.Join(j.copyTo(f, content.File), os.Chtimes(path, content.Time, content.Time))
	}
	if old, missing := os.Stat(l.index); missing == nil {
		_ = f.Chmod(old.Mode()) // a shared repository's may be wider than the umask allows
	}
	return errors.Join(err, f.Sync(), f.Close())
}

func (l *indexLock) commit() error {
	err := os.Rename(l.lock, l.index)
	l.unlinked = l.unlinked && err != nil
	return err
}

func (l *indexLock) release() {
	if l.unlinked || git.SameFile(l.proof, l.lock) {
		_ = os.Remove(l.lock)
	}
	_ = os.Remove(l.proof)
}
