package agent

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// A command that the user has approved, such as "npm install", runs whatever the files beside it say. So an agent that
// starts from a stranger's branch, and each subagent of it, has only the approvals that the user gave with it in view.

// NoHooksForStranger is the warning for a commit or a push of such an agent's.
const NoHooksForStranger = "Git's hooks were not run, because this agent's files come from a stranger's branch."

// FromStranger reports whether an agent started from the branch of someone who may not write to the repository.
func FromStranger(ctx context.Context, st *store.Store, agentID string) (bool, error) {
	memory, err := recallConfig(ctx, st, agentID)
	return memory.Stranger != "", err
}

func (c *configMemory) vouched(what string) bool {
	return c.Stranger == "" || slices.Contains(c.Vouched, fingerprint(what))
}

func (c *configMemory) vouch(what string) {
	if !c.vouched(what) {
		c.Vouched = append(c.Vouched, fingerprint(what))
	}
}

// caution follows a request for approval.
func (c *configMemory) caution() string {
	if c.Stranger == "" {
		return ""
	}
	return " Its files come from " + c.Stranger + ", so earlier approvals do not count. Read its changes first."
}

func (c *configMemory) unapproved(ctx context.Context, st *store.Store, grants []repoconfig.Grant) ([]repoconfig.Grant, error) {
	unapproved, err := workspace.Unapproved(ctx, st, grants)
	if c.Stranger == "" {
		return unapproved, err
	}
	return slices.DeleteFunc(slices.Clone(grants), func(grant repoconfig.Grant) bool {
		return c.vouched(grant.Digest) && !slices.ContainsFunc(unapproved, func(other repoconfig.Grant) bool { return other.Digest == grant.Digest })
	}), err
}

func (c *configMemory) approved(ctx context.Context, st *store.Store, plan setup.Plan, recipes ...repoconfig.Recipe) (bool, error) {
	if slices.ContainsFunc(recipes, func(recipe repoconfig.Recipe) bool {
		return len(recipe.Commands) > 0 && !c.vouched(recipe.List().Text())
	}) {
		return false, nil
	}
	return workspace.Approved(ctx, st, plan.MainDir, recipes...)
}
