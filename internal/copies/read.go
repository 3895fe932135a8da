package copies

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
)

const (
	// connectPatience is how long a request waits for a host, when the copy would do. After a failure it is retryPatience.
	connectPatience = 20 * time.Second
	retryPatience   = 5 * time.Second
	// mirrorPatience bounds the wait for the news of what has just been done on a host.
	mirrorPatience = 10 * time.Second
)

// Ready returns an agent whose copy has all that has been heard of it. Without its host, the copy stays as it is.
func (k *Keeper) Ready(ctx context.Context, a api.Agent) (api.Agent, error) {
	return k.read(ctx, a, (*workingCopy).stale)
}

// Look is Ready, but also finds what nothing has reported, such as an edit in a terminal or in the copy.
func (k *Keeper) Look(ctx context.Context, a api.Agent) (api.Agent, error) {
	return k.read(ctx, a, func(*workingCopy) bool { return true })
}

// Whole is Look for work that must not miss any of the agent's. It fails with api.CodeHostUnreachable if the copy may.
func (k *Keeper) Whole(ctx context.Context, a api.Agent) (api.Agent, error) {
	a, err := k.Look(ctx, a)
	if err != nil || !follows(a) {
		return a, err
	}
	if a.Moving != nil {
		return a, errMoving(a)
	}
	c, err := k.find(ctx, a.ID)
	if c == nil || err != nil || !c.cutOff() {
		return a, err
	}
	return a, c.requireWhole(ctx)
}

func (k *Keeper) read(ctx context.Context, a api.Agent, due func(*workingCopy) bool) (api.Agent, error) {
	if !follows(a) {
		return a, nil
	}
	c, err := k.find(ctx, a.ID)
	if err != nil {
		return a, err
	}
	if c != nil && c.owner.Moving == nil && due(c) {
		if err := k.catchUp(ctx, c, due); err != nil {
			return a, err
		}
	}
	state, err := k.opts.Agents.Get(ctx, a.ID)
	if err != nil {
		return a, err
	}
	if missing := Require(state.Agent); missing != nil && c != nil && k.problem(c.owner.ID) != nil {
		return a, k.problem(c.owner.ID)
	}
	return state.Agent, Require(state.Agent)
}

// catchUp pulls a copy if its host can be reached. A failure to pull is only its problem.
func (k *Keeper) catchUp(ctx context.Context, found *workingCopy, due func(*workingCopy) bool) error {
	l, refreshed := found.reach(ctx, false), false
	err := k.with(ctx, found.owner.ID, func(c *workingCopy) (err error) {
		switch {
		case c.owner.Moving != nil || c.site() != found.site() || !due(c):
		case l == nil:
			_, err = c.putBack(ctx)
		default:
			_, _ = c.exchange(ctx, l, whenIdle)
			refreshed = c.refreshed
		}
		return err
	})
	if refreshed {
		k.hear(ctx, found.site())
	}
	return err
}

// reach returns a link to the copy's host, or nil. It wakes no pod, unless that has work which the copy lacks.
// Only when insisting does it try a host that is known to be unreachable.
func (c *workingCopy) reach(ctx context.Context, insist bool) *link.Link {
	site := c.site()
	if l := c.opts.Fleet.Current(site); l != nil {
		return l
	}
	connect, patience := c.opts.Fleet.Reconnect, connectPatience
	switch status := c.opts.Fleet.Status(site); {
	case status.Link == api.LinkAsleep && c.exists() && !c.behind(ctx):
		return nil
	case status.Link == api.LinkAsleep:
		connect = c.wake
	case status.Link == api.LinkUnreachable || status.Error != nil:
		if patience = retryPatience; !insist {
			return nil
		}
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	l, _ := connect(waiting, site) // the agent shows why
	return l
}

func (k *Keeper) wake(ctx context.Context, site host.Site) (*link.Link, error) {
	return k.opts.Fleet.Connect(ctx, site, nil)
}

// hear waits for the mirror to have what a connected site has done. No copy may be locked, since its outbox may be waiting for one.
func (k *Keeper) hear(ctx context.Context, site host.Site) {
	if k.opts.Fleet.Current(site) != nil {
		waiting, cancel := context.WithTimeout(ctx, mirrorPatience)
		defer cancel()
		_ = k.opts.Mirror.CatchUp(waiting, site) // it goes on by itself
	}
}

// cutOff reports whether the copy could not be compared with the host's files just now.
func (c *workingCopy) cutOff() bool {
	return c.opts.Fleet.Current(c.site()) == nil || c.problem(c.owner.ID) != nil
}

func (c *workingCopy) asleep() bool { return c.opts.Fleet.Status(c.site()).Link == api.LinkAsleep }

// whyCutOff is the error for what cannot be done without the host.
func (c *workingCopy) whyCutOff(consequence string) error {
	if problem := c.problem(c.owner.ID); problem != nil && !link.Lost(problem) && c.opts.Fleet.Current(c.site()) != nil {
		failure := *api.AsError(problem)
		failure.Message = fmt.Sprintf("The copy of %q could not be brought up to date from %s, %s %s", c.owner.Title, c.owner.Host, consequence, failure.Message)
		return &failure
	}
	return api.Errorf(api.CodeHostUnreachable, "%s cannot be reached, %s", c.owner.Host, consequence)
}

// requireWhole lets a copy stand in for the host's files only if, when those were last heard of, it had them all and they were at rest.
func (c *workingCopy) requireWhole(ctx context.Context) error {
	switch {
	case c.working():
		return c.whyCutOff(fmt.Sprintf("and %q was in the middle of a turn, so nothing was changed. Try again once that is put right.", c.owner.Title))
	case c.behind(ctx):
		return c.whyCutOff(fmt.Sprintf("and this machine lacks some of the work of %q, so nothing was changed. Try again once that is put right.", c.owner.Title))
	}
	return nil
}

// doubt says why the copy may not be what the agent has, or is empty.
func (c *workingCopy) doubt(ctx context.Context) string {
	switch {
	case !c.cutOff() || c.owner.Moving != nil:
		return ""
	case c.working() || c.behind(ctx):
		return c.whyCutOff("so this lacks the agent's latest work.").Error()
	case c.asleep():
		return ""
	}
	return c.whyCutOff("so this is the agent's work as it was last seen.").Error()
}

func (c *workingCopy) caveats(ctx context.Context) (caveats []string) {
	if doubt := c.doubt(ctx); doubt != "" {
		caveats = append(caveats, doubt)
	}
	for _, skip := range c.LeftOut {
		caveats = append(caveats, fmt.Sprintf("%q is left out, and is still on %s. %s", skip.Path, c.owner.Host, skip.Reason))
	}
	return caveats
}

// Caveats says, a sentence each, how an agent's copy may fall short of its files.
func (k *Keeper) Caveats(ctx context.Context, a api.Agent) []string {
	if c := k.shown(ctx, a); c != nil {
		return c.caveats(ctx)
	}
	return nil
}

// Skipped lists what a diff of an agent's copy leaves out. The path "." stands for work that has not been pulled.
func (k *Keeper) Skipped(ctx context.Context, a api.Agent) []api.Skipped {
	c := k.shown(ctx, a)
	if c == nil {
		return nil
	}
	if c.cutOff() && c.owner.Moving == nil && (c.behind(ctx) || k.opts.Fleet.Current(c.site()) != nil) {
		return append(c.LeftOut, api.Skipped{Root: a.Checkouts[0].Root, Path: ".", Reason: c.doubt(ctx)})
	}
	return c.LeftOut
}

// shown is find for a remark, which is not worth failing for.
func (k *Keeper) shown(ctx context.Context, a api.Agent) *workingCopy {
	if !follows(a) || !hasCopy(a) {
		return nil
	}
	c, err := k.find(ctx, a.ID)
	if err != nil {
		return nil
	}
	return c
}

// Seen returns an agent whose summaries name trees that this machine has. It runs no git.
func (k *Keeper) Seen(ctx context.Context, a api.Agent) (api.Agent, error) {
	if !follows(a) {
		return a, nil
	}
	c, err := k.find(ctx, a.ID)
	if err != nil {
		return a, err
	}
	if c == nil || len(c.Here) != len(a.Checkouts) {
		return a, api.Errorf(api.CodeHostUnreachable, "Its files have not reached this machine from %s.", a.Host)
	}
	a.Checkouts = slices.Clone(a.Checkouts)
	for i, here := range c.Here {
		if changes := &a.Checkouts[i].Changes; changes.Tree != here.Tree || changes.Head != here.Head {
			changes.Tree, changes.Head, changes.Files = here.Tree, here.Head, max(changes.Files, 1)
		}
	}
	return a, nil
}
