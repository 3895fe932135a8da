package bestof

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/evidence"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Start makes every candidate and begins their turns. If one cannot be made, there are none.
func (c *Contests) Start(ctx context.Context, request api.StartBestOf) (api.BestOf, error) {
	estimate, err := c.Estimate(ctx, api.EstimateBestOf{Candidates: request.Candidates, Host: request.Task.Host})
	if err = cmp.Or(err, estimate.Refusal()); err != nil {
		return api.BestOf{}, err
	}
	if err := c.checkTask(ctx, request.Task); err != nil {
		return api.BestOf{}, err
	}
	group := api.NewID()
	var siblings []agent.Sibling
	for i, entrant := range estimate.Candidates {
		sibling := siblingFor(request.Task, entrant, api.Candidate{Group: group, Number: i + 1, Of: len(estimate.Candidates)})
		if sibling.Request, sibling.Birth, err = c.Hosts.Hold(ctx, sibling.Request, sibling.Birth); err != nil {
			return api.BestOf{}, err
		}
		siblings = append(siblings, sibling)
	}
	ids, err := c.Agents.StartTogether(ctx, siblings)
	if err != nil {
		return api.BestOf{}, err
	}
	// They exist now, and a client that has gone must be told so when it repeats the request.
	return c.Get(context.WithoutCancel(ctx), ids[0])
}

func (c *Contests) checkTask(ctx context.Context, task api.StartAgent) error {
	if task.Harness+task.Model != "" {
		return api.Errorf(api.CodeInvalid, "Each candidate names its own harness and model, as HARNESS:MODEL. Leave those out of the task.")
	}
	if task.Checkout == api.CheckoutMain {
		return api.Errorf(api.CodeInvalid, "Each candidate needs a worktree of its own, so they cannot work in the main checkout. Leave out the checkout.")
	}
	if task.From != nil && task.From.Kind != api.OriginIssue {
		return api.Errorf(api.CodeInvalid, "The candidates would all push to one branch, so they cannot start from a pull request or a remote's branch. Give that branch as their base instead.")
	}
	place, err := workspace.Trusted(ctx, c.Store, task.Workspace)
	if err == nil && len(place.NotIsolated) > 0 && task.Permissions != api.PermissionsReadOnly {
		return api.Errorf(api.CodeRefused,
			"%s is not in a git repository, so the candidates would overwrite each other there. Leave it out of the workspace, run \"git init\" in it, or make them read-only.",
			git.NamePaths(place.NotIsolated))
	}
	return err
}

func siblingFor(task api.StartAgent, entrant api.Entrant, candidate api.Candidate) agent.Sibling {
	task.Harness, task.Model, task.Host = entrant.Harness, entrant.Model, entrant.Host
	if task.WorktreeName != "" {
		task.WorktreeName = fmt.Sprintf("%s-%d", task.WorktreeName, candidate.Number)
	}
	return agent.Sibling{Request: task, Birth: agent.Birth{
		Briefing: evidence.Briefing,
		Prepare:  func(a *api.Agent) { a.Candidate = &candidate },
		Write: func(tx *store.Tx, a api.Agent) error {
			return tx.InsertCandidate(context.Background(), db.InsertCandidateParams{GroupID: candidate.Group, Number: int64(candidate.Number), AgentID: a.ID})
		},
	}}
}
