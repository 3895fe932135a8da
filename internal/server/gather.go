package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) gatherRoutes() {
	route(s, operation("GET /v1/agents/{id}/merge", "previewMerge", "List what merging a subagent into its parent would bring, and its conflicts"),
		func(ctx context.Context, in *AgentRef) (api.MergePreview, error) {
			agent, err := s.trustedWithParent(ctx, in.ID)
			if err != nil {
				return api.MergePreview{}, err
			}
			if err := s.requireOutsidePlan(ctx, agent); err != nil {
				return api.MergePreview{}, err
			}
			return s.Gatherer.Preview(ctx, agent.ID)
		})
	route(s, operation("POST /v1/agents/{id}/merge", "merge", "Merge a subagent's changes into its parent's files"),
		func(ctx context.Context, in *AgentRef) (api.MergeResult, error) {
			agent, err := s.trustedWithParent(ctx, in.ID)
			if err != nil {
				return api.MergeResult{}, err
			}
			if err := s.requireOutsidePlan(ctx, agent); err != nil {
				return api.MergeResult{}, err
			}
			return s.Gatherer.Merge(ctx, agent.ID)
		})
	route(s, operation("POST /v1/agents/{id}/catch-up", "catchUp", "Bring the parent's newer files into a subagent's worktrees, and ask it to resolve any conflicts"), s.catchUp)
}

// trustedWithParent is trustedAgent for a route that uses the parent's checkouts too.
func (s *server) trustedWithParent(ctx context.Context, id string) (api.Agent, error) {
	agent, err := s.trustedAgent(ctx, id)
	if err == nil && agent.Parent != nil {
		_, err = s.trustedAgent(ctx, *agent.Parent)
	}
	return agent, err
}

// requireOutsidePlan keeps a merge by hand from passing over a step's ownership, checks and approval.
func (s *server) requireOutsidePlan(ctx context.Context, agent api.Agent) error {
	if agent.Parent == nil || agent.Subagent == nil || agent.Subagent.Step == "" {
		return nil
	}
	parent, err := s.Agents.Get(ctx, *agent.Parent)
	if plan := parent.Agent.Plan; err != nil || plan == nil || !mergesSteps(plan.State) {
		return err
	}
	return api.Errorf(api.CodeRefused,
		"%q carries out the step %q, which its plan merges. Answer that step in the plan, or stop the plan to merge by hand.", agent.Title, agent.Subagent.Step)
}

// mergesSteps is false for a draft, whose parent's steps are those of an earlier plan.
func mergesSteps(state api.PlanState) bool {
	return state != api.PlanDraft && state != api.PlanDone && state != api.PlanStopped
}

func (s *server) catchUp(ctx context.Context, in *AgentRef) (api.CatchUpResult, error) {
	agent, err := s.trustedWithParent(ctx, in.ID)
	if err != nil {
		return api.CatchUpResult{}, err
	}
	// Conflict markers go in only if the subagent can then be told about them.
	if _, err := s.Settings.Current(); err != nil {
		return api.CatchUpResult{}, err
	}
	if err := s.Agents.CheckReadsMessages(agent); err != nil {
		return api.CatchUpResult{}, err
	}
	caught, err := s.Gatherer.CatchUp(ctx, agent.ID)
	if err != nil {
		return api.CatchUpResult{}, err
	}
	ctx = context.WithoutCancel(ctx)
	var state api.AgentState
	if caught.Prompt != "" {
		state, err = s.askToResolve(ctx, agent.ID, caught.Operation, caught.Prompt)
	} else {
		state, err = s.Agents.Get(ctx, agent.ID)
	}
	return api.CatchUpResult{Operation: caught.Operation, Agent: state.Agent, Conflicts: caught.Conflicts}, err
}
