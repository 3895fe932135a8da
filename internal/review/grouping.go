package review

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Grouping sorts the files of one checkout among the agent's roots in it.
type Grouping struct {
	repo    *git.Repo
	roots   []string
	folders []string // of each root, as a prefix of git's paths
}

// GroupingOf finds the roots that an opened checkout stands for.
func GroupingOf(a api.Agent, c worktree.Opened) Grouping {
	g := Grouping{repo: c.Repo}
	for _, other := range a.Checkouts {
		if top, err := git.FindTop(other.Root); other.Root != c.Root && (other.NotIsolated || err != nil || top != c.Main.Top) {
			continue
		}
		folder := ""
		if sub, err := filepath.Rel(c.Main.Top, other.Root); err == nil && sub != "." {
			folder = filepath.ToSlash(sub) + "/"
		}
		g.roots, g.folders = append(g.roots, other.Root), append(g.folders, folder)
	}
	return g
}

// Has reports whether root is one of the checkout's.
func (g Grouping) Has(root string) bool { return slices.Contains(g.roots, root) }

// RootOf returns the innermost root that holds a path, or the first if none does.
func (g Grouping) RootOf(path string) string {
	root, longest := g.roots[0], -1
	for i, folder := range g.folders {
		if strings.HasPrefix(path+"/", folder) && len(folder) > longest {
			root, longest = g.roots[i], len(folder)
		}
	}
	return root
}

// Diff lists the files that differ between two trees, root by root, with a range for each root that holds only its files.
func (g Grouping) Diff(ctx context.Context, from, to string) (files []api.FileChange, ranges []api.Range, err error) {
	all, err := g.repo.Diff(ctx, from, to)
	if err != nil {
		return nil, nil, err
	}
	for _, root := range g.roots {
		paths, first := map[string]bool{}, len(files)
		for _, file := range all {
			if file.Root = g.RootOf(file.Path); file.Root == root {
				files, paths[file.Path], paths[file.OldPath] = append(files, file), true, true
			}
		}
		span := api.Range{Root: root, From: from, To: to}
		if len(files)-first < len(all) {
			if span.To, err = g.only(ctx, from, to, paths); err != nil {
				return nil, nil, err
			}
		}
		ranges = append(ranges, span)
	}
	return files, ranges, nil
}

// only returns from, with these paths as they are in to.
func (g Grouping) only(ctx context.Context, from, to string, paths map[string]bool) (string, error) {
	changes, err := g.repo.Changes(ctx, from, to)
	if err != nil {
		return "", err
	}
	entries := map[string]git.Entry{}
	for _, change := range changes {
		if paths[change.Path] {
			entries[change.Path] = change.To
		}
	}
	return g.repo.EditTree(ctx, from, entries)
}

// Parent returns the nearest folder that holds all of an agent's main checkouts, or "" if it has only one.
func Parent(a api.Agent) string {
	var tops []string
	for _, c := range a.Checkouts {
		if top, err := git.FindTop(c.Root); err == nil && !c.NotIsolated && !slices.Contains(tops, top) {
			tops = append(tops, top)
		}
	}
	if len(tops) < 2 {
		return ""
	}
	parent := tops[0]
	outside := func(top string) bool { return !lexical.Within(parent, top) }
	for slices.ContainsFunc(tops, outside) && parent != filepath.Dir(parent) {
		parent = filepath.Dir(parent)
	}
	return parent
}
