package promotion

import (
	"context"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

const maxListedParked = 1000

// Preview says what Promote would do now, or fails as it would. It takes no lock, and stops no turn.
func (p Promoter) Preview(ctx context.Context, id string) (api.PromotePreview, error) {
	preview := api.PromotePreview{Parked: []api.ParkedFile{}, Switches: []api.BranchSwitch{}, Demotes: []string{}}
	x, err := p.prepare(ctx, request{arriving: []string{id}})
	if err != nil {
		return preview, err
	}
	for _, m := range x.leaving {
		preview.Demotes = append(preview.Demotes, m.ID)
	}
	pairs, err := worktree.OpenAll(ctx, x.arriving[0].home)
	if err != nil {
		return preview, err
	}
	for _, pair := range pairs {
		if err := x.previewPair(ctx, pair, &preview); err != nil {
			return preview, err
		}
	}
	preview.ParkedCount = len(preview.Parked)
	preview.Parked = preview.Parked[:min(len(preview.Parked), maxListedParked)]
	return preview, nil
}

func (x *exchange) previewPair(ctx context.Context, pair worktree.Opened, preview *api.PromotePreview) error {
	for _, repo := range []*git.Repo{pair.Main, pair.Repo} {
		if err := repo.RequireSettled(); err != nil {
			return err
		}
	}
	users, err := x.usersWork(ctx, pair.Main)
	if err != nil {
		return err
	}
	parked, err := parkedFiles(ctx, pair, users)
	if err != nil {
		return err
	}
	head, err := pair.Repo.Head(ctx)
	if err != nil {
		return err
	}
	agents, err := snapshot.Take(ctx, pair.Repo)
	if err != nil {
		return err
	}
	warnings, err := leftBehind(ctx, pair, pair.Repo, agents, nil)
	if err != nil {
		return err
	}
	exposed, err := findExposure(ctx, pair)
	preview.Parked, preview.Warnings = append(preview.Parked, parked...), slices.Concat(preview.Warnings, warnings, exposed.warnings(pair.Main))
	preview.Switches = append(preview.Switches, api.BranchSwitch{Root: pair.Root, From: users.Head.Branch, To: head.Branch})
	return err
}

// usersWork returns enough of the user's side of a main checkout to list it. It is parked already if another agent is promoted there.
func (x *exchange) usersWork(ctx context.Context, main *git.Repo) (*oplog.Saved, error) {
	for _, m := range x.leaving {
		if slices.Contains(mainTops(m.home, api.CheckoutWorktree), main.Top) {
			return x.Log.ParkedBy(ctx, m.Promotion.Operation, main.Top)
		}
	}
	snap, err := snapshot.Take(ctx, main)
	if err != nil {
		return nil, err
	}
	if snap, err = snapshot.Commit(ctx, main, snap); err != nil {
		return nil, err
	}
	head, err := main.Head(ctx)
	return &oplog.Saved{Head: head, Tree: snap.Tree, Staged: snap.Index}, err
}

// parkedFiles lists the user's uncommitted and staged changes. A submodule that is on another commit stays as it is.
func parkedFiles(ctx context.Context, pair worktree.Opened, users *oplog.Saved) ([]api.ParkedFile, error) {
	committed, err := pair.Main.Tree(ctx, users.Head.Commit)
	if err != nil {
		return nil, err
	}
	byPath := map[string]api.ParkedFile{}
	for i, side := range []string{users.Staged, users.Tree} {
		changes, err := pair.Main.Changes(ctx, committed, side)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if staged := i == 0 || byPath[change.Path].Staged; staged || change.To.Mode != git.ModeSubmodule {
				byPath[change.Path] = api.ParkedFile{Root: pair.Root, Path: change.Path, Status: change.Status(), Staged: staged}
			}
		}
	}
	var files []api.ParkedFile
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		files = append(files, byPath[path])
	}
	return files, nil
}

func pathsOf(files []api.ParkedFile) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}
