package integrate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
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
	users, agents := review.MarkerLabels(m.agent.ID)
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

// copyOf is where the user's version of a path that is set aside goes.
func (h *handover) copyOf(path string) string {
	return review.AsideFolder(h.m.Opened) + "/user/" + path
}

func (h *handover) notesFile() string { return review.AsideFolder(h.m.Opened) + "/" + notesName }

func (h *handover) notes() string {
	notes := "Conflicts that markers cannot show. Paths start at the top of the worktree.\n"
	for _, path := range h.aside {
		users, agents := "has no such file", "have no such file"
		if entry := h.ours[path]; entry.Mode == git.ModeSubmodule {
			users = "has a submodule here"
		} else if entry.Exists() {
			users = fmt.Sprintf("has the version at %q", h.copyOf(path))
		}
		if h.theirs[path].Exists() {
			agents = "have your own version in place"
		}
		notes += fmt.Sprintf("\n%q: the user %s; you %s.\n", path, users, agents)
	}
	return notes
}
