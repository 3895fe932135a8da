package carry

import (
	"context"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

// reason goes in git's reflog.
const reason = "spinney: carried between hosts"

// chooseHead returns where a checkout's HEAD is to be, and the commit that its branch is at now, if it exists.
// A branch that is not the agent's never moves: the checkout gets another name for it.
func (t *target) chooseHead(ctx context.Context, a *arrival, now git.Head) (head git.Head, tip string, err error) {
	head = a.State.Head
	if head.Branch == "" {
		return head, "", nil
	}
	theirs, own := head.Branch, !t.home()
	for ours, mapped := range t.branches[a.key()] {
		if mapped == theirs && (!own || ours == now.Branch) {
			head.Branch, own = ours, true
		}
	}
	if head.Branch == now.Branch {
		return head, now.Commit, nil
	}
	branches, err := a.repo.Refs(ctx, git.BranchPrefix)
	if err != nil {
		return head, "", err
	}
	if tip = branches[git.BranchPrefix+head.Branch]; tip != "" && own {
		if idle, err := isIdleAndBehind(ctx, a.repo, head, tip); err != nil || idle {
			return head, tip, err
		}
	}
	if head.Branch = freeBranch(ctx, a.repo, theirs, branches); head.Branch != theirs {
		t.warn("The branch %q is taken on %s, so there it is called %q.", theirs, t.where, head.Branch)
	}
	return head, "", nil
}

func isIdleAndBehind(ctx context.Context, repo *git.Repo, to git.Head, tip string) (bool, error) {
	tops, err := repo.CheckedOutAt(ctx, to.Branch)
	if err != nil || len(tops) > 0 {
		return false, err
	}
	return repo.Contains(ctx, to.Commit, tip)
}

// freeBranch returns a name that means nothing yet: the one wanted, or else one like it among Spinney's.
func freeBranch(ctx context.Context, repo *git.Repo, wanted string, branches map[string]string) string {
	taken := func(candidate string) bool {
		// Branches are files, and many disks ignore case.
		candidate = strings.ToLower(git.BranchPrefix+candidate) + "/"
		for branch := range branches {
			if branch = strings.ToLower(branch) + "/"; strings.HasPrefix(branch, candidate) || strings.HasPrefix(candidate, branch) {
				return true
			}
		}
		return false
	}
	valid := len(wanted) <= 200 && wanted[0] != '-' && repo.Command("check-ref-format", git.BranchPrefix+wanted).Run(ctx) == nil
	if valid && !taken(wanted) && !strings.HasPrefix(wanted, "refs/") && !strings.HasSuffix(wanted, "HEAD") {
		if other, err := repo.Resolve(ctx, wanted); err == nil && other == "" { // such as a tag, or origin/main
			return wanted
		}
	}
	stem := "agent"
	if valid {
		stem = strings.ReplaceAll(strings.TrimPrefix(wanted, "spinney/"), "/", "-")
	}
	prefix := "spinney/"
	for branch := range branches {
		if strings.EqualFold(branch, git.BranchPrefix+"spinney") {
			prefix = "spinney-" // git cannot have both a branch and branches below it
		}
	}
	candidate := prefix + stem
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprintf("%s%s-%d", prefix, stem, n)
	}
	return candidate
}
