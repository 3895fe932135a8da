package copies

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

// Pull makes an agent's copy and its files on its host the same, or fails. It wakes a pod, and works during a move.
func (k *Keeper) Pull(ctx context.Context, id string) error { return k.settle(ctx, id, always) }

func (k *Keeper) settle(ctx context.Context, id string, send sending) error {
	found, err := k.find(ctx, id)
	if found == nil || err != nil {
		return err
	}
	l, err := k.wake(ctx, found.site())
	if err != nil {
		return err
	}
	return k.with(ctx, id, func(c *workingCopy) error {
		if c.site() != found.site() {
			return errMoved(c.owner)
		}
		_, err := c.exchange(ctx, l, send)
		return err
	})
}

// Deliver sends the host what has been changed in an agent's copy. Call it before the agent is told anything, or its
// files there are used. It fails only if that has to wait: edits that cannot be sent stay in the copy.
func (k *Keeper) Deliver(ctx context.Context, id string) error {
	if c, err := k.find(ctx, id); c == nil || err != nil || c.Owed == nil && c.working() { // a stop does not wait for a pull
		return err
	}
	var owed, edited bool
	err := k.with(ctx, id, func(c *workingCopy) (err error) {
		if owed = c.Owed != nil || c.Aside != nil; !owed && c.exists() && !c.working() {
			edited, _, _ = k.opts.Carrier.Edited(ctx, c.owner) // a broken copy does not keep the agent from working
		}
		return nil
	})
	if api.HasCode(err, api.CodeUntrusted) { // no git may run, and a stop must still get through
		return nil
	} else if err != nil || !owed && !edited {
		return err
	}
	if err = k.settle(ctx, id, whenIdle); err != nil && !owed && isRefusal(ctx, err) {
		return nil
	}
	return err
}

// RequireAllHere pulls an agent and those that would leave its host with it, and refuses if work that is not ignored would stay there.
func (k *Keeper) RequireAllHere(ctx context.Context, id string) error {
	state, err := k.opts.Agents.Get(ctx, id)
	if err != nil {
		return err
	}
	under, err := k.opts.Agents.Descendants(ctx, state.Agent.ID)
	if err != nil {
		return err
	}
	for _, a := range append([]api.Agent{state.Agent}, under...) {
		if a.Shares() || !agent.SameSite(a, state.Agent) {
			continue
		}
		if err := k.settle(ctx, a.ID, whenIdle); err != nil {
			return err
		}
		if c := k.shown(ctx, a); c != nil {
			if err := c.requireNothingLeft(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// requireNothingLeft also asks after git's stash, which outlives a discard on this machine, but not the removal of a pod.
func (c *workingCopy) requireNothingLeft(ctx context.Context) error {
	l, err := c.wake(ctx, c.site())
	if err != nil {
		return err
	}
	roots, err := c.opts.Carrier.PreviewThere(ctx, l, c.owner, nil)
	left := slices.Clone(c.LeftOut)
	for _, root := range roots {
		left = append(left, slices.DeleteFunc(root.Skipped, func(skip api.Skipped) bool { return !strings.Contains(skip.Path, "stash@{") })...)
	}
	if len(left) > 0 {
		return errWouldStay(c.owner, left)
	}
	return err
}

func errWouldStay(a api.Agent, skipped []api.Skipped) error {
	var paths []string
	for _, skip := range skipped {
		paths = append(paths, skip.Path)
	}
	refusal := api.Errorf(api.CodeRefused,
		"Nothing was discarded, because %s of %q cannot be saved from %s, and would be lost. %s Copy what you need, delete it in the agent's terminal, and try again.",
		git.NamePaths(paths), a.Title, a.Host, skipped[0].Reason)
	refusal.Paths = paths
	return refusal
}

// Clear removes all that a discarded agent has left at a site: its worktrees, or its pod once no other agent is there.
func (k *Keeper) Clear(ctx context.Context, site host.Site, id string) error {
	k.opts.Carrier.Forget(id)
	others, err := store.Get(ctx, k.opts.Store, func(tx *store.Tx) ([]api.Agent, error) { return tx.AgentsAt(site.Host, site.Pod) })
	if err != nil {
		return err
	}
	if site.Pod != "" && !slices.ContainsFunc(others, follows) {
		return k.opts.Fleet.Remove(ctx, site)
	}
	l, err := k.wake(ctx, site)
	if err == nil {
		_, err = k.opts.Carrier.TidyThere(ctx, l, id, true)
	}
	return err
}

func errMoved(a api.Agent) error {
	return api.Errorf(api.CodeBusy, "The agent %q has just moved, so nothing was changed. Try again.", a.Title)
}
