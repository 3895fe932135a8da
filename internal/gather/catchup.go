package gather

import (
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// CaughtUp reports a catch-up.
type CaughtUp struct {
	Operation *api.Operation // nil if nothing was changed
	Conflicts []api.FileRef
	// Prompt, if set, must now be sent to the subagent: its files hold conflicts.
	Prompt string
}

// catchUp is a catch-up being worked out under the operation's lock.
type catchUp struct {
	*family
	draft     *oplog.Draft
	bases     []oplog.Base
	task      integrate.Task
	conflicts []api.FileRef
	written   []string
	do, undo  oplog.AgentChange
}

// CatchUp brings the parent's newer files into a subagent's worktrees, and measures its changes from those. Conflicts
// are laid out there for it to resolve. While any remain, CatchUp changes nothing and reports them again.
func (g *Gatherer) CatchUp(ctx context.Context, id string) (result CaughtUp, err error) {
	f, err := g.open(ctx, id)
	if err != nil {
		return result, err
	}
	spec := oplog.Spec{Kind: api.OperationMerge, Summary: fmt.Sprintf("Update %q from its parent", f.child.Title), Agent: f.child.ID}
	for _, l := range f.links {
		spec.Writes, spec.Reads = append(spec.Writes, l.child.Repo), append(spec.Reads, l.parent.Repo.Top)
	}
	c := &catchUp{family: f}
	result.Operation, err = g.opts.Operations.Run(ctx, spec, func(d *oplog.Draft) error {
		c.draft = d
		if err := g.reread(ctx, f); err != nil {
			return err
		}
		if err := c.findBases(ctx, g.opts.Operations); err != nil || len(c.conflicts) > 0 {
			return err
		}
		return c.plan(ctx)
	})
	if err != nil {
		return CaughtUp{}, err
	}
	if result.Operation != nil {
		g.refresh(ctx, f.parent.ID) // or the forecast would take its files on record for a step back
		g.refresh(ctx, f.child.ID)
	}
	if result.Conflicts = c.conflicts; len(c.conflicts) > 0 {
		result.Prompt = c.task.Prompt(f.child.ID,
			"The newer files of your parent agent were brought into your worktree, and they conflict with your changes. Below, the user's side is your parent's.")
	}
	return result, nil
}

// findBases also finds the conflicts that remain from an earlier catch-up.
func (c *catchUp) findBases(ctx context.Context, log *oplog.Log) error {
	for i, l := range c.links {
		base, err := MergeBase(ctx, log, c.child.ID, l.child.Checkout, l.child.Repo)
		if err != nil {
			return err
		}
		left, err := integrate.Unresolved(ctx, c.child, l.child, base.Tree, c.draft.Checkouts[i].Snapshot.Tree, &c.task)
		if err != nil {
			return err
		}
		c.bases, c.conflicts = append(c.bases, base), append(c.conflicts, c.refs(l, left)...)
	}
	return nil
}

func (c *catchUp) plan(ctx context.Context) error {
	c.do = oplog.AgentChange{Agent: c.child.ID, Origins: map[string]oplog.Origin{}, Notice: fmt.Sprintf("Caught up with %q.", c.parent.Title)}
	c.undo = oplog.AgentChange{Origins: map[string]oplog.Origin{}, Notice: fmt.Sprintf("Catching up with %q was undone.", c.parent.Title)}
	for i, l := range c.links {
		if err := c.planLink(ctx, l, c.bases[i], c.draft.Checkouts[i]); err != nil {
			return err
		}
	}
	if len(c.written) > 0 {
		brought := "The newer files of your parent agent were brought into your worktree."
		if len(c.conflicts) > 0 { // unlike the prompt, this is stored with the operation, so no crash comes between them
			brought += " That left conflicts in your files."
		}
		c.do.Briefing = oplog.Briefing(brought, c.written)
		c.undo.Briefing = oplog.Briefing("The user took the newer files of your parent agent out of your worktree again.", c.written)
	}
	if len(c.do.Origins) > 0 {
		c.draft.ChangeAgent(c.do, c.undo)
	}
	return nil
}

func (c *catchUp) planLink(ctx context.Context, l link, base oplog.Base, target *oplog.Checkout) error {
	target.Root = l.child.Root
	if err := l.parent.Repo.RequireSettled(); err != nil { // its files may hold git's own markers
		return err
	}
	parents, err := snapshot.Take(ctx, l.parent.Repo)
	if err != nil || parents.Tree == base.Tree {
		return err
	}
	crossing, err := integrate.Cross(ctx, l.parent, parents, l.child.Repo, target.Snapshot, base.Tree)
	if err != nil || crossing.Source == crossing.Base {
		return err
	}
	merged, err := integrate.MergeParent(ctx, c.child, l.child, crossing.Base, crossing.Source, crossing.Target)
	if err != nil {
		return err
	}
	files, _, err := merged.HandOver(ctx, &c.task)
	if err != nil {
		return err
	}
	if err := target.WriteTree(ctx, crossing.Target, files); err != nil {
		return err
	}
	changes, err := l.child.Repo.Changes(ctx, crossing.Target, files)
	if err != nil {
		return err
	}
	for _, change := range changes {
		c.written = append(c.written, review.AgentsName(c.child, l.child.Repo.Abs(change.Path)))
	}
	c.conflicts = append(c.conflicts, c.refs(l, merged.Paths())...)
	return c.moveBases(ctx, l, base, crossing.Source, target)
}

// moveBases makes the parent's files both the merge base and the base of each of the subagent's roots in the repository.
func (c *catchUp) moveBases(ctx context.Context, l link, base oplog.Base, parents string, target *oplog.Checkout) (err error) {
	origin := oplog.Origin{Start: l.child.Start}
	if origin.Start == "" {
		origin.Start = l.child.Base
	}
	if origin.Base, err = l.child.Repo.CommitTree(ctx, parents, "Spinney: the parent's files", origin.Start); err != nil {
		return err
	}
	first := c.indexOf(l)
	for i, checkout := range c.child.Checkouts {
		if !checkout.NotIsolated && worktree.First(c.child.Checkouts, i) == first {
			c.do.Origins[checkout.Root], c.undo.Origins[checkout.Root] = origin, oplog.Origin{Base: checkout.Base, Start: checkout.Start}
			target.KeepFolder(checkout.Here().Path)
		}
	}
	target.MoveBase(baseKey(l.child.Root), base, oplog.Base{Tree: parents, Fork: origin.Base})
	return l.child.Repo.SetRef(ctx, fmt.Sprintf("%sagents/%s/%d/updates/%s", snapshot.RefPrefix, c.child.ID, first, c.draft.ID()), origin.Base)
}
