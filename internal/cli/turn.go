package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type turnOptions struct {
	model, permissions string
	detach             bool
}

func (inv *invocation) sendCommand() *cobra.Command {
	return inv.turnCommand("send ID TEXT", "Give an agent its next turn, or queue it, and wait", 2,
		func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			text, err := inv.readText(args[1])
			if err != nil {
				return api.AgentState{}, err
			}
			return c.Send(ctx, args[0], api.SendMessage{Text: text})
		})
}

func (inv *invocation) continueCommand() *cobra.Command {
	return inv.turnCommand("continue ID", "Carry on after an interrupted, failed or stopped turn, and wait", 1,
		func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			return c.Continue(ctx, args[0])
		})
}

func (inv *invocation) resolveCommand() *cobra.Command {
	return inv.turnCommand("resolve ID", "Ask an agent to resolve the conflicts that stop its apply, and wait", 1,
		func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			return c.Resolve(ctx, args[0])
		})
}

// turnCommand builds a command that gives an agent another turn.
func (inv *invocation) turnCommand(use, short string, arguments int, start agentRequest) *cobra.Command {
	var opts turnOptions
	args := cobra.MatchAll(cobra.ExactArgs(arguments), func(cmd *cobra.Command, _ []string) error {
		if !cmd.Flags().Changed("permissions") {
			return nil
		}
		return checkPermissions(opts.permissions)
	})
	cmd := inv.command(use, short, args, func(ctx context.Context, c *client.Client, args []string) error {
		if err := opts.adjust(ctx, c, args[0]); err != nil {
			return err
		}
		state, err := start(ctx, c, args)
		if err != nil {
			return err
		}
		return inv.follow(ctx, c, state, opts.detach)
	})
	cmd.Flags().StringVar(&opts.model, "model", "", "use the model of this `name` from now on")
	cmd.Flags().StringVar(&opts.permissions, "permissions", "", "use this `mode` from now on: read-only, ask, edits or auto")
	cmd.Flags().BoolVar(&opts.detach, "detach", false, "return as soon as it is accepted")
	return cmd
}

func (opts turnOptions) adjust(ctx context.Context, c *client.Client, id string) (err error) {
	var update api.UpdateAgent
	if opts.model != "" {
		update.Model = &opts.model
	}
	if opts.permissions != "" {
		update.Permissions = new(api.Permissions(opts.permissions))
	}
	if update != (api.UpdateAgent{}) {
		_, err = c.UpdateAgent(ctx, id, update)
	}
	return err
}
