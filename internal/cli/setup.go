package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// failureLines is how much of a failed setup's output is repeated with the exit status.
const failureLines = 10

func (inv *invocation) setupCommand() *cobra.Command {
	var detach bool
	args := cobra.MatchAll(cobra.RangeArgs(1, 2), func(_ *cobra.Command, args []string) error {
		if len(args) == 2 && !slices.Contains([]api.SetupAction{api.SetupApprove, api.SetupRetry, api.SetupSkip}, api.SetupAction(args[1])) {
			return fmt.Errorf("a setup is answered with approve, retry or skip, not %q", args[1])
		}
		return nil
	})
	cmd := inv.command("setup ID [approve|retry|skip]", "Show an agent's setup, or answer the commands, hooks or MCP servers that hold it", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 1 {
				return inv.showSetups(ctx, c, args[0])
			}
			state, err := c.AnswerSetup(ctx, args[0], api.SetupAction(args[1]))
			if err != nil {
				return err
			}
			return inv.follow(ctx, c, state, detach)
		})
	cmd.Long = "With only an ID, print each setup's commands and whole output. With an answer, wait for the agent's turn:\n\n" +
		"  approve  use the commands, hooks, MCP servers or permissions, for every agent, until their text changes\n" +
		"  retry    read the files afresh and start a failed setup again\n" +
		"  skip     start the agent without it"
	cmd.Flags().BoolVar(&detach, "detach", false, "return as soon as the answer is accepted")
	return cmd
}

func (inv *invocation) showSetups(ctx context.Context, c *client.Client, id string) error {
	items := []api.Item{}
	err := eachPage(ctx, c, id, func(page api.ItemList) {
		items = append(items, slices.DeleteFunc(page.Items, func(item api.Item) bool { return item.Kind != api.ItemSetup })...)
	})
	if err != nil {
		return err
	}
	if len(items) == 0 {
		inv.note("The agent has had no setup.")
	}
	var text strings.Builder
	for _, item := range items {
		var output strings.Builder
		if err := c.Output(ctx, id, item.Number, &output); err != nil {
			return err
		}
		item.Setup.Output, item.Setup.OutputBytes = output.String(), output.Len()
		text.WriteString((&setupPrinter{whole: true}).next(item))
	}
	return inv.result(items, func() { inv.printf("%s", text.String()) })
}

// approveCommands approves the commands, hooks, MCP servers and allow lists that a workspace now holds, and shows them.
func (inv *invocation) approveCommands(ctx context.Context, c *client.Client, workspace api.Workspace) error {
	approved, err := c.ApproveSetup(ctx, workspace.ID)
	if len(approved.Lists) > 0 {
		inv.note("Approved these commands, until their text changes.")
	}
	for _, list := range approved.Lists {
		inv.note("%s", list.Text())
	}
	inv.notes(approved.Warnings...)
	return err
}

// heldBySetup reports whether an agent waits for an answer to its setup, rather than to an approval.
func heldBySetup(agent api.Agent) bool {
	return agent.Status == api.StatusNeedsYou && agent.Error != nil && (agent.Error.Code == api.CodeUntrusted || agent.Error.Code == api.CodeSetupFailed)
}

func describeHold(agent api.Agent) string {
	why := *agent.Error
	if lines := strings.Split(why.Output, "\n"); why.Code == api.CodeSetupFailed {
		why.Output = strings.Join(lines[max(0, len(lines)-failureLines):], "\n")
	}
	return describeError(&why)
}

func adviseOnHold(agent api.Agent) string {
	if agent.Error.Code == api.CodeUntrusted {
		return fmt.Sprintf("Run them with `spinney setup %s approve`, or go without with `spinney setup %[1]s skip`.", agent.ID)
	}
	return fmt.Sprintf("The worktree is kept. Try again with `spinney setup %s retry`, or continue anyway with `spinney setup %[1]s skip`.", agent.ID)
}

// decideSetup lets approve and deny answer commands that wait for approval.
func (inv *invocation) decideSetup(ctx context.Context, c *client.Client, agent api.Agent, decision api.Decision) (api.AgentState, error) {
	if agent.Error.Code != api.CodeUntrusted {
		return api.AgentState{}, api.Errorf(api.CodeRefused, "The agent is not waiting for an approval: its worktree's setup failed. %s", adviseOnHold(agent))
	}
	action := api.SetupSkip
	if decision == api.DecisionApproved {
		action = api.SetupApprove
	}
	state, err := c.AnswerSetup(ctx, agent.ID, action)
	if err == nil {
		inv.note("You %s:\n%s", decision, strings.TrimSpace(agent.Error.Output))
	}
	return state, err
}

// settleSetup asks about a setup on the terminal. It reports whether that was answered, here or meanwhile elsewhere.
func (inv *invocation) settleSetup(ctx context.Context, c *client.Client, state api.AgentState) bool {
	asking, done := until(ctx, c, state.Agent.ID, state.Cursor, func(event api.Event) bool { return event.Agent != nil && !heldBySetup(*event.Agent) })
	defer done()
	question, action := "Retry the setup?", api.SetupRetry
	if state.Agent.Error.Code == api.CodeUntrusted {
		inv.note("%s", describeHold(state.Agent))
		question, action = "Approve them? With n, the agent starts without them.", api.SetupApprove
	}
	yes, answered := inv.ask(asking, question)
	if answered && !yes {
		if action == api.SetupRetry {
			if yes, answered = inv.ask(asking, "Continue anyway?"); answered && !yes {
				return false
			}
		}
		action = api.SetupSkip
	}
	if !answered {
		inv.note("")
		return asking.Err() != nil && ctx.Err() == nil
	}
	if _, err := c.AnswerSetup(ctx, state.Agent.ID, action); err != nil {
		inv.note("%v", err)
	}
	return true
}
