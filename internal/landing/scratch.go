package landing

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	scratchIntent store.Intent[worktree.Scratch] = "scratch"
	teardownLimit                                = 2 * time.Minute
)

// inScratch makes the commits and checks them, in worktrees that are gone when it returns.
func (t *attempt) inScratch(ctx context.Context, hasChecks bool) error {
	scratch, err := t.claimScratch(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if err := scratch.Remove(context.WithoutCancel(ctx)); err != nil {
			slog.Warn("cannot remove a scratch worktree; the next start tries again", "folder", scratch.Folder, "error", err)
			return
		}
		scratchIntent.End(ctx, t.Store, filepath.Base(scratch.Folder))
	}()
	if err := t.makeScratch(ctx, scratch); err != nil {
		return err
	}
	hasHooks := !t.rec.SkipHooks && slices.ContainsFunc(t.moving(), func(r *root) bool { return len(hooksOf(ctx, r.Main)) > 0 })
	if hasChecks || hasHooks {
		tearDown, err := t.setUp(ctx)
		defer tearDown()
		if err != nil {
			return err
		}
	}
	for _, r := range innerFirst(t.moving()) {
		if err := t.commit(ctx, r); err != nil {
			return err
		}
	}
	if !hasChecks {
		return nil
	}
	for _, r := range t.roots {
		if err := r.resetScratch(ctx); err != nil {
			return err
		}
	}
	return t.check(ctx, scratch.Folder)
}

// claimScratch records where the worktrees will be, so that a crash cannot leave them behind.
func (t *attempt) claimScratch(ctx context.Context) (scratch worktree.Scratch, err error) {
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return scratch, err
	}
	dir, err := filepath.EvalSymlinks(t.Dir) // git knows a worktree by its real path
	if err != nil {
		return scratch, err
	}
	id := api.NewID()
	scratch.Folder = filepath.Join(dir, id)
	for _, r := range t.roots {
		scratch.Mains = append(scratch.Mains, r.Main.Top)
	}
	for _, c := range t.agent.Checkouts {
		if c.NotIsolated {
			scratch.NotIsolated = append(scratch.NotIsolated, c.Root)
		}
	}
	return scratch, scratchIntent.Begin(ctx, t.Store, id, scratch)
}

func (t *attempt) makeScratch(ctx context.Context, scratch worktree.Scratch) error {
	var sources []worktree.ScratchSource
	for _, r := range t.roots {
		sources = append(sources, worktree.ScratchSource{Main: r.Main, Commit: r.tip, Tree: r.tree})
	}
	err := t.limited(ctx, "Making the scratch worktree", func(ctx context.Context) error {
		repos, err := scratch.Create(ctx, sources)
		for i, repo := range repos {
			t.roots[i].scratch = repo
		}
		return err
	})
	if err != nil {
		failure := api.Errorf(api.CodeWorktreeFailed, "The scratch worktree could not be made, so nothing was landed. Fix this and try again: %v", err)
		failure.Output = api.AsError(err).Output
		return failure
	}
	// Its own ports and name keep what it starts and tears down apart from what runs in the agent's worktree.
	var port int
	err = t.Store.Write(ctx, func(tx *store.Tx) (err error) {
		port, err = setup.FirstPort(ctx, tx, t.agent, api.Checkout{})
		return err
	})
	if err != nil {
		return err
	}
	t.scratch = slices.Clone(t.agent.Checkouts)
	for i := range t.scratch {
		c := &t.scratch[i]
		if *c = c.Here(); c.NotIsolated { // it may have another path on the agent's host
			c.Path = c.Root
		}
		if c.Path, err = scratch.Path(*c); err != nil {
			return err
		}
		if !c.NotIsolated {
			c.Branch, c.Port = "landing-"+filepath.Base(scratch.Folder), port
		}
	}
	return nil
}

// resetScratch takes back what the setup or a hook did to tracked files, so that what is checked is what lands.
func (r *root) resetScratch(ctx context.Context) error {
	return r.scratch.Command("read-tree", "--reset", "-u", "--no-recurse-submodules", r.tree).Run(ctx)
}

// setUp readies the scratch worktrees as an agent's are. Call tearDown, also after a failure.
func (t *attempt) setUp(ctx context.Context) (tearDown func(), err error) {
	var undo []func()
	tearDown = func() {
		for _, step := range slices.Backward(undo) {
			step()
		}
	}
	var done []string
	runner := setup.Runner{Tracker: t.Tracker}
	for _, c := range t.scratch {
		if c.NotIsolated {
			continue
		}
		if _, _, err := setup.CopyIncluded(ctx, c); err != nil { // the agent's own setup gave the warnings
			return tearDown, err
		}
		plan, approved, err := t.approvedPlan(ctx, c)
		if err != nil {
			return tearDown, err
		}
		if !approved || slices.Contains(done, plan.Dir) {
			continue
		}
		if done = append(done, plan.Dir); len(plan.Teardown.Commands) > 0 {
			undo = append(undo, func() {
				if err := runner.TearDown(context.WithoutCancel(ctx), plan, teardownLimit); err != nil {
					t.rec.warn("In the scratch worktree: %v", err)
				}
			})
		}
		if len(plan.Commands) == 0 {
			continue
		}
		if err := t.show(ctx, "Setting up the scratch worktree"); err != nil {
			return tearDown, err
		}
		err = t.limited(ctx, "The scratch worktree's setup", func(ctx context.Context) error {
			_, end, err := runner.Run(ctx, plan, plan.Recipe)
			if err == nil { // after the teardown, which may need what is still running
				undo = slices.Insert(undo, 0, end)
			}
			return err
		})
		if api.HasCode(err, api.CodeSetupFailed) {
			why := *api.AsError(err)
			why.Message = "Merged onto " + nameBranches(t.rec.Roots) + ", the agent's work could not be set up. " + why.Message
			return tearDown, &fault{detail: "setup failed", why: &why}
		} else if err != nil {
			return tearDown, err
		}
	}
	return tearDown, nil
}

// approvedPlan finds the commands of the combined files or, if the user has not approved those, the main checkout's.
func (t *attempt) approvedPlan(ctx context.Context, c api.Checkout) (setup.Plan, bool, error) {
	for _, find := range []func(api.Checkout) (setup.Plan, error){setup.Find, setup.FindInMain} {
		plan, broken := find(c)
		if broken != nil {
			continue
		}
		if approved, err := workspace.Approved(ctx, t.Store, plan.MainDir, plan.Recipes()...); approved || err != nil {
			return plan, approved, err
		}
		t.rec.warn("The setup commands in %s that you have not approved did not run in the scratch worktree.", c.Root)
	}
	t.unapprovedSetup = c.Root
	return setup.Plan{}, false, nil
}
