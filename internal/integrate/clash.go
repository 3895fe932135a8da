package integrate

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

// versions are the three that git tried to merge at a path, wherever each side's renames had put them.
type versions struct{ base, ours, theirs git.Entry }

// clash is one conflict, with all the paths that must be settled with it.
type clash struct {
	path       string   // the one that it goes by
	paths      []string // sorted
	conflicted []string // those of them that git reported
	versions            // at path
	filtered   bool
	marked     string // the merged text, if markers can show the conflict
}

func (c clash) markable() bool { return c.marked != "" }

// conflicts is a closer look at a merge that did not come out clean.
type conflicts struct {
	m                    *merge
	ours, theirs, merged map[string]git.Entry
	clashes              []clash
}

func (m *merge) conflicts(ctx context.Context) (all *conflicts, err error) {
	all = &conflicts{m: m}
	if len(m.result.Conflicts) == 0 {
		return all, nil
	}
	if all.ours, err = m.Main.Entries(ctx, m.ours); err != nil {
		return nil, err
	}
	if all.theirs, err = m.Main.Entries(ctx, m.theirs); err != nil {
		return nil, err
	}
	if all.merged, err = m.Main.Entries(ctx, m.result.Tree); err != nil {
		return nil, err
	}
	return all, all.findClashes(ctx)
}

func (all *conflicts) findClashes(ctx context.Context) error {
	m := all.m
	ties, err := m.ties(ctx)
	if err != nil {
		return err
	}
	stages, err := m.stages(ctx)
	if err != nil {
		return err
	}
	filtered, err := m.filtered(ctx)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, path := range m.result.Conflicts {
		if seen[path] {
			continue
		}
		c := clash{path: path, paths: connected(path, ties, seen)}
		c.conflicted = slices.DeleteFunc(slices.Clone(c.paths), func(path string) bool {
			_, found := slices.BinarySearch(m.result.Conflicts, path)
			return !found
		})
		if i := slices.IndexFunc(c.conflicted, func(path string) bool { return all.theirs[path].Exists() }); i >= 0 {
			c.path = c.conflicted[i] // the name that the agent's changes list
		}
		c.versions, c.filtered = stages[c.path], filtered[c.path]
		if c.marked, err = all.markedText(ctx, c); err != nil {
			return err
		}
		all.clashes = append(all.clashes, c)
	}
	return nil
}

// stages repeats the merge, to learn which versions met at each conflicting path.
func (m *merge) stages(ctx context.Context) (map[string]versions, error) {
	records, err := m.Main.Command("merge-tree", "--write-tree", "-z", "--no-messages", m.result.OursLabel, m.result.TheirsLabel).Records(ctx)
	if err != nil && !git.ExitedWith(err, 1) || len(records) == 0 {
		return nil, err
	}
	stages := map[string]versions{}
	for _, record := range records[1:] {
		path, stage, entry := git.ParseStage(record)
		met := stages[path]
		switch stage {
		case "1":
			met.base = entry
		case "2":
			met.ours = entry
		default:
			met.theirs = entry
		}
		stages[path] = met
	}
	return stages, nil
}

// filtered finds the conflicting files whose stored form is not their content. Under LFS, markers would land in a pointer.
func (m *merge) filtered(ctx context.Context) (map[string]bool, error) {
	filtered := map[string]bool{}
	for _, repo := range []*git.Repo{m.Main, m.Repo} {
		records, err := repo.Command("check-attr", "-z", "--stdin", "filter").StdinRecords(m.result.Conflicts).Records(ctx)
		if err != nil {
			return nil, err
		}
		for answer := range slices.Chunk(records, 3) {
			if answer[2] != "unspecified" && answer[2] != "unset" {
				filtered[answer[0]] = true
			}
		}
	}
	return filtered, nil
}

func (all *conflicts) markedText(ctx context.Context, c clash) (string, error) {
	// Anything beyond one file and its one rename is a disagreement about names, which markers would hide.
	oneFile := len(c.paths) == 1 || len(c.paths) == 2 && len(c.conflicted) == 1 && c.base.Exists()
	if !oneFile || c.filtered || !c.ours.IsFile() || !c.theirs.IsFile() {
		return "", nil
	}
	content, err := all.m.Main.Command("cat-file", "blob", all.merged[c.path].ID).Output(ctx)
	if err != nil || !strings.Contains(string(content), "< "+all.m.result.OursLabel) {
		return "", err
	}
	return string(content), nil
}

// withMarkers stores a markable clash's merged text, with these labels on its markers.
func (all *conflicts) withMarkers(ctx context.Context, c clash, users, agents string) (entry git.Entry, err error) {
	entry = all.merged[c.path]
	labelled := strings.NewReplacer(all.m.result.OursLabel, users, all.m.result.TheirsLabel, agents).Replace(c.marked)
	entry.ID, err = all.m.Main.StoreBlob(ctx, labelled)
	return entry, err
}
