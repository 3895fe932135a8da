package handoff

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	reasonClash     = "the agent's changes cannot be told from other edits"
	reasonSubmodule = "a submodule is not moved"
)

// separation works out what a main checkout holds without the agent's uncommitted changes.
// It takes out one turn at a time, the latest first, so that edits made between turns stay.
type separation struct {
	// tree is the result.
	tree string

	repo    *git.Repo
	history history
	nested  []string
	head    string // the tree that is committed
	// now and staged are the checkout as it is. files and restaged hold only the paths that are to change.
	now, staged     map[string]git.Entry
	files, restaged map[string]git.Entry
	// committed holds what commits have done to a file since the earliest turn that was taken out of it.
	committed map[string]git.Change
	// left says why a file stays as it is.
	left        map[string]string
	unknown     []int // turns
	stillStaged []string
}

func separate(ctx context.Context, main *oplog.Checkout, c worktree.Opened, h history) (s *separation, err error) {
	s = &separation{
		repo: main.Repo, history: h, nested: c.Nested,
		files: map[string]git.Entry{}, restaged: map[string]git.Entry{}, committed: map[string]git.Change{}, left: map[string]string{},
	}
	saved, err := main.Look(ctx)
	if err != nil {
		return nil, err
	}
	if s.now, err = saved.Entries(ctx, s.repo); err != nil {
		return nil, err
	}
	if s.staged, err = s.repo.Entries(ctx, saved.Staged); err != nil {
		return nil, err
	}
	if s.head, err = s.repo.Tree(ctx, saved.Head.Commit); err != nil {
		return nil, err
	}
	next := main.Snapshot
	for _, turn := range slices.Backward(h.turns) {
		i := slices.IndexFunc(turn.Checkpoints, func(p api.Checkpoint) bool { return p.Root == c.Root })
		if i < 0 {
			continue // it never began to run
		}
		t, err := s.readTurn(ctx, turn.Number, turn.Checkpoints[i], next)
		if err != nil {
			return nil, err
		} else if t == nil {
			s.unknown = append(s.unknown, turn.Number)
			continue
		}
		if err := s.takeOut(ctx, t); err != nil {
			return nil, err
		}
		next = t.before
	}
	return s, s.finish(ctx, saved)
}

func (s *separation) current(path string) git.Entry {
	if entry, changed := s.files[path]; changed {
		return entry
	}
	return s.now[path]
}

func (s *separation) takeOut(ctx context.Context, t *turnChanges) error {
	if len(t.files) == 0 && t.before.Index == t.after.Index {
		return nil
	}
	committedThen, err := s.repo.Tree(ctx, t.before.Head)
	if err != nil {
		return err
	}
	committed, err := s.repo.ChangesByPath(ctx, committedThen, s.head)
	if err != nil {
		return err
	}
	merges := map[string]versions{}
	for _, change := range t.files {
		if s.concerns(change, t, committed) {
			merges[change.Path] = versions{base: change.To, ours: s.current(change.Path), theirs: change.From}
		}
	}
	merged, err := mergeEach(ctx, s.repo, merges)
	if err != nil {
		return err
	}
	for path, v := range merges {
		entry, clean := merged[path]
		switch {
		case !clean:
			s.left[path] = reasonClash
		case entry != v.ours:
			s.files[path] = entry
			if s.committed[path] = committed[path]; committed[path] == (git.Change{}) {
				delete(s.committed, path)
			}
		}
	}
	return s.unstage(ctx, t, committed)
}

// concerns reports whether a turn's change to a file is one to take out, and notes why if the file must stay.
func (s *separation) concerns(change git.Change, t *turnChanges, committed map[string]git.Change) bool {
	path, now := change.Path, s.current(change.Path)
	if s.left[path] == reasonClash && (now == change.From || now == change.To) {
		delete(s.left, path) // the later turns were rewound
	}
	switch commit, wasCommitted := committed[path]; {
	case s.left[path] != "", now == change.From, wasCommitted && now == commit.To, slices.Contains(s.nested, path):
	case change.From.Mode == git.ModeSubmodule || change.To.Mode == git.ModeSubmodule:
		s.left[path] = reasonSubmodule
	case t.doubts[path] != "":
		s.left[path] = t.doubts[path]
	default:
		return true
	}
	return false
}

// unstage takes back what the agent itself staged, where that is still what is staged.
func (s *separation) unstage(ctx context.Context, t *turnChanges, committed map[string]git.Change) error {
	changes, err := s.repo.Changes(ctx, t.before.Index, t.after.Index)
	for _, change := range changes {
		now, changed := s.restaged[change.Path]
		if !changed {
			now = s.staged[change.Path]
		}
		if commit, wasCommitted := committed[change.Path]; wasCommitted {
			change.From = commit.To
		}
		if now == change.To {
			s.restaged[change.Path] = change.From
		}
	}
	return err
}

func (s *separation) finish(ctx context.Context, saved *oplog.Saved) (err error) {
	if err := s.keepCommitted(ctx); err != nil {
		return err
	}
	maps.DeleteFunc(s.files, func(path string, entry git.Entry) bool {
		return s.left[path] != "" || entry == s.now[path] || saved.Absent[oplog.Name(path)]
	})
	s.keepFolders()
	maps.DeleteFunc(s.restaged, func(path string, entry git.Entry) bool {
		_, taken := s.files[path]
		return !taken || entry == s.staged[path]
	})
	uncommitted, err := s.repo.Changes(ctx, s.head, saved.Tree)
	if err != nil {
		return err
	}
	for _, change := range uncommitted {
		_, taken := s.files[change.Path]
		if _, unstaged := s.restaged[change.Path]; taken && !unstaged && s.staged[change.Path] == change.To {
			s.stillStaged = append(s.stillStaged, change.Path)
		}
	}
	s.tree, err = s.repo.EditTree(ctx, saved.Tree, s.files)
	return err
}

// keepCommitted puts back the part of the agent's changes that has been committed since.
func (s *separation) keepCommitted(ctx context.Context) error {
	before, after := map[string]versions{}, map[string]versions{}
	for path, commit := range s.committed {
		after[path] = versions{base: commit.From, ours: s.files[path], theirs: commit.To}
		before[path] = versions{base: commit.From, ours: s.now[path], theirs: commit.To}
	}
	unchanged, err := mergeEach(ctx, s.repo, before)
	if err != nil {
		return err
	}
	merged, err := mergeEach(ctx, s.repo, after)
	for path := range after {
		entry, clean := merged[path]
		// If the same merge adds to the file as it is, someone took committed lines out, and that edit must stay.
		if same, merges := unchanged[path]; !clean || merges && same != s.now[path] {
			s.left[path] = reasonClash
		}
		s.files[path] = entry
	}
	return err
}

// keepFolders brings no file back where there is now a folder that stays, or below a file that does.
func (s *separation) keepFolders() {
	result := maps.Clone(s.now)
	maps.Copy(result, s.files)
	for path, entry := range result {
		for above := range git.Folders(path) {
			if !entry.Exists() || !result[above].Exists() {
				continue
			}
			for _, clashing := range []string{path, above} {
				if _, taken := s.files[clashing]; taken {
					delete(s.files, clashing)
					s.left[clashing] = reasonClash
				}
			}
		}
	}
}

func (s *separation) staging() (changes []stagedChange) {
	for path, entry := range s.restaged {
		changes = append(changes, stagedChange{Path: oplog.Name(path), From: s.staged[path], To: entry})
	}
	return changes
}

func (s *separation) warnings() (warnings []string) {
	byReason := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(s.left)) {
		byReason[s.left[path]] = append(byReason[s.left[path]], path)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		warnings = append(warnings, fmt.Sprintf("Left as they are in %s, because %s: %s. The worktree has the same, and counts it as yours.",
			s.repo.Top, reason, git.NamePaths(byReason[reason])))
	}
	if len(s.unknown) > 0 {
		warnings = append(warnings, fmt.Sprintf("Turn %d has no checkpoint in %s, so what the agent changed in turns without one stays there too.", s.unknown[0], s.repo.Top))
	}
	if len(s.stillStaged) > 0 {
		warnings = append(warnings, fmt.Sprintf("What you staged in %s is kept, so the agent's version is still staged for %s.", s.repo.Top, git.NamePaths(s.stillStaged)))
	}
	return warnings
}
