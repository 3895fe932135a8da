package carry

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

// target is the end that is written, for the length of one call.
type target struct {
	*Carrier
	where  string   // atHome or atSite
	agents []string // the owner of the checkouts comes first
	// checkouts have no Path until there are worktrees, which now is a capture of.
	checkouts []api.Checkout
	now       sources
	parts     []*arrival
	// depots is the folder for the objects of submodules that are not checked out yet.
	depots string
	// staging holds ignored files by their sums, until they are put in place.
	staging string
	// branches, at home, maps the names of the copy's branches to the site's.
	branches map[key]map[string]string
	written  meter
	changed  bool
	warnings []string
}

// arrival is a part, with where it goes.
type arrival struct {
	*part
	// repo is its checkout, if it has one yet. Store takes its objects: that, or the main checkout, or a depot.
	repo, store, main *git.Repo
	large             lfsStore
	refs              map[string]string // the store's
}

func (t *target) home() bool { return t.where == atHome }

func (t *target) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(t.warnings, warning) {
		t.warnings = append(t.warnings, warning)
	}
}

func (t *target) find(k key) *arrival {
	if i := slices.IndexFunc(t.parts, func(a *arrival) bool { return a.key() == k }); i >= 0 {
		return t.parts[i]
	}
	return nil
}

// expect finds a place for each part's objects. Close the target afterwards.
func (t *target) expect(ctx context.Context, parts []*part) (err error) {
	if err := os.MkdirAll(t.path("incoming"), 0o700); err != nil {
		return err
	}
	if t.staging, err = os.MkdirTemp(t.path("incoming"), ""); err != nil {
		return err
	}
	if t.written.report = func(string) {}; t.home() {
		t.depots, t.written.limit = t.staging, maxCargoBytes
	}
	var opened map[int]*git.Repo
	if opened, err = t.openWorktrees(ctx); err != nil {
		return err
	}
	for _, p := range parts {
		a := &arrival{part: p, repo: opened[p.Checkout]}
		if a.main, err = git.Open(ctx, t.checkouts[p.Checkout].Root); err != nil {
			return err
		}
		if a.store = a.main; p.Module != "" {
			err = t.expectSubmodule(ctx, a)
		}
		if err != nil {
			return err
		}
		if a.store.SHA256() != p.SHA256 {
			return api.Errorf(api.CodeRefused, "%s names its objects in another way than the repository that it is to match, so the agent's files were not carried. Move it aside, and try again.", a.store.Top)
		}
		if err := t.configure(ctx, a.store, p.Settings); err != nil {
			return err
		}
		var config git.Config // only the user's own repository may keep its LFS objects elsewhere
		if len(p.Large) > 0 && a.store.Top != a.store.GitDir {
			if config, err = a.store.Config(ctx); err != nil {
				return err
			}
		}
		a.large = lfsStoreOf(a.store, config)
		t.parts = append(t.parts, a)
	}
	return nil
}

func (t *target) openWorktrees(ctx context.Context) (map[int]*git.Repo, error) {
	repos := map[int]*git.Repo{}
	if !t.hasWorktrees() {
		return repos, nil
	}
	opened, err := openCheckouts(ctx, t.checkouts)
	for i, o := range opened {
		repos[i] = o.Repo
	}
	return repos, err
}

func (t *target) hasWorktrees() bool { return t.checkouts[firsts(t.checkouts)[0]].Path != "" }

func (t *target) close() { _ = os.RemoveAll(t.staging) }

// unload takes in the cargo. It changes no checkout.
func (t *target) unload(ctx context.Context, cargo io.Reader, wished []wish) error {
	cargo = bufio.NewReaderSize(cargo, 64<<10)
	for i, a := range t.parts {
		if err := t.unloadObjects(ctx, cargo, a, wished[i]); err != nil {
			return err
		}
		for _, n := range wished[i].Large {
			if err := unloadFile(cargo, a.large.path(a.Large[n].Sum), a.Large[n].pointer); err != nil {
				return err
			}
		}
		a.Listed = pick(a.Listed, wished[i].Listed)
		for _, file := range slices.Concat(a.Listed, pick(a.Furniture, wished[i].Furniture)) {
			if err := unloadFile(cargo, t.staged(file), file.pointer); err != nil {
				return err
			}
		}
	}
	return nil
}

func pick(files []attached, indexes []int) (picked []attached) {
	for _, i := range indexes {
		picked = append(picked, files[i])
	}
	return picked
}

func (t *target) staged(file attached) string { return filepath.Join(t.staging, file.Sum) }

func unloadFile(cargo io.Reader, path string, offered pointer) error {
	return putWhole(path, func(draft *os.File) error {
		arrived, err := sumOf(io.TeeReader(io.LimitReader(cargo, offered.Size), draft))
		if err != nil || arrived.Size < offered.Size {
			return cutShort(err)
		}
		if arrived != offered {
			return errBadSite("a file whose bytes are not the ones that it described")
		}
		return nil
	})
}

func (t *target) unloadObjects(ctx context.Context, cargo io.Reader, a *arrival, wished wish) error {
	if wished.Pack || len(wished.Blobs) > 0 {
		if err := t.makeShallow(ctx, a); err != nil {
			return err
		}
		q, err := a.store.Quarantine()
		if err != nil {
			return err
		}
		defer q.Close()
		for _, coming := range []bool{wished.Pack, len(wished.Blobs) > 0} {
			if coming && err == nil {
				err = unpack(ctx, cargo, q, git.Arrival{Strict: t.home(), Promised: a.Partial})
			}
		}
		if err == nil {
			err = a.checkObjects(ctx, q)
		}
		if err == nil && t.home() {
			err = a.checkListings(ctx, q.Repo)
		}
		if err != nil {
			return t.explainObjects(err)
		}
		if err := q.Admit(); err != nil {
			return err
		}
	} else if t.home() {
		if err := a.checkKinds(ctx, a.store); err != nil {
			return err
		}
	}
	return t.locked(ctx, a.store.CommonDir, func() error { return t.setRefs(ctx, a) })
}

func (t *target) explainObjects(err error) error {
	if err = explain(err, t.where); !t.home() || !api.HasCode(err, api.CodeGitFailed) {
		return err
	}
	refusal := errBadSite("objects that git does not accept")
	refusal.Output = err.Error() + "\n" + api.AsError(err).Output
	return refusal
}

// makeShallow notes where the source's history ends, unless the store has more. It leaves the user's repositories as they are.
func (t *target) makeShallow(ctx context.Context, a *arrival) error {
	if len(a.Shallow) == 0 || t.home() && !lexical.Within(t.depots, a.store.CommonDir) {
		return nil
	}
	return t.locked(ctx, a.store.CommonDir, func() error {
		held, err := a.store.Objects(ctx, a.Shallow)
		if err != nil {
			return err
		}
		return addShallow(a.store, slices.DeleteFunc(slices.Clone(a.Shallow), func(id string) bool { return held[id].Type != "" }))
	})
}

func addShallow(repo *git.Repo, commits []string) error {
	shallow, err := repo.Shallow()
	if err != nil || len(commits) == 0 {
		return err
	}
	shallow = slices.Compact(slices.Sorted(slices.Values(append(shallow, commits...))))
	return putFile(filepath.Join(repo.CommonDir, "shallow"), []byte(strings.Join(shallow, "\n")+"\n"))
}

// setRefs deletes none. A shared ref is a convenience, so one that cannot be set stops nothing.
func (t *target) setRefs(ctx context.Context, a *arrival) error {
	if err := t.readRefs(ctx, a); err != nil {
		return err
	}
	own, shared := map[string]string{}, map[string]string{}
	for ref, id := range a.Refs {
		// Home keeps the user's own edits under these too, so a site may change only its checkpoints.
		if a.refs[ref] != id && (!t.home() || a.refs[ref] == "" || checkpointPattern().MatchString(ref)) {
			own[ref] = id
		}
	}
	if a.Module != "" && a.repo == nil {
		for _, commit := range a.commits() {
			own[depotRefs+commit] = commit
		}
	}
	for ref, id := range a.Shared {
		if a.refs[ref] == id {
			continue
		}
		if branch, isBranch := strings.CutPrefix(ref, git.BranchPrefix); isBranch {
			if tops, err := a.store.CheckedOutAt(ctx, branch); err != nil || len(tops) > 0 {
				continue
			}
		}
		shared[ref] = id
	}
	_ = a.store.SetRefs(ctx, shared)
	if err := t.keepStrays(ctx, a); err != nil {
		return err
	}
	return a.store.SetRefs(ctx, own)
}
