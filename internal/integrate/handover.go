package integrate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// handover sorts a merge's conflicts by how the agent will be shown them.
type handover struct {
	ours, theirs, merged map[string]git.Entry

	written map[string]git.Entry // what goes into the worktree: files with markers, and the renames that lead to them
	marked  []string
	aside   []string // the worktree keeps these, and gets a copy of the user's
}

func (m *merge) handOver(ctx context.Context) (h *handover, err error) {
	h = &handover{written: map[string]git.Entry{}}
	if h.ours, err = m.Main.Entries(ctx, m.ours); err != nil {
		return nil, err
	}
	if h.theirs, err = m.Main.Entries(ctx, m.theirs); err != nil {
		return nil, err
	}
	if h.merged, err = m.Main.Entries(ctx, m.result.Tree); err != nil {
		return nil, err
	}
	ties, err := m.ties(ctx)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, path := range m.result.Conflicts {
		if err := m.addGroup(ctx, h, connected(path, ties, seen)); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// addGroup gives paths that belong together markers if all their conflicts can take them, and sets them aside if not.
func (m *merge) addGroup(ctx context.Context, h *handover, group []string) error {
	written := map[string]git.Entry{}
	var marked []string
	for _, path := range group {
		written[path] = h.merged[path]
		if !slices.Contains(m.result.Conflicts, path) {
			continue
		}
		entry, err := m.withMarkers(ctx, path, h.merged[path])
		if err != nil {
			return err
		}
		// More than one rename's worth of paths is a disagreement about names, which markers would hide.
		if !entry.Exists() || len(group) > 2 {
			h.aside = append(h.aside, group...)
			return nil
		}
		written[path], marked = entry, append(marked, path)
	}
	maps.Copy(h.written, written)
	h.marked = append(h.marked, marked...)
	return nil
}

// withMarkers returns a merged file with readable labels on its markers, or the zero Entry if it has none.
func (m *merge) withMarkers(ctx context.Context, path string, merged git.Entry) (git.Entry, error) {
	// What git merged of a filtered file is not its content. Under LFS, the markers would be in a pointer.
	filter, err := m.Repo.Command("check-attr", "-z", "filter", "--", path).Records(ctx)
	if err != nil || !merged.IsFile() || !slices.Contains([]string{"unspecified", "unset"}, filter[len(filter)-1]) {
		return git.Entry{}, err
	}
	content, err := m.Main.Command("cat-file", "blob", merged.ID).Output(ctx)
	if err != nil || !strings.Contains(string(content), "< "+m.result.OursLabel) {
		return git.Entry{}, err
	}
	users, agents := markerLabels(m.agentID)
	merged.ID, err = m.Main.StoreBlob(ctx, strings.NewReplacer(m.result.OursLabel, users, m.result.TheirsLabel, agents).Replace(string(content)))
	return merged, err
}

// ties links the paths that cannot be settled apart: a rename's two names, and a file with what is in the folder it clashes with.
func (m *merge) ties(ctx context.Context) (map[string][]string, error) {
	ties := map[string][]string{}
	tie := func(a, b string) { ties[a], ties[b] = append(ties[a], b), append(ties[b], a) }
	for _, side := range []string{m.ours, m.theirs} {
		files, err := m.Main.Diff(ctx, m.base.Tree, side)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.Status == api.FileRenamed {
				tie(file.OldPath, file.Path)
			}
		}
	}
	changed := map[string]git.Change{}
	maps.Copy(changed, m.userChanges)
	maps.Copy(changed, m.agentChanges)
	for path := range changed {
		for above := range git.Folders(path) {
			if _, ok := changed[above]; ok {
				tie(above, path)
			}
		}
	}
	return ties, nil
}

// connected returns, sorted, the paths tied to start that have not been seen.
func connected(start string, ties map[string][]string, seen map[string]bool) []string {
	var group []string
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		if path := queue[0]; !seen[path] {
			seen[path] = true
			group, queue = append(group, path), append(queue, ties[path]...)
		}
	}
	slices.Sort(group)
	return group
}
