package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) harnessCommand() *cobra.Command {
	return parent("harness", "List harnesses and their models, or install one",
		inv.command("list", "List the harnesses, and who pays for each", cobra.NoArgs, inv.listHarnesses),
		inv.command("install NAME", "Install a harness's adapter into Spinney's home", cobra.ExactArgs(1), inv.installHarness),
		inv.command("models NAME", "List a harness's models", cobra.ExactArgs(1), inv.listModels))
}

func (inv *invocation) listHarnesses(ctx context.Context, c *client.Client, _ []string) error {
	list, err := c.Harnesses(ctx)
	if err != nil {
		return err
	}
	return inv.result(list.Harnesses, func() { inv.printHarnesses(list.Harnesses) })
}

func (inv *invocation) installHarness(ctx context.Context, c *client.Client, args []string) error {
	// Any list gives a cursor from before the install's first event.
	before, err := c.Workspaces(ctx)
	if err != nil {
		return err
	}
	harness, err := c.InstallHarness(ctx, args[0])
	if err != nil {
		return err
	}
	if harness.State == api.HarnessInstalling {
		if harness, err = inv.followInstall(ctx, c, harness.Name, before.Cursor); err != nil {
			return err
		}
	}
	if harness.Error != nil {
		return harness.Error
	}
	return inv.result(harness, func() { inv.printHarnesses([]api.Harness{harness}) })
}

func (inv *invocation) followInstall(ctx context.Context, c *client.Client, name string, after int64) (api.Harness, error) {
	for event, err := range c.Events(ctx, client.EventQuery{After: after, Follow: true}) {
		switch {
		case err != nil:
			return api.Harness{}, err
		case event.Harness == nil || event.Harness.Name != name:
		case event.Harness.State != api.HarnessInstalling:
			return *event.Harness, nil
		default:
			inv.note("%s", event.Harness.Detail)
		}
	}
	return api.Harness{}, ctx.Err()
}

func (inv *invocation) listModels(ctx context.Context, c *client.Client, args []string) error {
	list, err := c.Models(ctx, args[0])
	if err != nil {
		return err
	}
	return inv.result(list, func() {
		if len(list.Models) == 0 {
			inv.note("This harness offers no choice of model.")
			return
		}
		rows := [][]string{{"MODEL", "NAME", "DESCRIPTION"}}
		for _, model := range list.Models {
			if model.ID == list.Default {
				model.Name += " (default)"
			}
			rows = append(rows, []string{model.ID, model.Name, model.Description})
		}
		inv.table(rows)
	})
}
