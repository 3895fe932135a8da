package server

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

const (
	locatePath = link.Prefix + "folders/locate"
	lodgePath  = link.Prefix + "folders/lodge"
	// withdrawPatience is how long removing a workspace waits to tell its host.
	withdrawPatience = 10 * time.Second
)

// folderRoutes are a host's side of a workspace that lives on it.
func (s *server) folderRoutes() {
	s.linkRoute("POST "+locatePath, link.Handle(func(_ *http.Request, paths []string) (api.Workspace, error) { return workspace.Locate(paths) }))
	s.linkRoute("POST "+lodgePath, link.Handle(func(r *http.Request, wanted api.Workspace) (api.Workspace, error) {
		return workspace.Lodge(r.Context(), s.Store, wanted)
	}))
}

// farFolders is a workspace.Far.
type farFolders struct {
	name string
	link *link.Link
}

func (f farFolders) Locate(ctx context.Context, paths []string) (api.Workspace, error) {
	return f.call(ctx, locatePath, paths)
}

func (f farFolders) Lodge(ctx context.Context, wanted api.Workspace) (api.Workspace, error) {
	return f.call(ctx, lodgePath, wanted)
}

func (f farFolders) call(ctx context.Context, path string, body any) (api.Workspace, error) {
	answer, err := link.Call[api.Workspace](ctx, f.link, http.MethodPost, path, body)
	if err != nil && ctx.Err() == nil && !link.Lost(err) {
		failure := *api.AsError(err)
		failure.Message = "On " + f.name + ": " + failure.Message
		err = &failure
	}
	return answer, err
}

func (s *server) foldersOf(ctx context.Context, name string) (farFolders, error) {
	site, err := s.Fleet.SiteFor(name, "")
	if err != nil {
		return farFolders{}, err
	}
	if site.Pod != "" {
		return farFolders{}, api.Errorf(api.CodeInvalid, "%s is a cluster, which keeps no folders of its own. Add the workspace on this machine, and start its agents there.", site.Host)
	}
	connected, err := s.Fleet.Connect(ctx, site, nil)
	return farFolders{site.Host, connected}, err
}

func (s *server) addWorkspace(ctx context.Context, in *body[api.AddWorkspace]) (api.Workspace, error) {
	request := in.Body
	if request.Host == "" || request.Host == api.HostLocal {
		return workspace.Add(ctx, s.Store, request)
	}
	far, err := s.foldersOf(ctx, request.Host)
	if err != nil {
		return api.Workspace{}, err
	}
	request.Host = far.name
	return workspace.AddOn(ctx, s.Store, far, request)
}

func (s *server) findWorkspace(ctx context.Context, id string) (api.Workspace, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
}

func (s *server) trustWorkspace(ctx context.Context, in *workspaceRef) (api.Workspace, error) {
	found, err := s.findWorkspace(ctx, in.ID)
	if err != nil {
		return found, err
	} else if found.Host == "" {
		return workspace.Trust(ctx, s.Store, in.ID)
	}
	far, err := s.foldersOf(ctx, found.Host)
	if err != nil {
		return found, err
	}
	return workspace.TrustOn(ctx, s.Store, far, found)
}

// removeWorkspace works with the host out of reach too, since nothing is sent there for a workspace that is not trusted here.
func (s *server) removeWorkspace(ctx context.Context, in *workspaceRef) (*none, error) {
	found, err := s.findWorkspace(ctx, in.ID)
	if err == nil {
		err = workspace.Remove(ctx, s.Store, in.ID)
	}
	if err != nil || found.Host == "" {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, withdrawPatience)
	defer cancel()
	connected, err := s.Fleet.Reconnect(ctx, host.Site{Host: found.Host})
	if err == nil {
		err = connected.Client().RemoveWorkspace(ctx, found.ID)
	}
	if err != nil {
		slog.Info("a host still has a workspace that was removed", "host", found.Host, "error", err)
	}
	return nil, nil
}
