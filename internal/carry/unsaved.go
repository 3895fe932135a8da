package carry

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// A target has files that no state holds, such as ignored ones. None is ever deleted or overwritten, or sent to the other end unasked.

// clearWay sets aside those that are where something of the state must go, and the submodules that it no longer has.
func (u *updating) clearWay() error {
	var obstacles []string
	for _, path := range u.written {
		if old, was := u.now.files[path]; !was || old.isSubmodule() {
			obstacles = append(obstacles, u.obstaclesTo(path, false)...)
		}
	}
	for _, listed := range u.Listed {
		if _, tracked := u.want.entries[string(listed.Path)]; tracked {
			return errBadSite("%q both as an ignored file and as one that is not", listed.Path)
		}
		if _, was := u.now.files[string(listed.Path)]; !was {
			obstacles = append(obstacles, u.obstaclesTo(string(listed.Path), false)...)
		}
	}
	for _, path := range submodules(u.want.entries) {
		if u.want.files[path].isSubmodule() && !u.now.files[path].isSubmodule() {
			obstacles = append(obstacles, u.obstaclesTo(path, true)...)
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(obstacles))) {
		if err := u.setAside(u.repo, path); err != nil {
			return err
		}
	}
	return nil
}

// obstaclesTo lists what is at a path, or in place of a folder above it, and is not going anyway.
func (u *updating) obstaclesTo(path string, forFolder bool) []string {
	way := append([]string{path}, slices.Collect(git.Folders(path))...)
	for _, step := range slices.Backward(way) {
		info, err := os.Lstat(u.repo.Abs(step))
		if err != nil || u.removed[step] {
			return nil
		} else if !info.IsDir() {
			return []string{step}
		}
	}
	if forFolder {
		return nil
	}
	return u.leftIn(path)
}

func (u *updating) leftIn(folder string) (left []string) {
	inside, _ := os.ReadDir(u.repo.Abs(folder)) // the operation refuses one that it cannot empty
	if len(inside) > 0 && !u.folders[folder] {
		return []string{folder}
	}
	for _, entry := range inside {
		if path := folder + "/" + entry.Name(); entry.IsDir() {
			left = append(left, u.leftIn(path)...)
		} else if !u.removed[path] {
			left = append(left, path)
		}
	}
	return left
}

// setAside moves something out of a checkout, to where it stays until the user deletes it.
func (t *target) setAside(repo *git.Repo, path string) error {
	if slices.ContainsFunc(t.now, func(s *source) bool {
		return s.Module == "" && strings.HasPrefix(s.repo.Top+string(filepath.Separator), repo.Abs(path)+string(filepath.Separator))
	}) {
		return errBadSite("a file in the place of the agent's repository at %q", path)
	}
	shelf := filepath.Join(filepath.Dir(worktree.TrashDir(t.opts.WorktreeDir)), "set-aside", t.agents[0]+"-"+filepath.Base(t.staging))
	to := filepath.Join(shelf, filepath.Base(repo.Top), filepath.FromSlash(path))
	for exists(to) {
		to += "~"
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(repo.Abs(path), to)); err != nil {
		return err
	}
	t.warn("Files that git does not hold were in the way on %s, and are now in %s.", t.where, shelf)
	t.changed = true
	return nil
}

// dropSubmodules sets aside those that are checked out here and not at the source. Their commits stay in the git folder.
func (t *target) dropSubmodules() error {
	for _, s := range slices.Backward(t.now) {
		if a := t.find(s.key()); s.Module == "" || a != nil && a.State != nil || !isCheckout(s.repo.Top) {
			continue
		}
		if outer := t.find(keyOf(s.Checkout, s.Parent)); outer == nil || outer.State == nil {
			continue // it goes with that one
		}
		outer := t.now.find(keyOf(s.Checkout, s.Parent)).repo
		if err := t.setAside(outer, s.inner()); err != nil {
			return err
		}
		if err := os.Mkdir(s.repo.Top, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// planShield keeps the target's ignored files out of its snapshots, should the new rules no longer ignore them. It
// goes with the files, so that no crash leaves a secret looking like the user's edit. liftShield then drops what was not needed.
func (u *updating) planShield() error {
	isRules := func(path string) bool { return filepath.Base(path) == ".gitignore" }
	shielded, err := snapshot.Shielded(u.repo)
	if err != nil {
		return err
	}
	paths := slices.Clone(shielded)
	rulesChange := slices.ContainsFunc(u.written, isRules)
	for path := range u.removed {
		rulesChange = rulesChange || isRules(path)
	}
	for _, path := range u.now.Ignored {
		if rulesChange {
			paths = append(paths, string(path))
		}
	}
	for path, old := range u.now.files {
		if _, stays := u.want.files[path]; !stays && !u.removed[path] && !old.isSubmodule() {
			paths = append(paths, path)
		}
	}
	for _, listed := range u.Listed {
		paths = append(paths, string(listed.Path))
	}
	return u.checkout.Shield(u.withoutWanted(paths, u.want.folders()))
}

// withoutWanted drops the state's own files from paths, and puts what else a folder holds in the place of one that has some.
func (u *updating) withoutWanted(paths []string, wantedFolders map[string]bool) (others []string) {
	for _, path := range paths {
		folder, isFolder := strings.CutSuffix(path, "/")
		if _, wanted := u.want.entries[folder]; wanted {
			continue
		}
		if !isFolder || !wantedFolders[folder] {
			others = append(others, path)
			continue
		}
		inside, _ := os.ReadDir(u.repo.Abs(folder)) // one that has gone has nothing to shield
		var names []string
		for _, entry := range inside {
			if names = append(names, path+entry.Name()); entry.IsDir() {
				names[len(names)-1] += "/"
			}
		}
		others = append(others, u.withoutWanted(names, wantedFolders)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(others)))
}

// liftShield stops shielding what has gone, and what git ignores anyway.
func (t *target) liftShield(ctx context.Context, repo *git.Repo) error {
	shielded, err := snapshot.Shielded(repo)
	if err != nil || len(shielded) == 0 {
		return err
	}
	seen, err := repo.Command("ls-files", "-z", "--others", "--exclude-standard").Records(ctx)
	if err != nil {
		return err
	}
	exposed := map[string]bool{}
	for _, path := range seen {
		exposed[path] = true
		for folder := range git.Folders(path) {
			exposed[folder+"/"] = true
		}
	}
	needed := slices.DeleteFunc(slices.Clone(shielded), func(path string) bool { return !exposed[path] })
	if len(needed) > 0 && t.home() {
		t.warn("Git no longer ignores %s, which only this machine has. Spinney leaves that out of the agent's work.", git.NamePaths(needed))
	}
	if len(needed) == len(shielded) {
		return nil
	}
	return t.run(ctx, []*git.Repo{repo}, func(d *oplog.Draft) error { return d.Checkouts[0].Shield(needed) })
}
