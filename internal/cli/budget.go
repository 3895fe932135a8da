package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

// budgetFlags holds the parts of a budget that were given.
type budgetFlags struct{ usd, tokens, turns, minutes *float64 }

func (b *budgetFlags) add(flags *pflag.FlagSet, usd, prefix string) {
	amount := func(name, usage string, whole bool, to **float64) {
		flags.Func(name, usage+"; 0 is no limit", func(text string) error {
			n, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
			if *to = &n; err != nil || !(n >= 0 && n < 1e15) || (whole && n != math.Trunc(n)) {
				return errors.New(map[bool]string{false: "give a number, 0 or more", true: "give a whole number, 0 or more"}[whole])
			}
			return nil
		})
	}
	amount(usd, "pause at this many `dollars`", false, &b.usd)
	amount(prefix+"tokens", "pause at this many `tokens`", true, &b.tokens)
	amount(prefix+"turns", "pause after this many `turns`", true, &b.turns)
	amount(prefix+"minutes", "pause after this many `minutes` of work", false, &b.minutes)
}

func (b budgetFlags) given() bool { return b != budgetFlags{} }

// over returns the budget with the given parts replaced.
func (b budgetFlags) over(budget api.Budget) *api.Budget {
	part := func(given *float64, was float64) float64 {
		if given != nil {
			return *given
		}
		return was
	}
	return &api.Budget{
		USD: part(b.usd, budget.USD), Minutes: part(b.minutes, budget.Minutes),
		Tokens: int(part(b.tokens, float64(budget.Tokens))), Turns: int(part(b.turns, float64(budget.Turns))),
	}
}

func (inv *invocation) budgetCommand() *cobra.Command {
	var parts budgetFlags
	var daily bool
	cmd := inv.command("budget ID|--daily", "Show or change an agent's budget, or the day's", idUnless(&daily, "--daily"),
		func(ctx context.Context, c *client.Client, args []string) error {
			if daily {
				return inv.dailyBudget(ctx, c, parts)
			}
			state, err := c.Agent(ctx, args[0])
			if err == nil && parts.given() {
				state, err = c.UpdateAgent(ctx, args[0], api.UpdateAgent{Budget: parts.over(state.Agent.Budget)})
			}
			if err != nil {
				return err
			}
			return inv.printBudget(state.Agent.Budget, state.Agent.TreeUsage())
		})
	cmd.Flags().BoolVar(&daily, "daily", false, "the budget of all agents together, for each day")
	parts.add(cmd.Flags(), "usd", "")
	return cmd
}

// idUnless wants one ID, or none if a flag stands in for it.
func idUnless(set *bool, flag string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if (*set && len(args) != 0) || (!*set && len(args) != 1) {
			return fmt.Errorf("give one agent's ID, or %s", flag)
		}
		return nil
	}
}

func (inv *invocation) dailyBudget(ctx context.Context, c *client.Client, parts budgetFlags) error {
	settings, err := c.Settings(ctx)
	if err == nil && parts.given() {
		settings, err = c.UpdateSettings(ctx, api.UpdateSettings{DailyBudget: parts.over(settings.DailyBudget)})
	}
	if err != nil {
		return err
	}
	list, err := c.Usage(ctx, 1)
	if err != nil {
		return err
	}
	return inv.printBudget(settings.DailyBudget, list.Days[0].Usage)
}

func (inv *invocation) printBudget(budget api.Budget, usage api.Usage) error {
	return inv.result(map[string]any{"budget": budget, "usage": usage}, func() {
		inv.table([][]string{{"Budget", describeBudget(budget)}, {"Used", describeUsage(usage)}})
	})
}

func (inv *invocation) usageCommand() *cobra.Command {
	var days int
	cmd := inv.command("usage", "Show what was spent, by day and agent", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
		list, err := c.Usage(ctx, days)
		if err != nil {
			return err
		}
		return inv.result(list.Days, func() {
			rows := [][]string{{"DAY", "COST", "TOKENS", "TURNS", "TIME", "AGENT"}}
			row := func(date string, u api.Usage, who string) {
				rows = append(rows, []string{date, describeCost(u), strconv.Itoa(u.InputTokens + u.OutputTokens), strconv.Itoa(u.Turns), workTime(u), who})
			}
			for _, day := range list.Days {
				row(day.Date, day.Usage, "all")
				for _, share := range day.Agents {
					row("", share.Usage, share.Agent+"  "+share.Title)
				}
			}
			inv.table(rows)
		})
	})
	cmd.Flags().IntVar(&days, "days", 7, "go back this many days")
	return cmd
}

func describeBudget(b api.Budget) string {
	var parts []string
	for _, part := range []struct {
		set  bool
		text string
	}{
		{b.USD > 0, fmt.Sprintf("$%g", b.USD)}, {b.Tokens > 0, lexical.Count(b.Tokens, "token")},
		{b.Turns > 0, lexical.Count(b.Turns, "turn")}, {b.Minutes > 0, fmt.Sprintf("%g min", b.Minutes)},
	} {
		if part.set {
			parts = append(parts, part.text)
		}
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

func describeUsage(u api.Usage) string {
	return fmt.Sprintf("cost %s, %s, %s, %s", describeCost(u), lexical.Count(u.InputTokens+u.OutputTokens, "token"), lexical.Count(u.Turns, "turn"), workTime(u))
}

func describeCost(u api.Usage) string {
	switch {
	case u.CostUSD == nil && u.Turns+u.InputTokens > 0:
		return "unknown"
	case u.UnpricedTokens > 0 || u.UnpricedSeconds > 0:
		return fmt.Sprintf("$%.2f or more", u.Dollars())
	default:
		return fmt.Sprintf("$%.2f", u.Dollars())
	}
}

func workTime(u api.Usage) string {
	return (time.Duration(math.Round(u.Seconds)) * time.Second).String()
}

func describeContext(use api.ContextUse) string {
	text := lexical.Count(use.Used, "token")
	if use.Size > 0 {
		text = fmt.Sprintf("%d%% of %s", 100*use.Used/use.Size, lexical.Count(use.Size, "token"))
	}
	if use.Compactions > 0 {
		text += ", after " + lexical.Count(use.Compactions, "compaction")
	}
	return text
}
