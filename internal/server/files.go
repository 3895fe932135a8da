package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/files"
	"github.com/spinney-app/spinney/internal/ide"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

// FileRef names a file or folder of an agent.
type FileRef struct {
	AgentRef
	Root string `query:"root" doc:"By default, the first."`
	Path string `query:"path" doc:"Relative to the top of the root's repository. By default, the root's own folder."`
}

type fileNamesQuery struct {
	ID      string `path:"id"`
	Query   string `query:"query" maxLength:"1000" doc:"Characters that a path holds in this order. Case and spaces do not count."`
	Folders bool   `query:"folders" doc:"Find folders too."`
	Limit   int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

type fileSearchQuery struct {
	AgentRef
	api.FileSearch
}

func (s *server) fileRoutes() {
	var finder files.Finder
	names := func(open func(context.Context, string) (*files.Roots, error)) func(context.Context, *fileNamesQuery) (api.FileNames, error) {
		return func(ctx context.Context, in *fileNamesQuery) (api.FileNames, error) {
			roots, err := open(ctx, in.ID)
			if err != nil {
				return api.FileNames{}, err
			}
			return finder.Names(ctx, roots, in.Query, in.Folders, in.Limit)
		}
	}
	route(s, operation("GET /v1/agents/{id}/files/names", "findFiles", "Find an agent's files by name"), names(s.agentRoots))
	route(s, operation("GET /v1/workspaces/{id}/files/names", "findWorkspaceFiles", "Find a workspace's files by name"), names(s.workspaceRoots))
	route(s, operation("GET /v1/agents/{id}/files/search", "searchFiles", "Find text in an agent's files"),
		func(ctx context.Context, in *fileSearchQuery) (api.FileMatches, error) {
			roots, err := s.agentRoots(ctx, in.ID)
			if err != nil {
				return api.FileMatches{}, err
			}
			return finder.Search(ctx, roots, in.FileSearch)
		})
	route(s, operation("GET /v1/agents/{id}/files/roots", "listFileRoots", "List where an agent's files are"),
		func(ctx context.Context, in *AgentRef) (api.FileRoots, error) {
			roots, err := s.agentRoots(ctx, in.ID)
			if err != nil {
				return api.FileRoots{}, err
			}
			return roots.List(), nil
		})
	route(s, operation("GET /v1/agents/{id}/files/folder", "listFolder", "List what a folder holds"), atPlace(s, files.Place.List))
	route(s, operation("GET /v1/agents/{id}/files/content", "readFile", "Read a file as text"),
		atPlace(s, func(place files.Place, _ context.Context) (api.File, error) { return place.Read() }))
	stream(s, operation("GET /v1/agents/{id}/files/bytes", "readFileBytes", "Read a file of up to 20 MiB as it is"), "application/octet-stream",
		atPlace(s, func(place files.Place, _ context.Context) (func(http.ResponseWriter) error, error) {
			data, err := place.Bytes()
			return func(w http.ResponseWriter) error {
				_, err := w.Write(data)
				return err
			}, err
		}))
	route(s, operation("POST /v1/agents/{id}/files/content", "saveFile", "Save or create a file"), s.saveFile)
	route(s, operation("POST /v1/agents/{id}/files/rename", "renameFile", "Rename or move a file or folder, as an operation"), editing(s, files.Editing.Rename))
	route(s, operation("POST /v1/agents/{id}/files/delete", "deleteFile", "Delete a file or folder, as an operation"), editing(s, files.Editing.Delete))
	route(s, operation("GET /v1/ides", "listIDEs", "List the IDEs that Spinney knows, and where they were found"),
		func(context.Context, *none) (api.IDEList, error) { return ide.List(), nil })
	route(s, operation("POST /v1/agents/{id}/ide", "openInIDE", "Open an agent's checkout in an IDE"), s.openInIDE)
}

func (s *server) agentRoots(ctx context.Context, id string) (*files.Roots, error) {
	agent, err := s.trustedAgent(ctx, id)
	if err != nil {
		return nil, err
	}
	return files.Open(copies.Here(agent).Checkouts, s.Daemon.Home)
}

func (s *server) workspaceRoots(ctx context.Context, id string) (*files.Roots, error) {
	trusted, err := workspace.Trusted(ctx, s.Store, id)
	if err != nil {
		return nil, err
	}
	return files.Open(workspace.MainCheckouts(trusted), s.Daemon.Home)
}

func (s *server) findPlace(ctx context.Context, id, root, path string) (files.Place, error) {
	roots, err := s.agentRoots(ctx, id)
	if err != nil {
		return files.Place{}, err
	}
	return roots.Find(root, path)
}

func atPlace[Out any](s *server, use func(files.Place, context.Context) (Out, error)) func(context.Context, *FileRef) (Out, error) {
	return func(ctx context.Context, in *FileRef) (out Out, err error) {
		place, err := s.findPlace(ctx, in.ID, in.Root, in.Path)
		if err != nil {
			return out, err
		}
		return use(place, ctx)
	}
}

func editing[Request any](s *server, edit func(files.Editing, context.Context, Request) (*api.Operation, error)) func(context.Context, *agentBody[Request]) (api.AgentOperation, error) {
	return func(ctx context.Context, in *agentBody[Request]) (api.AgentOperation, error) {
		return s.operate(ctx, in.ID, func(agent api.Agent) (*api.Operation, error) {
			roots, err := files.Open(copies.Here(agent).Checkouts, s.Daemon.Home)
			if err != nil {
				return nil, err
			}
			inPlace := func(checkouts []worktree.Opened) error {
				shared := slices.DeleteFunc(slices.Clone(checkouts), func(c worktree.Opened) bool { return c.Kind == api.CheckoutWorktree })
				return integrate.RequirePlace(ctx, s.everyAgent, agent, shared)
			}
			defer s.refresh(context.WithoutCancel(ctx), agent.ID)
			return edit(files.Editing{Log: s.Operations, Agent: agent, Roots: roots, InPlace: inPlace}, ctx, in.Body)
		})
	}
}

// saveFile waits for operations but not for turns: the version keeps it from overwriting the agent's work.
func (s *server) saveFile(ctx context.Context, in *agentBody[api.SaveFile]) (saved api.SavedFile, err error) {
	place, err := s.findPlace(ctx, in.ID, in.Body.Root, in.Body.Path)
	if err != nil {
		return saved, err
	}
	repo, err := place.Repo(ctx)
	if err != nil {
		return saved, err
	}
	if repo == nil {
		return place.Save(in.Body.Text, in.Body.Version, in.Body.Was)
	}
	err = s.Operations.Between(ctx, repo, func() error {
		if err = s.requireStillIn(ctx, in.ID, place.Checkout()); err == nil {
			saved, err = place.Save(in.Body.Text, in.Body.Version, in.Body.Was)
		}
		return err
	})
	if err == nil {
		s.refresh(context.WithoutCancel(ctx), in.ID)
	}
	return saved, err
}

// requireStillIn keeps a save that waited for a promote or a discard from landing in the folder that the agent has left.
func (s *server) requireStillIn(ctx context.Context, id string, checkout api.Checkout) error {
	state, err := s.Agents.Get(ctx, id)
	if err != nil {
		return err
	}
	for _, now := range state.Agent.Checkouts {
		if now.Path == checkout.Path && state.Agent.Discarded == nil {
			return nil
		}
	}
	return api.Errorf(api.CodeBusy, "Nothing was saved, since the agent has just left %s. Save again.", checkout.Path)
}

func (s *server) openInIDE(ctx context.Context, in *agentBody[api.OpenInIDE]) (api.OpenedInIDE, error) {
	place, err := s.findPlace(ctx, in.ID, in.Body.Root, in.Body.Path)
	if err != nil {
		return api.OpenedInIDE{}, err
	}
	isFolder, err := place.IsFolder()
	if err != nil {
		return api.OpenedInIDE{}, err
	}
	target := ide.Target{Folder: place.Checkout().Path}
	if !isFolder {
		target.File, target.Line = place.Abs(), in.Body.Line
	}
	settings, err := s.Settings.Current()
	if err != nil {
		return api.OpenedInIDE{}, err
	}
	return ide.Open(ctx, cmp.Or(in.Body.IDE, settings.IDE), settings.IDECommand, target)
}
