package integrate

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
)

func coversAny[T any](name string, files map[string]T) bool {
	for file := range files {
		if review.Covers(name, file) {
			return true
		}
	}
	return false
}

// distribute gives each merge the files and sides that a request names in it.
func distribute(ctx context.Context, merges []*merge, request api.Apply) error {
	for _, file := range request.Files {
		m, name, err := locate(ctx, merges, file)
		if err != nil {
			return err
		}
		m.chosen = append(m.chosen, name)
	}
	for _, choice := range request.Sides {
		if !slices.Contains([]api.Side{api.SideYours, api.SideAgent, api.SideMarkers}, choice.Side) {
			return api.Errorf(api.CodeInvalid, "%q is not a side. Use yours, agent or markers.", choice.Side)
		}
		m, name, err := locate(ctx, merges, api.FileRef{Root: choice.Root, Path: choice.Path})
		if err != nil {
			return err
		}
		m.sides = append(m.sides, api.SideChoice{Path: name, Side: choice.Side})
	}
	return nil
}

// locate finds the checkout that a request means. A file with nothing new is found
// too, so that repeating a request does nothing, while a mistyped name is an error.
func locate(ctx context.Context, all []*merge, file api.FileRef) (*merge, string, error) {
	merges, name, err := candidates(all, file)
	if err != nil {
		return nil, "", err
	}
	var readings []reading
	for _, m := range merges {
		readings = append(readings, reading{m, name})
	}
	fromParent, spans := readFromParent(all, file)
	if spans && !slices.Contains(readings, fromParent) {
		readings = append(readings, fromParent)
	}
	changed := slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !coversAny(r.name, r.agentChanges) })
	if len(changed) > 1 {
		return nil, "", api.Errorf(api.CodeInvalid, "%q could be %s or %s, and the agent changed both. Give its absolute path.",
			name, changed[0].Main.Abs(changed[0].name), changed[1].Main.Abs(changed[1].name))
	} else if len(changed) == 1 {
		return changed[0].merge, changed[0].name, nil
	}
	// The user's new name for a file that the agent changed is only among their changes.
	if i := slices.IndexFunc(readings, func(r reading) bool { return coversAny(r.name, r.userChanges) || coversAny(r.name, r.remaining) }); i >= 0 {
		return readings[i].merge, readings[i].name, nil
	}
	for _, r := range readings {
		for _, tree := range []string{r.theirs, r.base.Fork} {
			if entries, err := r.Main.Entries(ctx, tree); err != nil || coversAny(r.name, entries) {
				return r.merge, r.name, err
			}
		}
	}
	unknown := api.Errorf(api.CodeInvalid, "The agent has no file %q, so nothing was applied. Give paths from the top of the repository, as its changes list them.", file.Path)
	unknown.Paths = []string{file.Path}
	return nil, "", unknown
}

// reading is one thing that a path in a request could mean.
type reading struct {
	*merge
	name string
}

// readFromParent reads a path as a patch of several repositories gives it: from the folder that holds them all.
func readFromParent(merges []*merge, file api.FileRef) (reading, bool) {
	parent := review.Parent(merges[0].agent)
	if parent == "" || file.Root != "" || filepath.IsAbs(file.Path) {
		return reading{}, false
	}
	found, name, err := candidates(merges, api.FileRef{Path: filepath.Join(parent, file.Path)})
	if err != nil || len(found) == 0 {
		return reading{}, false
	}
	return reading{found[0], name}, true
}

// candidates narrows the merges by a file's root or absolute path, and returns its name as git would give it.
func candidates(merges []*merge, file api.FileRef) ([]*merge, string, error) {
	if file.Path == "" {
		return nil, "", api.Errorf(api.CodeInvalid, "A file's path is empty. Give it as the agent's changes list it.")
	}
	if file.Root != "" {
		if merges = slices.DeleteFunc(slices.Clone(merges), func(m *merge) bool { return !m.roots.Has(file.Root) }); len(merges) == 0 {
			return nil, "", api.Errorf(api.CodeInvalid, "The agent has no worktree of the root %q. Use one from its changes.", file.Root)
		}
	}
	if !filepath.IsAbs(file.Path) {
		return merges, path.Clean(review.AsSent(filepath.ToSlash(file.Path))), nil
	}
	var innermost []*merge
	var name, nearest string
	for _, m := range merges {
		for _, top := range []string{m.Main.Top, m.Repo.Top} {
			if below, err := filepath.Rel(top, file.Path); err == nil && filepath.IsLocal(below) && len(top) > len(nearest) {
				innermost, name, nearest = []*merge{m}, review.AsSent(filepath.ToSlash(below)), top
			}
		}
	}
	return innermost, name, nil
}

// narrow takes out of the agent's side what was not chosen. The base does not advance for it, so a later apply brings it.
func (m *merge) narrow(ctx context.Context) error {
	ties, err := m.ties(ctx)
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, changes := range []map[string]git.Change{m.agentChanges, m.userChanges} {
		for file := range changes {
			if slices.ContainsFunc(m.chosen, func(name string) bool { return review.Covers(name, file) }) {
				connected(file, ties, wanted)
			}
		}
	}
	attributes, err := m.neededAttributes(ctx, wanted)
	if err != nil {
		return err
	}
	for _, file := range attributes {
		connected(file, ties, wanted)
		m.warn("%s goes with the chosen files, because it says how git stores them.", m.name([]string{file}))
	}
	held := map[string]git.Entry{}
	for file, change := range m.agentChanges {
		if wanted[file] {
			continue
		}
		held[file] = change.From
		delete(m.agentChanges, file)
		if !m.userHas(change) {
			m.remaining[file] = true
		}
	}
	m.theirs, err = m.Main.EditTree(ctx, m.theirs, held)
	return err
}

// userHas reports whether the user has made the very same change.
func (m *merge) userHas(change git.Change) bool {
	users, changed := m.userChanges[change.Path]
	return changed && users.To == change.To && (change.To.Exists() || fileAt(m.Main, change.Path) == nil)
}

// neededAttributes returns the changed .gitattributes files without which a wanted file would
// be written as git stores it: an LFS pointer, say, in place of its content.
func (m *merge) neededAttributes(ctx context.Context, wanted map[string]bool) (needed []string, err error) {
	for _, file := range slices.Sorted(maps.Keys(m.agentChanges)) {
		if path.Base(file) != ".gitattributes" || wanted[file] {
			continue
		}
		below := slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(other string) bool {
			return !m.agentChanges[other].To.Exists() || !strings.HasPrefix(other, strings.TrimSuffix(file, ".gitattributes"))
		})
		var answers [2]string
		for i, repo := range []*git.Repo{m.Main, m.Repo} {
			if answers[i], err = repo.Command("check-attr", "-z", "--stdin", "filter", "working-tree-encoding").StdinRecords(below).Line(ctx); err != nil {
				return nil, err
			}
		}
		if answers[0] != answers[1] {
			needed = append(needed, file)
		}
	}
	return needed, nil
}
