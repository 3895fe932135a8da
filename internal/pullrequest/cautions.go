package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// secretName matches files that nearly always hold a key.
var secretName = lexical.Lazy(`^(\.env(\.(local|prod|production|dev|development|staging)(\.local)?)?|\.netrc|id_(rsa|dsa|ecdsa|ed25519))$`)

// requireNoSecrets keeps such files out of a commit that nobody has looked at, since a push cannot be taken back.
func requireNoSecrets(changes []git.Change) error {
	var paths []string
	for _, change := range changes {
		if !change.From.Exists() && secretName().MatchString(path.Base(change.Path)) {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	refusal := api.Errorf(api.CodeRefused, "%s may hold secrets, so nothing was committed or pushed. Add it to .gitignore, or commit it yourself if it is meant to be published.", git.NamePaths(paths))
	refusal.Paths = paths
	return refusal
}

// requirePublishable refuses commits that nobody else could use.
func (p *publishing) requirePublishable(ctx context.Context, t Target) error {
	if t.Checkout.Base == "" {
		return nil
	}
	marked, err := review.Marked(ctx, t.Main, p.agent.ID, t.Checkout.Base, t.commit)
	if err != nil {
		return err
	}
	if len(marked) > 0 {
		refusal := api.Errorf(api.CodeConflict, "Conflict markers were committed in %s, so nothing was pushed. Ask the agent to finish resolving them.", git.NamePaths(marked))
		refusal.Paths = marked
		return refusal
	}
	changes, err := t.Main.Changes(ctx, t.Checkout.Base, t.commit)
	for _, change := range changes {
		if change.To.Mode != git.ModeSubmodule {
			continue
		}
		if err := p.requireSubmodulePushed(ctx, t, change); err != nil {
			return err
		}
	}
	return err
}

// requireSubmodulePushed goes by what Spinney has pushed of one that is itself a root, since a push to a fork or over HTTPS leaves git no trace.
func (p *publishing) requireSubmodulePushed(ctx context.Context, t Target, submodule git.Change) error {
	fix, failed := fmt.Sprintf("Run \"git push\" in %s first.", t.opened.AgentsPath(submodule.Path)), false
	if i := slices.IndexFunc(p.targets, func(inner Target) bool { return inner.opened.Repo.Top == t.opened.Repo.Abs(submodule.Path) }); i >= 0 {
		inner := p.targets[i]
		records, err := p.records(ctx, p.agent.ID)
		if err != nil {
			return err
		}
		for _, pushed := range []string{records[inner.Root].Seen, records[inner.Root].headCommit()} {
			if !has(ctx, inner.Main, pushed) {
				continue
			}
			if holds, _ := inner.Main.Contains(ctx, pushed, submodule.To.ID); holds {
				return nil
			}
		}
		fix, failed = fmt.Sprintf("Push the root %s first.", inner.Root), p.hasFailed(inner.Root)
	}
	if !failed && !t.isOnlyHere(ctx, submodule) {
		return nil
	}
	refusal := api.Errorf(api.CodeRefused, "The submodule %q is at a commit that none of its remotes has, so nobody could check this branch out. It was not pushed. %s", submodule.Path, fix)
	refusal.Paths = []string{submodule.Path}
	return refusal
}

// isOnlyHere says no where it cannot tell.
func (t Target) isOnlyHere(ctx context.Context, submodule git.Change) bool {
	dir := t.opened.Repo.Abs(submodule.Path)
	repo, err := git.Open(ctx, dir)
	if err != nil || !git.SameFile(repo.Top, dir) || !has(ctx, repo, submodule.To.ID) {
		return false
	}
	if known, err := repo.Refs(ctx, "--count=1", "refs/remotes/"); err != nil || len(known) == 0 {
		return false
	}
	own, err := repo.Command("rev-list", "--max-count=1", submodule.To.ID, "--not", "--remotes", "--tags", "--glob="+snapshot.RefPrefix+"fetched/*", "--").Line(ctx)
	return err == nil && own != ""
}

// cautions says what else a push would publish, or would lack.
func (t Target) cautions(ctx context.Context, a api.Agent, st standing) []string {
	cautions := slices.Clone(st.uncommitted.Warnings)
	warn := func(format string, args ...any) { cautions = append(cautions, fmt.Sprintf(format, args...)) }
	var failed []string
	for _, check := range a.Checks {
		if check.Failed() && !check.Stale && t.holds(a, check.Root) {
			failed = append(failed, check.Name)
		}
	}
	if len(failed) > 0 {
		warn("The project's checks fail on these files: %s.", listed(failed))
	}
	if t.isOpen() || t.commit == "" {
		return cautions
	}
	if t.Checkout.Kind == api.CheckoutWorktree && t.Checkout.Start != "" {
		warn("The agent started with your uncommitted changes in %s, and they go with its own.", t.Root)
	}
	if earlier := t.countEarlier(ctx); earlier > 0 && t.Checkout.BaseBranch != t.Branch && t.Head == t.Branch {
		warn("The branch also holds %s from before the agent started, which %s on %s lacks.", lexical.Count(earlier, "commit"), t.BaseBranch, t.Base)
	}
	if pr := t.record.PullRequest; t.record.isMerged() && has(ctx, t.Main, pr.MergeCommit) {
		kept, _ := t.Main.Contains(ctx, pr.MergeCommit, cmp.Or(t.record.Proposed, pr.HeadCommit))
		if updated, _ := t.Main.Contains(ctx, t.commit, pr.MergeCommit); !kept && !updated {
			warn("#%d was squashed or rebased, so its changes show again until the branch is updated from %s.", pr.Number, t.BaseBranch)
		}
	}
	return cautions
}

// countEarlier counts the commits that the agent started on and the remote's base lacks. It is 0 if that has never been fetched.
func (t Target) countEarlier(ctx context.Context) int {
	tips, _ := t.Main.Refs(ctx, t.baseRefs()...)
	start, _ := t.Main.MergeBase(ctx, t.commit, t.Checkout.Base)
	if len(tips) == 0 || start == "" {
		return 0
	}
	args := []string{"rev-list", "--count", start, "--not"}
	for _, tip := range tips {
		args = append(args, tip)
	}
	n, _ := count(ctx, t.Main, append(args, "--"))
	return n
}

// baseRefs names the refs that hold what was last fetched of the base.
func (t Target) baseRefs() []string {
	name := cmp.Or(t.BaseBranch, "HEAD")
	return []string{fetchedRef(t.Base, git.BranchPrefix+name), "refs/remotes/" + t.Base.Name + "/" + name}
}
