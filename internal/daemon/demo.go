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

const demoHarness = "demo"

// demoPart is a sample repository and the agents that work on it. Its folder's name tells its workspace from the other's.
type demoPart struct {
	folder string
	create func(ctx context.Context, dir string) error
	start  func(ctx context.Context, workspaceID string) error
}

func (d *daemon) startDemo(ctx context.Context) (api.Demo, error) {
	return d.startDemoPart(ctx, demoPart{"demo-shop", demo.CreateRepository, func(ctx context.Context, workspaceID string) error {
		return d.startDemoTasks(ctx, workspaceID, demo.Tasks)
	}})
}

func (d *daemon) startParallelDemo(ctx context.Context) (api.Demo, error) {
	return d.startDemoPart(ctx, demoPart{"demo-parallel", demo.CreateCheckedRepository, d.startParallelWork})
}

// startDemoPart returns the part that is under way. Once its agents are all archived, it starts a fresh one.
func (d *daemon) startDemoPart(ctx context.Context, part demoPart) (api.Demo, error) {
	d.demoLock.Lock()
	defer d.demoLock.Unlock()
	ctx = context.WithoutCancel(ctx)

	current, err := store.Get(ctx, d.store, part.current)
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
	root := filepath.Join(d.path("demo"), api.NewID(), part.folder)
	if err := part.create(ctx, root); err != nil {
		return api.Demo{}, err
	}
	added, err := workspace.AddDemo(ctx, d.store, root)
	if err != nil {
		return api.Demo{}, err
	}
	if err := part.start(ctx, added.ID); err != nil {
		return api.Demo{}, err
	}
	return store.Get(ctx, d.store, part.current)
}

func (d *daemon) startDemoTasks(ctx context.Context, workspaceID string, tasks []demo.Task) error {
	for _, task := range tasks {
		_, err := d.agents.Start(ctx, api.StartAgent{
			Workspace: workspaceID, Harness: demoHarness, Title: task.Title, Prompt: task.Prompt, Permissions: task.Permissions,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// startParallelWork only starts things. The checks, the merges and the forecast are the services' own doing.
func (d *daemon) startParallelWork(ctx context.Context, workspaceID string) error {
	parent := api.StartAgent{Workspace: workspaceID, Harness: demoHarness, Title: demo.PlanTitle, Prompt: demo.PlanPrompt}
	if _, err := d.plans.StartParent(ctx, api.StartMultitask{Agent: parent, Plan: new(demo.Plan())}); err != nil {
		return err
	}
	contest := api.StartBestOf{Task: api.StartAgent{Workspace: workspaceID, Title: demo.Contest[0].Title, Prompt: demo.Contest[0].Prompt}}
	for _, task := range demo.Contest {
		contest.Candidates = append(contest.Candidates, demoHarness+":"+task.Model)
	}
	if _, err := d.contests.Start(ctx, contest); err != nil {
		return err
	}
	return d.startDemoTasks(ctx, workspaceID, demo.Clashing)
}

// current leaves out subagents, which come and go with their plan.
func (part demoPart) current(tx *store.Tx) (api.Demo, error) {
	workspaces, err := tx.Workspaces()
	i := slices.IndexFunc(workspaces, func(w api.Workspace) bool { return w.Demo && filepath.Base(w.Roots[0]) == part.folder })
	if i < 0 {
		return api.Demo{}, err
	}
	list, err := tx.Agents(new(false), "", math.MaxInt32)
	agents := slices.DeleteFunc(list.Agents, func(a api.Agent) bool { return a.Workspace != workspaces[i].ID || a.Parent != nil })
	slices.Reverse(agents)
	return api.Demo{Workspace: workspaces[i], Agents: agents}, err
}
