package landing

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// screenSubmodules keeps the base branch from naming a commit that would go with the agent's worktree.
func (r *root) screenSubmodules(ctx context.Context) (err error) {
	// One that is a root lands by itself, perhaps as another commit than the agent's.
	if r.files, err = r.WithNestedOf(ctx, r.files, r.footing.Tree); err != nil {
		return err
	}
	changes, err := r.Main.Changes(ctx, r.footing.Tree, r.files)
	for _, change := range changes {
		switch {
		case change.To.Mode != git.ModeSubmodule:
		case !hasCommit(ctx, r.Main.Abs(change.Path), change.To.ID):
			refusal := api.Errorf(api.CodeRefused, "The agent moved the submodule %q to the commit %.10s, which your checkout of it lacks. Fetch that into %s, and land the agent again.",
				change.Path, change.To.ID, r.Main.Abs(change.Path))
			refusal.Paths = []string{change.Path}
			return refusal
		default:
			r.rec.warn("The submodule %q has another commit now. Run \"git submodule update\" where %s is checked out.", change.Path, r.BaseBranch)
		}
	}
	return err
}

func hasCommit(ctx context.Context, dir, commit string) bool {
	if top, err := git.FindTop(dir); err != nil || top != dir {
		return false
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return false
	}
	found, _ := repo.Resolve(ctx, commit+"^{commit}") // a failure finds nothing
	return found != ""
}

// innerFirst puts a submodule before the repository that records its commit.
func innerFirst(roots []*root) []*root {
	return slices.SortedStableFunc(slices.Values(roots), func(a, b *root) int { return cmp.Compare(len(a.Nested), len(b.Nested)) })
}

// findSubmoduleRoots notes those whose landed commit this root is to record. Otherwise its
// base branch would name another commit of them than the one that the checks ran with.
func (r *root) findSubmoduleRoots(ctx context.Context, roots []*root) error {
	recorded, err := r.Main.EntriesAt(ctx, r.tip, r.Nested...)
	if err != nil {
		return err
	}
	r.submodules = map[string]*root{}
	for _, path := range r.Nested {
		i := slices.IndexFunc(roots, func(other *root) bool { return other.Repo.Top == r.Repo.Abs(path) })
		if i < 0 || recorded[path].Mode != git.ModeSubmodule {
			continue
		}
		inner := roots[i]
		follows, _ := inner.Main.Contains(ctx, inner.tip, recorded[path].ID) // it fails for a commit that was never fetched
		switch {
		case inner.moves && follows && r.hasBranch():
			r.submodules[path], r.moves = inner, true
		case inner.moves || r.moves && inner.tip != recorded[path].ID:
			r.rec.warn("%s records another commit of its submodule %q than the one that this landing was made with. Commit the one that you want there.", r.Main.Top, path)
		}
	}
	return nil
}

// recordSubmodules takes the commits that its submodules have been given into the files that land.
func (r *root) recordSubmodules(ctx context.Context) (err error) {
	entries := map[string]git.Entry{}
	for path, inner := range r.submodules {
		entries[path] = git.Entry{Mode: git.ModeSubmodule, ID: inner.result}
	}
	if r.tree, err = r.Main.EditTree(ctx, r.tree, entries); err != nil {
		return err
	}
	r.files, err = r.WithNestedOf(ctx, r.files, r.tree)
	return err
}

// namesUnlandedCommits reports whether the agent's branch records a commit of a submodule root that is neither the old one nor the one that lands.
func (r *root) namesUnlandedCommits(ctx context.Context) (bool, error) {
	if len(r.Nested) == 0 {
		return false, nil
	}
	committed, err := r.Main.Tree(ctx, r.head.Commit)
	if err != nil {
		return false, err
	}
	for _, known := range []string{r.footing.Tree, r.tree} {
		if same, err := r.WithNestedOf(ctx, committed, known); err != nil || same == committed {
			return false, err
		}
	}
	return true, nil
}
