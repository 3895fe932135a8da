package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) pauseCommand() *cobra.Command {
	var all bool
	cmd := inv.command("pause ID|--all", "End an agent's turn after its running tool calls, to continue later", idUnless(&all, "--all"),
		func(ctx context.Context, c *client.Client, args []string) error {
			if all {
				return inv.changeAll(ctx, c.PauseAll, "No agent is in a turn.")
			}
			state, err := c.Pause(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.printAgent(state.Agent)
		})
	cmd.Flags().BoolVar(&all, "all", false, "pause every agent that is in a turn")
	return cmd
}

func (inv *invocation) continueCommand() *cobra.Command {
	var all bool
	var later *api.ContinueLater
	arguments := cobra.MatchAll(idUnless(&all, "--all"), func(cmd *cobra.Command, _ []string) error {
		if others := cmd.Flags().NFlag() - 1; all && others > 0 && (others > 1 || !inv.json) {
			return errors.New("--all takes no other flag but --json")
		}
		return nil
	})
	cmd := inv.turnCommand("continue ID|--all", "Carry on after a paused, interrupted, failed or stopped turn, and wait", arguments,
		func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			if later != nil {
				return c.ContinueLater(ctx, args[0], *later)
			}
			return c.Continue(ctx, args[0])
		})
	one, every := cmd.RunE, inv.command("", "", nil, func(ctx context.Context, c *client.Client, _ []string) error {
		return inv.changeAll(ctx, c.ContinueAll, "No agent is paused or interrupted.")
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if all {
			return every(cmd, args)
		}
		return one(cmd, args)
	}
	cmd.Flags().BoolVar(&all, "all", false, "continue every agent that is paused or was interrupted, and do not wait")
	cmd.Flags().Func("at", "continue at this `time`: 15:30, 90m from now, or reset, when its provider's limit lifts", func(text string) error {
		at, err := parseWhen(text, time.Now())
		later = &api.ContinueLater{At: at}
		return err
	})
	return cmd
}

// parseWhen returns nil for the time that the daemon chooses.
func parseWhen(text string, now time.Time) (*time.Time, error) {
	if text == "reset" {
		return nil, nil
	}
	if wait, err := time.ParseDuration(text); err == nil && wait >= 0 {
		return new(now.Add(wait)), nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return &at, nil
	}
	clock, err := time.Parse("15:04", text)
	if err != nil {
		return nil, errors.New("give a time such as 15:30, a wait such as 90m, an RFC 3339 time, or reset")
	}
	at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if at.Before(now) {
		at = at.AddDate(0, 0, 1)
	}
	return &at, nil
}

func (inv *invocation) changeAll(ctx context.Context, change func(context.Context) (api.AgentsChanged, error), none string) error {
	changed, err := change(ctx)
	if err != nil {
		return err
	}
	err = inv.result(changed, func() {
		if len(changed.Agents) > 0 {
			inv.printAgents(changed.Agents)
		} else if len(changed.Refused) == 0 {
			inv.note("%s", none)
		}
	})
	for _, refusal := range changed.Refused {
		inv.note("%s (%s) was left as it is. %s", refusal.Agent, oneLine(refusal.Title), describeError(&refusal.Error))
	}
	if err == nil && len(changed.Refused) > 0 {
		return exitError{status: exitRefused}
	}
	return err
}

// adviseOnPause names the commands that carry a paused agent on.
func adviseOnPause(agent api.Agent) string {
	switch agent.Pause.Reason {
	case api.PauseBudget:
		if owner := agent.Pause.BudgetOf; owner != "" {
			return fmt.Sprintf("`spinney budget %s` shows and changes it. Then run `spinney continue %s`.", owner, owner)
		}
		return fmt.Sprintf("Carry on with `spinney continue %s%s`.", agent.ID, flagsToRaise(agent.Budget, agent.TreeUsage()))
	case api.PauseDailyBudget:
		return "`spinney budget --daily` shows and changes it. Then run `spinney continue --all`."
	case api.PauseUser:
		return fmt.Sprintf("Carry on with `spinney continue %s`.", agent.ID)
	default:
		return fmt.Sprintf("Try again with `spinney continue %s`. Add `--at reset` to wait, or --harness or --model to switch with the conversation.", agent.ID)
	}
}

// flagsToRaise names each part of a budget that is used up, or may be once what has no price is counted.
func flagsToRaise(b api.Budget, u api.Usage) (flags string) {
	if b.USD > 0 && (u.Dollars() >= b.USD || u.UnpricedTokens > 0 || u.UnpricedSeconds > 0) {
		flags += " --budget DOLLARS"
	}
	if b.Tokens > 0 && u.InputTokens+u.OutputTokens >= b.Tokens {
		flags += " --budget-tokens N"
	}
	if b.Turns > 0 && u.Turns >= b.Turns {
		flags += " --budget-turns N"
	}
	if b.Minutes > 0 && u.Seconds >= 60*b.Minutes {
		flags += " --budget-minutes N"
	}
	return flags
}
