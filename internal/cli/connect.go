package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type action func(ctx context.Context, c *client.Client, args []string) error

// command builds a command that needs the daemon, and starts it on demand.
func (inv *invocation) command(use, short string, args cobra.PositionalArgs, run action) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := inv.connect(cmd.Context())
			if err != nil {
				return err
			}
			defer c.Close()
			return run(cmd.Context(), c, args)
		},
	}
}

func (inv *invocation) connect(ctx context.Context) (*client.Client, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	opts := client.Options{Executable: self}
	c, err := client.Connect(ctx, opts)
	if err != nil {
		return nil, err
	}
	daemon, err := c.Daemon(ctx)
	if err != nil || !inv.wantsRestart(ctx, daemon) {
		return c, err
	}
	if err := c.StopDaemon(ctx); err != nil {
		return nil, err
	}
	return client.Connect(ctx, opts)
}

// wantsRestart offers to replace a daemon of another version, once that would interrupt nothing.
func (inv *invocation) wantsRestart(ctx context.Context, daemon api.Daemon) bool {
	if daemon.Version == api.Version {
		return false
	}
	inv.note("The running daemon is version %s, and this command is %s.", daemon.Version, api.Version)
	if daemon.Working > 0 || !inv.mayAsk() {
		inv.note("Run `spinney daemon stop` when no agent is working, and the next command starts this version.")
		return false
	}
	yes, _ := inv.ask(ctx, "No agent is working. Restart the daemon now?")
	return yes
}
