package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Trust lets git, hooks and agents run in the repositories that a workspace's roots are in now, and approves the checks that they hold.
func Trust(ctx context.Context, st *store.Store, id string) (api.Workspace, error) {
	workspace, err := store.Get(ctx, st, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	if err != nil {
		return workspace, err
	}
	if workspace.Host != "" {
		return workspace, errElsewhere(workspace)
	}
	if workspace.NotIsolated, err = notIsolated(workspace.Roots); err != nil {
		return workspace, err
	}
	if _, err := identify(workspace.Roots[0]); err != nil {
		return workspace, err
	}
	workspace.Trusted = true
	err = st.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(save(ctx, tx, &workspace), approveHeldChecks(ctx, tx, workspace))
	})
	return workspace, err
}

// Trusted returns the workspace, or an error that says how to trust it. It refuses one on a host, whose roots are no paths here.
func Trusted(ctx context.Context, st *store.Store, id string) (workspace api.Workspace, err error) {
	var stored string
	err = st.Read(ctx, func(tx *store.Tx) error {
		if workspace, err = tx.Workspace(id); err == nil {
			stored, err = tx.TrustedIdentity(ctx, id)
		}
		return err
	})
	if err != nil {
		return workspace, err
	}
	if workspace.Host != "" {
		return workspace, errElsewhere(workspace)
	}
	subject, fix := workspace.Roots[0], "Trust it in the window, or run `spinney trust` in it."
	if len(workspace.Roots) > 1 {
		subject, fix = "The workspace "+workspace.Name, "Trust the workspace in the window, or give its folders or its file to `spinney trust`."
	}
	if !workspace.Trusted {
		return workspace, api.Errorf(api.CodeUntrusted, "%s is not trusted, so nothing may run there. %s", subject, fix)
	}
	now, err := identities(workspace)
	if err != nil {
		return workspace, err
	}
	changed := firstOutside(now, decodeIdentities(stored))
	if changed < 0 {
		return workspace, nil
	}
	workspace.Trusted = false
	if err := st.Write(ctx, func(tx *store.Tx) error { return put(ctx, tx, workspace, nil) }); err != nil {
		return workspace, err
	}
	return workspace, api.Errorf(api.CodeUntrusted, "%s now holds another repository than the one you trusted. %s", workspace.Roots[changed], fix)
}

func firstOutside(identities, trusted []string) int {
	return slices.IndexFunc(identities, func(identity string) bool { return !slices.Contains(trusted, identity) })
}

// save stores a workspace, which the user trusts if it says so. Trust belongs to a repository, so
// every workspace whose roots are all in trusted ones is trusted too, this one included.
func save(ctx context.Context, tx *store.Tx, workspace *api.Workspace) error {
	own, err := identities(*workspace)
	if err != nil {
		return err
	}
	all, err := tx.Workspaces()
	if err != nil {
		return err
	}
	trusted, err := trustedThrough(ctx, tx, all)
	if err != nil {
		return err
	}
	if workspace.Trusted = workspace.Trusted || firstOutside(own, trusted) < 0; !workspace.Trusted {
		return put(ctx, tx, *workspace, nil)
	}
	trusted = append(trusted, own...)
	for _, other := range all {
		if theirs, err := identities(other); err == nil && other.ID != workspace.ID && !other.Trusted && firstOutside(theirs, trusted) < 0 {
			other.Trusted = true
			other.NotIsolated, _ = notIsolated(other.Roots) // it has a repository, or it would have no identities
			if err := put(ctx, tx, other, theirs); err != nil {
				return err
			}
		}
	}
	return put(ctx, tx, *workspace, own)
}

func trustedThrough(ctx context.Context, tx *store.Tx, workspaces []api.Workspace) (trusted []string, err error) {
	for _, workspace := range workspaces {
		stored, err := tx.TrustedIdentity(ctx, workspace.ID)
		if err != nil {
			return nil, err
		}
		if workspace.Trusted {
			trusted = append(trusted, decodeIdentities(stored)...)
		}
	}
	return trusted, nil
}

// put stores a workspace with what the user trusted at its roots, if anything.
func put(ctx context.Context, tx *store.Tx, workspace api.Workspace, trusted []string) error {
	row := db.SetTrustedIdentityParams{ID: workspace.ID}
	if len(trusted) > 0 {
		row.TrustedIdentity = encodeIdentities(trusted)
	}
	if err := tx.PutWorkspace(workspace); err != nil {
		return err
	}
	return tx.SetTrustedIdentity(ctx, row)
}
