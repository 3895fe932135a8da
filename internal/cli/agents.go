package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) listCommand() *cobra.Command {
	var all bool
	cmd := inv.command("list", "List agents, newest first, with their subagents under them", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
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
		switch {
		case inv.json:
		case heldBySetup(state.Agent):
			inv.note("%s\n%s\n", describeHold(state.Agent), adviseOnHold(state.Agent))
		case state.Agent.Error != nil:
			inv.note("%s\n", describeError(state.Agent.Error))
		}
		return state, err
	})
}

func (inv *invocation) stopCommand() *cobra.Command {
	return inv.agentCommand("stop ID", "End an agent's turn, and all that it and its subagents have running", 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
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

func (inv *invocation) printAgents(agents []api.Agent) {
	if len(agents) == 0 {
		inv.note("No agents yet. Start one with `spinney run --worktree \"a task\"`.")
		return
	}
	rows := [][]string{{"ID", "STATUS", "AGE", "HARNESS", "WORKSPACE", "CHANGES", "TITLE"}}
	spread := slices.ContainsFunc(agents, func(a api.Agent) bool { return a.Host != api.HostLocal || a.Moving != nil })
	const hostColumn = 4
	if spread {
		rows[0] = slices.Insert(rows[0], hostColumn, "HOST")
	}
	for _, listed := range nest(agents) {
		agent := listed.Agent
		place := filepath.Base(agent.Checkouts[0].Root)
		if others := len(agent.Checkouts) - 1; others > 0 {
			place += fmt.Sprintf(" +%d", others)
		}
		row := []string{agent.ID, describeStatus(agent) + parallelMarks(agent), age(agent.StatusAt), agent.Harness, place, describeChanges(totalChanges(agent)), listed.title()}
		if spread {
			row = slices.Insert(row, hostColumn, describeHost(agent))
		}
		rows = append(rows, row)
	}
	inv.table(rows)
}

func (inv *invocation) printAgent(agent api.Agent) error {
	return inv.result(agent, func() {
		status := describeStatus(agent)
		if agent.Activity != "" {
			status += ": " + agent.Activity
		}
		rows := [][]string{
			{"Agent", agent.ID + "  " + agent.Title},
			{"Status", status},
			{"Harness", fmt.Sprintf("%s, model %s, permissions %s", agent.Harness, cmp.Or(agent.Model, "not named"), agent.Permissions)},
		}
		rows = append(rows, hostRows(agent)...)
		for _, checkout := range agent.Checkouts {
			if rows = append(rows, []string{"Checkout", describeCheckout(checkout)}); checkout.Copy != "" && !checkout.NotIsolated {
				rows = append(rows, []string{"Copy", checkout.Copy})
			}
		}
		rows = append(rows, []string{"Changes", describeChanges(totalChanges(agent))})
		if promotion := agent.Promotion; promotion != nil {
			parked := ""
			if promotion.Parked > 0 {
				parked = fmt.Sprintf("Your work on %s is parked. ", lexical.Count(promotion.Parked, "file"))
			}
			rows = append(rows, []string{"Promoted", fmt.Sprintf("%s`spinney demote %s` gives you your checkout back.", parked, agent.ID)})
		}
		if agent.Discarded != nil {
			rows = append(rows, []string{"Discarded", fmt.Sprintf("Its work is saved. `spinney restore %s` brings its worktrees back.", agent.ID)})
		}
		if until := agent.SnoozedUntil; until != nil {
			rows = append(rows, []string{"Snoozed", fmt.Sprintf("Until %s. `spinney unsnooze %s` brings it back now.", until.Local().Format("15:04 on Mon 2 Jan"), agent.ID)})
		}
		if len(agent.Queue) > 0 {
			rows = append(rows, []string{"Queued", lexical.Count(len(agent.Queue), "message")})
		}
		inv.table(slices.Concat(rows, parallelRows(agent), controlRows(agent)))
	})
}

func controlRows(agent api.Agent) (rows [][]string) {
	if agent.Mode != "" {
		rows = append(rows, []string{"Mode", agent.Mode})
	}
	if box := agent.Sandbox; box != nil && box.Missing {
		rows = append(rows, []string{"Sandbox", "none. " + box.Detail})
	} else if box != nil && box.Kind != api.SandboxNone {
		rows = append(rows, []string{"Sandbox", string(box.Kind)})
	}
	if agent.Usage != (api.Usage{}) {
		rows = append(rows, []string{"Used", describeUsage(agent.Usage)})
	}
	if agent.SubagentUsage != nil {
		rows = append(rows, []string{"With subagents", describeUsage(agent.TreeUsage())})
	}
	if agent.Budget != (api.Budget{}) {
		rows = append(rows, []string{"Budget", describeBudget(agent.Budget)})
	}
	if agent.Context.Used > 0 {
		rows = append(rows, []string{"Context", describeContext(agent.Context)})
	}
	if pilot := agent.Autopilot; pilot != nil {
		rows = append(rows, []string{"Autopilot", fmt.Sprintf("%s: %s", pilot.State, describeAutopilot(*pilot))})
	}
	if agent.Stall != nil {
		rows = append(rows, []string{"Stalled", agent.Stall.Detail})
	}
	return rows
}

func describeStatus(agent api.Agent) string {
	status := string(agent.Status)
	if agent.Pause != nil {
		status += ", paused"
	}
	if agent.Stall != nil {
		status += ", stalled"
	}
	if agent.Promotion != nil {
		status += ", promoted"
	}
	if agent.Discarded != nil {
		status += ", discarded"
	}
	if slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.NotIsolated }) {
		status += ", not isolated"
	}
	if agent.Pinned {
		status += ", pinned"
	}
	if agent.SnoozedUntil != nil {
		status += ", snoozed"
	}
	if agent.Archived {
		status += ", archived"
	}
	return status
}

func describeCheckout(checkout api.Checkout) string {
	if checkout.NotIsolated {
		return checkout.Path + " (not isolated: it is in no repository, so edits are made in place, with no undo)"
	}
	facts := fmt.Sprintf("%s, %s", checkout.Kind, describeBranch(checkout.Branch))
	if checkout.Port != 0 {
		facts += fmt.Sprintf(", SPINNEY_PORT=%d", checkout.Port)
	}
	return fmt.Sprintf("%s (%s)", checkout.Path, facts)
}

func totalChanges(agent api.Agent) (total api.ChangeSummary) {
	for _, checkout := range agent.Checkouts {
		total.Files += checkout.Changes.Files
		total.Added += checkout.Changes.Added
		total.Removed += checkout.Changes.Removed
		total.Error = cmp.Or(total.Error, checkout.Changes.Error)
	}
	return total
}

func describeChanges(changes api.ChangeSummary) string {
	switch {
	case changes.Error != nil:
		return "unknown"
	case changes.Files == 0:
		return "none"
	default:
		return fmt.Sprintf("%s +%d -%d", lexical.Count(changes.Files, "file"), changes.Added, changes.Removed)
	}
}
