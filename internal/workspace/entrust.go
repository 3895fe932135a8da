package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Entrusted is what the user has allowed in a workspace, for the daemon on another host to go by. It names no path on this machine.
type Entrusted struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Roots are in the workspace's order. A workspace that lives on a host has none, since its approvals are kept there.
	Roots []EntrustedRoot `json:"roots,omitempty"`
	Rules []api.AddRule   `json:"rules,omitempty"`
}

// EntrustedRoot is what may run in one root.
type EntrustedRoot struct {
	NotIsolated bool               `json:"notIsolated,omitempty"`
	Digests     []string           `json:"digests,omitempty"`
	Checks      []api.CheckCommand `json:"checks,omitempty"`
	// ChecksDir is where the checks run, from the root.
	ChecksDir string `json:"checksDir,omitempty"`
}

// Export fails unless the workspace is trusted.
func Export(ctx context.Context, st *store.Store, id string) (Entrusted, error) {
	workspace, err := store.Get(ctx, st, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	if err == nil && workspace.Host == "" {
		workspace, err = Trusted(ctx, st, id)
	}
	if err != nil {
		return Entrusted{}, err
	}
	return store.Get(ctx, st, func(tx *store.Tx) (Entrusted, error) {
		given := Entrusted{ID: id, Name: workspace.Name}
		rules, err := tx.RulesFor(id)
		for _, rule := range rules {
			if rule.Workspace == id {
				given.Rules = append(given.Rules, api.AddRule{Workspace: id, Pattern: rule.Pattern, Effect: rule.Effect})
			}
		}
		if err != nil || workspace.Host != "" {
			return given, err
		}
		for _, root := range workspace.Roots {
			exported, err := exportRoot(ctx, tx, root)
			if err != nil {
				return given, err
			}
			exported.NotIsolated = slices.Contains(workspace.NotIsolated, root)
			given.Roots = append(given.Roots, exported)
		}
		return given, nil
	})
}

func exportRoot(ctx context.Context, tx *store.Tx, root string) (given EntrustedRoot, err error) {
	if given.Digests, err = tx.ApprovedDigests(ctx, identifyAny(root)); err != nil {
		return given, err
	}
	approved, err := approvedCopy(ctx, tx, root)
	if err != nil || len(approved.Checks) == 0 {
		return given, err
	}
	dir, err := filepath.Rel(root, approved.Dir)
	given.Checks, given.ChecksDir = approved.Checks, filepath.ToSlash(dir)
	return given, err
}

// Accept makes or updates this daemon's own workspace for one that was exported, under the same ID, with its trust and approvals.
// Its rules are left to the caller. Roots holds a folder here for each of the given ones, or nothing for one that is left out.
func Accept(ctx context.Context, st *store.Store, given Entrusted, roots []string) (api.Workspace, error) {
	if len(roots) != len(given.Roots) || len(roots) == 0 || roots[0] == "" {
		return api.Workspace{}, api.Errorf(api.CodeInvalid, "The workspace %s has %d roots, and this host was told of %d.", given.Name, len(given.Roots), len(roots))
	}
	workspace := api.Workspace{ID: given.ID, Name: given.Name, Trusted: true, CreatedAt: time.Now().UTC()}
	var kept []EntrustedRoot
	for i, root := range roots {
		if root == "" {
			continue
		}
		folder, err := resolveFolder(root)
		if err != nil {
			return workspace, err
		}
		if workspace.Roots, kept = append(workspace.Roots, folder), append(kept, given.Roots[i]); given.Roots[i].NotIsolated {
			workspace.NotIsolated = append(workspace.NotIsolated, folder)
		}
	}
	err := st.Write(ctx, func(tx *store.Tx) error {
		known, err := tx.Workspace(given.ID)
		if api.HasCode(err, api.CodeNotFound) {
			// The row is keyed by its ID, since two of the user's workspaces may come to the same folders here.
			err = tx.UpsertWorkspace(ctx, db.UpsertWorkspaceParams{ID: given.ID, Roots: given.ID, Doc: fmt.Sprintf(`{"id":%q}`, given.ID)})
		} else {
			workspace.CreatedAt = known.CreatedAt
		}
		for i, root := range workspace.Roots {
			err = errors.Join(err, acceptRoot(ctx, tx, root, kept[i]))
		}
		if err != nil {
			return err
		}
		return save(ctx, tx, &workspace)
	})
	return workspace, err
}

func acceptRoot(ctx context.Context, tx *store.Tx, root string, given EntrustedRoot) error {
	identity := identifyAny(root)
	for _, digest := range given.Digests {
		if err := tx.ApproveCommands(ctx, db.ApproveCommandsParams{Identity: identity, Digest: digest}); err != nil {
			return err
		}
	}
	project, inFile, err := readProject(ctx, tx, root)
	if err != nil {
		return err
	}
	approved := checksCopy{Dir: filepath.Join(root, filepath.FromSlash(given.ChecksDir)), Checks: given.Checks}
	if len(inFile.Checks) > 0 { // otherwise they count as saved here, and their absence from the files is not proposed
		approved.Source = inFile.Source
	}
	return keepCopy(ctx, tx, project, approved)
}
