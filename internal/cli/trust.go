package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

const trustMeaning = "Trusting a repository lets its git hooks, git filters and agent configuration run programs as you."

func (inv *invocation) trustCommand() *cobra.Command {
	cmd := inv.command("trust [PATH]", "Let agents run in a repository", cobra.MaximumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 0 {
				args = []string{"."}
			}
			workspace, err := addWorkspace(ctx, c, args, true)
			if err != nil {
				return err
			}
			return inv.result(workspace, func() { inv.printf("Trusted %s\n", oneLine(workspace.Roots[0])) })
		})
	cmd.Long = "Add a folder as a workspace, and let agents run in it.\n" + trustMeaning
	return cmd
}

func (inv *invocation) askForTrust(ctx context.Context, c *client.Client, workspace api.Workspace) error {
	root := oneLine(workspace.Roots[0])
	if yes, _ := inv.ask(ctx, fmt.Sprintf("%s\nTrust %s?", trustMeaning, root)); !yes {
		return api.Errorf(api.CodeUntrusted, "%s is not trusted, so nothing may run there. Add --trust, or run `spinney trust` in it.", root)
	}
	_, err := c.TrustWorkspace(ctx, workspace.ID)
	return err
}
