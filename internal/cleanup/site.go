package cleanup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	agentpkg "github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

// site is an agent's folder and worktrees as they are on disk, whole or not.
type site struct {
	folder string
	// present means that the folder is there, and is the one that Spinney made.
	present bool
	// stranger says what else has taken the folder's place.
	stranger string
	trees    []*tree
}

// tree is one of an agent's worktrees.
type tree struct {
	api.Checkout     // its first root
	index        int // of that root among the agent's checkouts
	top          string
	main         *git.Repo
	entry        string // Spinney's entry for it in git's list of worktrees, if that is still there
	onDisk       bool
	replaced     bool // by something that Spinney did not make
}

// at returns the worktree's repository with its files and its entry in these places, whether or not they name each other.
func (t *tree) at(top, entry string) *git.Repo {
	repo := *t.main
	repo.Top, repo.GitDir = top, entry
	return &repo
}

func isWorktree(c api.Checkout) bool { return c.Kind == api.CheckoutWorktree }

// folderOf returns the folder that holds an agent's worktrees, a promoted agent's too, or "".
func (c *Cleaner) folderOf(agent api.Agent) string {
	for _, checkout := range worktreeCheckouts(agent) {
		if folder, ok := worktree.Folder(c.WorktreeDir, checkout); ok {
			return folder
		}
	}
	return ""
}

func worktreeCheckouts(agent api.Agent) []api.Checkout {
	if agent.Shares() { // they are its parent's
		return nil
	}
	var checkouts []api.Checkout
	for _, c := range agent.Checkouts {
		if agent.Host == api.HostLocal || c.Copy != "" {
			checkouts = append(checkouts, c.Here())
		}
	}
	if agent.Promotion != nil {
		for _, root := range agent.Promotion.Roots {
			checkouts = append(checkouts, api.Checkout{Root: root.Root, Path: root.Worktree, Kind: api.CheckoutWorktree})
		}
	}
	return slices.DeleteFunc(checkouts, func(c api.Checkout) bool { return !isWorktree(c) })
}

// ownerOf returns the agent whose folder this is. Of several, that is the newest: the name was free when it took it.
func (c *Cleaner) ownerOf(folder string, agents []api.Agent) (api.Agent, bool) {
	i := slices.IndexFunc(agents, func(a api.Agent) bool { return a.Discarded == nil && c.folderOf(a) == folder })
	if i < 0 {
		return api.Agent{}, false
	}
	return agents[i], true
}

// openTrees opens the repository of each of an agent's worktrees, and puts one that holds another first.
func openTrees(ctx context.Context, agent api.Agent, folder string) (trees []*tree, err error) {
	for i, checkout := range agent.Checkouts {
		if !isWorktree(checkout) {
			continue
		}
		t := &tree{Checkout: checkout, index: i}
		if t.top, err = worktree.Top(checkout); err != nil {
			return nil, err
		}
		if !lexical.Within(folder, t.top) {
			return nil, errOutside(t.top)
		}
		if slices.ContainsFunc(trees, func(other *tree) bool { return other.top == t.top }) {
			continue
		}
		if t.main, err = git.Open(ctx, checkout.Root); err != nil {
			return nil, err
		}
		trees = append(trees, t)
	}
	slices.SortStableFunc(trees, func(a, b *tree) int { return cmp.Compare(len(a.top), len(b.top)) })
	return trees, nil
}

func errOutside(path string) error {
	return api.Errorf(api.CodeRefused,
		"%s is not in Spinney's folder of worktrees, so nothing was changed. If Spinney's home was moved, move it back.", path)
}

// locate finds what there is of an agent's worktrees. If a repository is gone, it runs no git and finds only the folder.
func (c *Cleaner) locate(ctx context.Context, agent api.Agent, agents []api.Agent) (*site, error) {
	if err := agentpkg.RequireOwnCheckouts(agent); err != nil {
		return nil, err
	}
	s := &site{folder: c.folderOf(agent)}
	if s.folder == "" {
		return nil, errOutside(worktreeCheckouts(agent)[0].Path)
	}
	err := c.requireTrust(ctx, agent)
	if err == nil {
		s.trees, err = openTrees(ctx, agent, s.folder)
	}
	if err != nil && !repositoryMissing(agent, err) {
		return nil, err
	}
	if owner, ok := c.ownerOf(s.folder, agents); ok && owner.ID != agent.ID {
		s.stranger = fmt.Sprintf("the worktree of %q", owner.Title)
		return s, nil
	}
	return s, s.inspect()
}

// repositoryMissing reports whether that is why an agent's repositories could not be opened. One that is gone cannot be trusted again.
func repositoryMissing(agent api.Agent, err error) bool {
	return api.HasCode(err, api.CodeNotARepository) || api.HasCode(err, api.CodeNeedsRepair) ||
		api.HasCode(err, api.CodeUntrusted) && slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return !exists(c.Root) })
}

func (s *site) inspect() error {
	_, err := os.Lstat(s.folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !isFolder(s.folder):
		s.stranger = "a link or a file"
	case len(s.trees) == 0 && isFolder(filepath.Join(s.folder, ".git")):
		s.stranger = "another repository"
	default:
		s.present = true
	}
	for _, t := range s.trees {
		if s.stranger != "" {
			break
		}
		if t.inspect(); t.replaced && t.top == s.folder {
			s.present, s.stranger = false, "another repository"
		}
	}
	return nil
}

func (t *tree) inspect() {
	t.entry, t.onDisk = findEntry(t.main, t.top), isFolder(t.top)
	pointer := filepath.Join(t.top, ".git")
	if target, ok := worktree.ReadPointer(pointer); ok {
		t.replaced = exists(target) && !git.SameFile(target, t.entry)
	} else {
		t.replaced = exists(pointer)
	}
	if t.replaced = t.replaced || exists(t.top) && !t.onDisk; t.replaced {
		t.entry, t.onDisk = "", false
	}
}

// findEntry looks from the repository's side, which still works when the worktree is missing or has lost its .git.
func findEntry(main *git.Repo, top string) string {
	for _, entry := range entriesOf(main) {
		if back, ok := worktree.ReadPointer(filepath.Join(entry, "gitdir")); ok && filepath.Dir(back) == top && worktree.Marked(entry) {
			return entry
		}
	}
	return ""
}

func entriesOf(repo *git.Repo) []string {
	return children(filepath.Join(repo.CommonDir, "worktrees"))
}

// whole reports whether the folder and every worktree are as Spinney made them.
func (s *site) whole() bool {
	return s.present && len(s.trees) > 0 && !slices.ContainsFunc(s.trees, func(t *tree) bool { return t.entry == "" || !worktree.Made(t.top) })
}

func topsOf(trees []*tree) (tops []string) {
	for _, t := range trees {
		tops = append(tops, t.top)
	}
	return tops
}

func mainsOf(trees []*tree) (mains []*git.Repo) {
	for _, t := range trees {
		mains = append(mains, t.main)
	}
	return mains
}
