package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// Scratch is a set of throw-away worktrees, laid out as an agent's are. They are on no branch, and hold nobody's work.
// Saved before Create, it lets a later daemon remove them.
type Scratch struct {
	// Folder is Spinney's own, and does not exist before Create.
	Folder      string   `json:"folder"`
	Mains       []string `json:"mains"` // the top folders of the main checkouts
	NotIsolated []string `json:"notIsolated,omitempty"`
}

// ScratchSource is a main checkout, the commit that its scratch worktree is on, and the tree that is staged and on disk there.
type ScratchSource struct {
	Main         *git.Repo
	Commit, Tree string
}

func (s Scratch) layout() layout {
	// One level down, a single repository keeps its folder's name, on which some tools depend.
	return layout{folder: filepath.Join(s.Folder, filepath.Base(s.Mains[0])), tops: s.Mains, plain: s.NotIsolated}
}

// Create makes the worktrees, and returns them in the order of the sources. Remove them, also after a failure.
func (s Scratch) Create(ctx context.Context, sources []ScratchSource) ([]*git.Repo, error) {
	l := s.layout()
	members := make([]*Worktree, len(sources))
	for i, source := range sources {
		members[i] = &Worktree{Base: source.Commit, Tree: source.Tree, main: source.Main, made: l.place(source.Main.Top)}
	}
	outerFirst := slices.SortedStableFunc(slices.Values(members), func(a, b *Worktree) int { return cmp.Compare(len(a.made), len(b.made)) })
	if err := registerDetached(context.WithoutCancel(ctx), outerFirst); err != nil {
		return nil, err
	}
	if err := l.link(); err != nil {
		return nil, err
	}
	for _, step := range []func(*Worktree, context.Context) error{(*Worktree).checkOut, (*Worktree).runHook} {
		for _, w := range outerFirst {
			if err := step(w, ctx); err != nil {
				return nil, err
			}
		}
	}
	repos := make([]*git.Repo, len(members))
	for i, w := range members {
		repos[i] = w.repo
	}
	return repos, nil
}

func registerDetached(ctx context.Context, members []*Worktree) error {
	registering.Lock()
	defer registering.Unlock()
	for _, w := range members {
		if err := w.main.Command("worktree", "add", "--quiet", "--no-checkout", "--detach", "--", w.made, w.Base).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Path returns a root's folder among the worktrees. It makes that folder if no file is in it.
func (s Scratch) Path(c api.Checkout) (string, error) {
	if c.NotIsolated {
		return c.Path, nil
	}
	mainTop, err := git.FindTop(c.Root)
	if err != nil {
		return "", err
	}
	sub, err := subfolder(mainTop, c.Root)
	if err != nil {
		return "", err
	}
	top := s.layout().place(mainTop)
	return filepath.Join(top, sub), makeInside(top, sub)
}

// Remove deletes whatever there is of the worktrees, and git's entries for them.
func (s Scratch) Remove(ctx context.Context) error {
	failure := removeAll(s.Folder)
	registering.Lock()
	defer registering.Unlock()
	for _, top := range s.Mains {
		main, err := git.Open(ctx, top)
		if failure = errors.Join(failure, err); err == nil {
			// This fails for one that was never added. Git locks an entry while it makes it, hence the second force.
			_ = main.Command("worktree", "remove", "--force", "--force", "--", s.layout().place(top)).Run(ctx)
		}
	}
	return failure
}

// removeAll follows no link. Some tools, such as Go's module cache, leave folders that cannot be emptied.
func removeAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}
