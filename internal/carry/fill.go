package carry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// smallFile is the most that is read into memory, to be written while git goes on to the next.
const smallFile = 1 << 20

// contents hands over the bytes of each of these files of an arrival.
func (t *target) contents(ctx context.Context, a *arrival, paths []string, each func(path string, size int64, content io.Reader) error) error {
	var inGit, blobs []string
	for _, path := range paths {
		f := a.State.files[path]
		if f.blob != "" {
			inGit, blobs = append(inGit, path), append(blobs, f.blob)
		} else if err := t.fromFile(a.large.path(f.large.Sum), func(size int64, content io.Reader) error { return each(path, size, content) }); err != nil {
			return err
		}
	}
	return a.repo.EachBlob(ctx, blobs, func(i int, size int64, content io.Reader) error {
		if err := t.written.add(int(size)); err != nil {
			return err
		}
		return each(inGit[i], size, content)
	})
}

func (t *target) fromFile(path string, use func(size int64, content io.Reader) error) error {
	content, info, err := openFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if err := t.written.add(int(info.Size())); err != nil {
		return err
	}
	return use(info.Size(), content)
}

// filling writes into an empty checkout. Every folder is one that it made or looked at, and links come last, so no write can be led elsewhere.
type filling struct {
	repo    *git.Repo
	links   map[string]string
	durable map[string]bool
	writers errgroup.Group
	// written is the time that the files get. Git would read each again at every command, were it in the same second as the index.
	written time.Time
}

// fill gives a checkout that has no files, and that nothing uses yet, its part's state. No hook or filter of git's writes a file.
func (t *target) fill(ctx context.Context, a *arrival) error {
	want := a.State
	config, err := a.repo.Config(ctx)
	if err != nil {
		return err
	}
	uncommitted, err := a.repo.Changes(ctx, want.Head.Commit, want.Tree)
	if err != nil {
		return err
	}
	f := &filling{repo: a.repo, links: map[string]string{}, durable: map[string]bool{}, written: time.Now().Add(-2 * time.Second)}
	f.writers.SetLimit(runtime.NumCPU())
	for _, change := range uncommitted { // the others can be checked out again after a power cut
		f.durable[change.Path] = true
	}
	paths, err := f.makeFolders(want, a.Listed)
	if err != nil {
		return err
	}
	hasLinks := config.Bool("core.symlinks", true)
	err = t.contents(ctx, a, paths, func(path string, size int64, content io.Reader) error {
		file := want.files[path]
		return f.write(path, file.isLink() && hasLinks, cmp.Or(file.perm, file.usualPerm()), size, content)
	})
	for _, listed := range a.Listed {
		if err == nil {
			err = t.fromFile(t.staged(listed), func(size int64, content io.Reader) error {
				return f.write(string(listed.Path), listed.Link && hasLinks, cmp.Or(listed.Mode, 0o644), size, content)
			})
		}
	}
	if err = cmp.Or(err, f.writers.Wait()); err == nil {
		if t.opts.Observe != nil {
			t.opts.Observe("carry: worktree half filled")
		}
		err = f.makeLinks()
	}
	if errors.Is(err, fs.ErrExist) {
		return api.Errorf(api.CodeRefused, "The disk on %s takes two of the agent's names for the same, so its files were not carried. Rename one, and try again: %v.", t.where, err)
	} else if err != nil {
		return err
	}
	return t.fillGitDir(ctx, a)
}

// makeFolders returns the paths of the files to write.
func (f *filling) makeFolders(want *state, listed []attached) (paths []string, err error) {
	folders := want.folders()
	for path, file := range want.files {
		if file.isSubmodule() {
			folders[path] = true
		} else {
			paths = append(paths, path)
		}
	}
	more := slices.Collect(maps.Keys(want.Folders))
	for _, file := range listed {
		more = append(more, file.Path)
	}
	for _, path := range more {
		if _, isFolder := want.Folders[path]; isFolder {
			folders[string(path)] = true
		}
		for folder := range git.Folders(string(path)) {
			folders[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		err := os.Mkdir(f.repo.Abs(folder), 0o777)
		if perm := want.Folders[name(folder)]; err == nil && perm != 0 {
			_ = os.Chmod(f.repo.Abs(folder), perm|0o700) // some file systems have no modes
		} else if err != nil { // another root's worktree may be in it
			if info, missing := os.Lstat(f.repo.Abs(folder)); missing != nil || !info.IsDir() {
				return nil, err
			}
		}
	}
	slices.Sort(paths)
	return paths, nil
}

func (f *filling) write(path string, link bool, perm fs.FileMode, size int64, content io.Reader) error {
	if size > smallFile && !link {
		return f.create(path, perm, content)
	}
	held := make([]byte, min(size, smallFile))
	if _, err := io.ReadFull(content, held); err != nil {
		return err
	}
	if link {
		f.links[path] = string(held[:min(len(held), maxPathBytes+1)])
	} else {
		f.writers.Go(func() error { return f.create(path, perm, bytes.NewReader(held)) })
	}
	return nil
}

func (f *filling) create(path string, perm fs.FileMode, content io.Reader) error {
	file, err := os.OpenFile(f.repo.Abs(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	_ = file.Chmod(perm) // some file systems have no modes
	if err == nil && f.durable[path] {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	_ = os.Chtimes(file.Name(), f.written, f.written) // it only saves time
	return err
}

func (f *filling) makeLinks() error {
	for path, target := range f.links {
		if err := os.Symlink(target, f.repo.Abs(path)); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) fillGitDir(ctx context.Context, a *arrival) error {
	if err := t.setSparse(ctx, a); err != nil {
		return err
	}
	index, err := buildIndex(ctx, a.repo, a.State, nil)
	if err != nil {
		return err
	}
	defer index.Close()
	refresh(ctx, index)
	if err := installIndex(index, a.repo); err != nil {
		return err
	}
	return t.locked(ctx, a.repo.CommonDir, func() error {
		head, tip, err := t.chooseHead(ctx, a, git.Head{})
		if err == nil && head.Branch != "" {
			err = a.repo.Command("update-ref", "-m", reason, git.BranchPrefix+head.Branch, head.Commit, tip).Run(ctx)
		}
		if err != nil {
			return err
		}
		return a.repo.SetHead(ctx, head, reason)
	})
}

// installIndex keeps the index's time, by which git knows which files to read again.
func installIndex(index *git.Index, repo *git.Repo) error {
	info, err := os.Stat(index.Path())
	if errors.Is(err, fs.ErrNotExist) { // nothing is staged
		return nil
	}
	content, errRead := os.ReadFile(index.Path())
	if err := errors.Join(err, errRead); err != nil {
		return err
	}
	return errors.Join(putFile(repo.IndexPath(), content), os.Chtimes(repo.IndexPath(), info.ModTime(), info.ModTime()))
}

// setSparse gives a checkout the source's patterns. Only a site's is made sparse or whole, since that is a change to git's config.
func (t *target) setSparse(ctx context.Context, a *arrival) error {
	wanted := a.State.Sparse
	if wanted == nil && (t.home() || !exists(sparseFile(a.repo))) {
		return nil
	} else if t.home() {
		return putFile(sparseFile(a.repo), []byte(wanted.Patterns))
	}
	repos := []*git.Repo{a.repo}
	if a.Module == "" && wanted != nil && t.isOwn(a.main) { // a subagent's worktree takes after that
		repos = append(repos, a.main)
	}
	return t.locked(ctx, a.repo.CommonDir, func() error {
		err := setConfig(ctx, a.repo, map[string]*string{"extensions.worktreeconfig": new("true")})
		for _, repo := range repos {
			if wanted != nil {
				err = errors.Join(err, putFile(sparseFile(repo), []byte(wanted.Patterns)),
					repo.Command("config", "--worktree", "core.sparseCheckoutCone", strconv.FormatBool(wanted.Cone)).Run(ctx))
			}
			err = errors.Join(err, repo.Command("config", "--worktree", "core.sparseCheckout", strconv.FormatBool(wanted != nil)).Run(ctx))
		}
		return err
	})
}
