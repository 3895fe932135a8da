package carry

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Tidy removes, at a site, the worktrees and refs of an agent that has left or never arrived. Without force it
// keeps them if they hold anything that home lacks, such as ignored files. A later Push then uses them again.
func (c *Carrier) Tidy(ctx context.Context, agentID string, force bool) (kept bool, err error) {
	err = c.locked(ctx, "site "+agentID, func() error {
		book, err := c.openLedger(agentID, atSite)
		if err != nil || book.Made == nil {
			return err
		}
		if kept = !force && !book.Making && worktree.Owned(book.Made, agentID) && !allCarried(ctx, book); kept {
			return nil
		}
		book.Making = true // a crash from here on leaves them in part
		if err := book.save(); err != nil && !force {
			return err
		}
		if err := c.removeWorktrees(ctx, book.Made, agentID); err != nil {
			return err
		}
		if err := dropRefs(ctx, book.Made, append(book.With, agentID)); err != nil {
			return err
		}
		return os.Remove(book.file)
	})
	return kept, err
}

// TidyThere has a site Tidy.
func (c *Carrier) TidyThere(ctx context.Context, peer Peer, agentID string, force bool) (kept bool, err error) {
	return call[bool](ctx, peer, stepTidy, tidying{Agent: agentID, Force: force}, nil)
}

// allCarried errs towards no.
func allCarried(ctx context.Context, book *ledger) bool {
	all, err := read(ctx, book.Made)
	if err != nil || len(differing(agreementOf(all.parts()).Prints, book.Agreed.Prints)) > 0 {
		return false
	}
	return !slices.ContainsFunc(all, func(s *source) bool {
		if s.Module != "" { // its whole repository goes with the worktree
			others, err := s.repo.Command("rev-list", "--max-count=1", "--branches", "--glob=refs/stas[h]", "--not", "HEAD", "--remotes").Line(ctx)
			if err != nil || others != "" {
				return true
			}
		}
		return len(s.State.Skipped) > 0 || slices.ContainsFunc(s.State.Ignored, func(ignored name) bool { return !s.wasListed(ignored, book.Listed) })
	})
}

// wasListed reports whether every file at an ignored path was carried.
func (s *source) wasListed(ignored name, listed []key) bool {
	if s.isAnotherRoot(strings.TrimSuffix(string(ignored), "/")) {
		return true
	}
	return filepath.WalkDir(s.repo.Abs(string(ignored)), func(path string, entry fs.DirEntry, err error) error {
		below, _ := lexical.Below(s.repo.Top, path)
		if _, found := slices.BinarySearch(listed, s.key()+"/"+name(below)); err == nil && !entry.IsDir() && !found {
			return fs.ErrExist
		}
		return err
	}) == nil
}

// removeWorktrees also deletes their branches, where those are Spinney's.
func (c *Carrier) removeWorktrees(ctx context.Context, checkouts []api.Checkout, agentID string) error {
	heads := map[*git.Repo]git.Head{}
	for _, i := range firsts(checkouts) {
		top, _ := worktree.Top(checkouts[i])
		if !worktree.Owned(checkouts[i:i+1], agentID) {
			continue
		}
		repo, errRepo := git.Open(ctx, top)
		main, errMain := git.Open(ctx, checkouts[i].Root)
		if errRepo == nil && errMain == nil {
			heads[main], _ = repo.Head(ctx) // a branch that stays does no harm
		}
	}
	if err := worktree.RemoveOwned(ctx, c.opts.WorktreeDir, checkouts, agentID); err != nil {
		return err
	}
	for main, head := range heads {
		if strings.HasPrefix(head.Branch, "spinney") {
			_ = main.Command("update-ref", "-d", git.BranchPrefix+head.Branch, head.Commit).Run(ctx)
		}
	}
	return nil
}

func dropRefs(ctx context.Context, checkouts []api.Checkout, agents []string) error {
	for _, first := range firsts(checkouts) {
		main, err := git.Open(ctx, checkouts[first].Root)
		if err != nil {
			return err
		}
		refs, err := main.Refs(ctx, refPrefixes(agents, checkouts, first)...)
		if err != nil {
			return err
		}
		for ref := range refs {
			refs[ref] = ""
		}
		if err := main.SetRefs(ctx, refs); err != nil {
			return err
		}
	}
	return nil
}
