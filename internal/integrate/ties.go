package integrate

import (
	"context"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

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
