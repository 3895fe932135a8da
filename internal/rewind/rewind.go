// Package rewind puts an agent's files back as they were at a checkpoint. It writes only the paths that
// differ and that both that snapshot and a fresh one cover, and never moves HEAD or changes the index.
// oplog does the writing, so a rewind happens in all roots or none, and can be undone.
package rewind

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Records is where a rewind reads what has happened.
type Records struct {
	Log    *oplog.Log
	Agents integrate.Agents
	Turns  func(ctx context.Context, agentID string) ([]api.Turn, error)
}

// Preview lists what a rewind would change now. It takes no lock, waits for no turn and changes no checkout.
func Preview(ctx context.Context, records Records, a api.Agent, turn int) (api.RewindPreview, error) {
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return api.RewindPreview{}, err
	}
	var nows []snapshot.Snapshot
	for _, c := range checkouts {
		if err := c.Repo.RequireSettled(); err != nil {
			return api.RewindPreview{}, err
		}
		now, err := snapshot.Take(ctx, c.Repo)
		if err != nil {
			return api.RewindPreview{}, err
		}
		nows = append(nows, now)
	}
	p, err := newPlan(ctx, records, a, api.Rewind{Turn: turn}, checkouts, nows)
	if err != nil {
		return api.RewindPreview{}, err
	}
	preview := api.RewindPreview{Files: []api.FileChange{}, Ranges: []api.Range{}, Foreign: []api.FileRef{}, Warnings: p.warnings}
	for _, c := range p.checkouts {
		files, ranges, err := c.roots.Diff(ctx, c.now.Tree, c.tree)
		if err != nil {
			return api.RewindPreview{}, err
		}
		preview.Files, preview.Ranges = append(preview.Files, files...), append(preview.Ranges, ranges...)
		for _, file := range files {
			if c.foreign[file.Path] || c.foreign[file.OldPath] {
				preview.Foreign = append(preview.Foreign, api.FileRef{Root: file.Root, Path: file.Path})
			}
		}
	}
	if oversees(p.agent) {
		preview.Warnings = slices.Insert(preview.Warnings, 0, "The agent's subagents are at work, and their results may be merged. Stop it before you rewind.")
	} else if p.agent.InTurn() {
		preview.Warnings = slices.Insert(preview.Warnings, 0, "The agent is in the middle of a turn, and may change more. Stop it before you rewind.")
	}
	return preview, nil
}

// Run carries out a rewind. If there is nothing to change, the operation is nil.
func Run(ctx context.Context, records Records, a api.Agent, request api.Rewind) (*api.Operation, error) {
	if err := requireIdle(a); err != nil {
		return nil, err
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	spec := oplog.Spec{Kind: api.OperationRewind, Summary: fmt.Sprintf("Rewind %q to %s", a.Title, moment(request.Turn)), Agent: a.ID}
	for _, c := range checkouts {
		spec.Writes = append(spec.Writes, c.Repo)
	}
	return records.Log.Run(ctx, spec, func(d *oplog.Draft) error {
		var nows []snapshot.Snapshot
		for _, target := range d.Checkouts {
			nows = append(nows, target.Snapshot)
		}
		p, err := newPlan(ctx, records, a, request, checkouts, nows)
		if err != nil {
			return err
		}
		if err := requireIdle(p.agent); err != nil {
			return err
		}
		return p.write(ctx, d)
	})
}

// requireIdle does not stop the turn, because that could not be undone, nor taken back if the rewind were then refused.
func requireIdle(a api.Agent) error {
	if a.InTurn() && !agent.Unmasked(a).InTurn() {
		return api.Errorf(api.CodeBusy, "A message is waiting to reach the agent on %s, so nothing was changed. Wait for its turn or remove the message, then rewind.", a.Host)
	}
	if a.InTurn() {
		return api.Errorf(api.CodeBusy, "The agent is in the middle of a turn, so nothing was changed. Wait for it or stop it, then rewind.")
	}
	if oversees(a) {
		return api.Errorf(api.CodeBusy, "The agent's subagents are at work on its files, so nothing was changed. Wait for it or stop it, then rewind.")
	}
	return nil
}

func oversees(a api.Agent) bool { return a.Overseeing && a.Status.Busy() }

func (p *plan) write(ctx context.Context, d *oplog.Draft) error {
	var written []string
	for i, c := range p.checkouts {
		target := d.Checkouts[i]
		target.Root = c.Root
		for _, root := range p.agent.Checkouts {
			target.KeepFolder(root.Here().Path)
		}
		if err := target.WriteTree(ctx, c.now.Tree, c.tree); err != nil {
			return err
		}
		rewound := integrate.Rewound{Opened: c.Opened, Head: c.then.Head, Resolves: p.history.resolvesIn(p.dropped)}
		if err := integrate.FollowRewind(ctx, p.Log, p.agent, target, rewound); err != nil {
			return err
		}
		for _, change := range c.changes {
			written = append(written, c.AgentsPath(change.Path))
		}
	}
	for _, warning := range p.warnings {
		d.Warn("%s", warning)
	}
	return p.tellAgent(d, written)
}

func moment(turn int) string {
	if turn == 0 {
		return "before the first turn"
	}
	return fmt.Sprintf("after turn %d", turn)
}
