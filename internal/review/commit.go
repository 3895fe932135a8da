package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Git offers no way to wait for an index that another program has locked.
const (
	lockAttempts = 20
	lockPause    = 100 * time.Millisecond
)

// Commit commits an agent's uncommitted changes, or those chosen, in all its roots or in none, with the user's identity, hooks and
// signing. It stages in temporary indexes, so a commit that fails or is cancelled leaves staging as it was.
// Once nothing else can change the checkouts, inPlace says whether they are still the agent's.
func Commit(ctx context.Context, st *store.Store, log *oplog.Log, a api.Agent, request api.Commit, inPlace func() error) (api.CommitResult, error) {
	return commitReserving(ctx, st, log.Reserve, a, request, inPlace)
}

// CommitInTurn is Commit for the agent's own tool call. Its turn already keeps operations out.
func CommitInTurn(ctx context.Context, st *store.Store, a api.Agent, request api.Commit, inPlace func() error) (api.CommitResult, error) {
	return commitReserving(ctx, st, func(context.Context, []*git.Repo) (func(), error) { return func() {}, nil }, a, request, inPlace)
}

func commitReserving(ctx context.Context, st *store.Store, reserve func(context.Context, []*git.Repo) (func(), error),
	a api.Agent, request api.Commit, inPlace func() error,
) (api.CommitResult, error) {
	if strings.TrimSpace(request.Message) == "" || strings.ContainsRune(request.Message, 0) {
		return api.CommitResult{}, api.Errorf(api.CodeInvalid, "A commit needs a message, in plain text.")
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return api.CommitResult{}, err
	}
	var repos []*git.Repo
	for _, c := range checkouts {
		repos = append(repos, c.Repo)
	}
	release, err := reserve(ctx, repos)
	if err != nil {
		return api.CommitResult{}, err
	}
	defer release()
	if err := inPlace(); err != nil {
		return api.CommitResult{}, err
	}
	selections, err := chooseAll(ctx, a, checkouts, request.Files, request.Ranges)
	if err != nil {
		return api.CommitResult{}, err
	}
	for _, s := range selections {
		s.skipHooks = request.SkipHooks
		if err := s.prepare(ctx); err != nil {
			return api.CommitResult{}, err
		}
	}
	id := api.NewID()
	defer commitIntent.End(ctx, st, id)
	return commitAll(ctx, selections, request.Message, func(pending pendingCommits) error {
		return commitIntent.Begin(context.WithoutCancel(ctx), st, id, pending)
	})
}

// commitAll calls record before the first commit, and after each.
func commitAll(ctx context.Context, selections []*selection, message string, record func(pendingCommits) error) (result api.CommitResult, err error) {
	due, err := inOrder(ctx, selections)
	if err != nil {
		return result, err
	}
	pending := pendingCommits{Agent: due[0].agent.ID, Message: message}
	for _, s := range due {
		pending.Roots = append(pending.Roots, pendingCommit{Checkout: s.Checkout, Head: s.now.Head})
	}
	steady := context.WithoutCancel(ctx) // once there is a commit, it is either taken back or followed by the index
	for i, s := range due {
		if err = s.saveFromHooks(ctx); err == nil {
			pending.Roots[i].Saved = s.now.Commit
			err = record(pending)
		}
		if err == nil {
			err = s.commit(ctx, message)
		}
		if err != nil {
			return result, takeBackAll(steady, due[:i], err)
		}
		pending.Roots[i].Made = s.made.Commit
	}
	_ = record(pending) // without this, recovery recognises the last commit by its index
	for _, s := range selections {
		if s.made.Commit != "" {
			result.Commits = append(result.Commits, s.finish(steady))
		}
		result.Remaining += len(s.remaining)
	}
	return result, nil
}

// inOrder returns the selections that have something to commit. A submodule comes before the repository that records its commit.
func inOrder(ctx context.Context, selections []*selection) (due []*selection, err error) {
	notes := []string{"The agent has no uncommitted changes, so there is nothing to commit."}
	if slices.ContainsFunc(selections, func(s *selection) bool { return s.partial }) {
		notes[0] = "What was chosen has no uncommitted changes, so there is nothing to commit."
	}
	for _, s := range slices.SortedStableFunc(slices.Values(selections), func(a, b *selection) int { return cmp.Compare(len(a.Nested), len(b.Nested)) }) {
		if err := s.findSubmodules(ctx, due); err != nil {
			return nil, err
		}
		if notes = append(notes, s.warnings...); len(s.changes)+len(s.submodules) > 0 {
			due = append(due, s)
		}
	}
	if len(due) == 0 {
		return nil, api.Errorf(api.CodeRefused, "%s", strings.Join(notes, " "))
	}
	return due, nil
}

// takeBackAll returns cause, with what became of the commits made before it. No index has followed those yet.
func takeBackAll(ctx context.Context, earlier []*selection, cause error) error {
	described := *api.AsError(cause)
	for _, s := range slices.Backward(earlier) {
		if err := takeBack(ctx, s.Repo, s.made, s.now.Head); err != nil {
			s.finish(ctx)
			described.Message += fmt.Sprintf(" The commit %.12s in %s stays, because it could not be taken back: %v", s.made.Commit, s.Repo.Top, err)
		} else {
			described.Message += fmt.Sprintf(" The commit in %s was taken back, since roots are committed together.", s.Repo.Top)
		}
		described.Message = strings.TrimSpace(described.Message + " " + s.rewritten)
	}
	return &described
}

// takeBack returns a branch from a commit to where it was, unless it has moved on. The reflog keeps the commit.
func takeBack(ctx context.Context, repo *git.Repo, made git.Head, before string) error {
	ref := "HEAD"
	if made.Branch != "" {
		ref = git.BranchPrefix + made.Branch
	}
	return repo.Command("update-ref", "--no-deref", "-m", "spinney: another root was not committed", ref, cmp.Or(before, repo.ZeroID()), made.Commit).Run(ctx)
}

// commit moves the branch, and leaves the checkout's index for finish.
func (s *selection) commit(ctx context.Context, message string) error {
	index, err := s.stage(ctx)
	if err != nil {
		return err
	}
	defer index.Close()
	// Git's own summary has a line for each new file, which would push the hooks' output out of the transcript.
	command := index.Command("commit", "--quiet", "--cleanup=whitespace", "--file=-")
	if !s.skipHooks { // Spinney's own commands run no hook, and still sign as the user's settings say
		command = command.AsUser()
	}
	output, failure := command.Stdin(strings.NewReader(message)).Transcript(ctx)

	ctx = context.WithoutCancel(ctx)
	if s.savedRef != "" {
		s.hookEffect = effectOfHooks(ctx, s.Repo, s.now.Commit)
	}
	head, err := s.Repo.Head(ctx)
	if err != nil {
		return errors.Join(failure, err)
	}
	if failure != nil && !s.madeAnyway(ctx, index, head) {
		s.dropSaved(ctx)
		return s.describe(failure, output)
	}
	s.made, s.output = head, output
	return nil
}

func (s *selection) finish(ctx context.Context) api.NewCommit {
	files, err := s.Repo.Diff(ctx, s.headTree, s.made.Commit)
	if err != nil {
		s.warn("The commit's files could not be counted: %v", err)
	}
	if err := s.allowForHooks(ctx); err != nil {
		s.warn("What the hooks did to the commit could not be checked: %v", err)
	}
	if err := s.updateIndex(ctx, s.made); err != nil {
		s.warn("The index could not be updated, so git shows the reverse of this commit as staged. Run \"git reset\" on its files: %v", err)
	}
	if s.made.Branch == "" {
		s.warn("HEAD is detached, so this commit is on no branch.")
	}
	return api.NewCommit{
		Root: s.Root, Branch: s.made.Branch, Commit: s.made.Commit, Files: len(files),
		Output: s.output, Warning: strings.Join(s.warnings, " "),
	}
}

// stage returns a temporary index that holds HEAD and the chosen changes.
func (s *selection) stage(ctx context.Context) (*git.Index, error) {
	entries := results(s.changes)
	for path, submodule := range s.submodules {
		entries[path] = git.Entry{Mode: git.ModeSubmodule, ID: submodule.made.Commit}
	}
	tree, err := s.Repo.EditTree(ctx, s.headTree, entries)
	if err != nil {
		return nil, err
	}
	s.chosenTree = tree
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
	described.Message, described.Output = strings.TrimSpace(described.Message+" "+s.rewritten), output
	return described
}

// updateIndex brings the checkout's own index in line with the commit: in a main checkout or after a choice, only for the files in it.
func (s *selection) updateIndex(ctx context.Context, head git.Head) error {
	committed, err := s.Repo.Changes(ctx, s.headTree, head.Commit)
	if err != nil {
		return err
	}
	entries := results(committed)
	for path, entry := range results(s.changes) {
		if staged, kept := s.stillStaged[path]; kept && entries[path] == entry { // a hook may have committed something else
			entries[path] = staged
		}
	}
	for range lockAttempts {
		update := s.Repo.Command("read-tree", "--reset", head.Commit)
		if s.Kind != api.CheckoutWorktree || s.partial {
			update = s.Repo.SetEntries(entries)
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
