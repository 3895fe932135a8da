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
	identity, err := identify(root)
	if err != nil {
		return api.Workspace{}, err
	}
	trust := workspace.Trusted
	workspace.Roots, workspace.Name, workspace.CreatedAt = []string{root}, filepath.Base(root), time.Now().UTC()

	err = st.Write(ctx, func(tx *store.Tx) error {
		family, trusted, err := familyOf(ctx, tx, identity)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(family, func(w api.Workspace) bool { return slices.Equal(w.Roots, workspace.Roots) }); i >= 0 {
			workspace = family[i]
		} else {
			if workspace.ID, err = tx.WorkspaceID(workspace.Roots); err != nil {
				return err
			}
			workspace.Trusted = trust || trusted
			if err := tx.PutWorkspace(workspace); err != nil {
				return err
			}
			family = append(family, workspace)
		}
		workspace.Trusted = trust || trusted
		return setTrust(ctx, tx, family, workspace.Trusted, identity)
	})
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
		return errors.Join(tx.RemoveWorkspace(workspace), tx.ForgetCommandApprovals(ctx))
	})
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
