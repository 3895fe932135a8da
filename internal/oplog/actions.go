package oplog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// action changes something other than a checkout's files. Exactly one field is set.
type action struct {
	Index  *indexChange  `json:"index,omitempty"`
	Head   *headChange   `json:"head,omitempty"`
	Tip    *tipChange    `json:"tip,omitempty"`
	Ref    *refChange    `json:"ref,omitempty"`
	Shield *shieldChange `json:"shield,omitempty"`
	Rename *rename       `json:"rename,omitempty"`
}

// effect happens whole or not at all, and only to what is still as it was when planned.
type effect interface {
	perform(context.Context, *writer) error
	happened(context.Context, *writer) (bool, error)
	// revert is called only if it happened.
	revert(context.Context, *writer) error
}

func (a action) effect() effect {
	switch {
	case a.Index != nil:
		return a.Index
	case a.Head != nil:
		return a.Head
	case a.Tip != nil:
		return a.Tip
	case a.Ref != nil:
		return a.Ref
	case a.Shield != nil:
		return a.Shield
	default:
		return a.Rename
	}
}

func (a action) changes(place int) bool {
	return a.Index != nil && a.Index.Place == place || a.Head != nil && a.Head.Place == place || a.Tip != nil && a.Tip.Place == place
}

type headChange struct {
	Place  int      `json:"place"`
	Before git.Head `json:"before"`
	After  git.Head `json:"after"`
}

// SetHead plans to point HEAD at a branch, which must then be at to.Commit, or else at that commit. It changes no file.
func (c *Checkout) SetHead(ctx context.Context, to git.Head) error {
	now, err := c.Repo.Head(ctx)
	if err != nil {
		return err
	}
	if now.Commit != c.Snapshot.Head {
		return errChangedMeanwhile([]string{"HEAD"}, c.Repo.Top)
	}
	if !sameHead(now, to) {
		c.draft.rec.Actions = append(c.draft.rec.Actions, action{Head: &headChange{Place: c.place, Before: now, After: to}})
	}
	return nil
}

// sameHead allows for commits made on a branch since.
func sameHead(a, b git.Head) bool {
	return a.Branch == b.Branch && (a.Branch != "" || a.Commit == b.Commit)
}

func (h *headChange) perform(ctx context.Context, w *writer) error {
	repo := w.repos[h.Place]
	now, err := repo.Head(ctx)
	tip := h.After.Commit
	if err == nil && h.After.Branch != "" {
		tip, err = repo.Branch(ctx, h.After.Branch)
	}
	if err != nil {
		return err
	}
	if now != h.Before || tip != h.After.Commit {
		return errChangedMeanwhile([]string{"HEAD"}, repo.Top)
	}
	return repo.SetHead(ctx, h.After, "spinney: "+string(w.rec.Kind))
}

func (h *headChange) happened(ctx context.Context, w *writer) (bool, error) {
	now, err := w.repos[h.Place].Head(ctx)
	return err == nil && sameHead(now, h.After), err
}

func (h *headChange) revert(ctx context.Context, w *writer) error {
	return w.repos[h.Place].SetHead(ctx, h.Before, "spinney: rolled back")
}

type refChange struct {
	In     place  `json:"in"`
	Ref    Name   `json:"ref"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Idle marks a branch that no checkout had, whose move Log.Undo can reverse.
	Idle bool `json:"idle,omitempty"`
}

// MoveRef plans to move a ref that all of a repository's checkouts share. An empty commit is no ref.
func (d *Draft) MoveRef(repo *git.Repo, ref, from, to string) {
	if from != to {
		change := &refChange{In: placesOf([]*git.Repo{repo})[0], Ref: Name(ref), Before: from, After: to}
		d.rec.Actions = append(d.rec.Actions, action{Ref: change})
	}
}

func (r *refChange) move(ctx context.Context, from, to, reason string) error {
	args := []string{"update-ref", "--no-deref", "-m", "spinney: " + reason, string(r.Ref), to, from}
	if to == "" {
		args = []string{"update-ref", "--no-deref", "-d", string(r.Ref), from}
	}
	return r.In.refs().Command(args...).Run(ctx)
}

func (r *refChange) perform(ctx context.Context, w *writer) error {
	return r.move(ctx, r.Before, r.After, string(w.rec.Kind))
}

func (r *refChange) happened(ctx context.Context, _ *writer) (bool, error) {
	now, err := r.In.refs().Resolve(ctx, string(r.Ref))
	return err == nil && now == r.After, err
}

func (r *refChange) revert(ctx context.Context, _ *writer) error {
	return r.move(ctx, r.After, r.Before, "rolled back")
}

type rename struct {
	From Name `json:"from"`
	To   Name `json:"to"`
}

// Rename plans to move a file or folder within its file system. It makes the folders above to, and replaces nothing.
func (d *Draft) Rename(from, to string) {
	d.rec.Actions = append(d.rec.Actions, action{Rename: &rename{From: Name(from), To: Name(to)}})
}

func (r *rename) perform(context.Context, *writer) error {
	return renameDurably(string(r.From), string(r.To))
}

func (r *rename) revert(context.Context, *writer) error {
	return renameDurably(string(r.To), string(r.From))
}

func (r *rename) happened(context.Context, *writer) (bool, error) {
	left, errFrom := exists(string(r.From))
	arrived, errTo := exists(string(r.To))
	return arrived && !left, errors.Join(errFrom, errTo)
}

func renameDurably(from, to string) error {
	if taken, err := exists(to); err != nil {
		return err
	} else if taken {
		return api.Errorf(api.CodeRefused, "%s could not be moved, because %s is in the way. Move that aside and try again.", from, to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return errors.Join(syncFolder(filepath.Dir(from)), syncFolder(filepath.Dir(to)), syncFolder(filepath.Dir(filepath.Dir(to))))
}

func exists(path string) (bool, error) {
	_, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	return err == nil, err
}
