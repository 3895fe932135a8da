package gather

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// pending is what a subagent has not merged in one repository.
type pending struct {
	link
	integrate.Crossing
	base       oplog.Base
	files      []api.FileChange
	unresolved []string
}

func (g *Gatherer) findPending(ctx context.Context, f *family, l link, parents snapshot.Snapshot) (p pending, err error) {
	p.link = l
	own, err := snapshot.Take(ctx, l.child.Repo)
	if err != nil {
		return p, err
	}
	if p.base, err = MergeBase(ctx, g.opts.Operations, f.child.ID, l.child.Checkout, l.child.Repo); err != nil {
		return p, err
	}
	if p.unresolved, err = integrate.Unresolved(ctx, f.child, l.child, p.base.Tree, own.Tree, &integrate.Task{}); err != nil {
		return p, err
	}
	if p.Crossing, err = integrate.Cross(ctx, l.child, own, l.parent.Repo, parents, p.base.Tree); err != nil {
		return p, err
	}
	p.files, _, err = review.GroupingOf(f.child, l.child).Diff(ctx, p.Base, p.Source)
	p.files = slices.DeleteFunc(p.files, func(file api.FileChange) bool { return integrate.IsSetAside(l.child, file.Path) })
	return p, err
}

// look finds what is pending without a lock.
func (g *Gatherer) look(ctx context.Context, id string) (f *family, all []pending, err error) {
	if f, err = g.open(ctx, id); err != nil {
		return nil, nil, err
	}
	for _, l := range f.links {
		parents, err := snapshot.Take(ctx, l.parent.Repo)
		if err != nil {
			return nil, nil, err
		}
		p, err := g.findPending(ctx, f, l, parents)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, p)
	}
	return f, all, nil
}

func (p pending) warnings() []string {
	if len(p.Held) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Submodules, nested repositories, very large files and paths outside a sparse checkout cannot be merged. These stay in %s: %s.",
		p.child.Repo.Top, git.NamePaths(p.Held))}
}

// Changed lists a subagent's changes that are not merged yet. Their paths start at the top of each root's repository.
func (g *Gatherer) Changed(ctx context.Context, id string) ([]api.FileChange, error) {
	_, all, err := g.look(ctx, id)
	files := []api.FileChange{}
	for _, p := range all {
		files = append(files, p.files...)
	}
	return files, err
}

// Preview says what Merge would do now. It takes no lock, waits for no turn and changes no checkout.
func (g *Gatherer) Preview(ctx context.Context, id string) (api.MergePreview, error) {
	f, all, err := g.look(ctx, id)
	if err != nil {
		return api.MergePreview{}, err
	}
	preview := api.MergePreview{Files: []api.FileChange{}, Conflicts: []api.Conflict{}}
	for _, a := range []api.Agent{f.child, f.parent} {
		if a.InTurn() {
			preview.Warnings = append(preview.Warnings, fmt.Sprintf("%q is in the middle of a turn. Wait for it or stop it before you merge.", a.Title))
		}
	}
	for _, p := range all {
		merged, err := integrate.MergeParent(ctx, f.child, p.child, p.Base, p.Target, p.Source)
		if err != nil {
			return api.MergePreview{}, err
		}
		conflicts, err := merged.Conflicts(ctx)
		if err != nil {
			return api.MergePreview{}, err
		}
		preview.Files, preview.Conflicts = append(preview.Files, p.files...), append(preview.Conflicts, conflicts...)
		preview.Unresolved, preview.Warnings = append(preview.Unresolved, f.refs(p.link, p.unresolved)...), append(preview.Warnings, p.warnings()...)
	}
	return preview, nil
}

func (f *family) refs(l link, paths []string) (refs []api.FileRef) {
	roots := review.GroupingOf(f.child, l.child)
	for _, path := range paths {
		refs = append(refs, api.FileRef{Root: roots.RootOf(path), Path: path})
	}
	return refs
}

// Merge brings a subagent's unmerged changes into its parent's checkouts, and marks it settled. Each accept is shown
// those changes under the lock, and can refuse them. A conflict, or one that CatchUp handed over and that remains, is
// CodeConflict. If either agent stays in the middle of a turn, the error is CodeBusy. No error changes anything.
func (g *Gatherer) Merge(ctx context.Context, id string, accept ...func([]api.FileChange) error) (api.MergeResult, error) {
	f, err := g.open(ctx, id)
	if err != nil {
		return api.MergeResult{}, err
	}
	spec := oplog.Spec{Kind: api.OperationMerge, Summary: fmt.Sprintf("Merge %q into its parent", f.child.Title), Agent: f.child.ID}
	for _, l := range f.links {
		spec.Writes, spec.Holds = append(spec.Writes, l.parent.Repo), append(spec.Holds, l.child.Repo.Top)
	}
	result := api.MergeResult{Files: []api.FileChange{}}
	result.Operation, err = g.opts.Operations.Run(ctx, spec, func(d *oplog.Draft) error {
		all, err := g.lookLocked(ctx, f, d)
		if err != nil {
			return err
		}
		for _, p := range all {
			result.Files, result.Warnings = append(result.Files, p.files...), append(result.Warnings, p.warnings()...)
		}
		for _, accepts := range accept {
			if err := accepts(result.Files); err != nil {
				return err
			}
		}
		return f.planMerge(ctx, d, all)
	})
	if err != nil {
		return api.MergeResult{}, err
	}
	if result.Operation != nil {
		g.refresh(ctx, f.child.ID) // or the forecast would take its files on record for a step back
		g.refresh(ctx, f.parent.ID)
		g.settle(ctx, f.parent.ID, false)
	}
	if len(result.Warnings) == 0 {
		g.settle(ctx, f.child.ID, true)
	}
	return result, nil
}

func (g *Gatherer) lookLocked(ctx context.Context, f *family, d *oplog.Draft) (all []pending, err error) {
	if err := g.reread(ctx, f); err != nil {
		return nil, err
	}
	var unresolved []string
	for i, l := range f.links {
		if err := l.child.Repo.RequireMerged(ctx); err != nil { // its files may hold git's own markers
			return nil, err
		}
		p, err := g.findPending(ctx, f, l, d.Checkouts[i].Snapshot)
		if err != nil {
			return nil, err
		}
		all, unresolved = append(all, p), append(unresolved, p.unresolved...)
	}
	if len(unresolved) > 0 {
		return nil, f.conflict(unresolved, "The subagent has not finished resolving %s, so nothing was merged. Ask it again with `spinney catch-up %s`, or finish in its worktree yourself.")
	}
	return all, nil
}

func (f *family) conflict(paths []string, format string) error {
	err := api.Errorf(api.CodeConflict, format, git.NamePaths(paths), f.child.ID)
	err.Paths = paths
	return err
}

func (f *family) planMerge(ctx context.Context, d *oplog.Draft, all []pending) error {
	var trees, conflicts, written []string
	for _, p := range all {
		merged, err := integrate.MergeParent(ctx, f.child, p.child, p.Base, p.Target, p.Source)
		if err != nil {
			return err
		}
		trees, conflicts = append(trees, merged.Tree()), append(conflicts, merged.Paths()...)
	}
	if len(conflicts) > 0 {
		return f.conflict(conflicts, "The subagent's changes conflict with its parent's in %s, so nothing was merged. Have it resolve them with `spinney catch-up %s`, and merge again.")
	}
	for i, p := range all {
		target := d.Checkouts[i]
		if target.Root = p.child.Root; len(p.files) == 0 {
			continue
		}
		if err := target.WriteTree(ctx, p.Target, trees[i]); err != nil {
			return err
		}
		for _, c := range f.parent.Checkouts {
			target.KeepFolder(c.Here().Path)
		}
		target.MoveBase(baseKey(p.child.Root), p.base, oplog.Base{Tree: p.Source, Fork: p.base.Fork})
		for _, file := range p.files {
			written = append(written, review.AgentsName(f.parent, p.parent.Repo.Abs(file.Path)))
		}
		for _, warning := range p.warnings() {
			d.Warn("%s", warning)
		}
	}
	if len(written) > 0 {
		d.ChangeAgent(oplog.AgentChange{
			Agent: f.parent.ID, Notice: f.mergeNotice(),
			Briefing: oplog.Briefing(fmt.Sprintf("The work of your subagent %s was merged into your files.", f.child.ID), written),
		}, oplog.AgentChange{
			Notice:   fmt.Sprintf("The merge of %q was undone.", f.child.Title),
			Briefing: oplog.Briefing(fmt.Sprintf("The user took the work of your subagent %s out of your files again.", f.child.ID), written),
		})
	}
	return nil
}

// mergeNotice is empty for a step of a running plan, which announces its own merges.
func (f *family) mergeNotice() string {
	if f.child.IsStep() && f.parent.Plan != nil && f.parent.Plan.State == api.PlanRunning {
		return ""
	}
	return fmt.Sprintf("Merged the work of %q.", f.child.Title)
}
