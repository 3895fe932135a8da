// Package files lists, finds, reads, saves, renames and deletes the files in an agent's roots for a person. It reaches nothing
// outside them and nothing of git's own. A save replaces only the bytes that were read, and the last two can be undone.
package files

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/rooted"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Roots are the folders of an agent or a workspace.
type Roots struct {
	list  []*root
	reach rooted.Roots
	home  string
}

type root struct {
	api.FileRoot
	checkout api.Checkout
	at       rooted.Path
	missing  error
}

// Open runs no git, and passes over a root that is gone until it is asked for. Nothing in home, which is Spinney's, can be reached from a root above it.
func Open(checkouts []api.Checkout, home string) (*Roots, error) {
	r := Roots{home: home}
	var present []string
	for i, checkout := range checkouts {
		each := &root{checkout: checkout}
		each.Name, each.Root, each.Top = filepath.Base(checkout.Root), checkouts[worktree.First(checkouts, i)].Root, checkout.Path
		if each.missing = each.findTop(); each.missing == nil {
			present = append(present, checkout.Path)
		}
		r.list = append(r.list, each)
	}
	if len(present) == 0 {
		return nil, r.list[0].missing
	}
	var err error
	if r.reach, err = rooted.NewRoots(present...); err != nil {
		return nil, err
	}
	r.reach.Seal(home)
	for _, each := range r.list {
		if each.missing == nil {
			each.at, each.missing = r.reach.Resolve(each.checkout.Path)
		}
	}
	return &r, nil
}

func (r *root) findTop() error {
	// A checkout's path has no link in it, so one that does now is not the agent's folder.
	if resolved, err := filepath.EvalSymlinks(r.checkout.Path); err != nil || resolved != filepath.Clean(r.checkout.Path) && r.checkout.Kind == api.CheckoutWorktree {
		return api.Errorf(api.CodeNeedsRepair, "The folder %s is gone, or was replaced by a link. Put it back, or discard the agent.", r.checkout.Path)
	}
	if r.checkout.NotIsolated {
		return nil
	}
	top, err := worktree.Top(r.checkout)
	if err != nil {
		return err
	}
	if r.Top = top; top != r.checkout.Path {
		r.Folder, _ = lexical.Below(top, r.checkout.Path)
	}
	return nil
}

// List describes the roots.
func (r *Roots) List() (list api.FileRoots) {
	for _, each := range r.list {
		list.Roots = append(list.Roots, each.FileRoot)
	}
	return list
}

// Place is a path in a root, whose links have been followed. It need not exist.
type Place struct {
	at    rooted.Path
	root  *root // the innermost that holds it
	roots *Roots
	name  string
}

// Find takes a path from the top of a root's repository. No root means the first, and no path that root's own folder.
func (r *Roots) Find(rootName, name string) (Place, error) {
	i := slices.IndexFunc(r.list, func(each *root) bool { return rootName == "" || each.checkout.Root == rootName })
	if i < 0 {
		return Place{}, api.Errorf(api.CodeInvalid, "%q is not a root of this agent. Use one from its checkouts.", rootName)
	}
	from := r.list[i]
	if from.missing != nil {
		return Place{}, from.missing
	}
	if name == "" {
		return Place{from.at, from, r, from.Name}, nil
	}
	local, err := filepath.Localize(name)
	if err != nil {
		return Place{}, errNotAPath(name)
	}
	place := Place{roots: r, name: name}
	place.at, err = r.reach.Resolve(filepath.Join(from.Top, local))
	if _, outside := errors.AsType[*rooted.OutsideError](err); outside {
		return Place{}, api.Errorf(api.CodeForbidden, "%q leads outside the agent's roots, so Spinney does not open it. Use a terminal or your IDE.", name)
	}
	if err != nil {
		return Place{}, place.explain(err)
	}
	for _, each := range r.list {
		if each.missing != nil || !lexical.Within(each.at.Real(), place.at.Real()) {
			continue
		}
		if place.root == nil || len(each.at.Real()) > len(place.root.at.Real()) {
			place.root = each
		}
	}
	if place.at.InGit() {
		return Place{}, errInGit(name)
	}
	return place, nil
}

func errNotAPath(name string) error {
	return api.Errorf(api.CodeInvalid, `%q is not a path in a root. Give it from the top of the repository, with "/" between names and no "..".`, name)
}

func errInGit(name string) error {
	return api.Errorf(api.CodeForbidden, "%q is git's own data, which Spinney does not open. Use git for it.", name)
}

// Abs is the place's absolute path.
func (p Place) Abs() string { return p.at.Abs() }

// Checkout is the one that holds the place.
func (p Place) Checkout() api.Checkout { return p.root.checkout }

// IsFolder fails if nothing is there.
func (p Place) IsFolder() (bool, error) {
	info, err := p.at.Stat()
	return err == nil && info.IsDir(), p.explain(err)
}

// Repo opens the repository that holds the place. It is nil for a root that is in none.
func (p Place) Repo(ctx context.Context) (*git.Repo, error) {
	if p.root.checkout.NotIsolated {
		return nil, nil
	}
	return worktree.OpenCheckout(ctx, p.root.checkout)
}

func (p Place) fromTop() string {
	rel, _ := lexical.Below(p.root.at.Real(), p.at.Real())
	return path.Join(p.root.Folder, rel)
}

func (p Place) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsRune(p.name, utf8.RuneError):
		return api.Errorf(api.CodeInvalid, "The name of %q is not UTF-8, so it cannot be opened here. Rename it in a terminal.", p.name)
	case errors.Is(err, fs.ErrNotExist):
		return api.Errorf(api.CodeNotFound, "There is no %q. It may have been moved or deleted.", p.name)
	case errors.Is(err, fs.ErrPermission):
		return api.Errorf(api.CodeRefused, "Spinney has no permission to use %q. Change its permissions, or its folder's.", p.name)
	}
	return api.Errorf(api.CodeRefused, "%q cannot be used: %v.", p.name, err)
}
