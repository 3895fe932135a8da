package integrate

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// Preview lists what Apply would bring now, and its conflicts. It takes no lock, waits for no turn and changes no checkout.
func Preview(ctx context.Context, log *oplog.Log, agents Agents, a api.Agent) (api.ApplyPreview, error) {
	checkouts, err := openWorktrees(ctx, agents, a)
	if err != nil {
		return api.ApplyPreview{}, err
	}
	merges, err := mergeAll(ctx, log, a, checkouts, api.Apply{}, func(i int) (snapshot.Snapshot, error) { return takeSettled(ctx, checkouts[i].Main) })
	if err != nil {
		return api.ApplyPreview{}, err
	}
	preview := api.ApplyPreview{Files: []api.FileChange{}, Ranges: []api.Range{}, Conflicts: []api.Conflict{}}
	if a.InTurn() {
		preview.Warnings = []string{"The agent is in the middle of a turn, so its changes may be unfinished."}
	}
	for _, m := range merges {
		for _, add := range []func(context.Context, *api.ApplyPreview) error{m.addPending, m.addConflicts, m.addWarnings} {
			if err := add(ctx, &preview); err != nil {
				return api.ApplyPreview{}, err
			}
		}
	}
	return preview, nil
}

func (m *merge) addPending(ctx context.Context, preview *api.ApplyPreview) error {
	had := map[string]git.Entry{}
	for path, change := range m.agentChanges {
		if _, conflicted := slices.BinarySearch(m.result.Conflicts, path); m.userHas(change) && !conflicted {
			had[path] = change.To
		}
	}
	from, err := m.Main.EditTree(ctx, m.base.Tree, had)
	if err != nil {
		return err
	}
	files, ranges, err := m.roots.Diff(ctx, from, m.theirs)
	preview.Files, preview.Ranges = append(preview.Files, files...), append(preview.Ranges, ranges...)
	return err
}

func (m *merge) addConflicts(ctx context.Context, preview *api.ApplyPreview) error {
	all, err := m.conflicts(ctx)
	if err != nil {
		return err
	}
	return all.describe(ctx, all.clashes, preview)
}

func (all *conflicts) describe(ctx context.Context, clashes []clash, preview *api.ApplyPreview) error {
	m := all.m
	for _, c := range clashes {
		conflict := api.Conflict{Root: m.roots.RootOf(c.path), Path: c.path, Reason: all.reason(c), Markable: c.markable()}
		for _, path := range c.paths {
			if path != c.path {
				conflict.Related = append(conflict.Related, path)
			}
		}
		var hunks []api.ConflictHunk
		if c.markable() {
			text, markerSize, err := mergeText(ctx, m.Main, c.versions)
			if err != nil {
				return err
			}
			hunks = hunksOf(text, markerSize)
		}
		conflict.Hunks = fitting(hunks)
		conflict.MoreHunks = len(hunks) - len(conflict.Hunks)
		preview.Conflicts = append(preview.Conflicts, conflict)
	}
	return nil
}

func (m *merge) addWarnings(ctx context.Context, preview *api.ApplyPreview) error {
	changes, err := m.Main.Changes(ctx, m.ours, m.result.Tree)
	if err != nil {
		return err
	}
	blocked := slices.DeleteFunc(snapshot.Blocked(m.Main, changes), func(path string) bool {
		_, conflicted := slices.BinarySearch(m.result.Conflicts, path)
		return conflicted
	})
	if len(blocked) > 0 {
		m.warn("Ignored or unsaved files of yours are in the way of %s, and an apply will not overwrite them. Move them aside, or choose other files.", m.name(blocked))
	}
	err = m.explain(ctx)
	preview.Warnings = append(preview.Warnings, m.warnings...)
	return err
}
