package server

import (
	"context"
	"io"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

type publicationsQuery struct {
	AgentRef
	Fresh bool `query:"fresh" doc:"Ask the forge now, even if it was read a moment ago."`
}

type ciLogQuery struct {
	AgentRef
	Root  string `query:"root"`
	Check string `query:"check" required:"true" doc:"The CI check's ID."`
}

func (s *server) pullRequestRoutes() {
	route(s, operation("GET /v1/agents/{id}/pull-requests", "getPullRequests", "Read how an agent's roots stand with their remotes and pull requests"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *publicationsQuery) (api.Publications, error) {
			return s.Pulls.Describe(ctx, a, in.Fresh)
		}))
	stream(s, operation("GET /v1/agents/{id}/pull-requests/log", "getCILog", "Read what a CI check printed"), "text/plain",
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *ciLogQuery) (func(http.ResponseWriter) error, error) {
			text, err := s.Pulls.Log(ctx, a, in.Root, in.Check)
			return func(w http.ResponseWriter) error {
				_, err := io.WriteString(w, text)
				return err
			}, err
		}))
	route(s, operation("POST /v1/agents/{id}/push", "push", "Push an agent's branches"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.Push]) (api.Publications, error) {
			return s.Pulls.Push(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests", "openPullRequests", "Push an agent's branches and open their pull requests"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.OpenPullRequests]) (api.Publications, error) {
			return s.Pulls.Open(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/draft", "draftPullRequests", "Draft the text of an agent's pull requests"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.DraftProposals]) (api.Proposals, error) {
			return s.Pulls.Draft(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/reply", "replyOnPullRequest", "Comment on a pull request, or in one of its threads"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *agentBody[api.Reply]) (api.Publications, error) {
			return s.Pulls.Reply(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/ready", "markPullRequestReady", "Mark a draft as ready for review"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *agentBody[api.RootRef]) (api.Publications, error) {
			return s.Pulls.MarkReady(ctx, a, in.Body.Root)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/merge", "mergePullRequest", "Merge a pull request on its forge"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *agentBody[api.MergePullRequest]) (api.Publications, error) {
			return s.Pulls.Merge(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/bring", "bringCommits", "Merge a branch of the remote into an agent's"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.BringCommits]) (api.Publications, error) {
			return s.Pulls.Bring(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/policy", "setPullRequestPolicy", "Say when an agent's pull requests are opened without a click"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *agentBody[api.PullRequestPolicy]) (api.AgentState, error) {
			return s.Pulls.SetPolicy(ctx, a, in.Body)
		}))
}
