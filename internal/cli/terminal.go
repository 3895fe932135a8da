package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) terminalCommands() []*cobra.Command {
	var fresh bool
	var root string
	cmd := inv.command("terminal ID", "Attach to an agent's terminal, or to a shell in its checkout", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			if !inv.json && (!isTerminal(os.Stdin) || !inv.stdoutIsTerminal) {
				return api.Errorf(api.CodeInvalid, "Attaching needs a terminal. To read its output from a script, run `spinney terminal log %s`.", args[0])
			}
			chosen, err := chooseTerminal(ctx, c, args[0], root, fresh)
			if err != nil {
				return err
			}
			if inv.json {
				return inv.result(chosen, nil)
			}
			if err := awaitProgram(ctx, c, chosen); err != nil {
				return err
			}
			return inv.attach(ctx, c, chosen)
		})
	cmd.Long = "Attach to a terminal. ID is a terminal's, or an agent's: that takes a terminal agent's own, or else the agent's latest shell, " +
		"which is started if there is none. Ctrl+] detaches and leaves it running. With --json, it is printed and not attached."
	cmd.Flags().BoolVar(&fresh, "new", false, "start another shell")
	cmd.Flags().StringVar(&root, "root", "", "use a shell in the checkout of this `folder`")
	cmd.AddCommand(
		inv.command("list [AGENT]", "List terminals", cobra.MaximumNArgs(1), inv.listTerminals),
		inv.terminalLogCommand(),
		inv.command("close TERMINAL", "Close a shell's terminal, and end all that runs in it", cobra.ExactArgs(1),
			func(ctx context.Context, c *client.Client, args []string) error {
				closed, err := c.CloseTerminal(ctx, args[0])
				if err != nil {
					return err
				}
				return inv.result(closed, func() { inv.printf("Closed terminal %s.\n", closed.ID) })
			}))
	return []*cobra.Command{cmd}
}

func chooseTerminal(ctx context.Context, c *client.Client, id, root string, fresh bool) (chosen api.Terminal, err error) {
	if root != "" {
		if root, err = filepath.Abs(root); err != nil {
			return chosen, err
		}
		resolved, _ := filepath.EvalSymlinks(root) // the daemon refuses one that is missing
		root = cmp.Or(resolved, root)
	} else if !fresh {
		if chosen, err = c.Terminal(ctx, id); !api.HasCode(err, api.CodeNotFound) {
			return chosen, err
		}
	}
	list, err := c.Terminals(ctx, id)
	if api.HasCode(err, api.CodeNotFound) {
		return chosen, api.Errorf(api.CodeNotFound, "There is no agent or terminal %q. `spinney list` and `spinney terminal list` show them.", id)
	}
	for _, t := range list.Terminals {
		if !fresh && t.Purpose == api.TerminalShell && t.Running && (root == "" || root == t.Root) {
			chosen = t
		}
	}
	if err != nil || chosen.ID != "" {
		return chosen, err
	}
	return c.OpenTerminal(ctx, id, api.OpenTerminal{Root: root, Size: ownSize()})
}

// awaitProgram waits while a terminal agent's turn has yet to start its program, which would pass for one that has ended.
func awaitProgram(ctx context.Context, c *client.Client, chosen api.Terminal) error {
	if chosen.Purpose != api.TerminalAgent {
		return nil
	}
	for {
		state, err := c.Agent(ctx, chosen.AgentID)
		if err != nil || !state.Agent.InTurn() || state.Agent.Status == api.StatusNeedsYou {
			return err
		}
		if chosen, err = c.Terminal(ctx, chosen.ID); err != nil || chosen.Running {
			return err
		}
		for _, err = range c.Events(ctx, client.EventQuery{After: state.Cursor, Agent: chosen.AgentID, Follow: true}) {
			break // any news is worth another look
		}
		if err != nil {
			return err
		}
	}
}

func (inv *invocation) listTerminals(ctx context.Context, c *client.Client, args []string) error {
	list, err := c.Terminals(ctx, cmp.Or(args...))
	if err != nil {
		return err
	}
	return inv.result(list.Terminals, func() {
		if len(list.Terminals) == 0 {
			inv.note("No terminal is open.")
			return
		}
		rows := [][]string{{"TERMINAL", "AGENT", "PURPOSE", "TITLE", "STATE", "FOLDER"}}
		for _, t := range list.Terminals {
			rows = append(rows, []string{t.ID, t.AgentID, string(t.Purpose), t.Title, terminalState(t), t.Path})
		}
		inv.table(rows)
	})
}

func terminalState(t api.Terminal) string {
	switch {
	case t.Busy != "":
		return "running " + t.Busy
	case t.Running:
		return "running"
	case t.Exit == nil || t.Exit.Reason != "":
		return "ended"
	}
	return fmt.Sprintf("exited with code %d", t.Exit.Code)
}

func (inv *invocation) terminalLogCommand() *cobra.Command {
	var follow bool
	cmd := inv.command("log TERMINAL", "Print a terminal's output as plain text", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			chosen, err := c.Terminal(ctx, args[0])
			if err == nil && follow {
				err = awaitProgram(ctx, c, chosen)
			}
			if err != nil {
				return err
			}
			return inv.printTerminal(ctx, c, chosen.ID, follow)
		})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until its program ends")
	return cmd
}

func awaitsInTerminal(agent api.Agent) bool {
	return agent.Terminal && agent.Status == api.StatusNeedsYou && agent.Pause == nil && !heldBySetup(agent)
}
