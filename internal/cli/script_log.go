package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) scriptLogCommand() *cobra.Command {
	var follow bool
	cmd := inv.scriptCommand("log", "Print what a run script's latest run has printed", func(ctx context.Context, c *client.Client, chosen chosenScript) error {
		if chosen.Run == nil {
			return api.Errorf(api.CodeRefused, "The script %q has not run since the daemon started. Start it with `spinney script start`.", chosen.Name)
		}
		return inv.printTerminal(ctx, c, chosen.Run.Terminal, follow)
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the script ends")
	return cmd
}

func (inv *invocation) printTerminal(ctx context.Context, c *client.Client, id string, follow bool) error {
	output, err := c.TerminalOutput(ctx, id, follow)
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	if !inv.json {
		_, err = io.Copy(inv.stdout, output) // the daemon has taken out every control character
		return err
	}
	text, err := io.ReadAll(output)
	if err != nil {
		return err
	}
	return inv.result(map[string]string{"output": string(text)}, nil)
}
