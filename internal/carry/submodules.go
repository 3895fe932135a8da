package carry

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// A submodule's repository lies in its worktree's own git folder, which may not exist when its objects arrive.
// They go to a depot, a bare repository that a site's agents share, and are linked from there.

// depotRefs starts the refs that name a depot's whole commits.
const depotRefs = snapshot.RefPrefix + "depot/"

func (t *target) expectSubmodule(ctx context.Context, a *arrival) (err error) {
	a.repo = nil
	if outer := t.find(keyOf(a.Checkout, a.Parent)).repo; outer != nil && a.State != nil {
		// A repository that merely lies there is not the submodule, and is set aside for it.
		staged, err := outer.Command("ls-files", "-z", "--stage", "--", a.inner()).Records(ctx)
		if err == nil && len(staged) > 0 && strings.HasPrefix(staged[0], git.ModeSubmodule) && strings.HasSuffix(staged[0], "\t"+a.inner()) {
			a.repo, err = openSubmodule(ctx, outer, a.inner())
		}
		if a.store = a.repo; err != nil || a.repo != nil {
			return err
		}
	}
	dir := filepath.Join(t.depots, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, a.main.Top, "\x00", a.Module, a.SHA256))))
	err = t.locked(ctx, dir, func() (err error) {
		a.store, err = git.Init(ctx, dir, true, a.SHA256)
		return err
	})
	if err != nil || !t.home() {
		return err
	}
	return seedDepot(ctx, a)
}

// seedDepot starts from the user's own checkout of the submodule, so that only what is new crosses the link.
func seedDepot(ctx context.Context, a *arrival) error {
	own, _ := openSubmodule(ctx, a.main, string(a.Module)) // without one, all of it is sent
	if own == nil || own.Partial() || own.SHA256() != a.SHA256 || exists(filepath.Join(own.CommonDir, "objects", "info", "alternates")) {
		return nil
	}
	head, err := own.Head(ctx)
	if err != nil || head.Commit == "" {
		return err
	}
	if err := shareHistory(own, a.store); err != nil {
		return err
	}
	return a.store.SetRef(ctx, depotRefs+head.Commit, head.Commit)
}

func shareHistory(from, to *git.Repo) error {
	shallow, err := from.Shallow()
	if err != nil {
		return err
	}
	return errors.Join(addShallow(to, shallow), to.LinkObjects(from))
}

// inner returns a submodule's path in the part that holds it.
func (p *part) inner() string {
	return strings.TrimPrefix(strings.TrimPrefix(string(p.Module), string(p.Parent)), "/")
}

// addSubmodule gives a part its repository where git keeps a submodule's. With a state, it also checks that out.
func (t *target) addSubmodule(ctx context.Context, a *arrival) error {
	outer := t.find(keyOf(a.Checkout, a.Parent))
	if a.State != nil && !outer.State.files[a.inner()].isSubmodule() {
		return errBadSite("a submodule at %q, where the repository has none", a.Module)
	}
	repo, err := t.makeSubmoduleRepo(ctx, a, outer.repo)
	if err != nil {
		return err
	}
	if a.repo = repo; a.State == nil {
		if head, err := repo.Head(ctx); err != nil || head.Commit != "" {
			return err
		}
		return repo.SetHead(ctx, git.Head{Commit: a.Tips[0]}, reason)
	}
	repo.Top = outer.repo.Abs(a.inner())
	if resolved, err := filepath.EvalSymlinks(repo.Top); err != nil || resolved != repo.Top {
		return errBadSite("a submodule at %q, which is not a folder", a.Module)
	}
	// Git does not see these: they are the user's, or are what a crash left.
	strays, err := os.ReadDir(repo.Top)
	for _, stray := range strays {
		err = errors.Join(err, t.setAside(outer.repo, a.inner()+"/"+stray.Name()))
	}
	if err != nil {
		return err
	}
	toTop, errTop := filepath.Rel(repo.GitDir, repo.Top)
	toGitDir, errGitDir := filepath.Rel(repo.Top, repo.GitDir)
	if errTop != nil || errGitDir != nil { // they are on two drives
		toTop, toGitDir = repo.Top, repo.GitDir
	}
	if err := setConfig(ctx, repo, map[string]*string{"core.worktree": new(filepath.ToSlash(toTop))}); err != nil {
		return err
	}
	if err := t.fill(ctx, a); err != nil {
		return err
	}
	// Last, since this is what makes it checked out.
	return putFile(filepath.Join(repo.Top, ".git"), []byte("gitdir: "+filepath.ToSlash(toGitDir)+"\n"))
}

func (t *target) makeSubmoduleRepo(ctx context.Context, a *arrival, outer *git.Repo) (*git.Repo, error) {
	modules := filepath.Join(outer.GitDir, "modules")
	dir := filepath.Join(modules, filepath.FromSlash(string(a.Name)))
	clash := isInUse(dir) || !git.IsGitDir(dir) && holdsRepository(dir)
	for above := range git.Folders(string(a.Name)) {
		clash = clash || git.IsGitDir(filepath.Join(modules, filepath.FromSlash(above)))
	}
	if clash {
		return nil, api.Errorf(api.CodeRefused, "The name of the submodule %q clashes with another's, so the agent's files were not carried. Rename it in .gitmodules, and try again.", a.Name)
	}
	repo, err := git.Init(ctx, dir, true, a.SHA256)
	if err != nil {
		return nil, err
	}
	if err := shareHistory(a.store, repo); err != nil {
		return nil, err
	}
	own := lfsStoreOf(repo, nil)
	for _, large := range a.Large {
		if err := errors.Join(os.MkdirAll(filepath.Dir(own.path(large.Sum)), 0o777), git.LinkOrCopy(a.large.path(large.Sum), own.path(large.Sum))); err != nil {
			return nil, err
		}
	}
	values := map[string]*string{"core.bare": new("false")}
	if users, _ := openSubmodule(ctx, a.main, string(a.Module)); users != nil && t.home() { // never an address that the site gave
		if config, _ := users.Config(ctx, "--local"); config["remote.origin.url"] != "" {
			values["remote.origin.url"], values["remote.origin.fetch"] = new(config["remote.origin.url"]), new("+refs/heads/*:refs/remotes/origin/*")
		}
	}
	if err := errors.Join(setConfig(ctx, repo, values), t.configure(ctx, repo, a.Settings)); err != nil {
		return nil, err
	}
	_ = repo.SetRefs(ctx, a.Shared) // a convenience
	return repo, nil
}

// isInUse reports whether a submodule's git folder already has a checkout.
func isInUse(gitDir string) bool {
	config, _ := os.ReadFile(filepath.Join(gitDir, "config"))
	for line := range strings.Lines(string(config)) {
		if top, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree = "); ok {
			return isCheckout(filepath.Join(gitDir, strings.Trim(top, `"`)))
		}
	}
	return false
}

func holdsRepository(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if found = err == nil && entry.IsDir() && git.IsGitDir(path); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
