package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) installOnHost(ctx context.Context, c *client.Client, args []string) error {
	defer inv.attendHost(ctx, c, args[0])()
	harness, err := c.InstallOnHost(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	return inv.result(harness, func() {
		inv.printHarnesses([]api.Harness{harness})
		inv.note("`spinney host check %s --harness %s` says whether it lacks anything else.", args[0], args[1])
	})
}

// openOnHost runs a shell, or the login of the harness that follows the host's name.
func (inv *invocation) openOnHost(ctx context.Context, c *client.Client, args []string) error {
	if !inv.mayAsk() || !inv.stdoutIsTerminal {
		return api.Errorf(api.CodeInvalid, "This needs a terminal, and prints no JSON. From a script, send a key with `spinney host secret send`.")
	}
	name, request := args[0], api.OpenHostTerminal{Size: ownSize()}
	if len(args) > 1 {
		request.Login = args[1]
	}
	stop := inv.attendHost(ctx, c, name)
	opened, err := c.OpenHostTerminal(ctx, name, request)
	if stop(); err != nil {
		return err
	}
	defer func() { _, _ = c.CloseHostTerminal(context.WithoutCancel(ctx), name, opened.ID) }() // or else the next one closes it
	viewer, err := c.AttachHostTerminal(ctx, name, opened.ID)
	if err != nil {
		return err
	}
	ended, err := inv.view(ctx, viewer)
	switch {
	case errors.Is(err, errDetached) || errors.Is(err, io.EOF):
		return exitError{exitFailed, "The terminal was closed."}
	case err != nil || request.Login == "":
		return err
	case ended.Exit == nil || ended.Exit.Code != 0:
		return api.Errorf(api.CodeHarnessLogin, "The login on %s did not finish. Try again.", name)
	}
	check, err := inv.checkHost(ctx, c, name, api.CheckHost{Harness: request.Login})
	if inv.printCheck(check); err == nil && !check.OK {
		return exitError{exitFailed, inv.verdict(check)}
	}
	return err
}

func (inv *invocation) hostSecretCommand() *cobra.Command {
	var paste bool
	send := inv.command("send NAME VARIABLE", "Approve a key or a forge token for a host, and send it", beforeKey(2),
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			given := api.SendHostSecret{Name: args[1]}
			if !paste {
				stop := inv.answerSSH(ctx, c)
				sent, err := c.SendHostSecret(ctx, args[0], given)
				if stop(); !api.HasCode(err, api.CodeNotFound) || !inv.mayAsk() { // if this machine has no value, ask for one
					return inv.printHostSecrets(sent, err)
				}
			}
			if given.Value, err = inv.readKey(ctx, given.Name+" on "+args[0]); err != nil {
				return err
			}
			defer inv.answerSSH(ctx, c)()
			return inv.printHostSecrets(c.SendHostSecret(ctx, args[0], given))
		})
	send.Long = "Approve a key or a forge token for a host, and send it. Every agent there can then read it, as the variable of that name. " +
		"Its value is this machine's: a provider's stored key, the daemon's environment, or a harness's settings. " +
		"A forge's token for Spinney's own use, which no agent gets, is sent with `spinney forge send`."
	send.Flags().BoolVar(&paste, "paste", false, "read a value for this host alone from stdin, or ask for it")
	return parent("secret", "Send a host a key or a forge token, or withdraw one",
		inv.command("list NAME", "List the secrets that a host is sent, and others that it could be", cobra.ExactArgs(1),
			func(ctx context.Context, c *client.Client, args []string) error {
				return inv.printHostSecrets(c.HostSecrets(ctx, args[0]))
			}),
		send,
		inv.command("withdraw NAME VARIABLE", "Have a host forget a secret", cobra.ExactArgs(2),
			func(ctx context.Context, c *client.Client, args []string) error {
				defer inv.answerSSH(ctx, c)()
				return inv.printHostSecrets(c.WithdrawHostSecret(ctx, args[0], args[1]))
			}))
}

func (inv *invocation) printHostSecrets(list api.HostSecrets, err error) error {
	if err != nil {
		return err
	}
	err = inv.result(list, func() {
		rows := [][]string{{"SECRET", "SENT", "VALUE"}}
		for _, s := range list.Secrets {
			value := cmp.Or(s.Source, "None on this machine")
			if s.Hint != "" {
				value += ", ending in " + s.Hint
			}
			rows = append(rows, []string{s.Name, map[bool]string{true: "yes", false: "no"}[s.Sent], value})
		}
		if len(list.Secrets) == 0 {
			inv.note("It is sent no secret, and no key or token was found on this machine.")
			return
		}
		inv.table(rows)
	})
	if err == nil && list.Undelivered != nil {
		return exitError{exitFailed, "The change is saved, and the host hears of it when it is next reached. " + describeError(list.Undelivered)}
	}
	return err
}

func (inv *invocation) hostServerCommand() *cobra.Command {
	var server api.SaveHostServer
	var variables, headers []string
	var add *cobra.Command
	add = inv.command("add NAME SERVER (--url URL | -- COMMAND...)", "Set an MCP server for the agents on a host", beforeDash(2, 2),
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			own, command := splitAtDash(add, args)
			server.Name, server.Command = own[1], command
			if server.Env, err = readPairs(variables, "=", "Write each --env as NAME=value."); err != nil {
				return err
			}
			if server.Headers, err = readPairs(headers, ":", "Write each --header as Name: value."); err != nil {
				return err
			}
			return inv.printHost(c.SaveHostServer(ctx, own[0], server))
		})
	add.Example = "  spinney host mcp add box docs -- npx -y docs-server\n  spinney host mcp add box tracker --url https://mcp.example.org --header 'Authorization: Bearer ${TRACKER_TOKEN}'"
	add.Flags().StringVar(&server.URL, "url", "", "the server's address, as the host reaches it")
	add.Flags().StringArrayVar(&variables, "env", nil, "a `NAME=value` for its command; ${SECRET} stands for a secret that the host is sent")
	add.Flags().StringArrayVar(&headers, "header", nil, "a `header` for its address, as Name: value")
	return parent("mcp", "Set or remove a host's MCP servers", add,
		inv.command("remove NAME SERVER", "Take an MCP server from the agents on a host", cobra.ExactArgs(2),
			func(ctx context.Context, c *client.Client, args []string) error {
				return inv.printHost(c.RemoveHostServer(ctx, args[0], args[1]))
			}))
}

// readPairs never repeats a text, which may be a key.
func readPairs(texts []string, separator, advice string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, text := range texts {
		name, value, split := strings.Cut(text, separator)
		if name = strings.TrimSpace(name); !split || name == "" {
			return nil, api.Errorf(api.CodeInvalid, "%s", advice)
		}
		pairs[name] = strings.TrimSpace(value)
	}
	return pairs, nil
}
