package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

type contentQuery struct {
	AgentRef
	Root   string `query:"root" required:"true"`
	Tree   string `query:"tree" required:"true" doc:"A range's from for the old side, or its to for the new."`
	Path   string `query:"path" required:"true" doc:"The file's name on that side."`
	Decode bool   `query:"decode" doc:"Read lines that are not UTF-8 as Windows-1252."`
}

func (s *server) reviewRoutes() {
	stream(s, operation("GET /v1/agents/{id}/content", "getContent", "Read one side of a changed file"), "application/octet-stream", s.openContent)
	route(s, operation("GET /v1/agents/{id}/turn-prompts", "listTurnPrompts", "List the start of each turn's prompt"), s.listTurnPrompts)
	route(s, operation("POST /v1/agents/{id}/commit-message", "draftCommit", "Ask the agent to draft a commit message"), s.draftCommit)
	route(s, operation("POST /v1/agents/{id}/revert", "revert", "Take files or hunks back out of an agent's changes"), s.revert)
	route(s, operation("GET /v1/agents/{id}/update", "previewUpdate", "Say how far behind its base branch an agent is, and what would conflict"), s.previewUpdate)
	route(s, operation("POST /v1/agents/{id}/update", "updateFromBase", "Merge the base branch into an agent's branch"), s.updateFromBase)
	s.commentRoutes()
}

func (s *server) openContent(ctx context.Context, in *contentQuery) (func(http.ResponseWriter) error, error) {
	_, checkout, err := s.reviewedCheckout(ctx, in.ID, in.Root)
	return func(w http.ResponseWriter) error {
		return review.Content(ctx, checkout, in.Tree, in.Path, in.Decode, w)
	}, err
}

func (s *server) reviewedCheckout(ctx context.Context, id, root string) (api.Agent, api.Checkout, error) {
	agent, err := s.trustedAgent(ctx, id)
	if err != nil {
		return agent, api.Checkout{}, err
	}
	i := slices.IndexFunc(agent.Checkouts, func(checkout api.Checkout) bool { return checkout.Root == root })
	if i < 0 {
		return agent, api.Checkout{}, api.Errorf(api.CodeInvalid, "%q is not a root of this agent. Use one from its checkouts.", root)
	}
	return agent, agent.Checkouts[i], nil
}

func (s *server) listTurnPrompts(ctx context.Context, in *AgentRef) (api.TurnPrompts, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (list api.TurnPrompts, err error) {
		agent, err := tx.Agent(in.ID)
		if err != nil {
			return list, err
		}
		rows, err := tx.TurnPromptRows(ctx, agent.ID)
		list.Prompts = make([]api.TurnPrompt, len(rows))
		for i, row := range rows {
			list.Prompts[i] = api.TurnPrompt{Turn: int(row.Turn), Preview: row.Preview}
		}
		return list, err
	})
}

// agentWithOwnFiles is trustedAgent for a route that takes the files in its checkouts for the agent's.
func (s *server) agentWithOwnFiles(ctx context.Context, id string) (api.Agent, error) {
	agent, err := s.trustedAgent(ctx, id)
	if err == nil {
		err = s.requireOwnFiles(ctx, agent)
	}
	return agent, err
}

func (s *server) draftCommit(ctx context.Context, in *agentBody[*api.DraftCommit]) (api.CommitDraft, error) {
	agent, err := s.agentWithOwnFiles(ctx, in.ID)
	if err != nil {
		return api.CommitDraft{}, err
	}
	question, err := review.DraftQuestion(ctx, agent, *cmp.Or(in.Body, &api.DraftCommit{}))
	if err != nil {
		return api.CommitDraft{}, err
	}
	answer, err := s.Agents.Aside(ctx, agent.ID, question)
	if err != nil {
		failure := *api.AsError(err)
		failure.Message = "The agent could not draft a message, so write one yourself. " + failure.Message
		return api.CommitDraft{}, &failure
	}
	return review.DraftFrom(answer.Answer), nil
}

func (s *server) revert(ctx context.Context, in *agentBody[api.Revert]) (api.AgentOperation, error) {
	return s.operate(ctx, in.ID, func(agent api.Agent) (*api.Operation, error) {
		defer s.refresh(context.WithoutCancel(ctx), agent.ID) // a refusal may mean that the files have changed
		turns, err := s.turnsOf(ctx, agent.ID)
		if err != nil {
			return nil, err
		}
		done, err := review.Revert(ctx, s.Operations, agent, turns, in.Body, func(checkouts []worktree.Opened) error {
			shared := slices.DeleteFunc(slices.Clone(checkouts), func(c worktree.Opened) bool { return c.Kind == api.CheckoutWorktree })
			return integrate.RequirePlace(ctx, s.everyAgent, agent, shared)
		})
		if done != nil {
			s.setSettled(ctx, agent.ID, false)
		}
		return done, err
	})
}

func (s *server) previewUpdate(ctx context.Context, in *AgentRef) (api.UpdatePreview, error) {
	agent, err := s.freshAgent(ctx, in.ID)
	if err != nil {
		return api.UpdatePreview{}, err
	}
	return update.Preview(ctx, s.Operations, agent)
}

func (s *server) updateFromBase(ctx context.Context, in *agentBody[*api.UpdateFromBase]) (api.UpdateResult, error) {
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.UpdateResult{}, err
	}
	request := *cmp.Or(in.Body, &api.UpdateFromBase{})
	if request.Resolve { // conflict markers go in only if the agent can then be told about them
		if _, err = s.Settings.Current(); err == nil {
			err = s.Agents.CheckReadsMessages(agent)
		}
		if err != nil {
			return api.UpdateResult{}, err
		}
	}
	result, err := update.Run(ctx, s.Operations, s.everyAgent, agent, request)
	if err != nil {
		return api.UpdateResult{}, err
	}
	ctx = context.WithoutCancel(ctx)
	s.refresh(ctx, agent.ID)
	if result.Prompt != "" {
		if _, err := s.askToResolve(ctx, agent.ID, result.Operation, result.Prompt); err != nil {
			result.Warnings = append(result.Warnings, "The conflicts are in the agent's files, but it could not be asked to resolve them. Do that yourself, or undo the update. "+err.Error())
		}
	}
	state, err := s.Agents.Get(ctx, agent.ID)
	result.Agent = state.Agent
	return result.UpdateResult, err
}
