package review

import (
	"context"
	"fmt"
	"os"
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
	now       snapshot.Snapshot
	promotion *api.Promotion
	headTree  string
	changes   []git.Change // from HEAD
	// partial means that the user chose files. Of those in parts, only some hunks are committed.
	partial   bool
	parts     map[string]bool
	remaining int // paths with changes that were not chosen
	// stillStaged holds the index's entries for parts of which more was staged than is committed.
	stillStaged map[string]git.Entry
	// submodules holds, by path, the other roots whose new commits this one records.
	submodules map[string]*selection
	warnings   []string

	made   git.Head
	output string
}

func (s *selection) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// choose finds the agent's uncommitted changes, and those of the paths in named whoever made them. It changes nothing.
func choose(ctx context.Context, c worktree.Opened, promotion *api.Promotion, named map[string]bool) (s *selection, err error) {
	if err := c.Repo.RequireMerged(ctx); err != nil {
		return nil, err
	}
	s = &selection{Opened: c, promotion: promotion}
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
	switch {
	case c.Kind == api.CheckoutWorktree:
		return s, nil
	case promotion != nil: // the user's work is parked, so the rest is the agent's
		err = s.withoutUsersIgnored(ctx)
	default:
		err = s.onlySinceBase(ctx, named)
	}
	if err != nil {
		return nil, err
	}
	return s, s.withoutHidden(ctx)
}

// prepare refuses what must not be committed, and saves and warns of what the commit would replace.
func (s *selection) prepare(ctx context.Context, agentID string) error {
	if err := s.requireResolved(ctx, agentID); err != nil {
		return err
	}
	var err error
	if s.Kind == api.CheckoutWorktree {
		err = s.warnOfMissingHooks(ctx)
	} else if s.promotion == nil {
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
func (s *selection) requireResolved(ctx context.Context, agentID string) error {
	tree, err := s.tree(ctx)
	if err != nil {
		return err
	}
	marked, err := Marked(ctx, s.Repo, agentID, s.headTree, tree)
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

// onlySinceBase leaves out the files that the user had edited before the agent started, and it has not.
func (s *selection) onlySinceBase(ctx context.Context, named map[string]bool) error {
	if s.Base == "" {
		s.changes = nil
		return nil
	}
	since, err := s.Repo.Changes(ctx, s.Base, s.now.Tree)
	touched := results(since)
	s.changes = slices.DeleteFunc(s.changes, func(change git.Change) bool {
		_, ok := touched[change.Path]
		return !ok && !named[change.Path]
	})
	return err
}

// withoutUsersIgnored leaves out the files that the user's branch ignores and a promoted agent's does not, unless someone has staged them.
func (s *selection) withoutUsersIgnored(ctx context.Context) error {
	parked, err := s.Repo.Command("for-each-ref", "--format=%(objectname)", snapshot.RefPrefix+"operations/"+s.promotion.Operation+"/parked-*").Line(ctx)
	if err != nil {
		return err
	}
	var ignored []string
	for commit := range strings.FieldsSeq(parked) {
		paths, err := snapshot.Omitted(ctx, s.Repo, commit)
		if err != nil {
			return err
		}
		ignored = append(ignored, paths...)
	}
	staged, err := stagedEntries(ctx, s.Repo)
	isUsers := func(change git.Change) bool {
		return !change.From.Exists() && !staged[change.Path].Exists() &&
			slices.ContainsFunc(ignored, func(path string) bool { return strings.HasPrefix(change.Path+"/", path+"/") })
	}
	if paths := s.pathsWhere(isUsers); len(paths) > 0 {
		s.warn("Left out, because your own branch ignores them: %s. To commit one, \"git add\" it.", git.NamePaths(paths))
	}
	s.changes = slices.DeleteFunc(s.changes, isUsers)
	return err
}

// withoutHidden leaves out the files that the user told git to overlook, which is how local secrets are kept out of commits.
func (s *selection) withoutHidden(ctx context.Context) error {
	// Under core.ignoreStat, git itself marks every file assume-unchanged.
	allMarked, _ := s.Repo.Command("config", "--type=bool", "core.ignoreStat").AsUser().Line(ctx)
	records, err := s.Repo.Command("ls-files", "-z", "-v").Records(ctx)
	hidden := map[string]bool{}
	for _, record := range records {
		if tag := record[0]; tag == 'S' || tag == 's' || tag == 'h' && allMarked != "true" {
			hidden[record[2:]] = true
		}
	}
	if paths := s.pathsWhere(func(change git.Change) bool { return hidden[change.Path] }); len(paths) > 0 {
		s.warn("Left out, because you marked them assume-unchanged or skip-worktree: %s.", git.NamePaths(paths))
	}
	s.changes = slices.DeleteFunc(s.changes, func(change git.Change) bool { return hidden[change.Path] })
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
	saved, err := snapshot.Keep(ctx, s.Repo, s.now, snapshot.RefPrefix+"commits/"+api.NewID())
	s.warn("The commit replaced what you had staged of %s. That is saved in commit %.12s.", git.NamePaths(paths), saved.Index)
	return err
}

func stagedEntries(ctx context.Context, repo *git.Repo) (map[string]git.Entry, error) {
	records, err := repo.Command("ls-files", "-z", "--stage").Records(ctx)
	staged := map[string]git.Entry{}
	for _, record := range records {
		path, _, entry := git.ParseStage(record)
		staged[path] = entry
	}
	return staged, err
}

// warnOfMissingHooks notices a hooks folder that is made by an install step, as Husky's is. Git skips it silently.
func (s *selection) warnOfMissingHooks(ctx context.Context) error {
	hasHooks := func(repo *git.Repo) (string, bool) {
		dir, _ := repo.Command("rev-parse", "--path-format=absolute", "--git-path", "hooks").AsUser().Line(ctx)
		hooks, _ := os.ReadDir(dir)
		return dir, len(hooks) > 0
	}
	dir, found := hasHooks(s.Repo)
	if _, expected := hasHooks(s.Main); expected && !found {
		s.warn("No git hooks ran, because %s is missing from the worktree. Install them there; for Husky, run your package manager's install.", dir)
	}
	return ctx.Err()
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
