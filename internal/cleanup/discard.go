package cleanup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/oplog"
)

const maxUnsaved = 20

// Discard stops an agent, saves its work and moves its worktrees to the trash, all or none.
// If they are there already, there is no operation.
func (c *Cleaner) Discard(ctx context.Context, id string) (op *api.Operation, err error) {
	recalled, err := c.recallAll(ctx, id)
	if err != nil {
		return nil, err
	}
	err = c.with(ctx, id, func(agent api.Agent) error {
		if agent.Discarded == nil {
			op, err = c.discard(ctx, agent, origin{recalled: recalled})
		}
		return err
	})
	c.clearHosts(ctx, recalled, op)
	return op, err
}

// UndoRestore discards the agent again, with whatever it has done since.
func (c *Cleaner) UndoRestore(ctx context.Context, target api.Operation) (op *api.Operation, err error) {
	recalled, err := c.recallAll(ctx, target.Agent)
	if err != nil {
		return nil, err
	}
	err = c.with(ctx, target.Agent, func(agent api.Agent) error {
		if agent.Discarded != nil {
			return api.Errorf(api.CodeRefused, "The agent %q has been discarded again since, so there is nothing to undo.", agent.Title)
		}
		op, err = c.discard(ctx, agent, origin{undoes: target.ID, recalled: recalled})
		return err
	})
	c.clearHosts(ctx, recalled, op)
	return op, err
}

// discarding is one discard being planned.
type discarding struct {
	*Cleaner
	*site
	agent api.Agent
	why   origin
	draft *oplog.Draft
	rec   record
	// unsaved names what no snapshot holds.
	unsaved []string
	// picked, if set, changes its mark as a picked candidate.
	picked *bool
}

func (c *Cleaner) discard(ctx context.Context, agent api.Agent, why origin) (*api.Operation, error) {
	d := &discarding{Cleaner: c, agent: agent, why: why}
	if err := d.check(ctx); err != nil {
		return nil, err
	}
	if why.automatic {
		if lodgers, err := d.findLodgers(ctx); err != nil {
			return nil, err
		} else if len(lodgers) > 0 {
			return nil, api.Errorf(api.CodeRefused, "It holds %s, a worktree that Spinney did not make.", lodgers[0].Dir)
		}
	}
	warnings, err := d.windDown(ctx)
	if err != nil {
		return nil, err
	}
	spec := oplog.Spec{
		Kind: api.OperationDiscard, Summary: fmt.Sprintf("Discard %q", agent.Title), Agent: agent.ID,
		Holds: topsOf(d.trees), Locks: mainsOf(d.trees), Undoes: why.undoes, Automatic: why.automatic,
	}
	if why.automatic {
		spec.Summary = fmt.Sprintf("Clean up %q", agent.Title)
	}
	op, err := c.Operations.Run(ctx, spec, func(draft *oplog.Draft) error {
		d.draft = draft
		for _, warning := range warnings {
			draft.Warn("%s", warning)
		}
		return d.plan(ctx)
	})
	if err != nil && !api.HasCode(err, api.CodeNeedsRepair) { // else it may yet be finished
		d.dropSaved(context.WithoutCancel(ctx))
	}
	return op, err
}

// check reads the agent and the disk afresh, and refuses what must not be discarded.
func (d *discarding) check(ctx context.Context) error {
	agents, err := d.allAgents(ctx)
	if err != nil {
		return err
	}
	now := agents[slices.IndexFunc(agents, func(a api.Agent) bool { return a.ID == d.agent.ID })]
	if err := requireDiscardable(now); err != nil {
		return err
	}
	switch {
	case now.Host != api.HostLocal:
		return api.Errorf(api.CodeBusy, "The agent has just moved to %s, so nothing was changed. Try again.", now.Host)
	case d.why.automatic && (spared(now) || now.Turns != d.agent.Turns || d.inUse(now.ID) || d.Agents.TerminalInUse(now.ID)):
		return api.Errorf(api.CodeBusy, "It is in use.")
	}
	found, err := d.locate(ctx, now, agents)
	if err != nil {
		return err
	}
	if d.site != nil && !slices.Equal(topsOf(found.trees), topsOf(d.trees)) {
		return api.Errorf(api.CodeBusy, "The agent has just moved, so nothing was changed. Try again.")
	}
	d.agent, d.site = now, found
	for _, other := range agents {
		inside := slices.ContainsFunc(other.Checkouts, func(c api.Checkout) bool { return lexical.Within(d.folder, c.Root) })
		if inside && d.present && !other.Archived && other.Discarded == nil {
			return api.Errorf(api.CodeRefused, "The agent %q was started in %s, so nothing was changed. Archive that agent first.", other.Title, d.folder)
		}
	}
	if d.why.automatic {
		return d.requireIdle(ctx, d.site)
	}
	return nil
}

func requireDiscardable(a api.Agent) error {
	switch {
	case a.Moving != nil:
		return api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Wait for that or call it off, and try again.", a.Title, a.Moving.To)
	case a.Shares():
		return agent.RequireOwnCheckouts(a)
	case a.Promotion != nil:
		return api.Errorf(api.CodeRefused, "The agent %q is promoted, so nothing was changed. Run `spinney demote %s` first.", a.Title, a.ID)
	case !slices.ContainsFunc(a.Checkouts, isWorktree):
		return api.Errorf(api.CodeRefused,
			"The agent %q works in your main checkout, so it has no worktree to discard. To take its changes back, run `spinney rewind %s 0`.", a.Title, a.ID)
	}
	return nil
}

// windDown ends all that runs in the worktrees, so that nothing writes to them once they are saved.
func (d *discarding) windDown(ctx context.Context) (warnings []string, err error) {
	if !d.why.automatic {
		if _, err := d.Agents.Stop(ctx, d.agent.ID); err != nil {
			return nil, err
		}
	}
	if err := d.Agents.EndProcesses(ctx, d.agent.ID); err != nil {
		return nil, err
	}
	if d.whole() {
		d.rec.TornDown, warnings = d.Agents.Teardown(ctx, d.agent)
	}
	return append(warnings, d.why.recalled.warnings(d.agent.ID)...), nil
}

func (d *discarding) plan(ctx context.Context) error {
	if err := d.check(ctx); err != nil {
		return err
	}
	if d.agent.InTurn() {
		return api.Errorf(api.CodeBusy, "The agent has just been given another turn, so nothing was changed. Try again.")
	}
	d.rec.Folder, d.rec.SavedAt = d.folder, time.Now()
	for _, t := range d.trees {
		if err := d.save(ctx, t); err != nil {
			return err
		}
	}
	switch {
	case d.present:
		if err := d.findUnsaved(ctx); err != nil {
			return err
		}
		if err := d.lockLodgers(ctx); err != nil {
			return err
		}
		if err := os.MkdirAll(d.trashDir(), 0o700); err != nil {
			return err
		}
		d.rec.Trash = filepath.Join(d.trashDir(), d.draft.ID()+d.rec.Share)
		d.draft.Rename(d.folder, d.rec.trashedFolder())
		d.draft.Touched("Moved %s to the trash, at %s.", d.folder, d.rec.trashedFolder())
	case d.stranger != "":
		d.draft.Warn("%s was left alone, because it is now %s.", d.folder, d.stranger)
	default:
		d.draft.Warn("%s was already missing. What Spinney last saw of it is saved.", d.folder)
	}
	discarded := d.describe()
	checkouts := slices.Clone(d.agent.Checkouts)
	for i := range checkouts {
		checkouts[i].Changes.Error = nil
	}
	d.draft.ChangeAgent(oplog.AgentChange{
		Agent: d.agent.ID, Placement: &oplog.Placement{Checkouts: checkouts, Discarded: discarded}, Notice: notice(discarded), Picked: d.picked,
	}, oplog.AgentChange{})
	return d.draft.Remember(d.rec)
}

func (d *discarding) describe() *api.Discarded {
	discarded := &api.Discarded{Operation: d.draft.ID(), At: time.Now().UTC(), Automatic: d.why.automatic}
	slices.Sort(d.unsaved)
	d.unsaved = slices.Compact(d.unsaved)
	switch {
	case len(d.unsaved) > 0:
		discarded.Unsaved = d.unsaved[:min(len(d.unsaved), maxUnsaved)]
		d.draft.Warn("The trash stays until you empty it, because no snapshot holds: %s.", strings.Join(discarded.Unsaved, "; "))
	case d.present:
		current, _ := d.Settings() // the last good ones will do
		discarded.TrashUntil = new(discarded.At.Add(current.TrashRetention()))
		d.draft.Touched("Its ignored files stay there until %s.", discarded.TrashUntil.Local().Format("2 January 2006"))
	default:
		discarded.TrashEmptied = true
	}
	return discarded
}

func notice(discarded *api.Discarded) string {
	if discarded.Automatic {
		return "Cleanup saved this agent's work and removed its worktree, to keep within worktreeMaxCount. It comes back when it is next needed."
	}
	return "This agent's work was saved, and its worktree moved to the trash."
}

// dropSaved takes back what a discard that failed had saved. Whatever it misses expires later.
func (d *discarding) dropSaved(ctx context.Context) {
	for i, s := range d.rec.Worktrees {
		if s.Ref != "" {
			_ = d.trees[i].main.Command("update-ref", "-d", s.Ref).Run(ctx)
		}
		if s.Copies != "" {
			_ = os.Remove(s.Copies)
		}
	}
}
