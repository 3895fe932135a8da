package integrate

import (
	"context"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

// handover sorts a merge's conflicts by how the agent will be shown them.
type handover struct {
	*conflicts

	written map[string]git.Entry // what goes into the worktree: files with markers, and the renames that lead to them
	marked  []string
	aside   []string // the worktree keeps these, and gets a copy of the user's
}

func (m *merge) handOver(ctx context.Context) (h *handover, err error) {
	h = &handover{written: map[string]git.Entry{}}
	if h.conflicts, err = m.conflicts(ctx); err != nil {
		return nil, err
	}
	users, agents := markerLabels(m.agent.ID)
	for _, c := range h.clashes {
		if !c.markable() {
			h.aside = append(h.aside, c.paths...)
			continue
		}
		for _, path := range c.paths {
			h.written[path] = h.merged[path]
		}
		if h.written[c.path], err = h.withMarkers(ctx, c, users, agents); err != nil {
			return nil, err
		}
		h.marked = append(h.marked, c.path)
	}
	return h, nil
}

func (h *handover) paths() []string {
	return slices.Concat(slices.Sorted(maps.Keys(h.written)), h.aside)
}
