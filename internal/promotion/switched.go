package promotion

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// stayedOnBranch allows for the agent's branch having been renamed.
func (l *leaver) stayedOnBranch(ctx context.Context) (bool, error) {
	was, now := l.handed.Head, l.main.now.Head
	if now.Commit == "" || now.Branch == was.Branch || was.Branch == "" || now.Branch == "" || now.Branch == l.main.parked.Head.Branch {
		return now.Commit != "" && now.Branch == was.Branch, nil
	}
	if tip, err := l.pair.Main.Branch(ctx, was.Branch); err != nil || tip != "" {
		return false, err
	}
	// A reflog follows its branch through a rename.
	history, err := l.pair.Main.Command("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", git.BranchPrefix+now.Branch, "--").Line(ctx)
	return strings.Contains(history, "renamed "+git.BranchPrefix+was.Branch+" to "), err
}

// keepDetachedCommits gives a branch to commits that only a checkout's HEAD leads to, before that moves.
func (l *leaver) keepDetachedCommits(ctx context.Context, repo *git.Repo, head git.Head) error {
	if head.Branch != "" || head.Commit == l.handed.Head.Commit || head.Commit == l.handed.Commit {
		return nil
	}
	holder, err := repo.Command("for-each-ref", "--count=1", "--contains="+head.Commit, "refs/heads", "refs/remotes", "refs/tags").Line(ctx)
	if err == nil && holder == "" {
		branch := fmt.Sprintf("spinney-detached-%.10s", head.Commit)
		l.d.MoveRef(repo, git.BranchPrefix+branch, "", head.Commit)
		l.d.Warn("Commits were made on a detached HEAD in %s. They are now on the branch %s.", repo.Top, branch)
	}
	return err
}

// carryFromAnotherBranch handles a main checkout that has left the agent's branch. Commits stay on the branch that they were
// made on. The worktree keeps the uncommitted work that it had, and gets the main checkout's, as "git switch --merge" would carry it.
func (l *leaver) carryFromAnotherBranch(ctx context.Context, stale, edited string) (git.Head, error) {
	repo, now := l.pair.Main, l.main.now
	if !l.request.force {
		return git.Head{}, api.Errorf(api.CodeBranchSwitched,
			"%s is on %s now, and not on %s where %q was promoted. A demote would move the uncommitted changes there into the agent's worktree, and switch back to %s. Commits stay where they are.",
			repo.Top, now.Head, l.handed.Head, l.title, l.main.parked.Head)
	}
	if err := l.keepDetachedCommits(ctx, repo, now.Head); err != nil {
		return git.Head{}, err
	}
	head, err := l.reclaim(ctx, l.pair.Repo, l.handed.Head)
	if err != nil {
		return head, err
	}
	trees, err := treesOf(ctx, repo, l.handed.Head.Commit, head.Commit, now.Head.Commit)
	if err != nil {
		return head, err
	}
	then, tip, other := trees[0], trees[1], trees[2]
	kept, err := l.mergePreferringLast(ctx, then, stale, tip)
	if err != nil {
		return head, err
	}
	tree, err := l.mergePreferringLast(ctx, other, kept, edited)
	if err != nil {
		return head, err
	}
	staged, err := changedEntries(ctx, repo, l.ownNow.Staged, tip)
	if err != nil {
		return head, err
	}
	if tip == then {
		staged = nil // what the agent had staged still makes sense
	}
	return head, l.own.RestoreWith(ctx, l.ownNow, tree, staged)
}

func (l *leaver) mergePreferringLast(ctx context.Context, base, ours, theirs string) (string, error) {
	merge, err := l.pair.Main.MergeTrees(ctx, base, ours, theirs)
	if err != nil || len(merge.Conflicts) == 0 {
		return merge.Tree, err
	}
	l.d.Warn("The worktree had other versions of %s, which were replaced by the newer ones. They are in commit %.12s.", git.NamePaths(merge.Conflicts), l.ownNow.Commit)
	return l.pair.Main.MergePreferringTheirs(ctx, base, ours, theirs)
}

// reclaim returns where a checkout can go back to: the tip of its branch, or else the commit that it was on.
func (p *planner) reclaim(ctx context.Context, repo *git.Repo, was git.Head) (git.Head, error) {
	if was.Branch == "" {
		return was, nil
	}
	tip, err := repo.Branch(ctx, was.Branch)
	if err != nil || was.Commit == "" {
		return git.Head{Branch: was.Branch, Commit: tip}, err
	}
	tops, err := repo.CheckedOutAt(ctx, was.Branch)
	if err != nil {
		return was, err
	}
	// Those in this operation are about to give it up.
	tops = slices.DeleteFunc(tops, func(top string) bool {
		return slices.ContainsFunc(p.d.Checkouts, func(c *oplog.Checkout) bool { return git.SameFile(c.Repo.Top, top) })
	})
	detached := git.Head{Commit: was.Commit}
	switch {
	case tip == "":
		p.d.Warn("The branch %s no longer exists, so %s is on %s, where that branch was.", was.Branch, repo.Top, detached)
	case len(tops) > 0:
		p.d.Warn("The branch %s is now checked out in %s, so %s is on %s, where that branch was.", was.Branch, tops[0], repo.Top, detached)
	default:
		return git.Head{Branch: was.Branch, Commit: tip}, nil
	}
	return detached, nil
}

func treesOf(ctx context.Context, repo *git.Repo, commits ...string) ([]string, error) {
	trees := make([]string, len(commits))
	for i, commit := range commits {
		var err error
		if trees[i], err = repo.Tree(ctx, commit); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

func changedEntries(ctx context.Context, repo *git.Repo, from, to string) (map[string]git.Entry, error) {
	changes, err := repo.Changes(ctx, from, to)
	entries := map[string]git.Entry{}
	for _, change := range changes {
		entries[change.Path] = change.To
	}
	return entries, err
}
