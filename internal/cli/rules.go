package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) rulesCommand() *cobra.Command {
	return parent("rules", "List, add or remove the rules that answer agents' requests",
		inv.command("list", "List your rules", cobra.NoArgs, inv.listRules),
		inv.addRuleCommand(),
		inv.command("remove ID", "Remove a rule", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
			rule, err := c.RemoveRule(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.result(rule, func() { inv.printf("Removed: %s %s\n", rule.Effect, oneLine(rule.Pattern)) })
		}))
}

func (inv *invocation) addRuleCommand() *cobra.Command {
	var roots []string
	var everywhere bool
	cmd := inv.command("add allow|ask|deny PATTERN", "Add a rule, such as: allow 'Shell(npm test *)'", cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) error {
			wanted, place := api.AddRule{Effect: api.Effect(args[0]), Pattern: args[1]}, "every workspace"
			if !slices.Contains([]api.Effect{api.EffectAllow, api.EffectAsk, api.EffectDeny}, wanted.Effect) {
				return api.Errorf(api.CodeInvalid, "%q is not an effect. Give allow, ask or deny, and then the pattern.", args[0])
			}
			if !everywhere {
				workspace, err := addWorkspace(ctx, c, roots, false)
				if err != nil {
					return err
				}
				wanted.Workspace, place = workspace.ID, listRoots(workspace)
			}
			rule, err := c.AddRule(ctx, wanted)
			if err != nil {
				return err
			}
			return inv.result(rule, func() { inv.printf("Rule %s: %s %s in %s\n", rule.ID, rule.Effect, oneLine(rule.Pattern), place) })
		})
	cmd.Long = cmd.Short + "\nA pattern is Shell(COMMAND), Read(GLOB), Write(GLOB), WebFetch(HOST) or Mcp(SERVER:TOOL), with * for any text."
	cmd.Flags().StringArrayVar(&roots, "workspace", []string{"."}, "the workspace's `path`; repeat for several roots")
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "make it hold in every workspace")
	cmd.MarkFlagsMutuallyExclusive("workspace", "everywhere")
	return cmd
}

func (inv *invocation) listRules(ctx context.Context, c *client.Client, _ []string) error {
	list, err := c.Rules(ctx)
	if err != nil {
		return err
	}
	workspaces, err := c.Workspaces(ctx)
	if err != nil {
		return err
	}
	return inv.result(list.Rules, func() {
		if len(list.Rules) == 0 {
			inv.note("No rules yet. Add one with `spinney approve ID --always` or `spinney rules add`.")
			return
		}
		names := map[string]string{"": "all"}
		for _, workspace := range workspaces.Workspaces {
			names[workspace.ID] = workspace.Name
		}
		rows := [][]string{{"ID", "EFFECT", "WORKSPACE", "PATTERN"}}
		for _, rule := range list.Rules {
			rows = append(rows, []string{rule.ID, string(rule.Effect), cmp.Or(names[rule.Workspace], "removed"), rule.Pattern})
		}
		inv.table(rows)
	})
}
