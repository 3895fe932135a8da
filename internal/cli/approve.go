package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

type answerOptions struct {
	decision    api.Decision
	always, all bool
}

func (inv *invocation) answerCommand(name string, decision api.Decision) *cobra.Command {
	opts := answerOptions{decision: decision}
	short := strings.ToUpper(name[:1]) + name[1:] + " an agent's oldest open request"
	cmd := inv.agentCommand(name+" ID", short, 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
		state, err := c.Agent(ctx, args[0])
		switch {
		case err != nil:
			return state, err
		case state.Agent.Asking:
			return state, api.Errorf(api.CodeRefused, "The agent is not waiting for an approval, but for an answer. %s", adviseOnRequest(state.Agent))
		case !heldBySetup(state.Agent):
			return inv.answerOldest(ctx, c, state.Agent.ID, opts)
		case opts.always || opts.all:
			return state, api.Errorf(api.CodeRefused, "The agent is waiting on its repository's commands, which --always and --all are not for. Leave them out.")
		default:
			return inv.decideSetup(ctx, c, state.Agent, decision)
		}
	})
	cmd.Flags().BoolVar(&opts.always, "always", false, "also add the suggested rules to the agent's workspace")
	cmd.Flags().BoolVar(&opts.all, "all", false, "also answer other agents' identical requests")
	return cmd
}

func (inv *invocation) answerOldest(ctx context.Context, c *client.Client, id string, opts answerOptions) (api.AgentState, error) {
	open, err := c.Approvals(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	if len(open.Items) == 0 {
		return api.AgentState{}, api.Errorf(api.CodeRefused, "The agent is not waiting for an approval.")
	}
	item, answer := open.Items[0], api.AnswerApprovals{AnswerApproval: api.AnswerApproval{Decision: opts.decision}}
	if opts.always {
		if answer.Always = item.Approval.Always; len(answer.Always) == 0 {
			return api.AgentState{}, api.Errorf(api.CodeRefused,
				"Spinney has no narrow rule to suggest for this request, so it is still open. Answer it without --always, or write one with `spinney rules add`.")
		}
		if len(answer.Always) > 1 && opts.decision == api.DecisionDenied { // the harmless parts would be banned too
			return api.AgentState{}, api.Errorf(api.CodeRefused,
				"This request has several parts, so it is still open. Choose which to ban with `spinney rules add deny PATTERN`: %s", strings.Join(answer.Always, ", "))
		}
	}
	if opts.all {
		if answer.Requests, err = identicalRequests(ctx, c, api.ApprovalRef{Agent: id, Item: item.Number}); err != nil {
			return api.AgentState{}, err
		}
	}
	state, err := c.Answer(ctx, id, item.Number, opts.decision, answer.Always...)
	if err != nil {
		return state, err
	}
	inv.note("You %s: %s", opts.decision, describeTool(*item.Tool))
	for _, pattern := range answer.Always {
		inv.note("Added the rule %s, so this is always %s.", oneLine(pattern), opts.decision)
	}
	if len(answer.Requests) == 0 {
		return state, nil
	}
	answered, err := c.AnswerAll(ctx, answer)
	if err != nil {
		return state, err
	}
	if len(answered.Answered) > 0 { // a new rule may have answered them first
		inv.note("Also %s %s.", opts.decision, lexical.Count(len(answered.Answered), "identical request"))
	}
	return c.Agent(ctx, id)
}

// identicalRequests returns the other open requests that are the same as this one.
func identicalRequests(ctx context.Context, c *client.Client, ref api.ApprovalRef) ([]api.ApprovalRef, error) {
	all, err := c.AllApprovals(ctx)
	for _, group := range all.Groups {
		if at := slices.Index(group.Requests, ref); at >= 0 {
			return slices.Delete(group.Requests, at, at+1), nil
		}
	}
	return nil, err
}

func (inv *invocation) approvalsCommand() *cobra.Command {
	return inv.command("approvals", "List every agent's open requests, with identical ones together", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			all, err := c.AllApprovals(ctx)
			if err != nil {
				return err
			}
			return inv.result(all.Groups, func() {
				if len(all.Groups) == 0 {
					inv.note("No agent is waiting to use a tool. `spinney list` shows any that need you for something else.")
				}
				for _, group := range all.Groups {
					inv.printGroup(group)
				}
			})
		})
}

func (inv *invocation) printGroup(group api.ApprovalGroup) {
	var agents []string
	for _, request := range group.Requests {
		agents = append(agents, request.Agent)
	}
	inv.printf("%s\n  Agents: %s\n  Why: %s\n", oneLine(describeTool(group.Tool)), strings.Join(agents, ", "), oneLine(group.Approval.Reason))
	if len(group.Approval.Parts) > 1 {
		for _, part := range group.Approval.Parts {
			inv.printf("    %-8s  %s\n", part.Decision, oneLine(part.Text))
		}
	}
	if len(group.Approval.Always) > 0 {
		inv.printf("  --always adds: %s\n", oneLine(strings.Join(group.Approval.Always, ", ")))
	}
}
