package copies

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// attempts allows for files that change at either end while they are being compared.
const attempts = 4

// sending says what becomes of the user's own edits in a copy. What an operation wrote is always sent.
type sending int

const (
	// whenIdle leaves them in the copy during a turn, or if the host refuses them.
	whenIdle sending = iota
	// always fails if they cannot be sent.
	always
)

// exchange brings the copy and the host's checkouts together. It returns why, if operations were retracted on the way.
func (c *workingCopy) exchange(ctx context.Context, l *link.Link, send sending) (retracted, err error) {
	defer func() {
		if ctx.Err() == nil {
			c.setProblem(c.owner.ID, err)
		}
	}()
	for range attempts {
		var now error
		now, err = c.exchangeOnce(ctx, l, send)
		if retracted = errors.Join(retracted, now); !api.HasCode(err, api.CodeChangedMeanwhile) {
			break
		}
	}
	return retracted, err
}

func (c *workingCopy) exchangeOnce(ctx context.Context, l *link.Link, send sending) (retracted, err error) {
	if retracted, err = c.putBack(ctx); err != nil {
		return retracted, err
	}
	result, lost, err := c.pull(ctx, l)
	if retracted = errors.Join(retracted, lost); err != nil {
		return retracted, err
	}
	if c.Owed != nil || result.Edited && (send == always || !c.working()) {
		if result, lost, err = c.push(ctx, l, result, send); err != nil {
			return retracted, err
		}
	}
	return errors.Join(retracted, lost), c.note(ctx, l, result)
}

func (c *workingCopy) request() carry.Request {
	request := carry.Request{Agent: c.owner}
	for _, sharer := range c.sharers {
		request.With = append(request.With, sharer.ID)
	}
	return request
}

// pull leaves the copy with all that the host has, and any changes of its own on top.
func (c *workingCopy) pull(ctx context.Context, l *link.Link) (result carry.Result, retracted, err error) {
	existed := c.exists()
	result, err = c.opts.Carrier.Pull(ctx, l, c.request())
	if api.HasCode(err, api.CodeChangedMeanwhile) {
		return c.pullOver(ctx, l, nil)
	}
	if err == nil {
		err = c.place(ctx, result.Here)
	}
	if err == nil && !existed && c.Owed != nil { // what was written went with the folder
		_, err = c.opts.Operations.Retract(ctx, *c.Owed, topsOf(c.owner))
	}
	return result, nil, err
}

// push sends what was changed in the copy. An operation that the host cannot take is retracted, since nothing else can go there before it.
func (c *workingCopy) push(ctx context.Context, l *link.Link, pulled carry.Result, send sending) (result carry.Result, retracted, err error) {
	c.reached("about to push")
	result, err = c.opts.Carrier.Push(ctx, l, c.request())
	if err == nil {
		c.reached("pushed")
		c.Owed = nil
		result.InProgress, result.Skipped = pulled.InProgress, pulled.Skipped // a push gives this end's
		result.Warnings = slices.Concat(pulled.Warnings, result.Warnings)
		return result, nil, nil
	}
	if !isRefusal(ctx, err) {
		return pulled, nil, err
	}
	if owes, failure := c.owes(ctx); failure != nil {
		return pulled, nil, failure
	} else if owes && pulled.Edited {
		return c.pullOver(ctx, l, err)
	}
	if c.Owed = nil; send == always && pulled.Edited {
		return pulled, nil, err
	}
	if !api.HasCode(err, api.CodeBusy) && pulled.Edited {
		pulled.Warnings = append(pulled.Warnings, "Your edits in the agent's copy could not be sent to "+c.owner.Host+", and are still there. "+err.Error())
	}
	return pulled, nil, nil
}

// isRefusal tells an answer that stands from a failure that another try may not meet, and that may have come after the files were written.
func isRefusal(ctx context.Context, err error) bool {
	passing := []api.Code{api.CodeChangedMeanwhile, api.CodeUnavailable, api.CodeInterrupted}
	return ctx.Err() == nil && !link.Lost(err) && !slices.Contains(passing, api.AsError(err).Code)
}

// owes reports whether an operation has written the copy, and the host has yet to get that.
func (c *workingCopy) owes(ctx context.Context) (bool, error) {
	if c.Owed == nil {
		return false, nil
	}
	return c.opts.Operations.Wrote(ctx, *c.Owed, topsOf(c.owner))
}

// place gives the agents a copy that has just been made.
func (c *workingCopy) place(ctx context.Context, here []api.Checkout) error {
	for _, worker := range c.workers() {
		checkouts, changed := withCopies(worker.Checkouts, here)
		if !changed {
			continue
		}
		if worker.ID == c.owner.ID {
			c.owner.Checkouts = checkouts
		}
		_, err := c.opts.Agents.Amend(context.WithoutCancel(ctx), worker.ID, func(a *api.Agent) error {
			if follows(*a) {
				a.Checkouts, _ = withCopies(a.Checkouts, here)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func withCopies(checkouts, here []api.Checkout) (placed []api.Checkout, changed bool) {
	placed = slices.Clone(checkouts)
	for i, c := range placed {
		at := slices.IndexFunc(here, func(made api.Checkout) bool { return made.Root == c.Root })
		if at >= 0 && !c.NotIsolated && c.Copy != here[at].Path {
			placed[i].Copy, changed = here[at].Path, true
		}
	}
	return placed, changed
}

// note records an exchange, and has the host look again at files that it does not know to have changed.
func (c *workingCopy) note(ctx context.Context, l *link.Link, result carry.Result) (err error) {
	c.News, c.Reported, c.InProgress, c.LeftOut = c.news(), c.reported(), result.InProgress, result.Skipped
	here := make([]version, len(result.Trees))
	for i, tree := range result.Trees {
		here[i] = version{Tree: tree, Head: result.Heads[i]}
	}
	if result.Edited {
		if here, err = c.versions(ctx); err != nil {
			return err
		}
	} else if !c.working() && !slices.Equal(here, c.Reported) {
		c.refreshed = refreshThere(ctx, l, c.owner.ID) == nil // only the sidebar's counts and the checks' marks depend on it
	}
	defer c.show(here)()
	fresh := slices.DeleteFunc(slices.Clone(result.Warnings), func(warning string) bool { return slices.Contains(c.Warned, warning) })
	if len(fresh) == 0 {
		return c.save(ctx)
	}
	c.Warned = result.Warnings
	return c.opts.Agents.Tell(context.WithoutCancel(ctx), c.owner.ID, strings.Join(fresh, " "), "", c.put)
}

// show sets what the copy holds. Call announce once that is saved.
func (c *workingCopy) show(here []version) (announce func()) {
	changed := !slices.Equal(c.Here, here)
	c.Here = here
	return func() {
		for _, fn := range c.onChange {
			if changed {
				fn()
			}
		}
	}
}

// noteAlone records what an operation has written while the host cannot be reached.
func (c *workingCopy) noteAlone(ctx context.Context) error {
	here, err := c.versions(ctx)
	if err != nil {
		return err
	}
	defer c.show(here)()
	return c.save(ctx)
}

// versions reads the copy.
func (c *workingCopy) versions(ctx context.Context) ([]version, error) {
	here := make([]version, len(c.owner.Checkouts))
	for i, checkout := range c.owner.Checkouts {
		if first := worktree.First(c.owner.Checkouts, i); first != i || checkout.NotIsolated {
			here[i] = here[first]
			continue
		}
		repo, err := c.openCopy(ctx, i)
		if err != nil {
			return nil, err
		}
		now, err := snapshot.Take(ctx, repo)
		if err != nil {
			return nil, err
		}
		here[i] = version{Tree: now.Tree, Head: now.Head}
	}
	return here, nil
}
