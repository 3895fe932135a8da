package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Git offers no way to wait for an index that another program has locked.
const (
	lockAttempts = 20
	lockPause    = 100 * time.Millisecond
)

// committing holds the top folders in which a commit is under way. A second one, built on the same HEAD, would revert the first.
var committing sync.Map

// Commit commits an agent's uncommitted changes, with the user's identity, hooks and signing. It stages in a
// temporary index, so a commit that fails or is cancelled leaves staging as it was.
func Commit(ctx context.Context, a api.Agent, message string) (api.CommitResult, error) {
	if strings.TrimSpace(message) == "" || strings.ContainsRune(message, 0) {
		return api.CommitResult{}, api.Errorf(api.CodeInvalid, "A commit needs a message, in plain text.")
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return api.CommitResult{}, err
	}
	var selections []*selection
	for _, c := range checkouts {
		if _, busy := committing.LoadOrStore(c.Repo.Top, true); busy {
			return api.CommitResult{}, api.Errorf(api.CodeBusy, "Another commit is under way in %s. Wait for it and try again.", c.Repo.Top)
		}
		defer committing.Delete(c.Repo.Top)
		chosen, err := choose(ctx, c)
		if err != nil {
			return api.CommitResult{}, err
		}
		selections = append(selections, chosen)
	}
	return commitAll(ctx, selections, message)
}

func commitAll(ctx context.Context, selections []*selection, message string) (api.CommitResult, error) {
	var result api.CommitResult
	var notes []string
	for _, s := range selections {
		if len(s.changes) == 0 {
			notes = append(notes, s.warnings...)
			continue
		}
		made, err := s.commit(ctx, message)
		if err != nil {
			described := *api.AsError(err)
			for _, earlier := range result.Commits {
				described.Message += fmt.Sprintf(" The commit %.12s in %s was made, and stays.", earlier.Commit, earlier.Root)
			}
			return result, &described
		}
		result.Commits = append(result.Commits, made)
	}
	if len(result.Commits) == 0 {
		notes = append([]string{"The agent has no uncommitted changes, so there is nothing to commit."}, notes...)
		return result, api.Errorf(api.CodeRefused, "%s", strings.Join(notes, " "))
	}
	return result, nil
}

func (s *selection) commit(ctx context.Context, message string) (api.NewCommit, error) {
	index, err := s.stage(ctx)
	if err != nil {
		return api.NewCommit{}, err
	}
	defer index.Close()
	output, failure := index.Command("commit", "--cleanup=whitespace", "--file=-").AsUser().Stdin(strings.NewReader(message)).Transcript(ctx)

	ctx = context.WithoutCancel(ctx) // once there is a commit, the index must follow it
	head, err := s.Repo.Head(ctx)
	if err != nil {
		return api.NewCommit{}, errors.Join(failure, err)
	}
	if failure != nil && !s.madeAnyway(ctx, index, head) {
		return api.NewCommit{}, s.describe(failure, output)
	}
	files, err := s.Repo.Diff(ctx, s.headTree, head.Commit)
	if err != nil {
		return api.NewCommit{}, err
	}
	if err := s.updateIndex(ctx, head); err != nil {
		s.warn("The index could not be updated, so git shows the reverse of this commit as staged. Run \"git reset\" on its files: %v", err)
	}
	if head.Branch == "" {
		s.warn("HEAD is detached, so this commit is on no branch.")
	}
	return api.NewCommit{
		Root: s.Root, Branch: head.Branch, Commit: head.Commit, Files: len(files),
		Output: output, Warning: strings.Join(s.warnings, " "),
	}, nil
}

// stage returns a temporary index that holds HEAD and the chosen changes.
func (s *selection) stage(ctx context.Context) (*git.Index, error) {
	tree, err := s.Repo.EditTree(ctx, s.headTree, results(s.changes))
	if err != nil {
		return nil, err
	}
	// Starting from a copy keeps what git knows of unchanged files, and which ones a sparse checkout hides.
	index, err := s.Repo.CopyIndex()
	if err != nil {
		return nil, err
	}
	if err = index.Command("read-tree", "--reset", tree).Run(ctx); err == nil {
		err = s.requireUnmoved(ctx)
	}
	if err != nil {
		index.Close()
		return nil, err
	}
	return index, nil
}

func (s *selection) requireUnmoved(ctx context.Context) error {
	if _, err := os.Lstat(s.Repo.IndexPath() + ".lock"); err == nil {
		return api.Errorf(api.CodeBusy,
			"Another git command is running in %s. Wait for it; if none is, delete %s.lock.", s.Repo.Top, s.Repo.IndexPath())
	}
	head, err := s.Repo.Head(ctx)
	if err == nil && head.Commit != s.now.Head {
		return api.Errorf(api.CodeBusy, "Something else committed in %s at the same moment. Try again.", s.Repo.Top)
	}
	return err
}

// madeAnyway recognises a commit whose git was cancelled afterwards, in its post-commit hook.
func (s *selection) madeAnyway(ctx context.Context, index *git.Index, head git.Head) bool {
	if head.Commit == s.now.Head {
		return false
	}
	staged, errStaged := index.WriteTree(ctx)
	committed, errCommitted := s.Repo.Tree(ctx, head.Commit)
	return errStaged == nil && errCommitted == nil && staged == committed
}

func (s *selection) describe(failure error, output string) error {
	described := api.Errorf(api.CodeGitFailed,
		"Git or one of its hooks refused the commit in %s. Nothing was committed or staged. Fix what its output names, and commit again.", s.Repo.Top)
	if api.HasCode(failure, api.CodeInterrupted) {
		described = api.Errorf(api.CodeInterrupted, "The commit in %s was cancelled. Nothing was committed or staged.", s.Repo.Top)
	}
	described.Output = output
	return described
}

// updateIndex brings the checkout's own index in line with the commit: in a main checkout, only for the files in it.
func (s *selection) updateIndex(ctx context.Context, head git.Head) error {
	committed, err := s.Repo.Changes(ctx, s.headTree, head.Commit)
	if err != nil {
		return err
	}
	for range lockAttempts {
		update := s.Repo.Command("read-tree", "--reset", head.Commit)
		if s.Kind != api.CheckoutWorktree {
			update = s.Repo.SetEntries(results(committed))
		}
		if err = update.Run(ctx); err == nil {
			_ = s.Repo.Command("update-index", "-q", "--refresh").Run(ctx) // only saves git rereading the files
			return nil
		}
		time.Sleep(lockPause)
	}
	return err
}

func results(changes []git.Change) map[string]git.Entry {
	entries := make(map[string]git.Entry, len(changes))
	for _, change := range changes {
		entries[change.Path] = change.To
	}
	return entries
}
