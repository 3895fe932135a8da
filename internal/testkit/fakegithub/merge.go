package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
)

// trial is what git said of merging two commits.
type trial struct {
	base, head string
	tree       string // empty if they conflict
	behind     bool
}

func (p *Pull) tryMerge() trial {
	if base := p.repo.Tip(p.base); p.trial.base != base || p.trial.head != p.headCommit {
		p.trial = trial{base: base, head: p.headCommit}
		if tree, err := p.repo.try(Owner, "", "merge-tree", "--write-tree", base, p.headCommit); err == nil {
			p.trial.tree = tree
		}
		_, err := p.repo.try(Owner, "", "merge-base", "--is-ancestor", base, p.headCommit)
		p.trial.behind = err != nil
	}
	return p.trial
}

// mergeState returns GitHub's word for whether it can be merged, and its refusal if it cannot.
func (p *Pull) mergeState() (state, refusal string) {
	rules, checks := p.repo.protected[p.base], p.repo.checksOn(p.headCommit)
	switch trial := p.tryMerge(); {
	case trial.tree == "":
		return "dirty", "Pull Request is not mergeable"
	case rules.UpToDate && trial.behind:
		return "behind", "Head branch is not up to date with the base branch."
	case p.reviewDecision() != "" && p.reviewDecision() != "APPROVED":
		return "blocked", fmt.Sprintf("At least %d approving review is required by reviewers with write access.", rules.Approvals)
	}
	for _, name := range rules.Checks {
		if !slices.ContainsFunc(checks, func(r *run) bool { return r.Name == name && r.satisfies() }) {
			return "blocked", fmt.Sprintf("Required status check %q is expected.", name)
		}
	}
	if slices.ContainsFunc(checks, func(r *run) bool { return !r.satisfies() }) {
		return "unstable", ""
	}
	return "clean", ""
}

// Merge merges it as a user, by the method merge, squash or rebase.
func (p *Pull) Merge(user, method string) {
	p.repo.s.t.Helper()
	defer p.repo.s.change()()
	if refusal := p.merge(user, method); refusal != "" {
		p.repo.s.t.Fatalf("fakegithub: pull request %d was not merged: %s", p.Number, refusal)
	}
}

func (p *Pull) merge(user, method string) (refusal string) {
	r := p.repo
	switch {
	case !p.open():
		return "Pull Request is not mergeable"
	case p.draft:
		return "Pull Request is still a draft"
	case !r.allows(method):
		return map[string]string{"merge": "Merge commits", "squash": "Squash merges", "rebase": "Rebase merges"}[method] + " are not allowed on this repository."
	}
	if _, refusal := p.mergeState(); refusal != "" {
		return refusal
	}
	trial := p.tryMerge()
	var merged string
	switch method {
	case "merge":
		merged = r.run(user, fmt.Sprintf("Merge pull request #%d\n\n%s\n", p.Number, p.title), "commit-tree", trial.tree, "-p", trial.base, "-p", trial.head)
	case "squash":
		merged = r.run(user, fmt.Sprintf("%s (#%d)\n", p.title, p.Number), "commit-tree", trial.tree, "-p", trial.base)
	case "rebase":
		merged = p.rebase(user, trial)
	}
	if merged == "" {
		return "This branch can't be rebased"
	}
	r.run(user, "", "update-ref", "refs/heads/"+p.base, merged, trial.base)
	p.mergeCommit, p.mergedBy, p.baseCommit = merged, user, trial.base
	p.close()
	if r.settings.DeleteMerged && p.headRepo == r {
		r.run(user, "", "update-ref", "-d", "refs/heads/"+p.head)
	}
	return ""
}

// rebase always makes new commits, as GitHub does. It returns the last, or nothing if one conflicts.
func (p *Pull) rebase(user string, trial trial) string {
	r := p.repo
	dir := filepath.Join(r.s.dir, fmt.Sprint("rebase-", r.s.nextID()))
	r.run(user, "", "worktree", "add", "--quiet", "--detach", dir, trial.head)
	defer r.run(user, "", "worktree", "remove", "--force", dir)
	if _, err := r.try(user, "", "-C", dir, "rebase", "--quiet", "--force-rebase", trial.base); err != nil {
		return ""
	}
	return r.run(user, "", "-C", dir, "rev-parse", "HEAD")
}

func mergePull(c *call, p *Pull) reply {
	if !c.repo.writableBy(c.user) {
		return notFound()
	}
	if expected := c.text("sha"); p.open() && expected != "" && expected != p.headCommit {
		return failure(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	}
	if refusal := p.merge(c.user, cmp.Or(c.text("merge_method"), "merge")); refusal != "" {
		return failure(http.StatusMethodNotAllowed, refusal)
	}
	return ok(object{"merged": true, "sha": p.mergeCommit, "message": "Pull Request successfully merged"})
}
