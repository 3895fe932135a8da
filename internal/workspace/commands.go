package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Approve lets a plan's setup and teardown run in its repository, which is one of a trusted workspace's, for as long as their text is the same.
func Approve(ctx context.Context, st *store.Store, id string, plan setup.Plan) error {
	if _, err := Trusted(ctx, st, id); err != nil || len(plan.Recipes()) == 0 {
		return err
	}
	identity, err := identify(plan.MainDir)
	if err != nil {
		return err
	}
	return st.Write(ctx, func(tx *store.Tx) error {
		for _, recipe := range plan.Recipes() {
			if err := tx.ApproveCommands(ctx, db.ApproveCommandsParams{Identity: identity, Digest: recipe.Digest()}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Approved reports whether the user has approved exactly these commands for the repository that root is in.
func Approved(ctx context.Context, st *store.Store, root string, recipes ...repoconfig.Recipe) (bool, error) {
	identity, err := identify(root)
	if err != nil {
		return false, err
	}
	digests, err := store.Get(ctx, st, func(tx *store.Tx) ([]string, error) { return tx.ApprovedDigests(ctx, identity) })
	return err == nil && !slices.ContainsFunc(recipes, func(r repoconfig.Recipe) bool { return !slices.Contains(digests, r.Digest()) }), err
}

// ApproveCurrent approves the commands, run scripts, checks, hooks, MCP servers and allow lists that a trusted workspace's main checkouts now hold, and returns them.
func ApproveCurrent(ctx context.Context, st *store.Store, id string) (api.SetupCommands, error) {
	approved := api.SetupCommands{Lists: []api.CommandList{}}
	workspace, err := Trusted(ctx, st, id)
	if err != nil {
		return approved, err
	}
	var seen []string
	for _, root := range workspace.Roots {
		if slices.Contains(workspace.NotIsolated, root) {
			continue
		}
		plan, broken := setup.Find(api.Checkout{Root: root, Path: root})
		if slices.Contains(seen, plan.Dir) {
			continue
		}
		seen = append(seen, plan.Dir)
		if broken != nil {
			approved.Warnings = append(approved.Warnings, broken.Error())
		} else {
			approved.Warnings = slices.Concat(approved.Warnings, plan.Warnings, plan.Teardown.Warnings)
		}
		if err := Approve(ctx, st, id, plan); err != nil {
			return approved, err
		}
		for _, recipe := range plan.Recipes() {
			approved.Lists = append(approved.Lists, recipe.List())
		}
	}
	scripts, warnings := setup.FindScripts(MainCheckouts(workspace))
	var grants []repoconfig.Grant
	for i, script := range scripts {
		if grants = append(grants, script.Grant()); i == 0 || scripts[i-1].Source != script.Source {
			approved.Lists = append(approved.Lists, api.CommandList{Purpose: api.PurposeRun, Source: script.Source})
		}
		list := &approved.Lists[len(approved.Lists)-1]
		list.Commands = append(list.Commands, script.Command)
	}
	for _, warning := range warnings {
		if !slices.Contains(approved.Warnings, warning) { // a broken file is the setup's too
			approved.Warnings = append(approved.Warnings, warning)
		}
	}
	if err := approveCurrentChecks(ctx, st, id, &approved); err != nil {
		return approved, err
	}
	found := Config(MainCheckouts(workspace))
	approved.Lists = append(approved.Lists, repoconfig.Lists(found.AllGrants())...)
	approved.Warnings = append(approved.Warnings, found.Warnings...)
	return approved, ApproveGrants(ctx, st, id, append(grants, found.AllGrants()...))
}

// forgetApprovals drops the approvals of each repository that is no longer in any workspace.
func forgetApprovals(ctx context.Context, tx *store.Tx) error {
	workspaces, err := tx.Workspaces()
	if err != nil {
		return err
	}
	identities, err := tx.ApprovingIdentities(ctx)
	if err != nil {
		return err
	}
	withChecks, err := tx.IdentitiesWithChecks(ctx)
	if err != nil {
		return err
	}
	identities = append(identities, withChecks...)
	for _, workspace := range workspaces {
		for _, checkout := range MainCheckouts(workspace) {
			kept := identifyAny(checkout.Root) // one that cannot be found now is asked about again
			identities = slices.DeleteFunc(identities, func(identity string) bool { return identity == kept })
		}
	}
	for _, identity := range identities {
		if err := errors.Join(tx.ForgetApprovalsOf(ctx, identity), tx.ForgetChecksOf(ctx, identity)); err != nil {
			return err
		}
	}
	return nil
}
