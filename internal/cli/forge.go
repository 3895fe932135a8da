package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) forgeCommand() *cobra.Command {
	return parent("forge", "Sign in to GitHub, Gitea or Forgejo, for pull requests",
		inv.command("list", "List the forges, and where each one's token is kept", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
			return inv.printForgeList(c.Forges(ctx))
		}),
		inv.addForgeCommand(),
		inv.command("check [URL]", "Ask a forge, or each that has a token, whose that is", cobra.MaximumNArgs(1), inv.checkForges),
		inv.command("send HOST URL", "Send a forge's token to a host's daemon, for autopilot and pull requests that open by themselves", beforeKey(2), inv.sendForgeToken),
		inv.command("remove URL", "Remove a forge from the settings, with its stored token here and on every host", cobra.ExactArgs(1),
			func(ctx context.Context, c *client.Client, args []string) error {
				return inv.printForgeList(c.RemoveForge(ctx, args[0]))
			}))
}

func (inv *invocation) addForgeCommand() *cobra.Command {
	var request api.SaveForge
	var kind string
	var noToken bool
	cmd := inv.command("add URL", "Add a forge, or give it a new token; the token is read from stdin, or asked for", beforeKey(1),
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			request.URL, request.Kind = args[0], api.ForgeKind(strings.Replace(kind, "forgejo", string(api.ForgeGitea), 1))
			if !slices.Contains([]api.ForgeKind{"", api.ForgeGitHub, api.ForgeGitea}, request.Kind) {
				return api.Errorf(api.CodeInvalid, "--kind is github, gitea or forgejo.")
			}
			if !noToken && request.TokenEnv == "" {
				if request.Token, err = inv.readSecret(ctx, "token", request.URL); err != nil {
					return err
				}
			}
			saved, err := c.SaveForge(ctx, request)
			if err != nil {
				return err
			}
			return inv.result(saved, func() {
				if inv.printForges(saved); saved.Token == "" && saved.TokenEnv != "" {
					inv.note("The daemon has no %s. Set it in your shell's profile, and run `spinney daemon stop`.", saved.TokenEnv)
				}
			})
		})
	cmd.Example = "  spinney forge add github.com\n  pass show git/token | spinney forge add https://git.example.com\n  spinney forge add https://git.example.com --token-env GITEA_TOKEN"
	cmd.Flags().StringVar(&kind, "kind", "", "github, gitea or forgejo; by default, the forge is asked")
	cmd.Flags().StringVar(&request.TokenEnv, "token-env", "", "read the token from this variable of the daemon's, and store none")
	cmd.Flags().BoolVar(&noToken, "no-token", false, "ask for no token: gh has one, or what is public will do")
	cmd.Flags().StringVar(&request.SSHHost, "ssh-host", "", "the machine that its ssh addresses name, if that is not its web host")
	return cmd
}

func (inv *invocation) checkForges(ctx context.Context, c *client.Client, addresses []string) error {
	named := len(addresses) > 0
	if !named {
		list, err := c.Forges(ctx)
		if err != nil {
			return err
		}
		for _, f := range list.Forges {
			if f.Token != "" || f.Saved {
				addresses = append(addresses, f.URL)
			}
		}
	}
	checked := []api.Forge{}
	var failures []string
	for _, address := range addresses {
		f, err := c.CheckForge(ctx, address)
		if err != nil {
			return err
		}
		if checked = append(checked, f); f.Error != nil {
			failures = append(failures, describeError(f.Error))
		}
	}
	if len(checked) == 0 {
		failures = []string{"No forge has a token. Give one with `spinney forge add URL`."}
	}
	var answer any = checked
	if named {
		answer = checked[0]
	}
	if err := inv.result(answer, func() { inv.printForges(checked...) }); err != nil || len(failures) == 0 {
		return err
	}
	return exitError{exitFailed, strings.Join(failures, "\n")}
}

func (inv *invocation) sendForgeToken(ctx context.Context, c *client.Client, args []string) error {
	f, err := c.CheckForge(ctx, args[1])
	if err != nil {
		return err
	}
	// The host may reach a forge that this machine cannot.
	if f.Error != nil && (f.Token == "" || f.Error.Code == api.CodeForgeLogin) {
		return f.Error
	}
	defer inv.answerSSH(ctx, c)()
	return inv.printHostSecrets(c.SendHostSecret(ctx, args[0], api.SendHostSecret{Name: f.Secret}))
}

func (inv *invocation) printForgeList(list api.ForgeList, err error) error {
	if err != nil {
		return err
	}
	return inv.result(list.Forges, func() { inv.printForges(list.Forges...) })
}

func (inv *invocation) printForges(forges ...api.Forge) {
	rows := [][]string{{"FORGE", "KIND", "TOKEN", "USER"}}
	for _, f := range forges {
		place := map[string]string{"environment": "in $" + f.TokenEnv, "gh": "from gh", "keyring": "in the keyring", "file": "in a private file"}[f.Token]
		user := f.User
		if f.Error != nil && f.Token != "" {
			user = "failed its check"
		}
		rows = append(rows, []string{f.URL, string(f.Kind), cmp.Or(place, "none"), cmp.Or(user, "-")})
	}
	if len(forges) > 0 {
		inv.table(rows)
	}
}
