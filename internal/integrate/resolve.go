package integrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Resolve hands an apply's conflicts to the agent, and returns the prompt that asks it to settle them.
//
// Text conflicts are written into its worktree with markers. For any other kind, its files stay and the user's are
// copied into a folder beside them. The apply base of those paths becomes the user's version, so the next apply
// takes the agent's answer; it refuses while a marker or that folder remains. If they do already, Resolve only asks again, with no operation.
func Resolve(ctx context.Context, log *oplog.Log, agents Agents, a api.Agent) (op *api.Operation, prompt string, err error) {
	checkouts, err := openWorktrees(ctx, agents, a)
	if err != nil {
		return nil, "", err
	}
	spec := oplog.Spec{Kind: api.OperationResolve, Summary: fmt.Sprintf("Hand conflicts to %q", a.Title), Agent: a.ID}
	for _, c := range checkouts {
		spec.Writes = append(spec.Writes, c.Repo)
	}
	var tasks Task
	op, err = log.Run(ctx, spec, func(d *oplog.Draft) error {
		if err := RequirePlace(ctx, agents, a, checkouts); err != nil {
			return err
		}
		for i, c := range checkouts {
			if err := planResolve(ctx, log, a, c, d.Checkouts[i], &tasks); err != nil {
				return err
			}
		}
		return d.Remember(tasks.handed)
	})
	if err != nil {
		return nil, "", err
	}
	if len(tasks.marked)+len(tasks.folders) == 0 {
		return nil, "", api.Errorf(api.CodeRefused, "The agent's changes do not conflict with yours, so there is nothing to resolve. Apply them.")
	}
	return op, tasks.Prompt(a.ID, "Your changes conflict with the user's."), nil
}

func planResolve(ctx context.Context, log *oplog.Log, a api.Agent, c worktree.Opened, target *oplog.Checkout, tasks *Task) error {
	user, err := takeSettled(ctx, c.Main)
	if err != nil {
		return err
	}
	m, err := newMerge(ctx, log, a, c, user, target.Snapshot)
	if left, ok := asUnresolved(err); ok {
		tasks.add(c, left.marked, left.folder)
		return nil
	}
	if err == nil {
		err = m.run(ctx)
	}
	if err != nil || len(m.result.Conflicts) == 0 {
		return err
	}
	h, err := m.handOver(ctx)
	if err != nil {
		return err
	}
	withMarkers, err := c.Repo.EditTree(ctx, target.Snapshot.Tree, h.written)
	if err != nil {
		return err
	}
	if err := target.WriteTree(ctx, target.Snapshot.Tree, withMarkers); err != nil {
		return err
	}
	if err := m.setAside(target, h); err != nil {
		return err
	}
	next, err := m.advance(ctx, h)
	if err != nil {
		return err
	}
	target.Root = c.Root
	target.MoveBase(c.Root, m.base, next)
	tasks.add(c, h.marked, len(h.aside) > 0)
	handed := handedPaths{Root: c.Root, Base: m.base.Tree}
	for _, path := range h.paths() {
		handed.Paths = append(handed.Paths, oplog.Name(path))
	}
	tasks.handed = append(tasks.handed, handed)
	return nil
}

// setAside copies the user's side of each conflict that markers cannot show, and lists them.
func (m *merge) setAside(target *oplog.Checkout, h *handover) error {
	if len(h.aside) == 0 {
		return nil
	}
	for _, path := range h.aside {
		if entry := h.ours[path]; entry.Exists() && entry.Mode != git.ModeSubmodule {
			if err := target.CopyFile(h.copyOf(path), m.Main, path); err != nil {
				return err
			}
		}
	}
	return target.CreateFile(h.notesFile(), h.notes())
}

// advance returns the base in which the handed-over paths are the user's, having checked that it leaves no conflict.
func (m *merge) advance(ctx context.Context, h *handover) (next oplog.Base, err error) {
	next = oplog.Base{Fork: m.base.Fork, Contested: slices.Clone(m.base.Contested)}
	users := map[string]git.Entry{}
	for _, path := range h.paths() {
		users[path] = h.ours[path]
	}
	// The agent could keep its own version, or go back to its last commit's.
	committed, err := m.Main.Entries(ctx, cmp.Or(m.agentHead, m.Base))
	if err != nil {
		return next, err
	}
	for _, path := range slices.Concat(h.marked, h.aside) {
		for _, version := range []git.Entry{h.theirs[path], committed[path]} {
			next.Contested = append(next.Contested, oplog.Contested{Path: oplog.Name(path), Blob: version.ID})
		}
	}
	if next.Tree, err = m.Main.EditTree(ctx, m.base.Tree, users); err != nil {
		return next, err
	}
	theirs, err := m.Main.EditTree(ctx, m.theirs, h.written)
	if err != nil {
		return next, err
	}
	after, err := m.Main.MergeTrees(ctx, next.Tree, m.ours, theirs)
	if err == nil && len(after.Conflicts) > 0 {
		tangled := api.Errorf(api.CodeRefused,
			"The conflicts in %s cannot be handed over file by file, so nothing was changed. Commit your work, and ask the agent to merge your branch.",
			git.NamePaths(after.Conflicts))
		tangled.Paths = after.Conflicts
		return next, tangled
	}
	return next, err
}
