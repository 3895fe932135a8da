package carry

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// load reads the states that have arrived.
func (t *target) load(ctx context.Context) error {
	for _, a := range t.parts {
		if a.State == nil {
			continue
		}
		if err := a.State.load(ctx, a.store); err != nil {
			return err
		}
	}
	return nil
}

// makeWorktrees makes and verifies the agent's worktrees. A failure leaves none, and the next call removes what a crash left.
func (t *target) makeWorktrees(ctx context.Context, book *ledger, naming worktree.Options, moving bool) error {
	if book.Making {
		if err := t.removeWorktrees(ctx, book.Made, t.agents[0]); err != nil {
			return err
		}
	}
	err := t.create(ctx, naming, func(checkouts []api.Checkout) error {
		book.Made, book.Making = checkouts, true
		return book.save()
	})
	if err == nil {
		err = t.verify(ctx, moving)
	}
	if err != nil {
		if book.Making {
			_ = t.removeWorktrees(context.WithoutCancel(ctx), book.Made, t.agents[0]) // else the next call does
		}
		return err
	}
	book.Making = false
	return nil
}

func (t *target) create(ctx context.Context, naming worktree.Options, chosen func([]api.Checkout) error) (err error) {
	naming.Home = t.opts.WorktreeDir
	empty := worktree.Empty{Options: naming, Agent: t.agents[0], Checkouts: t.checkouts, Commits: map[int]string{}}
	for _, a := range t.parts {
		if a.Module == "" {
			empty.Commits[a.Checkout] = a.State.Head.Commit
		}
	}
	empty.Chosen = func(checkouts []api.Checkout) error {
		t.checkouts = checkouts
		return chosen(checkouts)
	}
	if err := empty.Add(ctx); err != nil {
		return err
	}
	t.changed = true
	for _, a := range t.parts {
		if a.Module != "" {
			continue
		}
		top, err := worktree.Top(t.checkouts[a.Checkout])
		if err == nil {
			a.repo, err = git.Open(ctx, top)
		}
		if err == nil {
			err = t.fill(ctx, a)
		}
		if err != nil {
			return err
		}
	}
	if err := t.makeRoots(); err != nil {
		return err
	}
	return t.addSubmodules(ctx)
}

// makeRoots makes the roots that are subfolders with no file in them. None may be a link, which would lead whoever opens it elsewhere.
func (t *target) makeRoots() error {
	for i, c := range t.checkouts {
		if c.NotIsolated {
			continue
		}
		a := t.find(keyOf(worktree.First(t.checkouts, i), ""))
		sub, _ := lexical.Below(a.repo.Top, c.Path)
		for _, folder := range slices.Backward(slices.AppendSeq([]string{sub}, git.Folders(sub))) {
			err := os.Mkdir(a.repo.Abs(folder), 0o777)
			if info, missing := os.Lstat(a.repo.Abs(folder)); missing != nil {
				return err
			} else if !info.IsDir() {
				return errRootReplaced(folder)
			}
		}
	}
	return nil
}

// requireRootsKept is the same for a worktree that exists. It asks the disk, which may take two names for one.
func (u *updating) requireRootsKept() error {
	var roots []fs.FileInfo
	for _, c := range u.checkouts {
		if sub, inside := lexical.Below(u.repo.Top, c.Path); inside && sub != "." && !c.NotIsolated {
			for _, folder := range slices.AppendSeq([]string{sub}, git.Folders(sub)) {
				if info, err := os.Lstat(u.repo.Abs(folder)); err == nil && info.IsDir() {
					roots = append(roots, info)
				}
			}
		}
	}
	paths := slices.Clone(u.written)
	for _, listed := range u.Listed {
		paths = append(paths, string(listed.Path))
	}
	for _, path := range paths {
		if info, err := os.Lstat(u.repo.Abs(path)); err == nil && slices.ContainsFunc(roots, func(root fs.FileInfo) bool { return os.SameFile(root, info) }) {
			return errRootReplaced(path)
		}
	}
	return nil
}

func errRootReplaced(folder string) error {
	return api.Errorf(api.CodeRefused, "The agent's folder %q has become a file or a link, so its files were not carried. Put the folder back, and try again.", folder)
}

func (t *target) addSubmodules(ctx context.Context) error {
	for _, a := range t.parts {
		if a.repo == nil {
			if err := t.addSubmodule(ctx, a); err != nil {
				return err
			}
			t.changed = t.changed || a.State != nil
		}
	}
	return nil
}

// overwrite brings existing worktrees to the states that have arrived. Each part gets there whole, or stays as it was.
func (t *target) overwrite(ctx context.Context, now prints) (err error) {
	if slices.ContainsFunc(t.now, func(s *source) bool { a := t.find(s.key()); return a == nil || a.State == nil }) {
		if err := t.dropSubmodules(); err != nil {
			return err
		}
		if err := t.recapture(ctx); err != nil {
			return err
		}
	}
	var behind []*arrival
	for _, a := range t.parts {
		if t.now.find(a.key()) == nil {
			a.repo = nil
		} else if !now[a.key()].matches(a.print()) || len(a.Listed) > 0 {
			behind = append(behind, a)
		}
	}
	if err := t.update(ctx, behind); err != nil {
		return err
	}
	for _, a := range behind {
		if err := t.setSparse(ctx, a); err != nil {
			return err
		}
		if err := t.liftShield(ctx, a.repo); err != nil {
			return err
		}
	}
	return t.addSubmodules(ctx)
}

// recapture follows the removal of submodules, which changes the trees around them and nothing else.
func (t *target) recapture(ctx context.Context) error {
	again, err := read(ctx, t.checkouts)
	if err != nil {
		return err
	}
	for _, s := range again {
		if before := t.now.find(s.key()); before == nil || before.print() != s.print() {
			return errChanged(t.where)
		}
	}
	t.now = again
	return nil
}

// saveChanged keeps a snapshot of each part that is about to be overwritten although it has changes of its own.
func (t *target) saveChanged(ctx context.Context, changed []key) error {
	for _, k := range changed {
		if s := t.now.find(k); s != nil {
			ref := agentRef(t.agents[0], s.Checkout, "overwritten/"+api.NewID())
			if _, err := snapshot.Save(ctx, s.repo, ref); err != nil {
				return err
			}
			t.warn("%s on %s had changes of its own. They were replaced, and are saved there as %s.", s.repo.Top, t.where, ref)
		}
	}
	return nil
}

// verify reads the checkouts back, and compares them with what was sent.
func (t *target) verify(ctx context.Context, moving bool) (err error) {
	if t.now, err = read(ctx, t.checkouts); err != nil {
		return err
	}
	for _, a := range t.parts {
		if a.State == nil {
			continue
		}
		found := t.now.find(a.key())
		if found == nil || !found.print().sameFiles(a.print()) {
			return t.errDiffers(a, found)
		}
		if moving && found.State.Tree != a.State.Tree {
			if err := t.explainTrees(a, found.State); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *target) errDiffers(a *arrival, found *source) error {
	what := "its staging or HEAD"
	var paths []string
	if found != nil {
		all := maps.Clone(a.State.files)
		maps.Copy(all, found.State.files)
		for path := range all {
			sent, here := a.State.files[path], found.State.files[path]
			if !sent.sameBytes(here) || sent.perm != here.perm && sent.perm != 0 && here.perm != 0 {
				paths = append(paths, path)
			}
		}
	}
	if slices.Sort(paths); len(paths) > 0 {
		what = git.NamePaths(paths)
	}
	failure := api.Errorf(api.CodeRefused,
		"When %s was read back on %s, %s was not what had been sent. Something else may be writing there, or the disk may ignore case or permissions. Put that right, and try again.",
		a.repo.Top, t.where, what)
	failure.Paths = paths[:min(len(paths), maxListed)]
	return failure
}

// explainTrees is for the same bytes that git stores differently at each end. A filter that does nothing would have the agent commit what it hides.
func (t *target) explainTrees(a *arrival, found *state) error {
	var paths []string
	for path, entry := range a.State.entries {
		if entry.IsFile() && found.entries[path].ID != entry.ID {
			if filter := found.filters[path]; filter != "" && found.entries[path].ID == found.files[path].blob {
				return errFilter(filter, t.where)
			}
			paths = append(paths, path)
		}
	}
	if slices.Sort(paths); len(paths) > 0 {
		t.warn("The bytes of %s are the same on %s, but git there counts them as changed. Their line endings or filter were changed after they were committed.", git.NamePaths(paths), t.where)
	}
	return nil
}
