package copies

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

var errAbandoned = errors.New("the copy's changes cannot be put back")

// merging is one try at putting an aside back.
type merging struct {
	*workingCopy
	// whole means that an operation made some of the changes, so that they go back all or none.
	whole   bool
	clashes []string
}

func (m *merging) run(ctx context.Context) error {
	_, agreed, err := m.opts.Carrier.Edited(ctx, m.owner)
	if err != nil {
		return err
	}
	spec := oplog.Spec{Kind: api.OperationMerge, Summary: fmt.Sprintf("Keep your edits in the copy of %q", m.owner.Title), Agent: m.owner.ID, Unlisted: true}
	for _, root := range m.Aside.Roots {
		repo, err := m.openCopy(ctx, root.Checkout)
		if err != nil {
			return err
		}
		spec.Writes = append(spec.Writes, repo)
	}
	_, err = m.opts.Operations.Run(ctx, spec, func(d *oplog.Draft) error {
		for i, root := range m.Aside.Roots {
			if err := m.plan(ctx, d.Checkouts[i], root, agreed[root.Checkout]); err != nil {
				return err
			}
		}
		if m.whole && len(m.clashes) > 0 {
			return errAbandoned
		}
		return nil
	})
	return err
}

func (m *merging) plan(ctx context.Context, target *oplog.Checkout, root kept, agreed carry.Agreed) error {
	seen, err := target.Look(ctx)
	if err != nil {
		return err
	}
	now := carry.Agreed{Head: seen.Head, Tree: seen.Tree}
	if now.Staged, err = target.Repo.Tree(ctx, seen.Staged); err != nil {
		return err
	}
	switch {
	case root.Own == root.Base, agreed == root.Base && now != root.Base: // it had no changes, or nothing was written over them
		return nil
	case m.Aside.Abandoned != nil:
		return errAbandoned
	}
	merged, clash, err := merge(ctx, target.Repo, root.Base, root.Own, now)
	if clash != "" {
		m.clashes = append(m.clashes, clash)
	}
	if err != nil || merged == now {
		return err
	}
	for _, checkout := range m.owner.Checkouts {
		target.KeepFolder(checkout.Copy)
	}
	if err := target.CheckOut(ctx, merged.Tree, merged.Staged); err != nil || merged.Head == now.Head {
		return err
	}
	if merged.Head.Branch == now.Head.Branch {
		return target.MoveTip(ctx, merged.Head.Commit)
	}
	return target.SetHead(ctx, merged.Head)
}

// merge joins a copy's own changes since base with the host's. Where they clash, the host's win, and clash names what that was.
func merge(ctx context.Context, repo *git.Repo, base, own, hosts carry.Agreed) (merged carry.Agreed, clash string, err error) {
	switch {
	case base.Tree == "": // with nothing to measure from, the two cannot be told apart
		return hosts, "the files", nil
	case own.Head == base.Head || own.Head == hosts.Head:
		merged.Head = hosts.Head
	case hosts.Head == base.Head && own.Head.Commit != "":
		merged.Head = own.Head
	default:
		return hosts, "the branch's commits", nil
	}
	var files, staged []string
	if merged.Tree, files, err = mergeTrees(ctx, repo, base.Tree, own.Tree, hosts.Tree); err != nil {
		return hosts, "", err
	}
	if merged.Staged, staged, err = mergeTrees(ctx, repo, base.Staged, own.Staged, hosts.Staged); err != nil {
		return hosts, "", err
	}
	if paths := slices.Compact(slices.Sorted(slices.Values(append(files, staged...)))); len(paths) > 0 {
		clash = git.NamePaths(paths)
	}
	return merged, clash, nil
}

func mergeTrees(ctx context.Context, repo *git.Repo, base, own, hosts string) (tree string, conflicts []string, err error) {
	tried, err := repo.MergeTrees(ctx, base, own, hosts)
	if err != nil || len(tried.Conflicts) == 0 {
		return tried.Tree, nil, err
	}
	tree, err = repo.MergePreferringTheirs(ctx, base, own, hosts)
	return tree, tried.Conflicts, err
}
