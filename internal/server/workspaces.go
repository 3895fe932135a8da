package server

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

type workspaceRef struct {
	ID string `path:"id"`
}

type fetchRequest struct {
	ID   string `path:"id"`
	Body api.FetchBase
}

func (s *server) workspaceRoutes() {
	route(s, operation("GET /v1/workspaces", "listWorkspaces", "List the workspaces"), s.listWorkspaces)
	route(s, operation("POST /v1/workspaces", "addWorkspace", "Add a workspace"), s.addWorkspace)
	route(s, operation("POST /v1/workspaces/{id}/trust", "trustWorkspace", "Let git, hooks and agents run in a workspace, and approve its checks"), s.trustWorkspace)
	route(s, operation("POST /v1/workspaces/{id}/approve-setup", "approveSetup", "Approve the setup commands, checks, hooks, MCP servers and allow lists that a workspace now holds"),
		func(ctx context.Context, in *workspaceRef) (api.SetupCommands, error) {
			return workspace.ApproveCurrent(ctx, s.Store, in.ID)
		})
	route(s, operation("GET /v1/workspaces/{id}/bases", "listBases", "List what a worktree can start from"), s.listBases)
	route(s, operation("POST /v1/workspaces/{id}/fetch", "fetchBase", "Fetch a branch's upstream, to start a worktree from"), s.fetchBase)
	register(s, operation("DELETE /v1/workspaces/{id}", "removeWorkspace", "Forget a workspace and its trust"), s.removeWorkspace)
	s.folderRoutes()
}

func (s *server) listWorkspaces(ctx context.Context, _ *none) (api.WorkspaceList, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (list api.WorkspaceList, err error) {
		if list.Workspaces, err = tx.Workspaces(); err == nil {
			list.Cursor, err = tx.Cursor()
		}
		return list, err
	})
}

func (s *server) trustedRepo(ctx context.Context, id string) (*git.Repo, error) {
	trusted, err := workspace.Trusted(ctx, s.Store, id)
	if err != nil {
		return nil, err
	}
	return git.Open(ctx, trusted.Roots[0])
}

// listBases lists the branches of every repository, since a base is used in those that have it.
func (s *server) listBases(ctx context.Context, in *workspaceRef) (all api.Bases, err error) {
	trusted, err := workspace.Trusted(ctx, s.Store, in.ID)
	if err != nil {
		return all, err
	}
	opened, err := worktree.OpenAll(ctx, workspace.MainCheckouts(trusted))
	for i, c := range opened {
		bases, err := worktree.Bases(ctx, c.Repo)
		if err != nil {
			return all, err
		}
		if i == 0 {
			all = bases
			continue
		}
		all.Uncommitted += bases.Uncommitted
		all.Branches = append(all.Branches, slices.DeleteFunc(bases.Branches, func(name string) bool { return slices.Contains(all.Branches, name) })...)
	}
	return all, err
}

func (s *server) fetchBase(ctx context.Context, in *fetchRequest) (api.FetchedBase, error) {
	repo, err := s.trustedRepo(ctx, in.ID)
	if err != nil {
		return api.FetchedBase{}, err
	}
	return worktree.FetchBase(ctx, repo, in.Body.Branch)
}
