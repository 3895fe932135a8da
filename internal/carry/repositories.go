package carry

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

// A site has a main checkout for each of the user's repositories, laid out as theirs are, which all its agents'
// worktrees belong to. Nobody works in it, so it holds only its furniture.

// furnitureFile, in its git folder, lists that.
const furnitureFile = "spinney-furniture"

// makeRepositories returns checkouts that have only their roots.
func (c *Carrier) makeRepositories(ctx context.Context, d delivery) (checkouts []api.Checkout, err error) {
	if !idPattern().MatchString(d.Repositories) {
		return nil, api.Errorf(api.CodeInvalid, "%q cannot name a folder of repositories.", d.Repositories)
	}
	folder := c.path("repositories", d.Repositories)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return nil, err
	}
	err = c.locked(ctx, folder, func() error {
		for _, p := range d.Parts {
			if top := d.Places[p.Checkout].Top; p.Module == "" {
				if _, err := git.Init(ctx, filepath.Join(folder, top), false, p.SHA256); err != nil {
					return err
				}
			}
		}
		for _, place := range d.Places {
			checkout := api.Checkout{Root: filepath.Join(folder, place.Root), Kind: api.CheckoutWorktree}
			if place.Top == "" {
				checkout.Kind, checkout.NotIsolated = api.CheckoutMain, true
			}
			if err := os.MkdirAll(checkout.Root, 0o777); err != nil {
				return err
			}
			checkouts = append(checkouts, checkout)
		}
		return nil
	})
	return checkouts, err
}

// isOwn reports whether a repository is one that was made for another daemon's agents, and so is no user's.
func (c *Carrier) isOwn(repo *git.Repo) bool {
	folder, err := filepath.EvalSymlinks(c.path("repositories"))
	return err == nil && lexical.Within(folder, repo.CommonDir)
}

func (t *target) furnish(ctx context.Context, moving bool) error {
	for _, a := range t.parts {
		if a.Module != "" || !t.isOwn(a.main) {
			continue
		}
		err := t.locked(ctx, a.main.CommonDir, func() error {
			if err := settleMain(ctx, a); err != nil || !moving {
				return err
			}
			return t.placeFurniture(a)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// settleMain puts a main checkout on the commit that the agent began from, with every file marked as left off the
// disk. It then looks clean to git, which also reads the rules on what to ignore from there.
func settleMain(ctx context.Context, a *arrival) error {
	commit := append(slices.Clone(a.Tips), a.State.Head.Commit)[0]
	if head, err := a.main.Head(ctx); err != nil || head.Commit == commit {
		return err
	}
	entries, err := a.main.Entries(ctx, commit)
	if err != nil {
		return err
	}
	index, err := a.main.NewIndex()
	if err != nil {
		return err
	}
	defer index.Close()
	if err := addEntries(ctx, index, entries, nil); err != nil {
		return err
	}
	if err := index.Mark(ctx, "--skip-worktree", slices.Collect(maps.Keys(entries))); err != nil {
		return err
	}
	if err := installIndex(index, a.main); err != nil {
		return err
	}
	return a.main.SetHead(ctx, git.Head{Commit: commit}, reason)
}

// placeFurniture also removes what the user's main checkout no longer has, or no longer lists.
func (t *target) placeFurniture(a *arrival) error {
	root, err := os.OpenRoot(a.main.Top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var before, now []name
	for _, piece := range a.Furniture {
		now = append(now, piece.Path)
	}
	list := filepath.Join(a.main.GitDir, furnitureFile)
	if saved, err := os.ReadFile(list); err == nil && json.Unmarshal(saved, &before) == nil {
		for _, old := range before {
			if _, stays := slices.BinarySearch(now, old); !stays {
				_ = root.Remove(string(old)) // it may have gone already
			}
		}
	}
	if len(before)+len(now) == 0 {
		return nil
	}
	encoded, err := json.Marshal(now)
	if err == nil {
		err = putFile(list, encoded)
	}
	for _, piece := range a.Furniture {
		if err == nil && exists(t.staged(piece)) {
			err = t.fromFile(t.staged(piece), func(_ int64, content io.Reader) error { return placePiece(root, piece, content) })
		}
	}
	return err
}

func placePiece(root *os.Root, piece attached, content io.Reader) error {
	place := string(piece.Path)
	draft := path.Join(path.Dir(place), ".spinney-"+api.NewID())
	defer func() { _ = root.Remove(draft) }()
	if err := root.MkdirAll(path.Dir(place), 0o777); err != nil {
		return err
	}
	if piece.Link {
		target, err := io.ReadAll(content)
		if err = errors.Join(err, root.Symlink(string(target), draft)); err != nil {
			return err
		}
	} else {
		file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		if err = errors.Join(err, file.Chmod(piece.Mode), file.Close()); err != nil {
			return err
		}
	}
	if info, err := root.Lstat(place); err == nil && info.IsDir() { // what it held has been removed
		_ = root.RemoveAll(place)
	}
	return root.Rename(draft, place)
}
