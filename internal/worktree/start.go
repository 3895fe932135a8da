package worktree

import (
	"context"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// chooseStart settles the commit and the files that a worktree begins with. It writes objects only.
func (w *Worktree) chooseStart(ctx context.Context, opts Options) error {
	start, err := resolveBase(ctx, w.main, opts.Base)
	if err != nil {
		return err
	}
	w.Base, w.BaseBranch = start.Commit, start.Branch
	if w.Tree, err = w.main.Tree(ctx, w.Base); err != nil || opts.Changes == nil {
		return err
	}
	committed, err := w.main.Tree(ctx, opts.Changes.Head)
	if err != nil {
		return err
	}
	merge, err := w.main.MergeTrees(ctx, committed, w.Tree, opts.Changes.Tree)
	if err != nil {
		return err
	}
	if len(merge.Conflicts) > 0 {
		conflict := api.Errorf(api.CodeConflict, "Your uncommitted changes to %s conflict with %s, so no agent was started. Start from HEAD, or leave your changes out.",
			git.NamePaths(merge.Conflicts), opts.Base)
		conflict.Paths = merge.Conflicts
		return conflict
	}
	w.Tree, w.withChanges = merge.Tree, merge.Tree != w.Tree
	return nil
}

// HasChanges reports whether the worktree began with any of the user's uncommitted changes.
func (w *Worktree) HasChanges() bool { return w.withChanges }

func resolveBase(ctx context.Context, repo *git.Repo, base string) (git.Head, error) {
	if base == "" || base == "HEAD" {
		head, err := repo.Head(ctx)
		if err == nil && head.Commit == "" {
			err = api.Errorf(api.CodeNoCommits,
				"%s has no commits, so a worktree has nothing to start from. Make a first commit, or run the agent in the main checkout.", repo.Top)
		}
		return head, err
	}
	unknown := api.Errorf(api.CodeInvalid, "%s has no branch or commit %q to start from. Check the name, or fetch it first.", repo.Top, base)
	if strings.ContainsRune(base, 0) || strings.HasPrefix(base, "^") {
		return git.Head{}, unknown
	}
	// A branch wins over a tag of the same name, as it does when git checks one out.
	if ref := git.BranchPrefix + base; repo.Command("show-ref", "--verify", "--quiet", "--", ref).Run(ctx) == nil {
		commit, err := repo.Resolve(ctx, ref)
		return git.Head{Commit: commit, Branch: base}, err
	}
	if commit, _ := repo.Resolve(ctx, base+"^{commit}"); git.IsObjectID(commit) {
		branch, err := followerOf(ctx, repo, base)
		return git.Head{Commit: commit, Branch: branch}, err
	}
	switch remote, err := remoteBranches(ctx, repo, base); {
	case err != nil:
		return git.Head{}, err
	case len(remote) == 1:
		return resolveBase(ctx, repo, remote[0])
	case len(remote) > 1:
		return git.Head{}, api.Errorf(api.CodeInvalid, "%s has no local branch %q, and several remotes have one. Choose from %s.", repo.Top, base, strings.Join(remote, ", "))
	}
	return git.Head{}, unknown
}

// remoteBranches lists the fetched branches that git would take a name for when asked to check it out.
func remoteBranches(ctx context.Context, repo *git.Repo, name string) (found []string, err error) {
	remotes, err := repo.Command("remote").Line(ctx)
	for remote := range strings.FieldsSeq(remotes) {
		if branch := remote + "/" + name; repo.Command("show-ref", "--verify", "--quiet", "--", "refs/remotes/"+branch).Run(ctx) == nil {
			found = append(found, branch)
		}
	}
	return found, err
}
