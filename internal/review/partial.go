package review

import (
	"context"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// chooseAll works out what a commit of these files, or of all, would hold in each checkout. It changes nothing.
func chooseAll(ctx context.Context, a api.Agent, checkouts []worktree.Opened, files []api.FileChoice, ranges []api.Range) (selections []*selection, err error) {
	var picks []pick
	var listed []*span
	if len(files) > 0 {
		if picks, err = pickFrom(ctx, a, checkouts, files, ranges, api.ScopeUncommitted); err != nil {
			return nil, err
		}
	} else if len(ranges) > 0 {
		if listed, err = openSpans(ctx, a, checkouts, ranges, api.ScopeUncommitted); err != nil {
			return nil, err
		}
	}
	for _, c := range checkouts {
		own := slices.DeleteFunc(slices.Clone(picks), func(p pick) bool { return p.span.Repo != c.Repo })
		named := map[string]bool{}
		for _, p := range own {
			named[p.Path], named[oldName(p.FileChange)] = p.named, p.named
		}
		s, err := choose(ctx, a, c, named)
		if err == nil && len(files) > 0 {
			err = s.narrow(ctx, own)
		} else if err == nil && len(listed) > 0 {
			err = s.requireAllListed(ctx, listed)
		}
		if err != nil {
			return nil, err
		}
		selections = append(selections, s)
	}
	return selections, nil
}

// requireAllListed keeps out of a commit of everything the changes that came after the user saw them listed.
// Roots that share a repository have a span each, with only their own files.
func (s *selection) requireAllListed(ctx context.Context, spans []*span) error {
	unseen := results(s.changes)
	for _, listed := range spans {
		if listed.Repo != s.Repo {
			continue
		}
		since, err := s.Repo.ChangesByPath(ctx, listed.to, s.now.Tree)
		if err != nil {
			return err
		}
		maps.DeleteFunc(unseen, func(path string, _ git.Entry) bool {
			_, differs := since[path]
			return !differs
		})
	}
	if len(unseen) > 0 {
		return about(api.CodeChangedMeanwhile, slices.Sorted(maps.Keys(unseen)), "Nothing was committed, because %s changed after it was listed. Look at the uncommitted changes again.")
	}
	return nil
}

// narrow keeps only the picked files and hunks among the changes to commit.
func (s *selection) narrow(ctx context.Context, picks []pick) error {
	s.partial, s.parts = true, map[string]bool{}
	possible, entries := results(s.changes), map[string]git.Entry{}
	for from, own := range bySpan(picks) {
		if err := s.requireAsSeen(ctx, from, own); err != nil {
			return err
		}
		inParts, err := s.withHunks(ctx, from, own)
		if err != nil {
			return err
		}
		for _, p := range own {
			for _, path := range []string{oldName(p.FileChange), p.Path} {
				entry, may := possible[path]
				if len(p.hunks) > 0 {
					part, changed := inParts[path]
					s.parts[path], entry, may = part.To != entry, part.To, may && changed
				}
				if may {
					entries[path] = entry
				}
			}
		}
	}
	for path := range possible {
		if _, chosen := entries[path]; !chosen || s.parts[path] {
			s.remaining = append(s.remaining, path)
		}
	}
	tree, err := s.Repo.EditTree(ctx, s.headTree, entries)
	if err == nil {
		s.changes, err = s.Repo.Changes(ctx, s.headTree, tree)
	}
	return err
}

// requireAsSeen keeps edits that the user has not seen out of the commit.
func (s *selection) requireAsSeen(ctx context.Context, from *span, picks []pick) error {
	since, err := s.Repo.ChangesByPath(ctx, from.to, s.now.Tree)
	var changed []string
	for _, p := range picks {
		_, edited := since[p.Path]
		if _, back := since[p.OldPath]; edited || back {
			changed = append(changed, p.Path)
		}
	}
	if len(changed) > 0 {
		return about(api.CodeChangedMeanwhile, changed, "Nothing was committed, because %s changed after you chose it. Look at the uncommitted changes again.")
	}
	return err
}

// withHunks returns what the picked hunks change in HEAD. A rename goes with its hunks, and a change of mode does not.
func (s *selection) withHunks(ctx context.Context, from *span, picks []pick) (_ map[string]git.Change, err error) {
	entries := map[string]git.Entry{}
	for _, p := range picks {
		if len(p.hunks) > 0 {
			entries[oldName(p.FileChange)] = git.Entry{}
			if entries[p.Path], err = p.withHunks(ctx, false); err != nil {
				return nil, err
			}
		}
	}
	if len(entries) == 0 {
		return nil, nil
	}
	merge, err := s.mergeEntries(ctx, from.from, s.headTree, entries)
	if err != nil {
		return nil, err
	}
	if len(merge.Conflicts) > 0 {
		return nil, about(api.CodeChangedMeanwhile, merge.Conflicts, "Nothing was committed, because those hunks of %s do not fit the last commit. Choose them from the uncommitted changes.")
	}
	return s.Repo.ChangesByPath(ctx, s.headTree, merge.Tree)
}

// mergeEntries makes in ours the changes that entries make in base.
func (s *selection) mergeEntries(ctx context.Context, base, ours string, entries map[string]git.Entry) (git.Merge, error) {
	theirs, err := s.Repo.EditTree(ctx, base, entries)
	if err != nil {
		return git.Merge{}, err
	}
	return s.Repo.MergeTrees(ctx, base, ours, theirs)
}

// keepStagedHunks finds what should stay staged of the files that are committed in part.
func (s *selection) keepStagedHunks(ctx context.Context, staged map[string]git.Entry) error {
	entries := map[string]git.Entry{}
	for _, change := range s.changes {
		if entry := staged[change.Path]; s.parts[change.Path] && entry.Exists() && entry != change.From {
			entries[change.Path] = entry
		}
	}
	if len(entries) == 0 {
		return nil
	}
	committed, err := s.tree(ctx)
	if err != nil {
		return err
	}
	merge, err := s.mergeEntries(ctx, s.headTree, committed, entries)
	if err != nil {
		return err
	}
	paths := slices.Collect(maps.Keys(entries))
	onDisk, err := s.Repo.EntriesAt(ctx, s.now.Tree, paths...)
	if err != nil {
		return err
	}
	if s.stillStaged, err = s.Repo.EntriesAt(ctx, merge.Tree, paths...); err != nil {
		return err
	}
	for path, entry := range entries {
		if entry == onDisk[path] { // the whole file was staged, so it holds the committed hunks already
			s.stillStaged[path] = entry
		} else if slices.Contains(merge.Conflicts, path) {
			delete(s.stillStaged, path)
		}
	}
	return nil
}
