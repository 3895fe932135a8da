package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/frontend"
	"github.com/spinney-app/spinney/internal/daemon"
	"github.com/spinney-app/spinney/internal/demo"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/server"
)

func (inv *invocation) daemonCommand() *cobra.Command {
	return parent("daemon", "Start, stop or ask about the daemon",
		inv.command("start", "Start the daemon, unless it is running", cobra.NoArgs,
			func(ctx context.Context, c *client.Client, _ []string) error { return inv.printDaemon(ctx, c) }),
		ifRunning("stop", "Interrupt every turn, and wait for the daemon to exit",
			func(ctx context.Context, c *client.Client) error {
				if err := c.StopDaemon(ctx); err != nil {
					return err
				}
				return inv.printNotRunning("The daemon has stopped.")
			},
			func() error { return inv.printNotRunning("The daemon was not running.") }),
		ifRunning("status", "Say whether the daemon is running", inv.printDaemon,
			func() error {
				return errors.Join(inv.printNotRunning("The daemon is not running."), exitError{status: exitFailed})
			}),
		inv.command("token", "Print the token for the API", cobra.NoArgs, func(_ context.Context, c *client.Client, _ []string) error {
			return inv.result(api.Token{Token: c.Token()}, func() { inv.printf("%s\n", c.Token()) })
		}),
		&cobra.Command{
			Use: "run", Short: "Run the daemon in the foreground", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return runDaemon(cmd.Context()) },
		})
}

// ifRunning builds a command that never starts the daemon.
func ifRunning(use, short string, running func(context.Context, *client.Client) error, otherwise func() error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		c, err := client.Connect(cmd.Context(), client.Options{})
		if errors.Is(err, client.ErrNotRunning) {
			return otherwise()
		} else if err != nil {
			return err
		}
		defer c.Close()
		return running(cmd.Context(), c)
	}}
}

type daemonStatus struct {
	Running bool `json:"running"`
	*api.Daemon
}

func (inv *invocation) printDaemon(ctx context.Context, c *client.Client) error {
	about, err := c.Daemon(ctx)
	if err != nil {
		return err
	}
	return inv.result(daemonStatus{Running: true, Daemon: &about}, func() {
		inv.printf("The daemon is running: version %s, process %d, %s, %s in a turn.\n", about.Version, about.PID, about.URL, lexical.Count(about.Working, "agent"))
	})
}

func (inv *invocation) printNotRunning(message string) error {
	return inv.result(daemonStatus{}, func() { inv.printf("%s\n", message) })
}

func runDaemon(ctx context.Context) error {
	home, err := client.Home()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, variable := range proc.LoginEnvironment(ctx) {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // fails only for a name that no program could use
	}
	return daemon.Run(ctx, daemon.Options{Home: home, DemoAgent: []string{self, "demo-agent"}, Assets: frontend.Assets()})
}

func (inv *invocation) openAPICommand() *cobra.Command {
	return &cobra.Command{
		Use: "openapi", Short: "Print the API's OpenAPI description", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			spec, err := server.OpenAPI()
			if err == nil {
				_, err = inv.stdout.Write(spec)
			}
			return err
		},
	}
}

func (inv *invocation) demoAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo-agent", Short: "Serve the demo's scripted harness over ACP", Args: cobra.NoArgs, Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.ServeAgent(cmd.Context(), inv.stdin, inv.stdout)
		},
	}
}
