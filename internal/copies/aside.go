package copies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// aside is a copy's own changes, kept while the host's files are written over them.
type aside struct {
	// Ref names a snapshot in each repository. Cleanup leaves it alone.
	Ref   string `json:"ref"`
	Roots []kept `json:"roots"`
	// Abandoned says why the changes are not to be put back. The operations that made them are retracted.
	Abandoned *api.Error `json:"abandoned,omitempty"`
}

// kept is one repository's part of an aside.
type kept struct {
	Checkout int          `json:"checkout"`
	Base     carry.Agreed `json:"base"`
	Own      carry.Agreed `json:"own"`
}

func (a *aside) ref(root kept) string { return fmt.Sprintf("%s/%d", a.Ref, root.Checkout) }

// openCopy does not ask for the checkout's base, which may be among what is still to come.
func (c *workingCopy) openCopy(ctx context.Context, checkout int) (*git.Repo, error) {
	one := c.owner.Checkouts[checkout]
	one.Base = ""
	return worktree.OpenCheckout(ctx, one)
}

// pullOver is a pull onto a copy that has changes of its own. They are merged back in, unless the host has refused them.
func (c *workingCopy) pullOver(ctx context.Context, l *link.Link, refusal error) (result carry.Result, retracted, err error) {
	request := c.request()
	request.Force = true
	if request.Saved, err = c.setAside(ctx, refusal); err != nil {
		return result, nil, err
	}
	c.reached("edits set aside")
	result, err = c.opts.Carrier.Pull(ctx, l, request)
	c.reached("pulled over edits")
	ctx = context.WithoutCancel(ctx)
	retracted, failure := c.putBack(ctx)
	if err != nil || failure != nil {
		return result, retracted, errors.Join(failure, err)
	}
	result.Edited, _, err = c.opts.Carrier.Edited(ctx, c.owner)
	return result, retracted, err
}

// setAside saves the copy, and returns its trees by checkout.
func (c *workingCopy) setAside(ctx context.Context, refusal error) (trees []string, err error) {
	_, agreed, err := c.opts.Carrier.Edited(ctx, c.owner)
	if err != nil {
		return nil, err
	}
	saved := &aside{Ref: snapshot.RefPrefix + "set-aside/" + c.owner.ID + "/" + api.NewID()}
	if refusal != nil {
		saved.Abandoned = api.AsError(refusal)
	}
	trees = make([]string, len(c.owner.Checkouts))
	for i, checkout := range c.owner.Checkouts {
		if checkout.NotIsolated || worktree.First(c.owner.Checkouts, i) != i {
			continue
		}
		root := kept{Checkout: i, Base: agreed[i]}
		if root.Own, err = c.snapshot(ctx, i, saved.ref(root)); err != nil {
			return nil, err
		}
		saved.Roots, trees[i] = append(saved.Roots, root), root.Own.Tree
	}
	c.Aside = saved
	return trees, c.save(ctx)
}

func (c *workingCopy) snapshot(ctx context.Context, checkout int, ref string) (own carry.Agreed, err error) {
	repo, err := c.openCopy(ctx, checkout)
	if err == nil {
		err = repo.RequireSettled()
	}
	if err != nil {
		return own, err
	}
	snap, err := snapshot.Save(ctx, repo, ref)
	if err != nil {
		return own, err
	}
	if own.Head, err = repo.Head(ctx); err != nil {
		return own, err
	}
	own.Head.Commit, own.Tree = snap.Head, snap.Tree
	own.Staged, err = repo.Tree(ctx, snap.Index)
	return own, err
}

// putBack merges what was set aside into the copy. It needs no link, and can be repeated after a crash.
func (c *workingCopy) putBack(ctx context.Context) (retracted, err error) {
	if c.Aside == nil {
		return nil, nil
	}
	if !c.exists() {
		return nil, c.closeAside(ctx, "The agent's copy was deleted while it held changes of yours.")
	}
	owes, err := c.owes(ctx)
	if err != nil {
		return nil, err
	}
	m := &merging{workingCopy: c, whole: owes}
	switch err := m.run(ctx); {
	case errors.Is(err, errAbandoned):
		return c.abandon(ctx, m.clashes)
	case err != nil:
		return nil, err
	}
	c.reached("edits put back")
	if len(m.clashes) == 0 {
		return nil, c.closeAside(ctx, "")
	}
	return nil, c.closeAside(ctx, fmt.Sprintf("You changed %s in the agent's copy, and so did the agent on %s. The agent's version was kept.", strings.Join(m.clashes, " and "), c.owner.Host))
}

// abandon leaves the copy as the host has it, and takes back all else that the operations did.
func (c *workingCopy) abandon(ctx context.Context, clashes []string) (retracted, err error) {
	if c.Aside.Abandoned == nil { // stored first, since half of an operation must never pass for the user's edits
		c.Aside.Abandoned = api.Errorf(api.CodeConflict, "The agent has changed %s there since.", strings.Join(clashes, " and "))
		if err := c.save(ctx); err != nil {
			return nil, err
		}
	}
	var summaries []string
	if c.Owed != nil {
		if summaries, err = c.opts.Operations.Retract(ctx, *c.Owed, topsOf(c.owner)); err != nil {
			return nil, err
		}
	}
	c.reached("operations retracted")
	why := *c.Aside.Abandoned
	what := "What was done to the agent's copy"
	if slices.Reverse(summaries); len(summaries) > 0 {
		what = strings.Join(summaries, "; ")
	}
	why.Message = fmt.Sprintf("%s could not be carried out on %s, and was taken back. %s", what, c.owner.Host, why.Message)
	c.Owed = nil
	return &why, c.closeAside(ctx, why.Message)
}

// closeAside drops the snapshots, unless there is a notice. That then says where they are.
func (c *workingCopy) closeAside(ctx context.Context, notice string) error {
	saved := c.Aside
	c.Aside = nil
	if notice != "" {
		for _, root := range saved.Roots {
			notice += fmt.Sprintf(" The copy of %s is saved as it was: `git restore --source=%s -- FILE` brings a file back.", c.owner.Checkouts[root.Checkout].Root, saved.ref(root))
		}
		return c.opts.Agents.Tell(ctx, c.owner.ID, notice, "", c.put)
	}
	if err := c.save(ctx); err != nil {
		return err
	}
	for _, root := range saved.Roots {
		if repo, err := c.openCopy(ctx, root.Checkout); err == nil {
			_ = repo.Command("update-ref", "-d", saved.ref(root)).Run(ctx) // one that stays only takes up room
		}
	}
	return nil
}
