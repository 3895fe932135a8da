package pullrequest

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

type opener func(context.Context, api.Agent, api.OpenPullRequests) (api.Publications, error)

// published has a line for each thing that was done.
type published struct{ opened, pushed, warnings []string }

// openUnattended commits, pushes and opens as the agent's policy says.
func (s *Service) openUnattended(ctx context.Context, a api.Agent, request api.OpenPullRequests, open opener) (did published, err error) {
	if _, err := workspace.Trusted(ctx, s.opts.Store, a.Workspace); err != nil {
		return did, err
	}
	if !inWorktrees(a) {
		return did, errPolicyInMain
	}
	if request.SkipHooks, err = s.SkipsHooksUnattended(ctx, a); err != nil {
		return did, err
	}
	before, err := s.Describe(ctx, a, true)
	if err != nil {
		return did, err
	}
	request.Draft = request.Draft || policyOf(a).Draft
	request.Fork = slices.ContainsFunc(before.Roots, func(p api.Publication) bool { return p.NeedsFork })
	after, err := open(ctx, a, request)
	if err != nil {
		return did, err
	}
	if did = whatWasPublished(before, after); request.SkipHooks && len(did.opened)+len(did.pushed) > 0 {
		did.warnings = append(did.warnings, "Git's hooks were not run, because they are among the agent's own files, or those are a stranger's.")
	}
	return did, nil
}

// SkipsHooksUnattended reports whether git's hooks must be left out of what is done for an agent with nobody there. They run
// outside its sandbox, so it is if the agent could have written them, or if its files are a stranger's.
func (s *Service) SkipsHooksUnattended(ctx context.Context, a api.Agent) (bool, error) {
	if strangers, err := agent.FromStranger(ctx, s.opts.Store, a.ID); strangers || err != nil {
		return strangers, err
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	for _, c := range checkouts {
		hooks, err := c.Repo.HooksDir(ctx)
		if err != nil || lexical.Within(c.Repo.Top, hooks) {
			return true, err
		}
	}
	return false, err
}

func whatWasPublished(before, after api.Publications) published {
	did := published{warnings: after.Warnings}
	for _, now := range after.Roots {
		var was api.Publication
		if i := slices.IndexFunc(before.Roots, func(p api.Publication) bool { return p.Root == now.Root }); i >= 0 {
			was = before.Roots[i]
		}
		switch pull := now.PullRequest; {
		case pull == nil || pull.State != api.PullRequestOpen:
		case was.PullRequest == nil || was.PullRequest.Number != pull.Number:
			did.opened = append(did.opened, fmt.Sprintf("Opened pull request #%d: %s", pull.Number, pull.URL))
		case was.Uncommitted+was.Unpushed > 0:
			did.pushed = append(did.pushed, fmt.Sprintf("Pushed to pull request #%d: %s", pull.Number, pull.URL))
		}
	}
	return did
}
