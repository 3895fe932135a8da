package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) configCommand() *cobra.Command {
	var paths []string
	var harness string
	args := cobra.MatchAll(cobra.MaximumNArgs(1), func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && (harness != "" || len(paths) > 0) {
			return errors.New("an agent has its own workspace and harness, so give either its ID or those flags")
		}
		return nil
	})
	cmd := inv.command("config [ID]", "List the instructions, rules, hooks and MCP servers that agents get", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			config, err := findConfig(ctx, c, args, paths, harness)
			if err != nil {
				return err
			}
			return inv.result(config, func() { inv.printConfig(config) })
		})
	cmd.Long = "List what the repository's files and your own tell an agent, and who acts on each piece: Spinney, the harness itself, or nobody.\n" +
		"Without an ID it is for a new agent in this folder. Nothing is run."
	cmd.Flags().StringArrayVar(&paths, "workspace", nil, "a folder or a .code-workspace file; repeat for several roots (default: here)")
	cmd.Flags().StringVar(&harness, "harness", "", "the harness to list it for (default: the defaultHarness setting)")
	return cmd
}

func findConfig(ctx context.Context, c *client.Client, args, paths []string, harness string) (api.Config, error) {
	if len(args) == 1 {
		return c.AgentConfig(ctx, args[0])
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	workspace, err := addWorkspace(ctx, c, paths, false)
	if err != nil {
		return api.Config{}, err
	}
	return c.WorkspaceConfig(ctx, workspace.ID, harness)
}

func (inv *invocation) printConfig(config api.Config) {
	uses := map[api.ConfigUse]string{
		api.UsedBySpinney: "used", api.UsedByHarness: "read by the harness", api.UseUnapproved: "not approved", api.UseNone: "not used",
	}
	var sources []string
	bySource, unapproved := map[string][]api.ConfigEntry{}, false
	for _, entry := range config.Entries {
		if bySource[entry.Source] == nil {
			sources = append(sources, entry.Source)
		}
		bySource[entry.Source], unapproved = append(bySource[entry.Source], entry), unapproved || entry.Use == api.UseUnapproved
	}
	inv.printf("With the harness %s:\n", oneLine(config.Harness))
	for _, source := range sources {
		inv.printf("%s\n", oneLine(source))
		for _, entry := range bySource[source] {
			inv.printf("  %s %s: %s\n", entry.Kind, oneLine(entry.Name), uses[entry.Use])
			if more := strings.TrimSpace(entry.Detail + "\n" + entry.Note); more != "" {
				inv.printf("%s\n", indent(more, "      "))
			}
		}
	}
	if len(sources) == 0 {
		inv.printf("There is no configuration for agents here, such as an AGENTS.md.\n")
	}
	if inv.notes(config.Warnings...); unapproved {
		inv.note("`spinney trust` approves what the main checkout holds. An agent asks about the rest at its next turn.")
	}
}
