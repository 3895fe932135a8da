package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) definitionCommand() *cobra.Command {
	remove := inv.command("remove NAME", "Remove a saved definition, or put an edited reviewer back as it was", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			removed, err := c.RemoveDefinition(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.result(removed, func() { inv.printf("Removed %s\n", removed.Source) })
		})
	return parent("definition", "Keep kinds of subagent for reuse",
		inv.readDefinitionsCommand("list", "List the definitions for this folder", 0, inv.printDefinitions),
		inv.readDefinitionsCommand("show NAME", "Print a definition's prompt", 1, inv.printDefinition),
		inv.saveDefinitionCommand(), remove)
}

func (inv *invocation) readDefinitionsCommand(use, short string, arguments int, show func([]api.Definition, []string) error) *cobra.Command {
	var folders []string
	cmd := inv.command(use, short, cobra.ExactArgs(arguments), func(ctx context.Context, c *client.Client, args []string) error {
		workspace, err := addWorkspace(ctx, c, folders, false)
		if err != nil && !api.HasCode(err, api.CodeNotARepository) { // outside one, there are still the user's own
			return err
		}
		list, err := c.Definitions(ctx, "", workspace.ID)
		if err != nil {
			return err
		}
		inv.notes(list.Warnings...)
		return show(list.Definitions, args)
	})
	cmd.Flags().StringArrayVar(&folders, "workspace", []string{"."}, "a `folder` or .code-workspace file; repeat for several roots")
	return cmd
}

func (inv *invocation) printDefinitions(definitions []api.Definition, _ []string) error {
	return inv.result(definitions, func() {
		rows := [][]string{{"NAME", "FROM", "MAY", "DESCRIPTION"}}
		for _, d := range definitions {
			rows = append(rows, []string{d.Name, string(d.Scope), map[bool]string{true: "read", false: "change"}[d.ReadOnly], api.OneLine(d.Description, 80)})
		}
		inv.table(rows)
	})
}

func (inv *invocation) printDefinition(definitions []api.Definition, args []string) error {
	at := slices.IndexFunc(definitions, func(d api.Definition) bool { return strings.EqualFold(d.Name, args[0]) })
	if at < 0 {
		return api.Errorf(api.CodeNotFound, "There is no definition %q. `spinney definition list` shows them all.", args[0])
	}
	return inv.result(definitions[at], func() { inv.printf("%s\n", definitions[at].Prompt) })
}

func (inv *invocation) saveDefinitionCommand() *cobra.Command {
	var given api.SaveDefinition
	var from, project string
	var cmd *cobra.Command
	arguments := cobra.MatchAll(cobra.RangeArgs(1, 2), func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && from == "" && !given.Replace {
			return errors.New("give a PROMPT, or --from and a finished subagent's ID")
		}
		return nil
	})
	cmd = inv.command("save NAME [PROMPT]", "Save a prompt or a finished subagent as a definition", arguments,
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			request := api.SaveDefinition{Replace: given.Replace}
			if request.DefinitionSpec, err = startingSpec(ctx, c, args[0], from, given.Replace); err != nil {
				return err
			}
			if len(args) > 1 {
				if request.Prompt, err = inv.readText(args[1]); err != nil {
					return err
				}
			}
			request.Name, request.Description = args[0], cmp.Or(given.Description, request.Description)
			request.Harness, request.Model = cmp.Or(given.Harness, request.Harness), cmp.Or(given.Model, request.Model)
			if cmd.Flags().Changed("read-only") {
				request.ReadOnly = given.ReadOnly
			}
			if cmd.Flags().Changed("shared") {
				request.Shared = given.Shared
			}
			if project != "" {
				workspace, err := addWorkspace(ctx, c, []string{project}, false)
				if err != nil {
					return err
				}
				request.Workspace = workspace.ID
			}
			saved, err := c.SaveDefinition(ctx, request)
			if err != nil {
				return err
			}
			return inv.result(saved, func() { inv.printf("Saved %s\n", saved.Source) })
		})
	flags := cmd.Flags()
	flags.StringVar(&from, "from", "", "take what is not given from the subagent with this `ID`")
	flags.StringVar(&project, "workspace", "", "save it in .cursor/agents of this `folder` (default: in Spinney's home, for every workspace)")
	flags.StringVar(&given.Description, "description", "", "`text` on when to use it")
	flags.StringVar(&given.Harness, "harness", "", "the harness's `name` (default: the parent's)")
	flags.StringVar(&given.Model, "model", "", "the `name` of a model or a model alias (default: the parent's)")
	flags.BoolVar(&given.ReadOnly, "read-only", false, "it may change nothing")
	flags.BoolVar(&given.Shared, "shared", false, "it works in its parent's checkouts")
	flags.BoolVar(&given.Replace, "replace", false, "replace the one of this name, and keep what is not given")
	return cmd
}

// startingSpec is what a definition's flags are laid over. An edited reviewer must stay read-only without being told.
func startingSpec(ctx context.Context, c *client.Client, name, from string, replace bool) (api.DefinitionSpec, error) {
	if from != "" {
		return c.DraftDefinition(ctx, from)
	}
	list, err := c.Definitions(ctx, "", "")
	if at := slices.IndexFunc(list.Definitions, func(d api.Definition) bool { return strings.EqualFold(d.Name, name) }); at >= 0 && replace {
		return list.Definitions[at].DefinitionSpec, nil
	}
	return api.DefinitionSpec{}, err
}
