package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// shownFailureBytes is how much of a failed check's output follows the table.
const shownFailureBytes = 4 << 10

type checkOptions struct {
	reuse, detach, approve, suggested bool
	list, log, stop, fix              bool
}

func (inv *invocation) checkCommands() []*cobra.Command {
	var opts checkOptions
	cmd := inv.command("check ID [NAME...]", "Run the project's checks on an agent's files", cobra.MinimumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			state, err := c.Agent(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.check(ctx, c, state.Agent, args[1:], opts)
		})
	cmd.Long = "Run the project's approved checks on an agent's present files, or those that are named, and wait for them.\n" +
		"It exits 0 if all passed, 1 if any did not, 2 if there are none, and 4 if they need your approval."
	flags := cmd.Flags()
	flags.BoolVar(&opts.reuse, "reuse", false, "do not run a check that has a result for these very files")
	flags.BoolVar(&opts.detach, "detach", false, "return as soon as they are queued")
	flags.BoolVar(&opts.approve, "approve", false, "first approve the checks that the main checkout now holds, and print them")
	flags.BoolVar(&opts.suggested, "use-suggested", false, "first save the suggested checks, where there are none")
	flags.BoolVar(&opts.list, "list", false, "show the latest results, and run nothing")
	flags.BoolVar(&opts.log, "log", false, "print the checks' latest output, and run nothing")
	flags.BoolVar(&opts.stop, "stop", false, "end the checks that are queued or running")
	flags.BoolVar(&opts.fix, "fix", false, "send the agent the output of its failing checks; wait for it with spinney wait")
	cmd.MarkFlagsMutuallyExclusive("list", "log", "stop", "fix", "reuse")
	cmd.MarkFlagsMutuallyExclusive("list", "log", "stop", "fix", "detach")
	return []*cobra.Command{cmd}
}

func (inv *invocation) check(ctx context.Context, c *client.Client, agent api.Agent, names []string, opts checkOptions) (err error) {
	if len(names) > 0 && (opts.stop || opts.fix) {
		return api.Errorf(api.CodeInvalid, "--stop and --fix are for all of an agent's checks. Leave out the names.")
	}
	if err := inv.defineChecks(ctx, c, agent.Workspace, opts); err != nil {
		return err
	}
	var found api.AgentChecks
	switch {
	case opts.fix:
		state, err := c.FixChecks(ctx, agent.ID)
		if err != nil {
			return err
		}
		return inv.result(state.Agent, func() { inv.printf("Sent the failing output to %s.\n", agent.ID) })
	case opts.stop:
		found, err = c.StopChecks(ctx, agent.ID)
	case opts.list || opts.log:
		found, err = c.Checks(ctx, agent.ID)
	default:
		found, err = c.RunChecks(ctx, agent.ID, api.RunChecks{Names: names, Again: !opts.reuse, Wait: !opts.detach})
	}
	if err != nil {
		return err
	}
	if len(names) > 0 {
		found.Checks = slices.DeleteFunc(found.Checks, func(check api.Check) bool { return !slices.Contains(names, check.Name) })
		found.Verdict = api.VerdictOf(found.Checks)
	}
	if opts.log {
		return inv.printCheckLogs(ctx, c, agent.ID, found.Checks)
	}
	inv.noteDefinitions(agent.ID, found)
	if err := inv.result(found, func() { inv.printChecks(found) }); err != nil || opts.list || opts.stop {
		return err
	}
	for _, check := range found.Checks {
		var output strings.Builder
		if check.Failed() && !inv.json && c.CheckOutput(ctx, agent.ID, check.ID, shownFailureBytes, &output) == nil && output.Len() > 0 {
			inv.printf("\n%s:\n%s\n", oneLine(check.Name), indent(plain(strings.TrimRight(output.String(), "\n")), "  "))
		}
	}
	return outcomeOfChecks(agent.ID, found)
}

// defineChecks approves or saves checks, as the flags or the user at the terminal say.
func (inv *invocation) defineChecks(ctx context.Context, c *client.Client, workspace string, opts checkOptions) error {
	mayAsk := inv.mayAsk() && !opts.list && !opts.log && !opts.stop && !opts.fix
	if !opts.approve && !opts.suggested && !mayAsk {
		return nil
	}
	defined, err := c.WorkspaceChecks(ctx, workspace)
	for _, project := range defined.Projects {
		switch {
		case err != nil:
		case project.Proposed != nil && (opts.approve || mayAsk):
			inv.noteProposal(project)
			approve := opts.approve
			if !approve {
				approve, _ = inv.ask(ctx, "Approve this?")
			}
			if approve {
				_, err = c.ApproveChecks(ctx, workspace, api.ApproveChecks{Root: project.Proposed.Root, Digest: project.Proposed.Digest})
			}
		case len(project.Suggested) > 0 && opts.suggested:
			_, err = c.SaveChecks(ctx, workspace, api.SaveChecks{Root: project.Root, Checks: project.Suggested})
		}
	}
	return err
}

func (inv *invocation) noteProposal(project api.ProjectChecks) {
	if proposed := project.Proposed; proposed != nil && len(proposed.Checks) > 0 {
		inv.note("%s", api.ListChecks(proposed.Source, proposed.Checks).Text())
	} else if proposed != nil {
		inv.note("%s no longer has any checks.", proposed.Source)
	}
}

func (inv *invocation) noteDefinitions(id string, found api.AgentChecks) {
	for _, project := range found.Projects {
		inv.notes(project.Warnings...)
		if project.Proposed != nil && len(project.Approved) > 0 {
			inv.note("The checks in %s have changed. Those that you approved are used until you run `spinney check %s --approve`.", project.Proposed.Source, id)
		}
		if len(project.Suggested) > 0 {
			inv.note("%s has no checks. `spinney check %s --use-suggested` saves these:", project.Root, id)
			for _, suggested := range project.Suggested {
				inv.note("  %s: %s", suggested.Name, suggested.Command)
			}
		}
	}
	if found.Sandbox.Missing && len(found.Checks) > 0 {
		inv.note("Checks run with all your rights. %s", found.Sandbox.Detail)
	}
}

func (inv *invocation) printChecks(found api.AgentChecks) {
	if len(found.Checks) == 0 {
		inv.printf("No checks have been run.\n")
		return
	}
	rows := [][]string{{"ROOT", "NAME", "RESULT", "TIME", "COMMAND"}}
	for _, check := range found.Checks {
		outcome, took := check.Outcome(), ""
		if check.Stale {
			outcome += ", on earlier files"
		}
		if check.StartedAt != nil && !check.State.Pending() {
			took = (time.Duration(check.DurationMS) * time.Millisecond).Round(100 * time.Millisecond).String()
		}
		rows = append(rows, []string{filepath.Base(check.Root), check.Name, outcome, took, api.Clip(check.Command, 200)})
	}
	inv.table(rows)
	for _, check := range found.Checks {
		if check.Note != "" {
			inv.note("%s: %s", check.Name, check.Note)
		}
	}
}

func (inv *invocation) printCheckLogs(ctx context.Context, c *client.Client, id string, checks []api.Check) error {
	type logged struct {
		api.Check
		Output string `json:"output"`
	}
	var logs []logged
	for _, check := range checks {
		if check.StartedAt == nil {
			continue
		}
		var output strings.Builder
		if err := c.CheckOutput(ctx, id, check.ID, 0, &output); err != nil {
			return err
		}
		logs = append(logs, logged{check, output.String()})
	}
	if len(logs) == 0 {
		return api.Errorf(api.CodeNotFound, "No such check has been run on the agent's files. `spinney check %s` runs them.", id)
	}
	return inv.result(logs, func() {
		for _, log := range logs {
			if len(logs) > 1 {
				inv.printf("== %s in %s: %s\n", oneLine(log.Name), oneLine(filepath.Base(log.Root)), log.Outcome())
			}
			inv.printf("%s", plain(log.Output))
		}
	})
}

func outcomeOfChecks(id string, found api.AgentChecks) error {
	switch found.Verdict {
	case api.VerdictNone:
		return exitError{exitUsage, `The project has no checks. Add them to .spinney/project.json in the main checkout, such as {"checks": {"test": "npm test"}}.`}
	case api.VerdictUnapproved:
		return exitError{exitNeedsYou, fmt.Sprintf("Checks that are not approved were not run. Read them, then run `spinney check %s --approve`.", id)}
	case api.VerdictFailed:
		return exitError{exitFailed, fmt.Sprintf("The checks did not pass. `spinney check %s --log` prints all their output, and --fix sends it to the agent.", id)}
	case api.VerdictStopped:
		return exitError{exitFailed, "The checks were stopped."}
	case api.VerdictStale:
		return exitError{exitFailed, "The files kept changing while the checks ran. Run them again once they are still."}
	default:
		return nil
	}
}
