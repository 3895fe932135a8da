package store

import (
	"database/sql"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

// PutWorkspace saves a workspace.
func (tx *Tx) PutWorkspace(workspace api.Workspace) error {
	return tx.writeWorkspace(workspace, api.EventWorkspaceUpdated)
}

// RemoveWorkspace hides a workspace and withdraws its trust.
func (tx *Tx) RemoveWorkspace(workspace api.Workspace) error {
	workspace.Trusted = false
	return tx.writeWorkspace(workspace, api.EventWorkspaceRemoved)
}

func (tx *Tx) writeWorkspace(workspace api.Workspace, kind api.EventKind) (err error) {
	row := db.UpsertWorkspaceParams{ID: workspace.ID, Removed: kind == api.EventWorkspaceRemoved}
	if row.Roots, err = rootsKey(workspace); err != nil {
		return err
	}
	if row.Doc, err = encode(workspace); err != nil {
		return err
	}
	if err := tx.UpsertWorkspace(tx.ctx, row); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: kind, Workspace: &workspace})
}

// rootsKey is what no two workspaces share. The same paths on another host are other folders.
func rootsKey(workspace api.Workspace) (string, error) {
	key, err := encode(workspace.Roots)
	return workspace.Host + key, err
}

// Workspaces returns those that are not removed, oldest first.
func (tx *Tx) Workspaces() ([]api.Workspace, error) {
	return decodeAll[api.Workspace](tx.WorkspaceDocs(tx.ctx))
}

// Workspace returns the workspace with this ID, even if it was removed.
func (tx *Tx) Workspace(id string) (api.Workspace, error) {
	doc, err := tx.WorkspaceDoc(tx.ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return api.Workspace{}, api.Errorf(api.CodeNotFound, "No workspace has the ID %q. Add its folder first.", id)
	} else if err != nil {
		return api.Workspace{}, err
	}
	return decode[api.Workspace](doc)
}

// WorkspaceID returns the ID that a workspace of these roots has or had, or else a new one.
func (tx *Tx) WorkspaceID(roots []string) (string, error) { return tx.WorkspaceIDOn("", roots) }

// WorkspaceIDOn is WorkspaceID for the folders of a host.
func (tx *Tx) WorkspaceIDOn(host string, roots []string) (string, error) {
	key, err := rootsKey(api.Workspace{Host: host, Roots: roots})
	if err != nil {
		return "", err
	}
	id, err := tx.WorkspaceIDByRoots(tx.ctx, key)
	if errors.Is(err, sql.ErrNoRows) {
		return api.NewID(), nil
	}
	return id, err
}
