// Package worktree makes the worktrees that agents work in, and finds a checkout again. Only CreateSet
// yields a Worktree, and only a Worktree can be removed, so nothing here can delete a user's folder.
package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// Options says where a worktree goes and what it is called.
type Options struct {
	Home  string // the folder that holds all worktrees
	Name  string // used exactly; refused if it is taken or invalid
	Title string // without a Name, a short unique one is made from this
	// Workspace names the folder in Home for an agent with several roots. By default that is named after the repository.
	Workspace string
	Base      string // a branch or commit; by default HEAD
	// Changes, if set, is a snapshot of the main checkout whose uncommitted changes the worktree starts with.
	Changes *snapshot.Snapshot
	// NoHooks leaves git's post-checkout hook out, for files that it must not run.
	NoHooks bool
	// Announce, if set, is told of the worktrees before any exists, and can stop them.
	Announce func(Claim) error
}

// Worktree is a worktree that Spinney made.
type Worktree struct {
	Path       string
	Branch     string
	Base       string // the commit it started from
	BaseBranch string // empty unless that was a local branch
	Tree       string // the files it started with

	main, repo  *git.Repo
	made        string // Path, where no caller can change it
	withChanges bool
}

// registering guards the choice of names, and git's list of worktrees: git fails when
// it reads an entry that another git has half written. Files are checked out without it.
var registering sync.Mutex

// Create is CreateSet for one repository.
func Create(ctx context.Context, repo *git.Repo, opts Options) (*Worktree, error) {
	set, err := CreateSet(ctx, []Source{{Repo: repo, Base: opts.Base, Changes: opts.Changes}}, nil, opts)
	if err != nil {
		return nil, err
	}
	return set.Of(repo), nil
}

func (w *Worktree) register(ctx context.Context) error {
	// The empty old value refuses an existing branch, and update-ref never sets an upstream.
	if err := w.main.Command("update-ref", "-m", "spinney: created", git.BranchPrefix+w.Branch, w.Base, "").Run(ctx); err != nil {
		return err
	}
	if err := w.main.Command("worktree", "add", "--quiet", "--no-checkout", "--", w.Path, w.Branch).Run(ctx); err != nil {
		return errors.Join(err, w.removeBranch(ctx))
	}
	return nil
}

// checkOut and runHook do what "git worktree add" does after registering.
func (w *Worktree) checkOut(ctx context.Context) (err error) {
	if w.repo, err = openWorktree(ctx, w.main, w.made); err != nil {
		return err
	}
	if err := Mark(w.made); err != nil {
		return err
	}
	err = w.repo.Command("read-tree", "--reset", "-u", "--no-recurse-submodules", w.Tree).Run(ctx)
	if err == nil && w.withChanges { // they arrive unstaged
		err = w.repo.Command("read-tree", "--reset", w.Base).Run(ctx)
	}
	return err
}

func (w *Worktree) runHook(ctx context.Context) error {
	_, err := w.repo.Command("hook", "run", "--ignore-missing", "post-checkout", "--", w.repo.ZeroID(), w.Base, "1").AsUser().Transcript(ctx)
	return err
}

// Checkout describes the worktree as the checkout of root, which may be a subfolder of the main checkout.
// It makes that subfolder if no committed file is in it.
func (w *Worktree) Checkout(root string) (api.Checkout, error) {
	sub, err := subfolder(w.main.Top, root)
	if err == nil {
		err = makeInside(w.made, sub)
	}
	if err != nil {
		return api.Checkout{}, failed(w.main, err)
	}
	return api.Checkout{
		Root: root, Path: filepath.Join(w.made, sub), Kind: api.CheckoutWorktree,
		Branch: w.Branch, Base: w.Base, BaseBranch: w.BaseBranch,
	}, nil
}

func makeInside(top, sub string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	return errors.Join(root.MkdirAll(sub, 0o777), root.Close())
}

func (w *Worktree) abandon(ctx context.Context) error {
	untouched, err := w.untouched(ctx)
	if err != nil {
		return err
	}
	if !untouched {
		return api.Errorf(api.CodeRefused, "The worktree %s was kept, because it has changed since it was made.", w.made)
	}
	return w.remove(ctx)
}

// untouched allows for missing files, which is how a crash leaves one that was being checked out or removed.
func (w *Worktree) untouched(ctx context.Context) (bool, error) {
	repo, err := openWorktree(ctx, w.main, w.made)
	if err != nil {
		return false, err
	}
	snap, err := snapshot.Take(ctx, repo)
	if err != nil {
		return false, err
	}
	unseen, err := snapshot.LeftOut(ctx, repo, snap)
	if err != nil {
		return false, err
	}
	changes, err := repo.Changes(ctx, w.Tree, snap.Tree)
	if err != nil || slices.ContainsFunc(changes, func(change git.Change) bool { return change.To.Exists() }) {
		return false, err
	}
	ignored, err := repo.Command("ls-files", "-z", "--others", "--ignored", "--exclude-standard").Records(ctx)
	return snap.Head == w.Base && len(unseen)+len(ignored) == 0, err
}

func (w *Worktree) remove(ctx context.Context) error {
	// RemoveAll follows no link or junction. Git then only has its own entry to drop.
	if err := os.RemoveAll(w.made); err != nil {
		return err
	}
	registering.Lock()
	defer registering.Unlock()
	if err := w.main.Command("worktree", "remove", "--force", "--", w.made).Run(ctx); err != nil {
		return err
	}
	return w.removeBranch(ctx)
}

func (w *Worktree) removeBranch(ctx context.Context) error {
	return w.main.Command("update-ref", "-d", git.BranchPrefix+w.Branch, w.Base).Run(ctx)
}

func failed(repo *git.Repo, err error) error {
	cause := api.AsError(err)
	if cause.Code == api.CodeInvalid || cause.Code == api.CodeRefused || cause.Code == api.CodeInterrupted {
		return err
	}
	described := api.Errorf(api.CodeWorktreeFailed,
		"A worktree of %s could not be made, so no agent was started. Fix this and try again: %v", repo.Top, err)
	described.Output = cause.Output
	return described
}
