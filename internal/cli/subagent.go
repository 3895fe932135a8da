package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) subagentCommands() []*cobra.Command {
	list := inv.command("list ID", "List an agent's subagents", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		list, err := c.Subagents(ctx, args[0])
		if err != nil {
			return err
		}
		return inv.result(list.Agents, func() {
			if len(list.Agents) == 0 {
				inv.note("No subagents. Start one with `spinney subagent start %s PROMPT`.", args[0])
				return
			}
			inv.printAgents(list.Agents)
		})
	})
	return []*cobra.Command{
		parent("subagent", "Start and list an agent's subagents", inv.startSubagentCommand(), list, inv.relayCommand()),
		inv.definitionCommand(), inv.taskCommand(),
	}
}

func (inv *invocation) startSubagentCommand() *cobra.Command {
	var request api.StartSubagent
	var shared, detach bool
	arguments := cobra.MatchAll(cobra.RangeArgs(1, 2), func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("shared") {
			request.Shared = &shared
		}
		if !cmd.Flags().Changed("permissions") {
			return nil
		}
		return checkPermissions(string(request.Permissions))
	})
	cmd := inv.command("start ID [PROMPT]", "Start a subagent of an agent, and wait for its turn", arguments,
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			if len(args) > 1 {
				if request.Prompt, err = inv.readText(args[1]); err != nil {
					return err
				}
			}
			state, err := c.StartSubagent(ctx, args[0], request)
			if err != nil {
				return err
			}
			return inv.follow(ctx, c, state, detach)
		})
	cmd.Example = `  spinney subagent start a7k2 "Write tests for the rate limiter" --harness codex
  spinney subagent start a7k2 --definition security-reviewer`
	flags := cmd.Flags()
	flags.StringVar(&request.Definition, "definition", "", "start from the definition of this `name`; PROMPT is then optional")
	flags.StringVar(&request.Title, "title", "", "the subagent's `title` (default: the start of the prompt)")
	flags.StringVar(&request.Harness, "harness", "", "the harness's `name` (default: the parent's)")
	flags.StringVar(&request.Model, "model", "", "the `name` of a model or a model alias (default: the parent's)")
	flags.StringVar((*string)(&request.Permissions), "permissions", "", "the `mode`: read-only, ask, edits or auto (default, and at most: the parent's)")
	flags.BoolVar(&shared, "shared", false, "work in the parent's checkouts, and not in new worktrees")
	flags.BoolVar(&detach, "detach", false, "return as soon as the subagent exists")
	return cmd
}
