package carry

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

// maxHaves bounds the branches and the commits that a site names, the newest first.
const maxHaves = 200

// wishes says what the target lacks. Recent are trees that it may have whole, although no ref leads to them.
func (t *target) wishes(ctx context.Context, recent []string) (all []wish, err error) {
	for _, a := range t.parts {
		w, err := t.wishFor(ctx, a, recent)
		if err != nil {
			return nil, err
		}
		all = append(all, w)
	}
	return all, nil
}

func (t *target) wishFor(ctx context.Context, a *arrival, recent []string) (w wish, err error) {
	whole, err := t.whole(ctx, a)
	if err != nil {
		return w, err
	}
	whole = slices.DeleteFunc(append(whole, recent...), func(id string) bool { return !git.IsObjectID(id) || len(id) != len(a.store.ZeroID()) })
	held, err := a.store.Objects(ctx, slices.Concat(whole, a.Blobs, a.Known))
	if err != nil {
		return w, err
	}
	lacks := func(id string) bool { return held[id].Type == "" }
	w.Haves = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(whole, lacks))))
	needed := slices.AppendSeq(a.commits(), maps.Values(a.Shared))
	if a.State != nil {
		needed = append(needed, a.State.Tree, a.State.Staged)
	}
	w.Pack = slices.ContainsFunc(needed, func(id string) bool { _, has := slices.BinarySearch(w.Haves, id); return !has })
	// A crash can leave a commit without its files.
	if known := slices.DeleteFunc(slices.Clone(a.Known), lacks); w.Pack && len(known) > 0 && a.store.RequireWhole(ctx, known) == nil {
		w.Haves = append(w.Haves, known...)
	}
	blobs := a.Blobs
	if len(w.Haves) == 0 && a.State != nil { // the pack has the others
		blobs = slices.Compact(slices.Sorted(slices.Values(a.State.looseBlobs())))
	}
	w.Blobs = slices.DeleteFunc(slices.Clone(blobs), func(id string) bool { return !lacks(id) })
	w.Large = indexesOf(a.Large, func(large attached) bool { return !exists(a.large.path(large.Sum)) })
	w.Listed = indexesOf(a.Listed, func(listed attached) bool { return a.repo == nil || !holds(a.repo, listed) })
	w.Furniture = indexesOf(a.Furniture, func(piece attached) bool { return !holds(a.main, piece) })
	w.Shallow, err = a.store.Shallow()
	return w, err
}

// whole lists objects that the store has with all that they lead to, if it has them. At home those are only the agent's own.
func (t *target) whole(ctx context.Context, a *arrival) (ids []string, err error) {
	if err := t.readRefs(ctx, a); err != nil {
		return nil, err
	}
	repos := []*git.Repo{a.repo}
	if !t.home() {
		if ids, err = newestTips(ctx, a.store); err != nil {
			return nil, err
		}
		ids, repos = append(ids, a.Tips...), append(repos, a.store)
	}
	for _, repo := range repos {
		if repo != nil {
			head, _ := repo.Head(ctx) // one fewer only means that more is sent
			ids = append(ids, head.Commit)
		}
	}
	if now := t.now.find(a.key()); now != nil {
		ids = append(ids, now.State.Tree, now.State.Staged)
		ids = append(ids, basesOf(t.checkouts)[a.Checkout]...)
	}
	return slices.AppendSeq(ids, maps.Values(a.refs)), nil
}

func newestTips(ctx context.Context, repo *git.Repo) ([]string, error) {
	tips, err := repo.Refs(ctx, "--sort=-committerdate", fmt.Sprint("--count=", maxHaves), git.BranchPrefix, "refs/remotes/", depotRefs)
	return slices.Collect(maps.Values(tips)), err
}

func (t *target) readRefs(ctx context.Context, a *arrival) (err error) {
	if patterns := slices.AppendSeq(refPrefixes(t.agents, t.checkouts, a.Checkout), maps.Keys(a.Shared)); a.refs == nil {
		a.refs, err = a.store.Refs(ctx, patterns...)
	}
	return err
}

func indexesOf(files []attached, wanted func(attached) bool) (indexes []int) {
	for i, file := range files {
		if wanted(file) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// holds follows no link, so that a site cannot ask after files elsewhere.
func holds(repo *git.Repo, file attached) bool {
	path := repo.Abs(string(file.Path))
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || folder != filepath.Dir(path) {
		return false
	}
	found, err := describeFile(path)
	found.Path = file.Path
	return err == nil && found == file
}
