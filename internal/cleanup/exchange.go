package cleanup

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
)

// Exchange discards some agents and restores others in one operation, all or none. Agents are named by their whole IDs.
type Exchange struct {
	Discard []string `json:"discard,omitempty"`
	Restore []string `json:"restore,omitempty"`
	// Pick gains the mark of a picked candidate, and Unpick loses it. Either may be empty.
	Pick   string `json:"pick,omitempty"`
	Unpick string `json:"unpick,omitempty"`
}

// Opposite returns the exchange that undoes this one.
func (e Exchange) Opposite() Exchange {
	return Exchange{Discard: e.Restore, Restore: e.Discard, Pick: e.Unpick, Unpick: e.Pick}
}

// mark returns the change to an agent's mark, or nil.
func (e Exchange) mark(id string) *bool {
	if e.Pick == e.Unpick || (id != e.Pick && id != e.Unpick) {
		return nil
	}
	return new(id == e.Pick)
}

// exchangeRecord is what an exchange remembers: what it did, and what each discard needs for its restore.
type exchangeRecord struct {
	Exchange Exchange          `json:"exchange"`
	Discards map[string]record `json:"discards"`
}

// Exchanged returns what an exchange did, which leaves out the agents that were already as it wanted them.
func (c *Cleaner) Exchanged(ctx context.Context, operation string) (Exchange, error) {
	var rec exchangeRecord
	err := c.Operations.Details(ctx, operation, &rec)
	return rec.Exchange, err
}

// Exchange runs an exchange as the operation that spec names. If it would change nothing, there is no operation.
func (c *Cleaner) Exchange(ctx context.Context, spec oplog.Spec, wanted Exchange) (op *api.Operation, err error) {
	recalled, err := c.recallAll(ctx, wanted.Discard...)
	if err != nil {
		return nil, err
	}
	// In one order, two exchanges cannot wait for each other.
	ids := slices.Sorted(slices.Values(slices.Concat(wanted.Discard, wanted.Restore)))
	err = c.withAll(ctx, ids, map[string]api.Agent{}, func(agents map[string]api.Agent) error {
		x := &exchanging{Cleaner: c, spec: spec, recalled: recalled, done: Exchange{Pick: wanted.Pick, Unpick: wanted.Unpick}}
		for _, id := range wanted.Discard {
			if err := x.addDiscard(ctx, agents[id]); err != nil {
				return err
			}
		}
		for _, id := range wanted.Restore {
			if err := x.addRestore(ctx, agents[id]); err != nil {
				return err
			}
		}
		op, err = x.run(ctx)
		return err
	})
	c.clearHosts(ctx, recalled, op)
	return op, err
}

func (c *Cleaner) withAll(ctx context.Context, ids []string, held map[string]api.Agent, do func(map[string]api.Agent) error) error {
	if len(ids) == 0 {
		return do(held)
	}
	return c.with(ctx, ids[0], func(agent api.Agent) error {
		held[agent.ID] = agent
		return c.withAll(ctx, ids[1:], held, do)
	})
}

// exchanging is one exchange being planned.
type exchanging struct {
	*Cleaner
	spec     oplog.Spec
	done     Exchange
	recalled recall
	discards []*discarding
	restores []*restoring
	trees    [][]*tree // of each restore
}

func (x *exchanging) cover(trees []*tree) {
	x.spec.Holds, x.spec.Locks = append(x.spec.Holds, topsOf(trees)...), append(x.spec.Locks, mainsOf(trees)...)
}

// addDiscard only checks, so that one refusal comes before any agent is stopped.
func (x *exchanging) addDiscard(ctx context.Context, agent api.Agent) error {
	if agent.Discarded != nil {
		return nil
	}
	d := &discarding{Cleaner: x.Cleaner, agent: agent, why: origin{recalled: x.recalled}, picked: x.done.mark(agent.ID), rec: record{Share: "-" + agent.ID}}
	if err := d.check(ctx); err != nil {
		return err
	}
	x.discards, x.done.Discard = append(x.discards, d), append(x.done.Discard, agent.ID)
	x.cover(d.trees)
	return nil
}

func (x *exchanging) addRestore(ctx context.Context, agent api.Agent) error {
	if agent.Discarded == nil {
		return nil
	}
	r, trees, err := x.beginRestore(ctx, agent)
	if err != nil {
		return err
	}
	r.share, r.picked = "-"+agent.ID, x.done.mark(agent.ID)
	x.restores, x.trees, x.done.Restore = append(x.restores, r), append(x.trees, trees), append(x.done.Restore, agent.ID)
	x.cover(trees)
	return nil
}

func (x *exchanging) run(ctx context.Context) (*api.Operation, error) {
	var warnings []string
	for _, d := range x.discards {
		more, err := d.windDown(ctx)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, more...)
		_, _ = x.Agents.Refresh(ctx, d.agent.ID) // it is compared by what was last seen of it; one that cannot be read is still discarded
	}
	op, err := x.Operations.Run(ctx, x.spec, func(draft *oplog.Draft) error {
		for _, warning := range warnings {
			draft.Warn("%s", warning)
		}
		return x.plan(ctx, draft)
	})
	if !api.HasCode(err, api.CodeNeedsRepair) { // else it may yet be finished
		x.tidy(context.WithoutCancel(ctx), err)
	}
	return op, err
}

func (x *exchanging) plan(ctx context.Context, draft *oplog.Draft) error {
	rec := exchangeRecord{Exchange: x.done, Discards: map[string]record{}}
	for _, d := range x.discards {
		d.draft = draft
		if err := d.plan(ctx); err != nil {
			return err
		}
		rec.Discards[d.agent.ID] = d.rec
	}
	for i, r := range x.restores {
		if r.draft = draft; i > 0 { // so that two do not take one free name
			earlier := x.restores[i-1]
			r.branches, r.entries, r.folders = earlier.branches, earlier.entries, slices.Concat(earlier.folders, []string{earlier.dest})
		}
		if err := r.plan(ctx, x.trees[i]); err != nil {
			return err
		}
	}
	for _, id := range []string{x.done.Pick, x.done.Unpick} {
		if mark := x.done.mark(id); id != "" && mark != nil && !slices.Contains(slices.Concat(x.done.Discard, x.done.Restore), id) {
			draft.ChangeAgent(oplog.AgentChange{Agent: id, Picked: mark}, oplog.AgentChange{})
		}
	}
	return draft.Remember(rec)
}

func (x *exchanging) tidy(ctx context.Context, failure error) {
	for i, r := range x.restores {
		_ = removeAll(r.scratch) // the next cleanup sees to what is left of these
		if failure == nil {
			r.tidy(x.trees[i])
			_, _ = x.Agents.Refresh(ctx, r.agent.ID) // only the sidebar's counts depend on it
		}
	}
	for _, d := range x.discards {
		if failure != nil {
			d.dropSaved(ctx)
		}
	}
}
