package subagent

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/owntool"
	"github.com/spinney-app/spinney/internal/plan"
)

func (s *Service) tools() []owntool.Tool {
	return []owntool.Tool{
		owntool.New("start_subagent", "Start a subagent on a task that stands alone, and return at once. It has its own context, and by default its own worktree "+
			"with your files as they are now. Start several to work in parallel, or use propose_plan if they depend on one another.", s.startForParent),
		owntool.New("wait_for_subagents", "Wait up to 45 seconds for subagents, and get their reports. "+
			"For longer work just end your turn: each result starts a new one.", s.wait).Looking(),
		owntool.New("merge_subagent", "Merge a finished subagent's changes into your files, as uncommitted edits. A conflict changes nothing, and goes back to the subagent.", s.merge),
		owntool.New("message_agent", "Give one of your subagents more to do or a correction, or tell a sibling or your parent something that it needs to know now.",
			func(ctx context.Context, caller api.Agent, in messageInput) (string, error) {
				return s.message(ctx, caller, in)
			}),
		owntool.New("stop_subagent", "Stop one of your subagents, and those under it. Its files are kept.", s.stop),
		owntool.New("list_subagents", "List your subagents and siblings, and how each is doing.", s.describeFamily).Looking(),
		owntool.New("list_definitions", "List the saved kinds of subagent, such as reviewers, and the harnesses and hosts that a subagent can run on.", s.describeDefinitions).Looking(),
		owntool.New("propose_plan", plan.Guide, s.propose),
		owntool.New("read_plan", "Read your plan, and how each step stands.", s.describePlan).Looking(),
		owntool.New("read_tasks", "Read the task list that you share with the user, your parent, your siblings and your subagents.",
			func(ctx context.Context, caller api.Agent, _ struct{}) (string, error) {
				return s.useTasks(ctx, caller, nil)
			}).Looking(),
		owntool.New("update_tasks", "Add, change or remove shared tasks. Setting in_progress claims a task, and fails if another agent has it.",
			func(ctx context.Context, caller api.Agent, update api.UpdateTasks) (string, error) {
				return s.useTasks(ctx, caller, &update)
			}),
	}
}

// Server answers one request from an agent's harness. Its tools give up when ctx ends, as it does when the harness hangs up.
func (s *Service) Server(ctx context.Context, agentID string) *mcp.Server {
	// The tools never change, so no harness needs to hold a stream open to hear of that.
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	server := mcp.NewServer(&mcp.Implementation{Name: "spinney", Version: api.Version}, options)
	tools := s.tools()
	if caller, err := s.agent(ctx, agentID); err == nil {
		for _, source := range s.opts.MoreTools {
			tools = append(tools, source(caller)...)
		}
	}
	for _, t := range tools {
		server.AddTool(&t.Tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var content []mcp.Content
			caller, err := s.caller(ctx, agentID)
			if err == nil {
				content, err = t.Run(ctx, caller, request.Params.Arguments)
			}
			if err != nil {
				if content = []mcp.Content{&mcp.TextContent{Text: explain(err)}}; api.HasCode(err, api.CodeInternal) && ctx.Err() == nil {
					slog.Error("a tool failed", "tool", t.Name, "agent", agentID, "error", err)
				}
			}
			return &mcp.CallToolResult{IsError: err != nil, Content: content}, nil
		})
	}
	return server
}

// caller refuses what a stopped or paused agent has left running.
func (s *Service) caller(ctx context.Context, id string) (api.Agent, error) {
	caller, err := s.agent(ctx, id)
	if err == nil && !caller.InTurn() {
		err = api.Errorf(api.CodeRefused, "Spinney's tools work only during a turn, and yours has ended.")
	}
	return caller, err
}

// explain words a refusal for the model.
func explain(err error) string {
	failure := api.AsError(err)
	text := failure.Message
	if len(failure.Paths) > 0 {
		text += fmt.Sprintf("\nPaths: %q", failure.Paths[:min(len(failure.Paths), 50)])
	}
	return text
}

func (s *Service) startForParent(ctx context.Context, parent api.Agent, request api.StartSubagent) (string, error) {
	state, note, err := s.start(ctx, parent, request, true)
	if err != nil {
		return "", err
	}
	child, where := state.Agent, "its own worktree"
	if child.Subagent.Shared {
		where = "your checkout"
	} else if child.Subagent.Host != "" {
		where += " on the host " + child.Subagent.Host
	}
	return strings.TrimSpace(fmt.Sprintf("Started %s on %s, in %s, with %s permissions. You will be told of the result. %s", named(child), child.Harness, where, child.Permissions, note)), nil
}

// propose lets the hooks that guard subagents judge each step, or a plan would be a way round them.
func (s *Service) propose(ctx context.Context, parent api.Agent, spec api.PlanSpec) (string, error) {
	var steps []hook.Subagent
	for _, step := range spec.Steps[:min(len(spec.Steps), api.MaxPlanSteps)] {
		steps = append(steps, hook.Subagent{Task: step.Prompt, Model: step.Model, InPlan: true})
	}
	if _, err := s.admit(ctx, parent.ID, steps...); err != nil {
		return "", err
	}
	return s.opts.Plans.Propose(ctx, parent.ID, spec)
}

func (s *Service) describePlan(ctx context.Context, parent api.Agent, _ struct{}) (string, error) {
	found, err := s.opts.Plans.Get(ctx, parent.ID)
	if api.HasCode(err, api.CodeNotFound) {
		return "You have no plan. propose_plan makes one.", nil
	}
	lines := []string{strings.TrimSpace(fmt.Sprintf("The plan is %s. %s", found.State, found.Detail))}
	for _, step := range found.Steps {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %q: %s; owns %q; after %q; %s. %s", step.ID, step.State, step.Owns, step.After, lexical.Count(step.Files, "file"), step.Detail)))
	}
	return strings.Join(lines, "\n"), err
}
