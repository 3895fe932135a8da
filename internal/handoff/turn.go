package handoff

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// turnChanges is what happened in one checkout during one of the agent's turns.
type turnChanges struct {
	before, after snapshot.Snapshot
	files         []git.Change
	// doubts says, of each file that may not be the agent's work, why.
	doubts map[string]string
}

// load returns false for a checkpoint that was never taken, or is past its retention.
func load(ctx context.Context, repo *git.Repo, commit string) (snapshot.Snapshot, bool, error) {
	if commit == "" {
		return snapshot.Snapshot{}, false, nil
	}
	if found, err := repo.Resolve(ctx, commit+"^{commit}"); err != nil || found == "" {
		return snapshot.Snapshot{}, false, err
	}
	snap, err := snapshot.Load(ctx, repo, commit)
	return snap, err == nil, err
}

// readTurn returns nil for a turn whose changes are not known. next is the checkout as it was next seen.
func (s *separation) readTurn(ctx context.Context, number int, checkpoint api.Checkpoint, next snapshot.Snapshot) (*turnChanges, error) {
	before, began, err := load(ctx, s.repo, checkpoint.Before)
	if err != nil || !began {
		return nil, err
	}
	after, ended, err := load(ctx, s.repo, checkpoint.After)
	if err != nil {
		return nil, err
	}
	t := &turnChanges{before: before, after: after, doubts: map[string]string{}}
	if !ended {
		t.after = next
	}
	if t.before.Tree == t.after.Tree {
		return t, nil
	}
	if t.files, err = s.repo.Changes(ctx, t.before.Tree, t.after.Tree); err != nil {
		return nil, err
	}
	if err := t.dropIgnored(ctx, s.repo); err != nil {
		return nil, err
	}
	if ended {
		return t, s.doubtShared(ctx, t, s.history.overlaps[number])
	}
	for _, change := range t.files {
		t.doubts[change.Path] = fmt.Sprintf("turn %d has no checkpoint of its end, so the changes may be yours", number)
	}
	return t, nil
}

// dropIgnored drops the files that only seem to come or go, because git began or ceased to ignore them.
func (t *turnChanges) dropIgnored(ctx context.Context, repo *git.Repo) error {
	omitted := map[string]bool{}
	for _, commit := range []string{t.before.Commit, t.after.Commit} {
		paths, err := snapshot.Omitted(ctx, repo, commit)
		if err != nil {
			return err
		}
		for _, path := range paths {
			omitted[path] = true
		}
	}
	t.files = slices.DeleteFunc(t.files, func(change git.Change) bool {
		way := slices.AppendSeq([]string{change.Path}, git.Folders(change.Path))
		return change.From.Exists() != change.To.Exists() && slices.ContainsFunc(way, func(path string) bool { return omitted[path] })
	})
	return nil
}

// doubtShared doubts what also changed during another agent's turn, unless only this agent's tools claim it.
func (s *separation) doubtShared(ctx context.Context, t *turnChanges, overlaps []overlap) error {
	for _, other := range overlaps {
		if !sameCheckout(other.checkpoint.Path, s.repo.Top) {
			continue
		}
		shared, err := changesDuring(ctx, s.repo, other.checkpoint, t.files)
		if err != nil {
			return err
		}
		for _, change := range shared {
			if path := s.repo.Abs(change.Path); !s.history.edited[path] || other.edited[path] {
				t.doubts[change.Path] = fmt.Sprintf("the agent %q was working there too, so the changes may be its work", other.title)
			}
		}
	}
	return nil
}

func changesDuring(ctx context.Context, repo *git.Repo, checkpoint api.Checkpoint, ifUnknown []git.Change) ([]git.Change, error) {
	for _, commit := range []string{checkpoint.Before, checkpoint.After} {
		if _, found, err := load(ctx, repo, commit); err != nil || !found {
			return ifUnknown, err
		}
	}
	return repo.Changes(ctx, checkpoint.Before, checkpoint.After)
}
