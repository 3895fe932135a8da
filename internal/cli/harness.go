package cli

import (
	"context"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) harnessCommand() *cobra.Command {
	return parent("harness", "List harnesses and their models, or install or log in to one",
		inv.command("list", "List the harnesses, and who pays for each", cobra.NoArgs, inv.listHarnesses),
		inv.command("install NAME", "Install a harness into Spinney's home", cobra.ExactArgs(1), inv.installHarness),
		inv.command("login NAME", "Run a harness's own login in this terminal", cobra.ExactArgs(1), inv.logInHarness),
		inv.command("models NAME", "List a harness's models and modes", cobra.ExactArgs(1), inv.listModels))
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

func (inv *invocation) logInHarness(ctx context.Context, c *client.Client, args []string) error {
	harness, err := findHarness(ctx, c, args[0])
	switch {
	case err != nil:
		return err
	case harness.Builtin:
		return api.Errorf(api.CodeInvalid, "%s has no login. Give it a provider: see spinney provider --help.", harness.Label)
	case harness.Login == nil && (harness.Custom || harness.Scripted):
		return api.Errorf(api.CodeInvalid, "Spinney knows no login for %s. Use that program's own command, if it has one.", harness.Label)
	case harness.Login == nil:
		return api.Errorf(api.CodeHarnessMissing, "%s", strings.TrimSpace(harness.Detail+" "+harness.Fix+" "+harness.Command))
	}
	if harness.Login.Then != "" {
		inv.note("Type %s once %s has started, and quit it when you are done.", harness.Login.Then, harness.Label)
	}
	login := exec.Command(harness.Login.Args[0], harness.Login.Args[1:]...) //nolint:noctx // it shares the terminal, so Ctrl-C reaches it
	login.Stdin, login.Stdout, login.Stderr, login.Env = os.Stdin, os.Stdout, os.Stderr, os.Environ()
	login.Dir, _ = os.UserHomeDir() // in a repository it would run that one's hooks
	if inv.json {
		login.Stdout = os.Stderr
	}
	for name, value := range harness.Login.Env {
		login.Env = append(login.Env, name+"="+value)
	}
	if err := login.Run(); err != nil {
		return api.Errorf(api.CodeHarnessLogin, "The login for %s did not finish: %v. Try again.", harness.Label, err)
	}
	if harness, err = findHarness(ctx, c, harness.Name); err != nil {
		return err
	}
	return inv.result(harness, func() { inv.printHarnesses([]api.Harness{harness}) })
}

func findHarness(ctx context.Context, c *client.Client, name string) (api.Harness, error) {
	list, err := c.Harnesses(ctx)
	if err != nil {
		return api.Harness{}, err
	}
	var names []string
	for _, harness := range list.Harnesses {
		if harness.Name == name {
			return harness, nil
		}
		names = append(names, harness.Name)
	}
	return api.Harness{}, api.Errorf(api.CodeInvalid, "There is no harness named %q. Choose one of: %s.", name, strings.Join(names, ", "))
}

func (inv *invocation) listModels(ctx context.Context, c *client.Client, args []string) error {
	list, err := c.Models(ctx, args[0])
	if err != nil {
		return err
	}
	return inv.result(list, func() {
		defer inv.printModes(list.Modes)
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

func (inv *invocation) printModes(modes []api.Mode) {
	if len(modes) == 0 {
		return
	}
	rows := [][]string{{"MODE", "DESCRIPTION"}}
	for _, mode := range modes {
		rows = append(rows, []string{mode.ID, mode.Description})
	}
	inv.printf("\n")
	inv.table(rows)
}
