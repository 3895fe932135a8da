package workspace

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Trust lets git, hooks and agents run in the repository that a workspace is in now.
func Trust(ctx context.Context, st *store.Store, id string) (api.Workspace, error) {
	workspace, err := store.Get(ctx, st, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	if err != nil {
		return workspace, err
	}
	workspace.Trusted = true
	return add(ctx, st, workspace.Roots[0], workspace)
}

// Trusted returns the workspace, or an error that says how to trust it.
func Trusted(ctx context.Context, st *store.Store, id string) (workspace api.Workspace, err error) {
	var trustedIdentity string
	err = st.Read(ctx, func(tx *store.Tx) error {
		if workspace, err = tx.Workspace(id); err == nil {
			trustedIdentity, err = tx.TrustedIdentity(ctx, id)
		}
		return err
	})
	if err != nil {
		return workspace, err
	}
	const fix = "Trust it in the window, or run `spinney trust` in it."
	if !workspace.Trusted {
		return workspace, api.Errorf(api.CodeUntrusted, "%s is not trusted, so nothing may run there. %s", workspace.Roots[0], fix)
	}
	identity, err := identify(workspace.Roots[0])
	if err != nil || identity == trustedIdentity {
		return workspace, err
	}
	if err := st.Write(ctx, func(tx *store.Tx) error { return setTrust(ctx, tx, []api.Workspace{workspace}, false, "") }); err != nil {
		return workspace, err
	}
	return workspace, api.Errorf(api.CodeUntrusted, "%s now holds another repository than the one you trusted. %s", workspace.Roots[0], fix)
}

// familyOf returns the workspaces in a repository, and whether the user has trusted it through any of them.
func familyOf(ctx context.Context, tx *store.Tx, identity string) (family []api.Workspace, trusted bool, err error) {
	all, err := tx.Workspaces()
	for _, workspace := range all {
		if now, _ := identify(workspace.Roots[0]); now != identity {
			continue
		}
		then, err := tx.TrustedIdentity(ctx, workspace.ID)
		if err != nil {
			return nil, false, err
		}
		family, trusted = append(family, workspace), trusted || (workspace.Trusted && then == identity)
	}
	return family, trusted, err
}

func setTrust(ctx context.Context, tx *store.Tx, workspaces []api.Workspace, trusted bool, identity string) error {
	if !trusted {
		identity = ""
	}
	for _, workspace := range workspaces {
		if err := tx.SetTrustedIdentity(ctx, db.SetTrustedIdentityParams{ID: workspace.ID, TrustedIdentity: identity}); err != nil {
			return err
		}
		if workspace.Trusted == trusted {
			continue
		}
		workspace.Trusted = trusted
		if err := tx.PutWorkspace(workspace); err != nil {
			return err
		}
	}
	return nil
}
