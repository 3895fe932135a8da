package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

type workspaceRef struct {
	ID string `path:"id"`
}

func (s *server) workspaceRoutes() {
	route(s, operation("GET /v1/workspaces", "listWorkspaces", "List the workspaces"), s.listWorkspaces)
	route(s, operation("POST /v1/workspaces", "addWorkspace", "Add a workspace"),
		func(ctx context.Context, in *body[api.AddWorkspace]) (api.Workspace, error) {
			return workspace.Add(ctx, s.Store, in.Body)
		})
	route(s, operation("POST /v1/workspaces/{id}/trust", "trustWorkspace", "Let git, hooks and agents run in a workspace"),
		func(ctx context.Context, in *workspaceRef) (api.Workspace, error) {
			return workspace.Trust(ctx, s.Store, in.ID)
		})
	register(s, operation("DELETE /v1/workspaces/{id}", "removeWorkspace", "Forget a workspace and its trust"),
		func(ctx context.Context, in *workspaceRef) (*none, error) {
			return nil, workspace.Remove(ctx, s.Store, in.ID)
		})
}

func (s *server) listWorkspaces(ctx context.Context, _ *none) (api.WorkspaceList, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (list api.WorkspaceList, err error) {
		if list.Workspaces, err = tx.Workspaces(); err == nil {
			list.Cursor, err = tx.Cursor()
		}
		return list, err
	})
}
