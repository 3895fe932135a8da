package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// selection is what will be committed in one checkout.
type selection struct {
	worktree.Opened
	agent    api.Agent
	now      snapshot.Snapshot
	headTree string
	changes  []git.Change // from HEAD
	// partial means that the user chose files. Of those in parts, only some hunks are committed.
	partial   bool
	parts     map[string]bool
	remaining []string // paths with changes that were not chosen
	// stillStaged holds the index's entries for parts of which more was staged than is committed.
	stillStaged map[string]git.Entry
	// submodules holds, by path, the other roots whose new commits this one records.
	submodules map[string]*selection
	warnings   []string
	skipHooks  bool

	hookEffect
	savedRef   string // keeps the files from before the hooks, if there are any
	chosenTree string // what git was given to commit
	made       git.Head
	output     string
}

func (s *selection) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// choose finds the agent's uncommitted changes, and those of the paths in named whoever made them. It changes nothing.
func choose(ctx context.Context, a api.Agent, c worktree.Opened, named map[string]bool) (s *selection, err error) {
	if err := c.Repo.RequireMerged(ctx); err != nil {
		return nil, err
	}
	s = &selection{Opened: c, agent: a}
	if s.now, err = snapshot.Take(ctx, c.Repo); err != nil {
		return nil, err
	}
	if s.headTree, err = c.Repo.Tree(ctx, s.now.Head); err != nil {
		return nil, err
	}
	if s.changes, err = c.Repo.Changes(ctx, s.headTree, s.now.Tree); err != nil {
		return nil, err
	}
	skipped, err := snapshot.LeftOut(ctx, c.Repo, s.now)
	if err != nil {
		return nil, err
	}
	for _, skip := range c.WithoutNested(skipped) {
		s.warn("%q was left out. %s", skip.Path, skip.Reason)
	}
	if c.Kind != api.CheckoutWorktree {
		if a.Promotion == nil { // otherwise the user's work is parked, so the rest is the agent's
			err = s.onlySinceBase(ctx, named)
		}
		if err := errors.Join(err, s.withoutUsersIgnored(ctx)); err != nil {
			return nil, err
		}
	}
	return s, errors.Join(s.withoutHidden(ctx), s.withoutLaggingSubmodules(ctx))
}

// prepare refuses what must not be committed, and saves and warns of what the commit would replace.
func (s *selection) prepare(ctx context.Context) error {
	if err := s.requireResolved(ctx); err != nil {
		return err
	}
	var err error
	if s.Kind == api.CheckoutWorktree && !s.skipHooks {
		err = s.warnOfMissingHooks(ctx)
	} else if s.Kind != api.CheckoutWorktree && s.agent.Promotion == nil {
		err = s.warnOfEarlierEdits(ctx)
	}
	if err != nil || s.Kind == api.CheckoutWorktree && !s.partial {
		return err
	}
	return s.saveStaged(ctx)
}

// tree returns HEAD's files with the changes to commit.
func (s *selection) tree(ctx context.Context) (string, error) {
	return s.Repo.EditTree(ctx, s.headTree, results(s.changes))
}

// requireResolved keeps the markers of conflicts that were handed to the agent out of commits.
func (s *selection) requireResolved(ctx context.Context) error {
	tree, err := s.tree(ctx)
	if err != nil {
		return err
	}
	marked, err := Marked(ctx, s.Repo, s.agent.ID, s.headTree, tree)
	if err != nil {
		return err
	}
	marked = append(marked, s.pathsWhere(func(change git.Change) bool {
		return change.To.Exists() && strings.HasPrefix(change.Path, AsideFolder(s.Opened)+"/")
	})...)
	if len(marked) == 0 {
		return nil
	}
	return about(api.CodeConflict, marked, "The agent has not finished resolving %s, so nothing was committed. Ask it to, or finish that yourself.")
}

func (s *selection) findSubmodules(ctx context.Context, committed []*selection) error {
	if len(s.Nested) == 0 {
		return nil
	}
	entries, err := s.Repo.Entries(ctx, s.now.Tree)
	s.submodules = map[string]*selection{}
	for _, path := range s.Nested {
		i := slices.IndexFunc(committed, func(other *selection) bool { return other.Repo.Top == s.Repo.Abs(path) })
		if i >= 0 && entries[path].Mode == git.ModeSubmodule {
			s.submodules[path] = committed[i]
		}
	}
	return err
}

func (s *selection) warnOfEarlierEdits(ctx context.Context) error {
	if len(s.changes) == 0 {
		return nil
	}
	start, err := snapshot.Load(ctx, s.Repo, s.Base)
	if err != nil {
		return err
	}
	startHead, err := s.Repo.Tree(ctx, start.Head)
	if err != nil {
		return err
	}
	edits, err := s.Repo.Changes(ctx, startHead, start.Tree)
	wasInHead := map[string]git.Entry{}
	for _, edit := range edits {
		wasInHead[edit.Path] = edit.From
	}
	if paths := s.pathsWhere(func(change git.Change) bool {
		entry, edited := wasInHead[change.Path]
		return edited && !s.parts[change.Path] && entry == change.From // otherwise those edits were committed since
	}); len(paths) > 0 {
		s.warn("The commit also holds the edits that you had made before the agent started in %s.", git.NamePaths(paths))
	}
	return err
}

// saveStaged keeps a staged version that exists nowhere else, before the commit replaces it in the index.
func (s *selection) saveStaged(ctx context.Context) error {
	staged, err := stagedEntries(ctx, s.Repo)
	if err != nil {
		return err
	}
	if err := s.keepStagedHunks(ctx, staged); err != nil {
		return err
	}
	paths := s.pathsWhere(func(change git.Change) bool {
		entry := staged[change.Path]
		return entry.Exists() && entry != change.From && entry != change.To && !s.stillStaged[change.Path].Exists()
	})
	if len(paths) == 0 {
		return nil
	}
	_, err = s.save(ctx)
	s.warn("The commit replaced what you had staged of %s. That is saved in commit %.12s.", git.NamePaths(paths), s.now.Index)
	return err
}

// save keeps the files and the staging from before the commit, under a ref that expires with the agent's checkpoints.
func (s *selection) save(ctx context.Context) (ref string, err error) {
	place := slices.IndexFunc(s.agent.Checkouts, func(c api.Checkout) bool { return c.Root == s.Root })
	ref = fmt.Sprintf("%sagents/%s/%d/commits/%s", snapshot.RefPrefix, s.agent.ID, place, api.NewID())
	s.now, err = snapshot.Keep(ctx, s.Repo, s.now, ref)
	return ref, err
}

func stagedEntries(ctx context.Context, repo *git.Repo, only ...string) (map[string]git.Entry, error) {
	records, err := repo.Command(append([]string{"ls-files", "-z", "--stage", "--"}, only...)...).Records(ctx)
	staged := map[string]git.Entry{}
	for _, record := range records {
		path, _, entry := git.ParseStage(record)
		staged[path] = entry
	}
	return staged, err
}

func (s *selection) pathsWhere(match func(git.Change) bool) []string {
	var paths []string
	for _, change := range s.changes {
		if match(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
