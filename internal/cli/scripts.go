package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) scriptCommands() []*cobra.Command {
	return []*cobra.Command{parent("script", "Start a project's run scripts in an agent's checkout",
		inv.command("list ID", "List an agent's run scripts, and how each is doing", cobra.ExactArgs(1), inv.listScripts),
		inv.startScriptCommand("start", "Start a run script, and print its page's address", false),
		inv.startScriptCommand("restart", "Stop a run script if it is running, and start it", true),
		inv.scriptCommand("stop", "End a run script and all that it started", inv.stopScript),
		inv.scriptLogCommand())}
}

// chosenScript is the script that a command line names.
type chosenScript struct {
	api.RunScript
	agentID string
	// cursor is from before the script was read.
	cursor int64
}

func (s chosenScript) ref() api.ScriptRef { return api.ScriptRef{Root: s.Root, Name: s.Name} }

func (inv *invocation) scriptCommand(name, short string, run func(context.Context, *client.Client, chosenScript) error) *cobra.Command {
	var ref api.ScriptRef
	cmd := inv.command(name+" ID [NAME]", short, cobra.RangeArgs(1, 2), func(ctx context.Context, c *client.Client, args []string) error {
		state, err := c.Agent(ctx, args[0])
		if err != nil {
			return err
		}
		if state.Agent.Discarded != nil {
			return api.Errorf(api.CodeRefused, "The agent was discarded, which ended its scripts. Bring it back with `spinney restore %s`.", state.Agent.ID)
		}
		if len(args) > 1 {
			ref.Name = args[1]
		}
		if ref.Root, err = scriptRoot(state.Agent, ref.Root); err != nil {
			return err
		}
		script, err := findScript(ctx, c, state.Agent.ID, ref)
		if err != nil {
			return err
		}
		return run(ctx, c, chosenScript{script, state.Agent.ID, state.Cursor})
	})
	cmd.Long = short + "\nWithout NAME, it is the first script that is running, or else the first."
	cmd.Flags().StringVar(&ref.Root, "root", "", "the root's `path`, if several have a script of that name")
	return cmd
}

// scriptRoot takes a root's folder in either checkout.
func scriptRoot(agent api.Agent, given string) (string, error) {
	if given == "" {
		return "", nil
	}
	path, err := filepath.Abs(given)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if i := slices.IndexFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Root == path || c.Path == path }); i >= 0 && err == nil {
		return agent.Checkouts[i].Root, nil
	}
	return "", api.Errorf(api.CodeInvalid, "%q is not one of the agent's roots. `spinney show %s` lists them.", given, agent.ID)
}

func findScript(ctx context.Context, c *client.Client, id string, ref api.ScriptRef) (api.RunScript, error) {
	list, err := c.Scripts(ctx, id)
	if err != nil {
		return api.RunScript{}, err
	}
	return list.Find(ref)
}

func (inv *invocation) listScripts(ctx context.Context, c *client.Client, args []string) error {
	list, err := c.Scripts(ctx, args[0])
	if err != nil {
		return err
	}
	inv.notes(list.Warnings...)
	return inv.result(list.Scripts, func() {
		if len(list.Scripts) == 0 {
			inv.note(`No run scripts. Add them under "run" in .spinney/project.json.`)
			return
		}
		rows := [][]string{{"ROOT", "NAME", "STATE", "COMMAND"}}
		for _, script := range list.Scripts {
			rows = append(rows, []string{filepath.Base(script.Root), script.Name, describeScript(script), api.Clip(script.Command, 200)})
		}
		inv.table(rows)
	})
}

func describeScript(script api.RunScript) string {
	switch run := script.Run; {
	case !script.Approved && !script.Running():
		return "not approved"
	case run == nil:
		return "not started"
	case run.State == api.RunServing:
		return "serving " + run.URL
	case run.State == api.RunExited:
		return fmt.Sprint("exited with code ", *run.ExitCode)
	case run.State == api.RunStopped:
		return "stopped"
	default:
		return fmt.Sprintf("%s, with no page on port %d", run.State, run.Port)
	}
}

func (inv *invocation) printScript(script api.RunScript) error {
	return inv.result(script, func() { inv.printf("%s: %s\n", oneLine(script.Name), describeScript(script)) })
}

func (inv *invocation) startScriptCommand(name, short string, restart bool) *cobra.Command {
	var approve, detach bool
	cmd := inv.scriptCommand(name, short, func(ctx context.Context, c *client.Client, chosen chosenScript) error {
		request := api.StartScript{ScriptRef: chosen.ref(), Restart: restart}
		if !chosen.Approved && (restart || !chosen.Running()) && (approve || inv.mayAsk()) {
			inv.note("%s", api.CommandList{Purpose: api.PurposeRun, Source: chosen.Source, Commands: []string{chosen.Command}}.Text())
			if !approve {
				approve, _ = inv.ask(ctx, "It runs the checkout's code with all your rights. Approve it?")
			}
			if approve {
				request.Approve = chosen.Digest
			}
		}
		started, err := c.StartScript(ctx, chosen.agentID, request)
		if err != nil {
			return err
		}
		inv.notes(started.Run.Warnings...)
		if chosen.RunScript = started; detach {
			return inv.printScript(started)
		}
		return inv.awaitScript(ctx, c, chosen)
	})
	cmd.Flags().BoolVar(&approve, "approve", false, "approve the command as it now reads, and print it")
	cmd.Flags().BoolVar(&detach, "detach", false, "do not wait for its page")
	return cmd
}

// awaitScript waits until a script is no longer starting, and fails if it has ended badly.
func (inv *invocation) awaitScript(ctx context.Context, c *client.Client, chosen chosenScript) error {
	script := chosen.RunScript
	if script.Run.State == api.RunStarting {
		for event, err := range c.Events(ctx, client.EventQuery{After: chosen.cursor, Agent: chosen.agentID, Follow: true}) {
			if err == nil && event.Kind == api.EventRunsUpdated {
				script, err = findScript(ctx, c, chosen.agentID, chosen.ref())
			}
			if err != nil {
				return err
			}
			if script.Run == nil || script.Run.State != api.RunStarting {
				break
			}
		}
	}
	if err := inv.printScript(script); err != nil {
		return err
	}
	switch run := script.Run; {
	case run == nil || run.State == api.RunStopped:
		return exitError{exitFailed, "The script was stopped."}
	case run.ExitCode != nil && *run.ExitCode != 0:
		return exitError{exitFailed, fmt.Sprintf("The script failed. `spinney script log %s %q` shows what it printed.", chosen.agentID, script.Name)}
	case run.OtherURL != "":
		inv.note("A program that the script did not start has %s. Unless that is its container, it is not this agent's page.", run.OtherURL)
	}
	return ctx.Err()
}

func (inv *invocation) stopScript(ctx context.Context, c *client.Client, chosen chosenScript) error {
	script, err := c.StopScript(ctx, chosen.agentID, chosen.ref())
	if err != nil {
		return err
	}
	return inv.printScript(script)
}
