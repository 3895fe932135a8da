package cleanup

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// destinations returns the commits that a checkout's work counts as merged in: its
// base branch, that branch's upstream, the branch that the user is on, and the merge of its pull request.
func destinations(ctx context.Context, main *git.Repo, checkout api.Checkout) (commits []string, err error) {
	head, err := main.Head(ctx)
	if err != nil {
		return nil, err
	}
	for _, branch := range slices.Compact([]string{checkout.BaseBranch, head.Branch}) {
		// An agent's branch is no destination, since it may be pruned in its turn.
		if branch == "" || branch == checkout.Branch || slices.ContainsFunc(branchPrefixes, func(p string) bool { return strings.HasPrefix(branch, p) }) {
			continue
		}
		tip, err := main.Branch(ctx, branch)
		if err != nil {
			return nil, err
		}
		upstream, _ := main.Resolve(ctx, branch+"@{upstream}") // having none is an error to git
		commits = append(commits, tip, upstream)
	}
	onForge, err := main.Resolve(ctx, worktree.MergedRef(checkout.Branch))
	return slices.DeleteFunc(slices.Compact(append(commits, onForge)), func(commit string) bool { return commit == "" }), err
}

// merged reports whether a destination has all the changes that lead to files, which is head or a
// tree made from it. It compares content, so a squash or a rebase counts. Where it cannot tell, it says no.
func merged(ctx context.Context, repo *git.Repo, head, files string, destinations []string) bool {
	work, err := repo.Tree(ctx, files)
	if err != nil || head == "" {
		return false
	}
	return slices.ContainsFunc(destinations, func(destination string) bool {
		fork, err := repo.MergeBase(ctx, head, destination)
		return err == nil && fork != "" && (holds(ctx, repo, destination, fork, work) || squashedIn(ctx, repo, destination, fork, work))
	})
}

// holds reports whether merging the changes from base to work would leave target as it is.
func holds(ctx context.Context, repo *git.Repo, target, base, work string) bool {
	trees, err := repo.Command("rev-parse", target+"^{tree}", base+"^{tree}").Line(ctx)
	if err != nil {
		return false
	}
	target, base, _ = strings.Cut(trees, "\n")
	merge, err := repo.MergeTrees(ctx, base, target, work)
	if err != nil || len(merge.Conflicts) > 0 || merge.Tree != target {
		return false
	}
	return !dependsOnDriver(ctx, repo, target, base, work)
}

// dependsOnDriver reports whether a file that differs has a merge driver, which may simply have dropped the work.
func dependsOnDriver(ctx context.Context, repo *git.Repo, target, base, work string) bool {
	if base == work || target == work {
		return false
	}
	changed, errChanged := repo.Changes(ctx, base, work)
	differing, errDiffering := repo.Changes(ctx, target, work)
	differs := map[string]bool{}
	for _, change := range differing {
		differs[change.Path] = true
	}
	var paths []string
	for _, change := range changed {
		if differs[change.Path] {
			paths = append(paths, change.Path)
		}
	}
	facts, err := repo.Command("check-attr", "-z", "--stdin", "merge").StdinRecords(paths).Records(ctx)
	for fact := range slices.Chunk(facts, 3) {
		if !slices.Contains([]string{"unspecified", "set", "text", "union"}, fact[len(fact)-1]) {
			return true
		}
	}
	return err != nil || errChanged != nil || errDiffering != nil
}

// squashedIn looks in history for a squash whose lines have been edited again since.
func squashedIn(ctx context.Context, repo *git.Repo, destination, fork, work string) bool {
	squash, err := repo.CommitTree(ctx, work, "Spinney: squashed", fork)
	if err != nil {
		return false
	}
	marked, err := repo.Command("rev-list", "--cherry-mark", "--left-only", "--no-merges", destination+"..."+squash).Line(ctx)
	if err != nil {
		return false
	}
	for line := range strings.SplitSeq(marked, "\n") {
		// Git compares patches without their white space, so each match is checked.
		if commit, same := strings.CutPrefix(line, "="); same && holds(ctx, repo, commit, fork, work) {
			return true
		}
	}
	return false
}
