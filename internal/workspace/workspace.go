// Package workspace keeps the list of workspaces and the user's trust in them.
// It never runs git, because even `git status` can run a repository's own programs.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const maxNameRunes = 100

// Add adds a workspace, or returns the one that has these roots. Trust belongs to a
// repository, so folders of those that are already trusted need no more.
func Add(ctx context.Context, st *store.Store, request api.AddWorkspace) (api.Workspace, error) {
	name, err := checkName(request.Name)
	if err != nil {
		return api.Workspace{}, err
	}
	wanted, err := locate(request.Roots)
	if err != nil {
		return api.Workspace{}, err
	}
	wanted.Trusted = request.Trust
	return add(ctx, st, wanted, name)
}

func checkName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if utf8.RuneCountInString(name) > maxNameRunes || strings.ContainsFunc(name, unicode.IsControl) {
		return "", api.Errorf(api.CodeInvalid, "A workspace's name is one line of up to %d characters. Choose another.", maxNameRunes)
	}
	return name, nil
}

// AddDemo adds the demo's repository, which is trusted because Spinney made it.
func AddDemo(ctx context.Context, st *store.Store, root string) (api.Workspace, error) {
	wanted, err := locate([]string{root})
	if err != nil {
		return api.Workspace{}, err
	}
	wanted.Trusted, wanted.Demo = true, true
	return add(ctx, st, wanted, "")
}

// locate describes the workspace that some folders, or one file, stand for.
func locate(paths []string) (workspace api.Workspace, err error) {
	if len(paths) == 1 && namesFile(paths[0]) {
		if workspace, err = openFile(paths[0]); err != nil {
			return workspace, err
		}
		paths = nil
	}
	for _, path := range paths {
		folder, err := resolveFolder(path)
		if err != nil {
			return workspace, err
		}
		workspace.Roots = append(workspace.Roots, folder)
	}
	workspace.Roots, workspace.NotIsolated, err = arrange(workspace.Roots)
	workspace.Name, workspace.CreatedAt = cmp.Or(workspace.Name, nameOf(workspace.Roots)), time.Now().UTC()
	return workspace, err
}

func add(ctx context.Context, st *store.Store, wanted api.Workspace, name string) (workspace api.Workspace, err error) {
	err = st.Write(ctx, func(tx *store.Tx) error {
		all, err := tx.Workspaces()
		if err != nil {
			return err
		}
		workspace = wanted
		if workspace.ID, err = tx.WorkspaceID(wanted.Roots); err != nil {
			return err
		}
		if i := slices.IndexFunc(all, func(w api.Workspace) bool { return w.ID == workspace.ID }); i >= 0 {
			workspace = again(all[i], wanted)
		}
		workspace.Name = cmp.Or(name, workspace.Name)
		if err := save(ctx, tx, &workspace); err != nil {
			return err
		}
		if wanted.Trusted {
			if err := approveHeldChecks(ctx, tx, workspace); err != nil {
				return err
			}
		}
		return retireEarlier(ctx, tx, api.Workspace{ID: workspace.ID, File: wanted.File})
	})
	workspace.Warnings = wanted.Warnings
	return workspace, err
}

// again is a known workspace that is asked for again. A repository that was added by itself stays so when a file lists only it.
func again(known, wanted api.Workspace) api.Workspace {
	known.Trusted, known.NotIsolated = wanted.Trusted, wanted.NotIsolated
	if wanted.File == "" || known.File == "" && len(known.Roots) == 1 {
		return known
	}
	if known.File != wanted.File {
		known.File, known.Name = wanted.File, wanted.Name
	}
	known.Warnings = wanted.Warnings
	return known
}

// retireEarlier deals with the workspace that a file stood for before its folders changed. An agent's roots never
// change, and trust is checked against its workspace's, so one that has agents stays, apart from the file.
func retireEarlier(ctx context.Context, tx *store.Tx, current api.Workspace) error {
	all, err := tx.Workspaces()
	i := slices.IndexFunc(all, func(w api.Workspace) bool {
		return current.File != "" && w.File == current.File && w.Host == current.Host && w.ID != current.ID
	})
	if err != nil || i < 0 {
		return err
	}
	earlier := all[i]
	earlier.File, earlier.Warnings, earlier.Name = "", nil, earlier.Name+" (earlier roots)"
	if agents, err := tx.CountUnarchivedAgents(ctx, earlier.ID); err != nil {
		return err
	} else if agents == 0 {
		return forget(ctx, tx, earlier)
	}
	return tx.PutWorkspace(earlier)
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
		return forget(ctx, tx, workspace)
	})
}

func forget(ctx context.Context, tx *store.Tx, workspace api.Workspace) error {
	return errors.Join(tx.RemoveWorkspace(workspace), forgetApprovals(ctx, tx))
}
