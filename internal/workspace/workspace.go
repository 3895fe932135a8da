// Package workspace keeps the list of workspaces and the user's trust in them.
// It never runs git, because even `git status` can run a repository's own programs.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
)

// Add adds a workspace, or returns the one that has these roots. Trust belongs to a
// repository, so a folder of one that is already trusted needs no more.
func Add(ctx context.Context, st *store.Store, request api.AddWorkspace) (api.Workspace, error) {
	if len(request.Roots) != 1 {
		return api.Workspace{}, api.Errorf(api.CodeInvalid, "A workspace has one folder. Add each of these %d as its own workspace.", len(request.Roots))
	}
	return add(ctx, st, request.Roots[0], api.Workspace{Trusted: request.Trust})
}

// AddDemo adds the demo's repository, which is trusted because Spinney made it.
func AddDemo(ctx context.Context, st *store.Store, root string) (api.Workspace, error) {
	return add(ctx, st, root, api.Workspace{Trusted: true, Demo: true})
}

func add(ctx context.Context, st *store.Store, path string, workspace api.Workspace) (api.Workspace, error) {
	root, err := resolveFolder(path)
	if err != nil {
		return api.Workspace{}, err
	}
	if _, err := git.FindTop(root); err != nil {
		return api.Workspace{}, err
	}
	workspace.Roots, workspace.Name, workspace.CreatedAt = []string{root}, filepath.Base(root), time.Now().UTC()

	err = st.Write(ctx, func(tx *store.Tx) error {
		family, err := sameRepository(tx, root)
		if err != nil {
			return err
		}
		trust := workspace.Trusted || slices.ContainsFunc(family, func(w api.Workspace) bool { return w.Trusted })
		if i := slices.IndexFunc(family, func(w api.Workspace) bool { return slices.Equal(w.Roots, workspace.Roots) }); i >= 0 {
			workspace = family[i]
		} else {
			if workspace.ID, err = tx.WorkspaceID(workspace.Roots); err != nil {
				return err
			}
			workspace.Trusted = trust
			if err := tx.PutWorkspace(workspace); err != nil {
				return err
			}
		}
		if workspace.Trusted = trust; !trust {
			return nil
		}
		return trustAll(tx, family)
	})
	return workspace, err
}

// Trust lets git, hooks and agents run in a workspace's repository.
func Trust(ctx context.Context, st *store.Store, id string) (api.Workspace, error) {
	workspace, err := store.Get(ctx, st, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	if err != nil {
		return workspace, err
	}
	workspace.Trusted = true
	return add(ctx, st, workspace.Roots[0], workspace)
}

// Trusted returns the workspace, or an error that says how to trust it.
func Trusted(ctx context.Context, st *store.Store, id string) (api.Workspace, error) {
	workspace, err := store.Get(ctx, st, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	if err == nil && !workspace.Trusted {
		err = api.Errorf(api.CodeUntrusted, "%s is not trusted, so nothing may run there. Trust it in the window, or run `spinney trust` in it.", workspace.Roots[0])
	}
	return workspace, err
}

// Remove forgets a workspace and its trust. No file is touched.
func Remove(ctx context.Context, st *store.Store, id string) error {
	return st.Write(ctx, func(tx *store.Tx) error {
		workspace, err := tx.Workspace(id)
		if err != nil {
			return err
		}
		agents, err := tx.CountUnarchivedAgents(ctx, id)
		if err != nil {
			return err
		}
		if agents > 0 {
			return api.Errorf(api.CodeRefused, "%s still has agents (%d). Archive them, then remove it.", workspace.Name, agents)
		}
		return tx.RemoveWorkspace(workspace)
	})
}

func trustAll(tx *store.Tx, workspaces []api.Workspace) error {
	for _, workspace := range workspaces {
		if workspace.Trusted {
			continue
		}
		workspace.Trusted = true
		if err := tx.PutWorkspace(workspace); err != nil {
			return err
		}
	}
	return nil
}

func sameRepository(tx *store.Tx, root string) ([]api.Workspace, error) {
	top, err := git.FindTop(root)
	if err != nil {
		return nil, err
	}
	all, err := tx.Workspaces()
	return slices.DeleteFunc(all, func(w api.Workspace) bool {
		other, err := git.FindTop(w.Roots[0])
		return err != nil || other != top
	}), err
}

func resolveFolder(path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		return "", api.Errorf(api.CodeInvalid, "%q is not a full path. Give the folder's path from the top of the disk, or from ~.", path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", api.Errorf(api.CodeInvalid, "There is no folder at %s. Check the path.", path)
	} else if err != nil {
		return "", api.Errorf(api.CodeInvalid, "Cannot open %s: %v.", path, err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", api.Errorf(api.CodeInvalid, "%s is a file. Choose the repository's folder.", path)
	}
	if !utf8.ValidString(resolved) {
		return "", api.Errorf(api.CodeInvalid, "The path %q is not valid UTF-8, which harnesses need. Rename the folder.", resolved)
	}
	return resolved, nil
}
