// Package update merges an agent's base branch into its own. The agent's uncommitted work stays uncommitted, and
// what the base branch brings counts as nobody's change. oplog does the writing, so an update happens in all roots
// or none, and can be undone. It never fetches, moves the base branch, or leaves git in the middle of a merge.
package update

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Preview says what an update would bring, and what would conflict. It takes no lock, waits for no turn and changes no checkout.
func Preview(ctx context.Context, log *oplog.Log, a api.Agent) (api.UpdatePreview, error) {
	roots, err := openRoots(ctx, a, nil)
	if err != nil {
		return api.UpdatePreview{}, err
	}
	preview := api.UpdatePreview{Conflicts: []api.Conflict{}}
	for _, r := range roots {
		standing := api.RootUpdate{Root: r.Root, BaseBranch: r.BaseBranch, Behind: r.behind, Commits: []api.BaseCommit{}, Skipped: r.skipped}
		if r.behind > 0 {
			conflicts, err := r.conflicts(ctx, log)
			if err == nil {
				standing.Commits, err = r.newestCommits(ctx)
			}
			if err != nil {
				return api.UpdatePreview{}, err
			}
			preview.Conflicts = append(preview.Conflicts, conflicts...)
		}
		preview.Roots, preview.Behind = append(preview.Roots, standing), preview.Behind+r.behind
	}
	return preview, nil
}

func (r *root) conflicts(ctx context.Context, log *oplog.Log) ([]api.Conflict, error) {
	if err := r.Repo.RequireSettled(); err != nil {
		return nil, err
	}
	now, err := snapshot.Take(ctx, r.Repo)
	if err != nil {
		return nil, err
	}
	m, err := r.merge(ctx, log, now.Tree)
	if err != nil {
		return nil, err
	}
	return m.files.Conflicts(ctx)
}

// Result is an update that was made, but for its Agent.
type Result struct {
	api.UpdateResult
	// Prompt, if set, must now be sent to the agent: its files hold conflicts.
	Prompt string
}

// Run updates every root that can be. Unless the request hands them to the agent, conflicts change nothing.
func Run(ctx context.Context, log *oplog.Log, agents integrate.Agents, a api.Agent, request api.UpdateFromBase) (Result, error) {
	return run(ctx, log, agents, a, nil, Manner{Resolve: request.Resolve})
}

// RunUnasked is an update that Spinney makes by itself, so that an undo of the latest operation passes over it. It hands over conflicts.
func RunUnasked(ctx context.Context, log *oplog.Log, agents integrate.Agents, a api.Agent) (Result, error) {
	return run(ctx, log, agents, a, nil, Manner{Resolve: true, Unasked: true})
}

// Manner says whether an update hands its conflicts to the agent, and whether Spinney makes it by itself.
type Manner struct{ Resolve, Unasked bool }

func run(ctx context.Context, log *oplog.Log, agents integrate.Agents, a api.Agent, from map[string]Fetched, manner Manner) (result Result, err error) {
	roots, err := openRoots(ctx, a, from)
	if err != nil {
		return result, err
	}
	for _, r := range roots {
		if r.skipped != "" {
			result.Warnings = append(result.Warnings, r.skipped)
		}
	}
	if roots = slices.DeleteFunc(roots, func(r *root) bool { return !r.due }); len(roots) == 0 {
		return result, nil
	}
	p := &plan{agent: a, branches: NameBranches(roots, (*root).branch), role: "the base branch"}
	if roots[0].ownBranch() {
		p.role = "the remote's copy of your branch"
	}
	spec := oplog.Spec{Kind: api.OperationUpdate, Summary: fmt.Sprintf("Update %q from %s", a.Title, p.branches), Agent: a.ID, Automatic: manner.Unasked}
	for _, r := range roots {
		spec.Writes = append(spec.Writes, r.Repo)
	}
	result.Operation, err = log.Run(ctx, spec, func(d *oplog.Draft) error {
		if err := requireUnmoved(ctx, agents, a); err != nil {
			return err
		}
		if err := p.mergeAll(ctx, log, d, roots); err != nil {
			return err
		}
		if len(p.conflicts) > 0 && !manner.Resolve {
			return p.refusal()
		}
		return p.write(ctx, d)
	})
	if err != nil || result.Operation == nil {
		return Result{UpdateResult: api.UpdateResult{Warnings: result.Warnings}}, err
	}
	for _, m := range p.merges {
		result.Commits += m.behind
		_ = m.Repo.Command("update-index", "-q", "--refresh").KeepingFlags().Run(context.WithoutCancel(ctx)) // only saves git rereading the files
	}
	if result.Conflicts = p.conflicts; len(p.conflicts) > 0 {
		result.Prompt = p.task.Prompt(a.ID, fmt.Sprintf("The user merged %s, %s, into your branch, and it conflicts with your changes. "+
			"Git's part of the merge is done, so only the files are left to put right. Below, the user's side is that of %[1]s.", p.role, p.branches))
	}
	return result, nil
}

// requireUnmoved catches a promote, a discard or another update that won the lock.
func requireUnmoved(ctx context.Context, agents integrate.Agents, a api.Agent) error {
	all, err := agents(ctx)
	same := func(a, b api.Checkout) bool { return a.Path == b.Path && a.Kind == b.Kind && a.Base == b.Base }
	for _, now := range all {
		if now.ID == a.ID && (now.Discarded != nil || !slices.EqualFunc(now.Checkouts, a.Checkouts, same)) {
			return api.Errorf(api.CodeRefused, "The agent was moved, discarded or updated at the same moment, so nothing was changed. Try again.")
		}
	}
	return err
}

// NameBranches lists the branches of some roots for a sentence, each once.
func NameBranches[Root any](roots []Root, branchOf func(Root) string) string {
	var names []string
	for _, r := range roots {
		if name := branchOf(r); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// plan is an update being worked out under the operation's lock.
type plan struct {
	agent     api.Agent
	branches  string
	role      string // what those are to the agent
	merges    []*merge
	conflicts []api.FileRef
	task      integrate.Task
}

func (p *plan) mergeAll(ctx context.Context, log *oplog.Log, d *oplog.Draft, roots []*root) error {
	for i, r := range roots {
		if err := r.Repo.RequireMerged(ctx); err != nil {
			return err
		}
		if err := r.measure(ctx); err != nil { // a turn may have committed while the operation waited for it
			return err
		} else if !r.due {
			continue
		}
		m, err := r.merge(ctx, log, d.Checkouts[i].Snapshot.Tree)
		if err != nil {
			return err
		}
		m.target, p.merges = d.Checkouts[i], append(p.merges, m)
		grouping := review.GroupingOf(p.agent, r.Opened)
		for _, path := range m.files.Paths() {
			p.conflicts = append(p.conflicts, api.FileRef{Root: grouping.RootOf(path), Path: path})
		}
	}
	return nil
}

func (p *plan) refusal() error {
	var paths []string
	for _, file := range p.conflicts {
		paths = append(paths, file.Path)
	}
	err := api.Errorf(api.CodeConflict, "The agent's changes conflict with %s in %s, so nothing was changed. Ask the agent to resolve them.", p.branches, git.NamePaths(paths))
	err.Paths = paths
	return err
}

func (p *plan) write(ctx context.Context, d *oplog.Draft) error {
	do := oplog.AgentChange{Agent: p.agent.ID, Origins: map[string]oplog.Origin{}, Notice: fmt.Sprintf("Updated from %s.", p.branches)}
	undo := oplog.AgentChange{Origins: map[string]oplog.Origin{}, Notice: fmt.Sprintf("The update from %s was undone.", p.branches)}
	var written []string
	for _, m := range p.merges {
		paths, err := m.write(ctx, d, &p.task)
		if err != nil {
			return err
		}
		for _, path := range paths {
			written = append(written, review.AgentsName(p.agent, m.Repo.Abs(path)))
		}
		first := slices.IndexFunc(p.agent.Checkouts, func(c api.Checkout) bool { return c.Root == m.Root })
		origin, err := m.origin(ctx, fmt.Sprintf("%sagents/%s/%d/updates/%s", snapshot.RefPrefix, p.agent.ID, first, d.ID()))
		if err != nil {
			return err
		}
		for i, c := range p.agent.Checkouts {
			if !c.NotIsolated && worktree.First(p.agent.Checkouts, i) == first {
				do.Origins[c.Root], undo.Origins[c.Root] = origin, oplog.Origin{Base: c.Base, Start: c.Start}
				m.target.KeepFolder(c.Here().Path)
			}
		}
	}
	if len(written) > 0 {
		merged := fmt.Sprintf("The user merged %s, %s, into your branch.", p.role, p.branches)
		if len(p.conflicts) > 0 { // unlike the prompt, this is stored with the operation, so no crash comes between them
			merged += " That left conflicts in your files."
		}
		do.Briefing = oplog.Briefing(merged, written)
		undo.Briefing = oplog.Briefing(fmt.Sprintf("The user undid the merge of %s into your branch.", p.branches), written)
	}
	if len(p.merges) > 0 {
		d.ChangeAgent(do, undo)
	}
	return nil
}
