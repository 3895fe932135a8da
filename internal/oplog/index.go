package oplog

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spinney-app/spinney/internal/git"
)

// indexVersion is an index file in the journal.
type indexVersion struct {
	File state `json:"file,omitzero"` // absent if nothing was ever staged
	// Time is when it was written. Git rereads the files that are not older.
	Time   time.Time `json:"time"`
	Digest string    `json:"digest"`
}

type indexChange struct {
	Place  int          `json:"place"`
	Before indexVersion `json:"before"`
	After  indexVersion `json:"after"`
}

// addIndex journals a temporary index.
func (j journal) addIndex(ctx context.Context, index *git.Index) (version indexVersion, err error) {
	staging, err := index.Staging(ctx)
	if err != nil {
		return version, err
	}
	version.Digest = staging.Digest()
	source, err := os.Open(index.Path())
	if errors.Is(err, os.ErrNotExist) {
		return version, nil
	} else if err != nil {
		return version, err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return version, err
	}
	version.Time = info.ModTime()
	version.File, err = j.add(func(w io.Writer) (state, error) {
		sum, err := copyAndSum(w, source)
		return state{Kind: file, Sum: sum}, err
	})
	return version, err
}

// openIndex returns a temporary index with a journalled one's content. Close it.
func (j journal) openIndex(repo *git.Repo, version indexVersion) (*git.Index, error) {
	index, err := repo.NewIndex()
	if err != nil || version.File.Sum == "" {
		return index, err
	}
	content, err := j.content(version.File)
	if err == nil {
		err = errors.Join(os.WriteFile(index.Path(), content, 0o600), os.Chtimes(index.Path(), version.Time, version.Time))
	}
	if err != nil {
		index.Close()
		return nil, err
	}
	return index, nil
}

func (j journal) staging(ctx context.Context, repo *git.Repo, version indexVersion) (git.Staging, error) {
	index, err := j.openIndex(repo, version)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	return index.Staging(ctx)
}

// SetIndex plans to replace the checkout's index with a temporary one, unless they say the same.
func (c *Checkout) SetIndex(ctx context.Context, index *git.Index) error {
	now, err := c.Look(ctx)
	if err != nil {
		return err
	}
	next, err := c.draft.journal.addIndex(ctx, index)
	if err == nil && next.Digest != now.Index.Digest {
		c.draft.rec.Actions = append(c.draft.rec.Actions, action{Index: &indexChange{Place: c.place, Before: now.Index, After: next}})
	}
	return err
}

func (c *indexChange) perform(ctx context.Context, w *writer) error {
	return w.replaceIndex(ctx, w.repos[c.Place], c.Before.Digest, c.After)
}

// happened allows for staging done after a crash: the index grew from the version that it is closer to.
func (c *indexChange) happened(ctx context.Context, w *writer) (bool, error) {
	repo := w.repos[c.Place]
	now, err := repo.Staging(ctx)
	if digest := now.Digest(); err != nil || digest == c.Before.Digest || digest == c.After.Digest {
		return digest == c.After.Digest, err
	}
	before, errBefore := w.journal.staging(ctx, repo, c.Before)
	after, errAfter := w.journal.staging(ctx, repo, c.After)
	sinceBefore, _ := before.ChangesTo(now)
	sinceAfter, _ := after.ChangesTo(now)
	return len(sinceAfter) < len(sinceBefore), errors.Join(errBefore, errAfter)
}

// revert stages again what the user has staged since.
func (c *indexChange) revert(ctx context.Context, w *writer) error {
	repo := w.repos[c.Place]
	now, err := repo.Staging(ctx)
	if err != nil {
		return err
	}
	if now.Digest() == c.After.Digest {
		return w.replaceIndex(ctx, repo, c.After.Digest, c.Before)
	}
	index, err := c.without(ctx, repo, w.journal, now)
	if err != nil {
		return err
	}
	defer index.Close()
	both, err := w.journal.addIndex(ctx, index)
	if err != nil {
		return err
	}
	return w.replaceIndex(ctx, repo, now.Digest(), both)
}

// without returns the index from before the change, with what has been staged since. Close it.
func (c *indexChange) without(ctx context.Context, repo *git.Repo, j journal, now git.Staging) (*git.Index, error) {
	after, err := j.staging(ctx, repo, c.After)
	if err != nil {
		return nil, err
	}
	index, err := j.openIndex(repo, c.Before)
	if err != nil {
		return nil, err
	}
	if since, _ := after.ChangesTo(now); len(since) > 0 {
		if err := index.Set(ctx, since); err != nil {
			index.Close()
			return nil, err
		}
	}
	return index, nil
}

func (c *Checkout) undoIndex(ctx context.Context, change *indexChange, source journal) error {
	now, err := c.Repo.Staging(ctx)
	if err != nil {
		return err
	}
	index, err := change.without(ctx, c.Repo, source, now)
	if err != nil {
		return errJournal(err, source)
	}
	defer index.Close()
	if err := dropCollectedConflicts(ctx, c.Repo, index); err != nil {
		return err
	}
	return c.SetIndex(ctx, index)
}

// replaceIndex does as git does: it writes index.lock, and renames that into place.
func (w *writer) replaceIndex(ctx context.Context, repo *git.Repo, expected string, next indexVersion) error {
	// An intent to add names the empty blob, which no snapshot keeps from git's garbage collector.
	if _, err := repo.StoreBlob(ctx, ""); err != nil {
		return err
	}
	lock := w.indexLock(repo)
	defer lock.release()
	if err := lock.take(w.journal, next); err != nil {
		return err
	}
	w.log.reached("index locked")
	now, err := repo.Staging(ctx)
	if err != nil {
		return err
	}
	if now.Digest() != expected {
		return errChangedMeanwhile([]string{"the index"}, repo.Top)
	}
	if next.File.Kind == absent {
		err = os.Remove(repo.IndexPath())
	} else {
		err = lock.commit()
	}
	return errors.Join(err, syncFolder(repo.GitDir))
}
