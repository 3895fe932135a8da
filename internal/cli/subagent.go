package cli

import (
	"context"
	"strings"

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
		parent("subagent", "Start and list an agent's subagents", inv.startSubagentCommand(), list, inv.subagentHostsCommand(), inv.relayCommand()),
		inv.definitionCommand(), inv.taskCommand(),
	}
}

func (inv *invocation) subagentHostsCommand() *cobra.Command {
	cmd := inv.command("hosts ID [A,B]", "Show or set the hosts that an agent may choose for its subagents", cobra.RangeArgs(1, 2),
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) > 1 {
				if _, err := c.AllowSubagentHosts(ctx, args[0], strings.FieldsFunc(args[1], func(r rune) bool { return r == ',' })...); err != nil {
					return err
				}
			}
			allowed, err := c.SubagentHosts(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.result(allowed, func() {
				if len(allowed.Hosts) == 0 {
					inv.note("Its subagents stay on its own host. Allow others with `spinney subagent hosts %s cloud`.", args[0])
				}
				for _, name := range allowed.Hosts {
					inv.printf("%s\n", oneLine(name))
				}
			})
		})
	cmd.Example = `  spinney subagent hosts a7k2 box,cloud
  spinney subagent hosts a7k2 ""           # none but its own`
	return cmd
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
			defer inv.answerSSH(ctx, c)()
			state, err := c.StartSubagent(ctx, args[0], request)
			if err != nil {
				return err
			}
			return inv.follow(ctx, c, state, detach)
		})
	cmd.Example = `  spinney subagent start a7k2 "Write tests for the rate limiter" --harness codex
  spinney subagent start a7k2 "Run the slow suite, and fix what fails" --host cloud
  spinney subagent start a7k2 --definition security-reviewer`
	flags := cmd.Flags()
	flags.StringVar(&request.Definition, "definition", "", "start from the definition of this `name`; PROMPT is then optional")
	flags.StringVar(&request.Title, "title", "", "the subagent's `title` (default: the start of the prompt)")
	flags.StringVar(&request.Harness, "harness", "", "the harness's `name` (default: the parent's)")
	flags.StringVar(&request.Model, "model", "", "the `name` of a model or a model alias (default: the parent's)")
	flags.StringVar((*string)(&request.Permissions), "permissions", "", "the `mode`: read-only, ask, edits or auto (default, and at most: the parent's)")
	flags.StringVar(&request.Host, "host", "", "run it on the host of this `name`, or on local or cloud (default: the parent's)")
	flags.BoolVar(&shared, "shared", false, "work in the parent's checkouts, and not in new worktrees")
	flags.BoolVar(&detach, "detach", false, "return as soon as the subagent exists")
	return cmd
}
