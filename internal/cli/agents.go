package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) listCommand() *cobra.Command {
	var all bool
	cmd := inv.command("list", "List agents, newest first", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
		agents, err := c.Agents(ctx, all)
		if err != nil {
			return err
		}
		return inv.result(agents, func() { inv.printAgents(agents) })
	})
	cmd.Flags().BoolVar(&all, "all", false, "include archived agents")
	return cmd
}

type agentRequest func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error)

// agentCommand builds a command that makes one request about an agent, and prints it.
func (inv *invocation) agentCommand(use, short string, arguments int, do agentRequest) *cobra.Command {
	return inv.command(use, short, cobra.ExactArgs(arguments), func(ctx context.Context, c *client.Client, args []string) error {
		state, err := do(ctx, c, args)
		if err != nil {
			return err
		}
		return inv.printAgent(state.Agent)
	})
}

func (inv *invocation) showCommand() *cobra.Command {
	return inv.agentCommand("show ID", "Show an agent", 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
		state, err := c.Agent(ctx, args[0])
		if failure := state.Agent.Error; failure != nil && !inv.json {
			inv.note("%s\n", describeError(failure))
		}
		return state, err
	})
}

func (inv *invocation) stopCommand() *cobra.Command {
	return inv.agentCommand("stop ID", "End an agent's turn", 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
		return c.Stop(ctx, args[0])
	})
}

func (inv *invocation) renameCommand() *cobra.Command {
	return inv.agentCommand("rename ID TITLE", "Give an agent a new title", 2, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
		return c.UpdateAgent(ctx, args[0], api.UpdateAgent{Title: &args[1]})
	})
}

func (inv *invocation) archiveCommand(name string, archived bool) *cobra.Command {
	short := "Bring an archived agent back"
	if archived {
		short = "Stop an agent and put it out of sight, keeping its worktree"
	}
	return inv.agentCommand(name+" ID", short, 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
		return c.UpdateAgent(ctx, args[0], api.UpdateAgent{Archived: &archived})
	})
}

func (inv *invocation) answerCommand(name string, decision api.Decision) *cobra.Command {
	short := "Deny an agent's oldest open request"
	if decision == api.DecisionApproved {
		short = "Approve an agent's oldest open request"
	}
	return inv.agentCommand(name+" ID", short, 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
		open, err := c.Approvals(ctx, args[0])
		if err != nil {
			return api.AgentState{}, err
		}
		if len(open.Items) == 0 {
			return api.AgentState{}, api.Errorf(api.CodeRefused, "The agent is not waiting for an approval.")
		}
		state, err := c.Answer(ctx, args[0], open.Items[0].Number, decision)
		if err == nil {
			inv.note("You %s: %s", decision, describeTool(*open.Items[0].Tool))
		}
		return state, err
	})
}

func (inv *invocation) printAgents(agents []api.Agent) {
	if len(agents) == 0 {
		inv.note("No agents yet. Start one with `spinney run --worktree \"a task\"`.")
		return
	}
	rows := [][]string{{"ID", "STATUS", "AGE", "HARNESS", "WORKSPACE", "CHANGES", "TITLE"}}
	for _, agent := range agents {
		status, checkout := string(agent.Status), agent.Checkouts[0]
		if agent.Archived {
			status += ", archived"
		}
		rows = append(rows, []string{agent.ID, status, age(agent.StatusAt), agent.Harness, filepath.Base(checkout.Root), describeChanges(checkout.Changes), agent.Title})
	}
	inv.table(rows)
}

func (inv *invocation) printAgent(agent api.Agent) error {
	return inv.result(agent, func() {
		status := string(agent.Status)
		if agent.Activity != "" {
			status += ": " + agent.Activity
		}
		rows := [][]string{
			{"Agent", agent.ID + "  " + agent.Title},
			{"Status", status},
			{"Harness", fmt.Sprintf("%s, model %s, permissions %s", agent.Harness, cmp.Or(agent.Model, "not named"), agent.Permissions)},
		}
		for _, checkout := range agent.Checkouts {
			rows = append(rows,
				[]string{"Checkout", fmt.Sprintf("%s (%s, %s)", checkout.Path, checkout.Kind, describeBranch(checkout.Branch))},
				[]string{"Changes", describeChanges(checkout.Changes)})
		}
		if len(agent.Queue) > 0 {
			rows = append(rows, []string{"Queued", count(len(agent.Queue), "message")})
		}
		if agent.CostUSD != nil {
			rows = append(rows, []string{"Cost", fmt.Sprintf("$%.2f", *agent.CostUSD)})
		}
		inv.table(rows)
	})
}

func describeChanges(changes api.ChangeSummary) string {
	switch {
	case changes.Error != nil:
		return "unknown"
	case changes.Files == 0:
		return "none"
	default:
		return fmt.Sprintf("%s +%d -%d", count(changes.Files, "file"), changes.Added, changes.Removed)
	}
}
