package client

import (
	"context"
	"io"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// PullRequests says how an agent's roots stand with their remotes and pull requests. With fresh, the forge is asked now.
func (c *Client) PullRequests(ctx context.Context, id string, fresh bool) (api.Publications, error) {
	return get[api.Publications](ctx, c, agentPath(id)+"/pull-requests", url.Values{"fresh": {strconv.FormatBool(fresh)}})
}

// CILog writes what a CI check printed.
func (c *Client) CILog(ctx context.Context, id, root, checkID string, to io.Writer) error {
	return c.download(ctx, agentPath(id)+"/pull-requests/log", url.Values{"root": {root}, "check": {checkID}}, to)
}

// Push pushes an agent's branches.
func (c *Client) Push(ctx context.Context, id string, request api.Push) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/push", request)
}

// OpenPullRequests pushes an agent's branches and opens their pull requests.
func (c *Client) OpenPullRequests(ctx context.Context, id string, request api.OpenPullRequests) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/pull-requests", request)
}

// DraftPullRequests drafts the text of an agent's pull requests.
func (c *Client) DraftPullRequests(ctx context.Context, id string, request api.DraftProposals) (api.Proposals, error) {
	return post[api.Proposals](ctx, c, agentPath(id)+"/pull-requests/draft", request)
}

// ReplyOnPullRequest comments on a pull request, or in one of its threads.
func (c *Client) ReplyOnPullRequest(ctx context.Context, id string, request api.Reply) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/pull-requests/reply", request)
}

// MarkPullRequestReady marks a draft as ready for review.
func (c *Client) MarkPullRequestReady(ctx context.Context, id string, request api.RootRef) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/pull-requests/ready", request)
}

// MergePullRequest merges a pull request on its forge.
func (c *Client) MergePullRequest(ctx context.Context, id string, request api.MergePullRequest) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/pull-requests/merge", request)
}

// BringCommits merges a branch of the remote into an agent's.
func (c *Client) BringCommits(ctx context.Context, id string, request api.BringCommits) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/pull-requests/bring", request)
}

// SetPullRequestPolicy says when an agent's pull requests are opened without a click.
func (c *Client) SetPullRequestPolicy(ctx context.Context, id string, request api.PullRequestPolicy) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/pull-requests/policy", request)
}
