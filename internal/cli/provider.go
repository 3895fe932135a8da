package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

const maxKeyInput = 64 << 10

func (inv *invocation) providerCommand() *cobra.Command {
	return parent("provider", "Give the built-in harness a key or a local model server",
		inv.command("list", "List the providers, and where each one's key is kept", cobra.NoArgs, inv.listProviders),
		inv.addProviderCommand(), inv.keyCommand(),
		inv.command("remove NAME", "Remove a provider from the settings, with its stored key", cobra.ExactArgs(1), inv.removeProvider))
}

// beforeKey is cobra.ExactArgs for a command that reads a key, which someone is bound to pass as one more.
func beforeKey(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > count {
			return errors.New("a key is never an argument, which other programs and the shell's history can see; pipe it in, or paste it when asked")
		}
		return cobra.ExactArgs(count)(cmd, args)
	}
}

func (inv *invocation) addProviderCommand() *cobra.Command {
	var format string
	var withKey bool
	cmd := inv.command("add NAME URL", "Add a model server, once it has listed its models", beforeKey(2),
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			added := api.AddProvider{Name: args[0], BaseURL: args[1], API: api.ProviderAPI(format)}
			if withKey {
				if added.Key, err = inv.readKey(ctx, added.Name); err != nil {
					return err
				}
			}
			return inv.printAnswered(c.AddProvider(ctx, added))
		})
	cmd.Example = "  spinney provider add ollama http://127.0.0.1:11434/v1"
	cmd.Flags().StringVar(&format, "api", "", "openai-chat (the default), openai-responses or anthropic")
	cmd.Flags().BoolVar(&withKey, "with-key", false, "read its key from stdin, or ask for it")
	return cmd
}

func (inv *invocation) keyCommand() *cobra.Command {
	var remove bool
	cmd := inv.command("key NAME", "Try a provider's key and store it; the key is read from stdin, or asked for", beforeKey(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			if remove {
				provider, err := c.RemoveKey(ctx, args[0])
				if err != nil {
					return err
				}
				return inv.result(provider, func() { inv.printProviders(provider) })
			}
			key, err := inv.readKey(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.printAnswered(c.SetKey(ctx, args[0], key))
		})
	cmd.Flags().BoolVar(&remove, "remove", false, "forget the stored key")
	return cmd
}

func (inv *invocation) readKey(ctx context.Context, name string) (string, error) {
	return inv.readSecret(ctx, "key", name)
}

// readSecret reads a key or a token, as the noun says, from stdin or without showing it.
func (inv *invocation) readSecret(ctx context.Context, noun, name string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(inv.stdin, maxKeyInput)) }
	if terminal := int(os.Stdin.Fd()); term.IsTerminal(terminal) {
		state, err := term.GetState(terminal)
		if err != nil || !inv.terminal {
			return "", api.Errorf(api.CodeInvalid, "There is no terminal to ask for the %s on. Pipe it in.", noun)
		}
		_, _ = io.WriteString(inv.stderr, plain(strings.ToUpper(noun[:1])+noun[1:]+" for "+name+" (not shown): "))
		read = func() ([]byte, error) { return term.ReadPassword(terminal) }
		defer inv.note("")
		defer func() { _ = term.Restore(terminal, state) }() // Ctrl-C would leave typing hidden
	}
	var key []byte
	done := make(chan error, 1)
	go func() { // if it is given up on, it ends with the process
		var err error
		key, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil && strings.TrimSpace(string(key)) == "" {
			err = api.Errorf(api.CodeInvalid, "No %s was given. Pipe it in, or run this on a terminal.", noun)
		}
		return string(key), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (inv *invocation) listProviders(ctx context.Context, c *client.Client, _ []string) error {
	return inv.printProviderList(c.Providers(ctx))
}

func (inv *invocation) removeProvider(ctx context.Context, c *client.Client, args []string) error {
	return inv.printProviderList(c.RemoveProvider(ctx, args[0]))
}

func (inv *invocation) printProviderList(list api.ProviderList, err error) error {
	if err != nil {
		return err
	}
	return inv.result(list.Providers, func() { inv.printProviders(list.Providers...) })
}

func (inv *invocation) printAnswered(answer api.ProviderModels, err error) error {
	if err != nil {
		return err
	}
	return inv.result(answer, func() {
		inv.printProviders(answer.Provider)
		inv.note("Try it with: spinney run --harness builtin --model %s PROMPT", cmp.Or(answer.Default, answer.Provider.Name+"/MODEL"))
	})
}

func (inv *invocation) printProviders(providers ...api.Provider) {
	rows := [][]string{{"PROVIDER", "API", "ADDRESS", "KEY"}}
	for _, p := range providers {
		rows = append(rows, []string{p.Name, string(p.API), p.BaseURL, describeKey(p)})
	}
	inv.table(rows)
}

func describeKey(p api.Provider) string {
	place := map[string]string{"environment": "$" + p.KeyEnv, "keyring": "the keyring", "file": "a private file"}[p.KeySource]
	switch {
	case place == "" && p.Ready:
		return "none needed"
	case place == "":
		return "missing"
	case p.KeyHint == "":
		return "in " + place
	default:
		return fmt.Sprintf("…%s, in %s", p.KeyHint, place)
	}
}
