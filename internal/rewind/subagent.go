package rewind

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// takeBackCatchUps gives a subagent the base that it had at the checkpoint, and reports whether it could. The parent's newer
// files then leave its base as they leave its worktree. Otherwise the next merge would overwrite them where the two clash.
func (c *checkout) takeBackCatchUps(ctx context.Context, baseThen string) (bool, error) {
	updated := slices.ContainsFunc(c.plan.history.events, func(e event) bool { return e.kind == api.OperationUpdate })
	if c.plan.agent.Parent == nil || !c.plan.agent.OwnsWorktrees() || c.Kind != api.CheckoutWorktree || updated { // an update's commits stay
		return false, nil
	}
	if found, err := c.Repo.Resolve(ctx, baseThen+"^{commit}"); err != nil || found == "" {
		return false, err
	}
	c.origin = &oplog.Origin{Base: baseThen}
	if start := cmp.Or(c.Start, c.Base); start != baseThen {
		c.origin.Start = start
	}
	return true, nil
}

// origins returns, by root, the bases that the rewind gives the agent, and those that its undo gives back.
func (p *plan) origins() (do, undo map[string]oplog.Origin) {
	do, undo = map[string]oplog.Origin{}, map[string]oplog.Origin{}
	for i, root := range p.agent.Checkouts {
		first := p.agent.Checkouts[worktree.First(p.agent.Checkouts, i)]
		for _, c := range p.checkouts {
			if c.origin != nil && c.Root == first.Root {
				do[root.Root], undo[root.Root] = *c.origin, oplog.Origin{Base: root.Base, Start: root.Start}
			}
		}
	}
	return do, undo
}
