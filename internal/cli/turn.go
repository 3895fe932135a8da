package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type turnOptions struct {
	harness, model, mode, permissions string
	budget                            budgetFlags
	detach                            bool
}

func (inv *invocation) sendCommand() *cobra.Command {
	var message api.SendMessage
	var images []string
	cmd := inv.turnCommand("send ID TEXT", "Give an agent its next turn, queue it or steer, and wait", cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) (state api.AgentState, err error) {
			if message.Text, err = inv.readText(args[1]); err != nil {
				return state, err
			}
			if message.Attachments, err = readImages(images); err != nil {
				return state, err
			}
			state, err = c.Send(ctx, args[0], message)
			if agent := state.Agent; err == nil && message.Steer && agent.InTurn() && len(agent.Queue) > 0 && agent.Capabilities != nil && !agent.Capabilities.Steer {
				inv.note("This harness cannot be steered, so the message goes first in the queue, and runs when this turn ends.")
			}
			return state, err
		})
	cmd.Flags().BoolVar(&message.Steer, "steer", false, "join the running turn at its next tool call")
	addImageFlag(cmd, &images)
	return cmd
}

func addImageFlag(cmd *cobra.Command, images *[]string) {
	cmd.Flags().StringArrayVar(images, "image", nil, "send the image in this `file` too; may be repeated")
}

func readImages(paths []string) (uploads []api.Upload, err error) {
	for _, path := range paths {
		upload := api.Upload{Name: filepath.Base(path)}
		file, err := os.Open(path)
		if err == nil {
			upload.Data, err = io.ReadAll(io.LimitReader(file, api.MaxAttachmentBytes+1)) // the daemon refuses a longer one
			_ = file.Close()
		}
		if err != nil {
			return nil, api.Errorf(api.CodeInvalid, "%v. Check --image.", err)
		}
		uploads = append(uploads, upload)
	}
	return uploads, nil
}

func (inv *invocation) resolveCommand() *cobra.Command {
	return inv.turnCommand("resolve ID", "Ask an agent to resolve the conflicts that stop its apply, and wait", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			return c.Resolve(ctx, args[0])
		})
}

// turnCommand builds a command that gives an agent another turn.
func (inv *invocation) turnCommand(use, short string, arguments cobra.PositionalArgs, start agentRequest) *cobra.Command {
	var opts turnOptions
	args := cobra.MatchAll(arguments, func(cmd *cobra.Command, _ []string) error {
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
		if _, stop, is := api.AutopilotCommand(args[len(args)-1]); is {
			return inv.followAutopilot(ctx, c, state, opts.detach || stop)
		}
		return inv.follow(ctx, c, state, opts.detach)
	})
	cmd.Flags().StringVar(&opts.harness, "harness", "", "give the conversation to the harness of this `name`")
	cmd.Flags().StringVar(&opts.model, "model", "", "use the model of this `name` from now on")
	cmd.Flags().StringVar(&opts.mode, "mode", "", "use the mode of this `name` from now on: agent, plan or ask")
	cmd.Flags().StringVar(&opts.permissions, "permissions", "", "use this `mode` from now on: read-only, ask, edits or auto")
	opts.budget.add(cmd.Flags(), "budget", "budget-")
	cmd.Flags().BoolVar(&opts.detach, "detach", false, "return as soon as it is accepted")
	return cmd
}

func (opts turnOptions) adjust(ctx context.Context, c *client.Client, id string) (err error) {
	update := api.UpdateAgent{
		Harness: ifGiven(opts.harness), Model: ifGiven(opts.model), Mode: ifGiven(opts.mode), Permissions: ifGiven(api.Permissions(opts.permissions)),
	}
	if opts.budget.given() {
		state, err := c.Agent(ctx, id)
		if err != nil {
			return err
		}
		update.Budget = opts.budget.over(state.Agent.Budget)
	}
	if update != (api.UpdateAgent{}) {
		_, err = c.UpdateAgent(ctx, id, update)
	}
	return err
}

func ifGiven[T ~string](flag T) *T {
	if flag == "" {
		return nil
	}
	return &flag
}
