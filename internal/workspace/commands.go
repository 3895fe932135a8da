package workspace

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Approve lets a plan's commands run in a trusted workspace's repository, for as long as their text is the same.
func Approve(ctx context.Context, st *store.Store, id string, plan setup.Plan) error {
	return st.Write(ctx, func(tx *store.Tx) error {
		return tx.ApproveCommands(ctx, db.ApproveCommandsParams{WorkspaceID: id, Digest: plan.Digest()})
	})
}

// Approved reports whether the user has approved exactly these commands there.
func Approved(ctx context.Context, st *store.Store, id string, plan setup.Plan) (bool, error) {
	count, err := store.Get(ctx, st, func(tx *store.Tx) (int64, error) {
		return tx.CountCommandApprovals(ctx, db.CountCommandApprovalsParams{WorkspaceID: id, Digest: plan.Digest()})
	})
	return count > 0, err
}

// ApproveCurrent approves the setup that a trusted workspace's main checkout now names, and returns it.
func ApproveCurrent(ctx context.Context, st *store.Store, id string) (api.SetupCommands, error) {
	workspace, err := Trusted(ctx, st, id)
	if err != nil {
		return api.SetupCommands{}, err
	}
	plan, err := setup.Find(api.Checkout{Root: workspace.Roots[0], Path: workspace.Roots[0]})
	if err != nil || len(plan.Commands) == 0 {
		return api.SetupCommands{Commands: []string{}}, err
	}
	return api.SetupCommands{Source: plan.Source, Commands: plan.Commands}, Approve(ctx, st, id, plan)
}
