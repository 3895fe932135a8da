package carry

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// operationKind is never shown, since these operations are not listed.
const operationKind api.OperationKind = "carry"

func (t *target) run(ctx context.Context, repos []*git.Repo, plan func(*oplog.Draft) error) error {
	spec := oplog.Spec{Kind: operationKind, Summary: "Carry files between hosts", Agent: t.agents[0], Writes: repos, Unlisted: true}
	op, err := t.opts.Operations.Run(ctx, spec, plan)
	if op != nil {
		t.changed, t.warnings = true, append(t.warnings, op.Warnings...)
	}
	return err
}

// updating plans one checkout's part of an operation.
type updating struct {
	*target
	*arrival
	checkout  *oplog.Checkout
	now, want *state
	// written and removed are paths of files, and folders those that hold one now.
	written []string
	removed map[string]bool
	folders map[string]bool
}

// update brings the parts that are checked out already to their states, all or none, in one operation.
func (t *target) update(ctx context.Context, arrivals []*arrival) error {
	if len(arrivals) == 0 {
		return nil
	}
	var repos []*git.Repo
	for _, a := range arrivals {
		repos = append(repos, a.repo)
	}
	return t.run(ctx, repos, func(d *oplog.Draft) error {
		plans := make([]*updating, len(arrivals))
		for i, a := range arrivals {
			plans[i] = &updating{target: t, arrival: a, checkout: d.Checkouts[i], now: t.now.find(a.key()).State, want: a.State}
			if err := plans[i].requireAsCaptured(ctx); err != nil {
				return err
			}
		}
		for _, u := range plans {
			if err := u.planFiles(ctx); err != nil {
				return err
			}
			if err := u.planGitDir(ctx, d); err != nil {
				return err
			}
		}
		return nil
	})
}

// requireAsCaptured runs under the lock, with turns kept out.
func (u *updating) requireAsCaptured(ctx context.Context) error {
	staging, errStaging := u.repo.Staging(ctx)
	head, errHead := u.repo.Head(ctx)
	if err := errors.Join(errStaging, errHead); err != nil {
		return err
	}
	if u.checkout.Snapshot.Tree != u.now.Tree || head != u.now.Head || !maps.Equal(staging, u.now.staging) {
		return errChanged(u.where)
	}
	return nil
}

func (u *updating) planFiles(ctx context.Context) error {
	u.compare()
	if err := u.requireRootsKept(); err != nil {
		return err
	}
	if err := u.clearWay(); err != nil {
		return err
	}
	for path := range u.removed {
		if err := u.checkout.Replace(path, nil, u.isAsCaptured(path)); err != nil {
			return err
		}
	}
	hasLinks := u.now.config.Bool("core.symlinks", true)
	err := u.contents(ctx, u.arrival, u.written, func(path string, _ int64, bytes io.Reader) error {
		f := u.want.files[path]
		content := &oplog.Content{Link: f.isLink() && hasLinks, Mode: f.perm, Usual: f.usualPerm(), Bytes: bytes}
		return u.checkout.Replace(path, content, u.isAsCaptured(path))
	})
	if err != nil {
		return err
	}
	for _, listed := range u.Listed {
		err := u.fromFile(u.staged(listed), func(_ int64, bytes io.Reader) error {
			content := &oplog.Content{Link: listed.Link && hasLinks, Mode: listed.Mode, Usual: 0o644, Bytes: bytes}
			return u.checkout.Replace(string(listed.Path), content, u.isAsCaptured(string(listed.Path)))
		})
		if err != nil {
			return err
		}
	}
	u.planFolders()
	return u.planShield()
}

func (u *updating) compare() {
	u.removed, u.folders = map[string]bool{}, u.now.folders()
	hasModes := u.now.HasModes && u.want.HasModes
	for path, f := range u.want.files {
		old, was := u.now.files[path]
		if !f.isSubmodule() && (!was || !f.sameBytes(old) || hasModes && (f.perm != old.perm || f.isLink() != old.isLink())) {
			u.written = append(u.written, path)
		}
	}
	slices.Sort(u.written)
	wantedFolders := u.want.folders()
	for path, old := range u.now.files {
		f, stays := u.want.files[path]
		if old.isSubmodule() || stays && !f.isSubmodule() {
			continue
		}
		// One that the source has stopped tracking, and ignores, is still on its disk.
		kept := !stays && u.want.ignoredAs(path) != "" && !wantedFolders[path]
		for folder := range git.Folders(path) {
			kept = kept && !u.want.entries[folder].Exists()
		}
		if !kept {
			u.removed[path] = true
		}
	}
	for _, listed := range u.Listed {
		delete(u.removed, string(listed.Path))
	}
}

// isAsCaptured returns a test for the bytes that a path held when the checkout was read.
func (u *updating) isAsCaptured(path string) func(saved string) bool {
	return func(saved string) bool {
		content, info, err := openFile(saved)
		if err != nil {
			return false
		}
		defer func() { _ = content.Close() }()
		old := u.now.files[path]
		if old.large.Sum != "" {
			found, err := sumOf(content)
			return err == nil && found == old.large
		}
		return blobID(u.repo, info.Size(), content) == old.blob
	}
}

func (u *updating) planFolders() {
	for folder := range u.now.Folders {
		if _, stays := u.want.Folders[folder]; !stays && u.want.ignoredAs(string(folder)+"/") == "" {
			u.checkout.DropFolder(string(folder))
		}
	}
	for path, old := range u.now.files {
		if old.isSubmodule() && !u.want.files[path].isSubmodule() {
			u.checkout.DropFolder(path)
		}
	}
	for _, path := range submodules(u.want.entries) {
		if u.want.files[path].isSubmodule() {
			u.checkout.MakeFolder(path, 0)
		}
	}
	for folder, perm := range u.want.Folders {
		if perm != 0 {
			perm |= 0o700
		}
		if len(u.obstaclesTo(string(folder), true)) == 0 { // none is worth moving anything for
			u.checkout.MakeFolder(string(folder), perm)
		}
	}
	for _, c := range u.checkouts {
		if u.Module == "" && !c.NotIsolated {
			if info, err := os.Lstat(c.Path); err == nil && info.IsDir() {
				u.checkout.KeepFolder(c.Path)
			}
		}
	}
}

func (u *updating) planGitDir(ctx context.Context, d *oplog.Draft) error {
	if !u.want.sameIndex(u.now) {
		index, err := buildIndex(ctx, u.repo, u.want, u.now)
		if err != nil {
			return err
		}
		defer index.Close()
		refresh(ctx, index)
		if err := u.checkout.ReplaceIndex(ctx, index); err != nil {
			return err
		}
	}
	head, tip, err := u.chooseHead(ctx, u.arrival, u.now.Head)
	switch {
	case err != nil || head == u.now.Head:
		return err
	case head.Branch == u.now.Head.Branch:
		return u.checkout.MoveTip(ctx, head.Commit)
	case head.Branch != "":
		d.MoveRef(u.repo, git.BranchPrefix+head.Branch, tip, head.Commit)
	}
	return u.checkout.SetHead(ctx, head)
}
