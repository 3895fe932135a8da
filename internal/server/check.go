package server

import (
	"context"
	"io"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

type runChecksRequest struct {
	AgentRef
	Body api.RunChecks
}

type checkOutputQuery struct {
	AgentRef
	Check string `path:"check" doc:"The check's ID."`
	Tail  int    `query:"tail" minimum:"0" doc:"Only about this many bytes of its end."`
}

type workspaceChecksRequest[T any] struct {
	ID   string `path:"id"`
	Body T
}

func (s *server) checkRoutes() {
	route(s, operation("GET /v1/agents/{id}/checks", "getChecks", "Read an agent's check results, judged against its present files"),
		func(ctx context.Context, in *AgentRef) (api.AgentChecks, error) {
			if state, err := s.Agents.Get(ctx, in.ID); err == nil && len(state.Agent.Checks) > 0 && !state.Agent.InTurn() {
				_, _ = s.Copies.Look(ctx, state.Agent) // without its host, they are as they were last heard of
			}
			return s.Checks.Describe(ctx, in.ID)
		})
	route(s, operation("POST /v1/agents/{id}/checks/run", "runChecks", "Run an agent's checks on its present files"), s.runChecks)
	route(s, operation("POST /v1/agents/{id}/checks/stop", "stopChecks", "End an agent's queued and running checks"),
		func(ctx context.Context, in *AgentRef) (api.AgentChecks, error) {
			if err := s.Checks.Stop(ctx, in.ID); err != nil {
				return api.AgentChecks{}, err
			}
			return s.Checks.Describe(ctx, in.ID)
		})
	route(s, operation("POST /v1/agents/{id}/checks/fix", "fixChecks", "Send an agent the output of its failing checks"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) {
			agent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Checks.Fix(ctx, agent.ID)
		})
	stream(s, operation("GET /v1/agents/{id}/checks/{check}/output", "getCheckOutput", "Read what a check has printed"), "text/plain",
		func(ctx context.Context, in *checkOutputQuery) (func(http.ResponseWriter) error, error) {
			text, err := s.Checks.Output(ctx, in.ID, in.Check, in.Tail)
			return func(w http.ResponseWriter) error {
				_, err := io.WriteString(w, text)
				return err
			}, err
		})

	route(s, operation("GET /v1/workspaces/{id}/checks", "getWorkspaceChecks", "Read a workspace's approved, proposed and suggested checks"),
		func(ctx context.Context, in *workspaceRef) (api.WorkspaceChecks, error) {
			return workspace.DescribeChecks(ctx, s.Store, in.ID)
		})
	route(s, operation("POST /v1/workspaces/{id}/checks/approve", "approveChecks", "Approve the checks that a project's file holds"),
		func(ctx context.Context, in *workspaceChecksRequest[api.ApproveChecks]) (api.WorkspaceChecks, error) {
			return s.checksAfter(ctx, in.ID, workspace.ApproveChecks(ctx, s.Store, in.ID, in.Body))
		})
	route(s, operation("POST /v1/workspaces/{id}/checks", "saveChecks", "Save checks for a project whose file has none"),
		func(ctx context.Context, in *workspaceChecksRequest[api.SaveChecks]) (api.WorkspaceChecks, error) {
			return s.checksAfter(ctx, in.ID, workspace.SaveChecks(ctx, s.Store, in.ID, in.Body))
		})
}

func (s *server) runChecks(ctx context.Context, in *runChecksRequest) (api.AgentChecks, error) {
	agent, err := s.trustedRecord(ctx, in.ID)
	if err != nil {
		return api.AgentChecks{}, err
	}
	checks, err := s.Checks.Run(ctx, agent.ID, in.Body)
	if err != nil {
		return api.AgentChecks{}, err
	}
	return s.Checks.Report(ctx, agent, checks)
}

func (s *server) checksAfter(ctx context.Context, workspaceID string, err error) (api.WorkspaceChecks, error) {
	if err != nil {
		return api.WorkspaceChecks{}, err
	}
	return workspace.DescribeChecks(ctx, s.Store, workspaceID)
}
