package daemon

import (
	"context"
	"math"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/demo"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// startDemo returns the demo that is under way. Once its agents are all archived, it starts a fresh one.
func (d *daemon) startDemo(ctx context.Context) (api.Demo, error) {
	d.demoLock.Lock()
	defer d.demoLock.Unlock()
	ctx = context.WithoutCancel(ctx)

	current, err := store.Get(ctx, d.store, currentDemo)
	if err != nil || len(current.Agents) > 0 {
		return current, err
	}
	if _, err := d.settings.Current(); err != nil {
		return api.Demo{}, err
	}
	if current.Workspace.ID != "" {
		if err := workspace.Remove(ctx, d.store, current.Workspace.ID); err != nil {
			return api.Demo{}, err
		}
	}
	root := filepath.Join(d.path("demo"), api.NewID(), "demo-shop")
	if err := demo.CreateRepository(ctx, root); err != nil {
		return api.Demo{}, err
	}
	if current.Workspace, err = workspace.AddDemo(ctx, d.store, root); err != nil {
		return api.Demo{}, err
	}
	for _, task := range demo.Tasks {
		started, err := d.agents.Start(ctx, api.StartAgent{
			Workspace: current.Workspace.ID, Harness: "demo", Title: task.Title, Prompt: task.Prompt, Permissions: task.Permissions,
		})
		if err != nil {
			return api.Demo{}, err
		}
		current.Agents = append(current.Agents, started.Agent)
	}
	return current, nil
}

func currentDemo(tx *store.Tx) (api.Demo, error) {
	workspaces, err := tx.Workspaces()
	i := slices.IndexFunc(workspaces, func(w api.Workspace) bool { return w.Demo })
	if i < 0 {
		return api.Demo{}, err
	}
	list, err := tx.Agents(new(false), "", math.MaxInt32)
	agents := slices.DeleteFunc(list.Agents, func(a api.Agent) bool { return a.Workspace != workspaces[i].ID })
	slices.Reverse(agents)
	return api.Demo{Workspace: workspaces[i], Agents: agents}, err
}
