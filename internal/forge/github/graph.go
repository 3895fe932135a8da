package github

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// reviewStateLife bounds how long a thread can be resolved unnoticed, since that need change nothing in the REST API.
const reviewStateLife = time.Minute

const reviewStateQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewDecision
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved isOutdated comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`

const markReadyMutation = `mutation($id: ID!) {
  markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } }
}`

// reviewState is what only GraphQL tells of a pull request.
type reviewState struct {
	of                 [sha256.Size]byte // what the REST API said at the time
	at                 time.Time
	decision           string
	resolved, outdated map[string]bool
}

var blockingDecisions = map[string]string{
	"REVIEW_REQUIRED": "It needs an approving review.", "CHANGES_REQUESTED": "A reviewer has asked for changes.",
}

// readReviewState asks as seldom as it can: no query is conditional, so each counts against the rate limit.
func (c *client) readReviewState(ctx context.Context, t target, pull *api.PullRequest) error {
	if c.endpoint.Token == "" || len(pull.Threads) == 0 && pull.Mergeable != api.MergeBlocked {
		return nil
	}
	seen, err := json.Marshal([]any{pull.UpdatedAt, pull.HeadCommit, pull.Mergeable, pull.Reviews, pull.Threads})
	if err != nil {
		return err
	}
	state, _ := c.reviewed.Get(t.Pull)
	stale := len(pull.Threads) > 0 && time.Since(state.at) > reviewStateLife
	if digest := sha256.Sum256(seen); state.of != digest || stale || forge.IsFresh(ctx) {
		if state, err = c.queryReviewState(ctx, t); err != nil {
			return err
		}
		state.of = digest
		c.reviewed.Put(t.Pull, state)
	}
	for i := range pull.Threads {
		thread := &pull.Threads[i]
		thread.Resolved, thread.Outdated = state.resolved[thread.ID], thread.Outdated || state.outdated[thread.ID]
	}
	if pull.Mergeable == api.MergeBlocked {
		pull.Blocked = blockingDecisions[state.decision]
	}
	return nil
}

func (c *client) queryReviewState(ctx context.Context, t target) (reviewState, error) {
	state := reviewState{at: time.Now(), resolved: map[string]bool{}, outdated: map[string]bool{}}
	variables := map[string]any{"owner": t.owner, "name": t.name, "number": t.Number}
	for range maxItems / 100 {
		var data struct {
			Repository struct {
				PullRequest struct {
					ReviewDecision string
					ReviewThreads  struct {
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
						Nodes []struct {
							IsResolved, IsOutdated bool
							Comments               struct {
								Nodes []struct{ FullDatabaseID json.Number }
							}
						}
					}
				}
			}
		}
		if err := c.graph(ctx, fmt.Sprintf("read the threads of %s#%d", t.Repo, t.Number), reviewStateQuery, variables, &data); err != nil {
			return state, err
		}
		page := data.Repository.PullRequest.ReviewThreads
		state.decision, variables["after"] = data.Repository.PullRequest.ReviewDecision, page.PageInfo.EndCursor
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				id := first.FullDatabaseID.String()
				state.resolved[id], state.outdated[id] = thread.IsResolved, thread.IsOutdated
			}
		}
		if !page.PageInfo.HasNextPage {
			break
		}
	}
	return state, nil
}

func (c *client) MarkReady(ctx context.Context, pull forge.Pull) error {
	_, found, err := c.get(ctx, pull)
	if err != nil || !found.GetDraft() {
		return err
	}
	err = c.graph(ctx, fmt.Sprintf("mark %s#%d ready", pull.Repo, pull.Number), markReadyMutation, map[string]any{"id": found.GetNodeID()}, nil)
	if err != nil {
		if _, now, readErr := c.get(ctx, pull); readErr == nil && !now.GetDraft() {
			return nil
		}
	}
	return err
}

// graph runs a query or a mutation, whose refusals come with status 200.
func (c *client) graph(ctx context.Context, what, query string, variables map[string]any, data any) error {
	request, err := c.rest.NewRequest(ctx, http.MethodPost, c.graphURL, map[string]any{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	reply := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: data}
	if _, err := c.rest.Do(request, &reply); err != nil || len(reply.Errors) == 0 {
		return c.explain(err, "%s", what)
	}
	switch said := c.sentence(reply.Errors[0].Message); reply.Errors[0].Type {
	case "INSUFFICIENT_SCOPES":
		return c.needsScope(what)
	case "FORBIDDEN":
		return c.forbidden(what, said)
	case "RATE_LIMITED":
		limit := api.Errorf(api.CodeForgeRateLimit, "The rate limit of %s has been reached. Try again in a minute.", c.host)
		limit.RetryAt = new(time.Now().Add(time.Minute))
		return limit
	default:
		return api.Errorf(api.CodeForgeFailed, "%s refused to %s: %s", c.host, what, said)
	}
}
