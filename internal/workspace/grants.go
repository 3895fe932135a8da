package workspace

import (
	"context"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Config reads the configuration of some checkouts, and the user's own.
func Config(checkouts []api.Checkout, earlier ...repoconfig.Limit) repoconfig.Found {
	home, _ := os.UserHomeDir() // a user without one has no files of their own
	return repoconfig.Load(checkouts, home, earlier...)
}

// MainCheckouts returns a workspace's roots as the checkouts of an agent that has no worktree. One on a host has none here.
func MainCheckouts(workspace api.Workspace) (checkouts []api.Checkout) {
	if workspace.Host != "" {
		return nil
	}
	for _, root := range workspace.Roots {
		checkouts = append(checkouts, api.Checkout{Root: root, Path: root, Kind: api.CheckoutMain, NotIsolated: slices.Contains(workspace.NotIsolated, root)})
	}
	return checkouts
}

// ApproveGrants lets run scripts, hooks, MCP servers and allow lists of a trusted workspace be used, in their repository, for as long as their text is the same.
func ApproveGrants(ctx context.Context, st *store.Store, id string, grants []repoconfig.Grant) error {
	if _, err := Trusted(ctx, st, id); err != nil || len(grants) == 0 {
		return err
	}
	return st.Write(ctx, func(tx *store.Tx) error {
		for _, grant := range grants {
			if err := tx.ApproveCommands(ctx, db.ApproveCommandsParams{Identity: identifyAny(grant.From.Main), Digest: grant.Digest}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Unapproved returns those of some grants that the user has not approved.
func Unapproved(ctx context.Context, st *store.Store, grants []repoconfig.Grant) ([]repoconfig.Grant, error) {
	return store.Get(ctx, st, func(tx *store.Tx) (unapproved []repoconfig.Grant, err error) {
		for _, grant := range grants {
			digests, err := tx.ApprovedDigests(ctx, identifyAny(grant.From.Main))
			if err != nil {
				return nil, err
			}
			if !slices.Contains(digests, grant.Digest) {
				unapproved = append(unapproved, grant)
			}
		}
		return unapproved, nil
	})
}
