package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// landingLogBytes is how much is shown of the end of a failed check's output.
const landingLogBytes = 2 << 10

func (inv *invocation) landingCommands() []*cobra.Command {
	return []*cobra.Command{inv.landCommand(), inv.landingsCommand()}
}

func (inv *invocation) landCommand() *cobra.Command {
	var request api.Land
	var detach bool
	args := cobra.MatchAll(cobra.MinimumNArgs(1), func(*cobra.Command, []string) error {
		if !slices.Contains([]api.LandMethod{"", api.LandMerge, api.LandSquash, api.LandRebase}, request.Method) {
			return fmt.Errorf("--method is merge, squash or rebase, not %q", request.Method)
		}
		return nil
	})
	cmd := inv.command("land ID...", "Merge agents into their base branch in this order, each once the combined tree passes the checks", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			request.Agents = args
			list, err := c.Land(ctx, request)
			if err != nil {
				return err
			}
			var waitErr error
			for i, landing := range list.Landings {
				if !detach && waitErr == nil {
					list.Landings[i], waitErr = c.WaitForLanding(ctx, landing, list.Cursor, inv.landingProgress())
				}
				if !inv.json {
					inv.printLanding(ctx, c, list.Landings[i])
				}
			}
			if err := inv.result(list.Landings, func() {}); err != nil {
				return err
			}
			return outcomeOfLandings(list.Landings, waitErr)
		})
	cmd.Flags().StringVar((*string)(&request.Method), "method", "", "merge, squash or rebase; by default, the landMethod setting")
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "for the commit of one agent's squashed or uncommitted work; by default, its title")
	cmd.Flags().BoolVar(&request.SkipHooks, "no-verify", false, "run no commit hooks; the checks still run")
	cmd.Flags().BoolVar(&detach, "detach", false, "return as soon as they are in the queue")
	return cmd
}

// landingProgress notes each stage of a landing once.
func (inv *invocation) landingProgress() func(api.Landing) {
	var shown string
	return func(landing api.Landing) {
		if landing.State.Pending() && landing.Detail != shown {
			shown = landing.Detail
			inv.note("%s  %s", landing.Agent, oneLine(shown))
		}
	}
}

func outcomeOfLandings(landings []api.Landing, waitErr error) error {
	if errors.Is(waitErr, context.Canceled) {
		return exitError{exitFailed, "The queue carries on. Take an agent out of it with `spinney landings cancel ID`."}
	} else if waitErr != nil {
		return waitErr
	}
	some := func(is func(api.Landing) bool) bool { return slices.ContainsFunc(landings, is) }
	switch {
	case some(func(l api.Landing) bool { return l.State == api.LandingSentBack }):
		return exitError{status: exitRefused}
	case some(func(l api.Landing) bool { return l.Error != nil && exitStatusOf(l.Error.Code) == exitNeedsYou }):
		return exitError{status: exitNeedsYou}
	case some(func(l api.Landing) bool { return l.State == api.LandingRefused }):
		return exitError{status: exitRefused}
	case some(func(l api.Landing) bool { return l.State == api.LandingCancelled }):
		return exitError{status: exitFailed}
	}
	return nil
}

func (inv *invocation) printLanding(ctx context.Context, c *client.Client, landing api.Landing) {
	inv.printf("%s  %s: %s\n", landing.Agent, oneLine(landing.Title), oneLine(landing.Detail))
	for _, root := range landing.Roots {
		if root.To != "" && !landing.State.Pending() {
			inv.printf("  %s %.10s..%.10s in %s\n", oneLine(root.Branch), root.From, root.To, oneLine(root.Root))
		}
	}
	for _, check := range landing.Checks {
		inv.printf("  %s %s\n", oneLine(check.Name), check.Outcome())
		var log strings.Builder
		if check.Failed() && c.CheckOutput(ctx, landing.Agent, check.ID, landingLogBytes, &log) == nil && log.Len() > 0 { // an old log may be gone
			inv.note("%s", indent(log.String(), "  | "))
		}
	}
	if landing.Error != nil {
		inv.note("%s", indent(describeError(landing.Error), "  "))
	}
	for _, warning := range landing.Warnings {
		inv.note("  %s", warning)
	}
	switch {
	case landing.State == api.LandingSentBack:
		inv.note("  The agent has been told, and `spinney log %[1]s` shows what. Wait for it with `spinney wait %[1]s`, and land it again.", landing.Agent)
	case landing.State == api.LandingLanded && landing.Operation != nil:
		if len(landing.Checks) == 0 {
			inv.note("  The project has no checks, so none ran.")
		}
		inv.note("  Reverse this with `spinney undo %s`.", landing.Operation.ID)
	}
}

func (inv *invocation) landingsCommand() *cobra.Command {
	cmd := inv.command("landings", "List the landing queue, and the latest landings", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
		list, err := c.Landings(ctx)
		if err != nil {
			return err
		}
		return inv.result(list.Landings, func() {
			if len(list.Landings) == 0 {
				inv.note("No landings yet. Start one with `spinney land ID`.")
				return
			}
			rows := [][]string{{"ID", "AGENT", "STATE", "METHOD", "AGE", "TITLE", "DETAIL"}}
			for _, l := range list.Landings {
				rows = append(rows, []string{l.ID, l.Agent, strings.ReplaceAll(string(l.State), "_", " "), string(l.Method), age(l.CreatedAt), l.Title, l.Detail})
			}
			inv.table(rows)
		})
	})
	one := func(use, short string, call func(*client.Client, context.Context, string) (api.Landing, error)) *cobra.Command {
		return inv.command(use, short, cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
			landing, err := call(c, ctx, args[0])
			if err != nil {
				return err
			}
			return inv.result(landing, func() { inv.printLanding(ctx, c, landing) })
		})
	}
	cmd.AddCommand(
		one("show ID", "Show a landing, or an agent's latest", (*client.Client).Landing),
		one("cancel ID", "Take a landing, or an agent, out of the queue", (*client.Client).CancelLanding),
		one("dismiss ID", "Take the mark of a landing that has ended off its agent", (*client.Client).DismissLanding),
	)
	return cmd
}
