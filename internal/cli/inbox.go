package cli

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// morningHour is when a snooze ends that names only a day.
const morningHour = 9

func (inv *invocation) inboxCommands() []*cobra.Command {
	change := func(use, short string, update api.UpdateAgent) *cobra.Command {
		return inv.agentCommand(use, short, 1, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			return c.UpdateAgent(ctx, args[0], update)
		})
	}
	return []*cobra.Command{
		change("pin ID", "Keep an agent at the top of the sidebar", api.UpdateAgent{Pinned: new(true)}),
		change("unpin ID", "Let a pinned agent go back to its group", api.UpdateAgent{Pinned: new(false)}),
		inv.snoozeCommand(),
		change("unsnooze ID", "Bring a snoozed agent back now", api.UpdateAgent{SnoozedUntil: new(time.Unix(0, 0).UTC())}),
	}
}

func (inv *invocation) snoozeCommand() *cobra.Command {
	cmd := inv.command("snooze ID [WHEN]", "Put an agent out of sight until a time, by default for an hour", cobra.RangeArgs(1, 2),
		func(ctx context.Context, c *client.Client, args []string) error {
			until, err := parseWakeTime(append(args, "1h")[1], time.Now())
			if err != nil {
				return err
			}
			state, err := c.UpdateAgent(ctx, args[0], api.UpdateAgent{SnoozedUntil: &until})
			if err != nil {
				return err
			}
			return inv.printAgent(state.Agent)
		})
	cmd.Long = cmd.Short + ".\n\nWHEN is " + wakeTimeForms + ".\nThe agent carries on, and comes back unread. It comes back sooner if it newly needs you, or you send it a message."
	return cmd
}

const wakeTimeForms = "a wait such as 90m or 2d, a time such as 15:30, tomorrow, a date such as 2030-01-31, or an RFC 3339 time"

func parseWakeTime(text string, now time.Time) (time.Time, error) {
	at, known := readWakeTime(text, now)
	if !known {
		return at, api.Errorf(api.CodeInvalid, "%q is not a time. Give %s.", text, wakeTimeForms)
	}
	if !at.After(now) {
		return at, api.Errorf(api.CodeInvalid, "%q has passed. Give a later time, or run `spinney unsnooze ID`.", text)
	}
	return at, nil
}

func readWakeTime(text string, now time.Time) (at time.Time, known bool) {
	morningOf := func(day time.Time) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), morningHour, 0, 0, 0, now.Location())
	}
	if text == "tomorrow" {
		return morningOf(now.AddDate(0, 0, 1)), true
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return morningOf(day), true
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.Atoi(number)
		return now.AddDate(0, 0, days), err == nil && days <= math.MaxInt16
	}
	if at, err := parseWhen(text, now); err == nil && at != nil {
		return *at, true
	}
	return at, false
}
