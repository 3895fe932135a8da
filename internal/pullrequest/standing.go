package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
)

// lagPatience is how long after a push a forge may still show the commit from before it.
const lagPatience = 2 * time.Minute

// standing is how a target's files and commits stand with its remote, as that was last seen.
type standing struct {
	uncommitted review.Pending
	// work counts the agent's commits that no earlier pull request had.
	work, unpushed, unpulled int
	// lagging means that the forge has yet to show the last push.
	lagging bool
	// refusal is why it cannot be pushed.
	refusal error
}

func (st standing) hasWork() bool { return st.work > 0 || len(st.uncommitted.Changes) > 0 }

func (st standing) isPending() bool { return st.unpushed > 0 || len(st.uncommitted.Changes) > 0 }

func (s *Service) stand(ctx context.Context, a api.Agent, t Target) (st standing, err error) {
	if st.refusal = t.requirePushable(ctx, a); t.hasFiles {
		st.uncommitted, err = review.Uncommitted(ctx, a, t.opened)
		if api.HasCode(err, api.CodeRefused) {
			st.refusal = cmp.Or(st.refusal, err)
		} else if err != nil {
			return st, err
		}
	}
	if t.commit == "" {
		return st, nil
	}
	published := s.elsewhere(ctx, t)
	if st.work, err = t.countWork(ctx, published); err != nil {
		return st, err
	}
	theirs := ""
	if t.record.SeenOn == t.place() {
		theirs = t.record.Seen
	} else if t.Head != t.Branch { // it started from that branch
		theirs, _ = t.Main.Resolve(ctx, fetchedRef(t.Push, git.BranchPrefix+t.Head))
	}
	if pr := t.record.PullRequest; t.isOpen() && pr != nil {
		if st.lagging = t.record.isLagging(); !st.lagging {
			theirs = pr.HeadCommit
		}
		if !has(ctx, t.Main, theirs) {
			bounded, cancel := context.WithTimeout(ctx, readPatience)
			defer cancel()
			if theirs, err = s.FetchHead(bounded, t); err != nil {
				st.unpulled = 1 // at least
				return st, ctx.Err()
			}
		}
	}
	if !has(ctx, t.Main, theirs) || t.Link != nil && !t.isOpen() && (theirs == t.record.headCommit() || theirs == t.record.Proposed) {
		st.unpushed = st.work
		return st, nil
	}
	if st.unpushed, err = countCommits(ctx, t.Main, t.commit, theirs); err == nil {
		st.unpulled, err = countCommits(ctx, t.Main, theirs, t.commit)
	}
	return st, err
}

func (r record) headCommit() string {
	if r.PullRequest == nil {
		return ""
	}
	return r.PullRequest.HeadCommit
}

// isLagging reports whether the pull request is still as it was before a push of a moment ago.
func (r record) isLagging() bool {
	return r.isOpen() && r.PullRequest.HeadCommit != r.Seen && r.PullRequest.HeadCommit == r.Before && time.Since(r.PushedAt) < lagPatience
}

// elsewhere returns the commits whose history is not new work: where the agent started, the base as it is known, and a pull request that is over.
func (s *Service) elsewhere(ctx context.Context, t Target) []string {
	var commits []string
	if t.Checkout.BaseBranch != t.Branch || t.Branch == t.BaseBranch { // on a branch of the user's own, their earlier commits are part of the work
		commits = append(commits, t.Checkout.Base)
	}
	tips, _ := t.Main.Refs(ctx, t.baseRefs()...) // without them, more counts as work
	commits = slices.AppendSeq(commits, maps.Values(tips))
	if len(commits) == 0 {
		commits = append(commits, t.Checkout.Base)
	}
	if pr := t.record.PullRequest; pr != nil && !t.isOpen() {
		commits = append(append(commits, pr.MergeCommit), s.proposed(ctx, t)...)
	}
	return slices.DeleteFunc(commits, func(commit string) bool { return !has(ctx, t.Main, commit) })
}

// proposed returns what a pull request that is over had: its last commit, and the last that came from here, which a rebase on the forge may have replaced.
func (s *Service) proposed(ctx context.Context, t Target) []string {
	pr := t.record.PullRequest
	if from, named := t.named(pr.Repository); named && !has(ctx, t.Main, pr.HeadCommit) && t.record.Proposed != t.commit {
		bounded, cancel := context.WithTimeout(ctx, readPatience)
		defer cancel()
		_, _ = s.Fetch(bounded, t.Main, from, fmt.Sprintf("refs/pull/%d/head", pr.Number)) // it outlasts the branch
	}
	return slices.DeleteFunc([]string{pr.HeadCommit, t.record.Proposed}, func(commit string) bool { return !has(ctx, t.Main, commit) })
}

// countWork leaves out merges after a pull request is over, so that an update from the base does not call for another.
func (t Target) countWork(ctx context.Context, published []string) (int, error) {
	args := []string{"rev-list", "--count", t.commit}
	if t.Link != nil && !t.isOpen() {
		args = append(args, "--no-merges")
	}
	return count(ctx, t.Main, slices.Concat(args, []string{"--not"}, published, []string{"--"}))
}

// countCommits counts those in the history of one commit and not of another, which may be empty.
func countCommits(ctx context.Context, repo *git.Repo, in, notIn string) (int, error) {
	args := []string{"rev-list", "--count", in}
	if git.IsObjectID(notIn) {
		args = append(args, "^"+notIn)
	}
	return count(ctx, repo, append(args, "--"))
}

func count(ctx context.Context, repo *git.Repo, args []string) (int, error) {
	line, err := repo.Command(args...).Line(ctx)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(line)
}

// requirePushable refuses what is known to be wrong without asking the remote.
func (t Target) requirePushable(ctx context.Context, a api.Agent) error {
	refuse := func(format string, args ...any) error { return api.Errorf(api.CodeRefused, format, args...) }
	switch {
	case t.Base.Address == "":
		return t.errNoRemote()
	case a.Shares():
		return refuse("This subagent works in its parent's checkouts, so its changes go with the parent's.")
	case !t.hasFiles:
		return refuse("The agent's worktree is not on this machine. Restore or repair it first.")
	case t.Branch == "" && t.opened.Repo.InProgress() != "":
		return t.opened.Repo.RequireSettled()
	case t.Branch == "":
		return refuse("HEAD is detached in %s, so there is no branch to push. Make one there with \"git switch -c NAME\".", t.opened.Repo.Top)
	case !t.isOpen() && t.Head == t.BaseBranch:
		return t.errOnBase()
	case t.isOpen() && t.Link.HeadRepository == "": // its fork is gone, and that name would be another branch's in the repository itself
		return errHeadDeleted(t.Head, t.Link.Number)
	case t.isOpen() && t.record.Branch != "" && t.record.Branch != t.Branch:
		if tip, err := t.Main.Branch(ctx, t.record.Branch); err != nil || tip != "" { // otherwise it was renamed
			return refuse("#%d is from the branch %s, but %s is now on %s. Switch back to push to it.", t.Link.Number, t.record.Branch, t.opened.Repo.Top, t.Branch)
		}
	}
	return nil
}

func (t Target) errOnBase() error {
	if t.Checkout.Kind == api.CheckoutWorktree {
		return api.Errorf(api.CodeRefused, "The agent is on %s, and Spinney does not push to a base branch. Make a branch in %s with \"git switch -c NAME\".", t.Head, t.opened.Repo.Top)
	}
	return api.Errorf(api.CodeRefused, "The agent works on %s itself, and Spinney does not push to a base branch. Move it to a worktree, in the window or with `spinney move %s --to worktree`.",
		t.Head, t.key.agent)
}
