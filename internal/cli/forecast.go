package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

const listedPaths = 5

func (inv *invocation) forecastCommands() []*cobra.Command {
	conflicts := inv.command("conflicts [ID]", "List the agents whose unmerged work would conflict, or show one agent's clashing lines", cobra.MaximumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 1 {
				return inv.showClashes(ctx, c, args[0])
			}
			return inv.listConflicts(ctx, c)
		})
	var request api.TellOfConflict
	tell := inv.command("tell ID ID", "Steer two agents away from their conflict", cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) error {
			request.With = args[1]
			told, err := c.TellOfConflict(ctx, args[0], request)
			if err != nil {
				return err
			}
			inv.notes(told.Warnings...)
			return inv.result(told, func() {
				inv.printf("%s (%s) will rework its change, and %s (%s) keeps its own.\n", told.GivesWay.ID, oneLine(told.GivesWay.Title), told.Keeps.ID, oneLine(told.Keeps.Title))
			})
		})
	tell.Flags().StringVar(&request.GivesWay, "gives-way", "", "the `ID` of the one that reworks its change; by default, the newer")
	tell.Flags().StringVarP(&request.Note, "message", "m", "", "your own `words`, for both")
	conflicts.AddCommand(tell)
	return []*cobra.Command{conflicts}
}

func (inv *invocation) listConflicts(ctx context.Context, c *client.Client) error {
	forecast, err := c.Forecast(ctx)
	if err != nil {
		return err
	}
	inv.notes(forecast.Warnings...)
	if inv.json || len(forecast.Conflicts) == 0 {
		return inv.result(forecast.Conflicts, func() { inv.printf("No conflicts are forecast.\n") })
	}
	names := map[string]string{}
	rows := [][]string{{"AGENT", "WITH", "PATHS"}}
	severalRoots := slices.ContainsFunc(forecast.Conflicts, func(conflict api.ForecastConflict) bool { return conflict.Root != forecast.Conflicts[0].Root })
	for _, conflict := range forecast.Conflicts {
		row := []string{"", "branch " + conflict.Branch, strings.Join(conflict.Paths[:min(len(conflict.Paths), listedPaths)], ", ")}
		if more := len(conflict.Paths) - listedPaths; more > 0 {
			row[2] += fmt.Sprintf(" and %d more", more)
		}
		for i, id := range conflict.Agents {
			if names[id] == "" {
				state, err := c.Agent(ctx, id)
				if err != nil {
					return err
				}
				names[id] = id + " " + api.OneLine(state.Agent.Title, 32)
			}
			row[i] = names[id]
		}
		if severalRoots {
			row[2] += " in " + conflict.Root
		}
		rows = append(rows, row)
	}
	inv.table(rows)
	inv.note("See the lines with `spinney conflicts ID`, and steer a pair with `spinney conflicts tell ID ID`.")
	return nil
}

func (inv *invocation) showClashes(ctx context.Context, c *client.Client, id string) error {
	state, err := c.Agent(ctx, id)
	if err != nil {
		return err
	}
	forecast, err := c.AgentForecast(ctx, state.Agent.ID)
	if err != nil {
		return err
	}
	return inv.result(forecast, func() {
		if len(forecast.Clashes) == 0 {
			inv.printf("No conflicts are forecast.\n")
		}
		for i, clash := range forecast.Clashes {
			other := cmp.Or(clash.With, oneLine(clash.Branch))
			inv.printf("%sWith %s:\n", strings.Repeat("\n", min(i, 1)), other)
			for _, conflict := range clash.Conflicts {
				inv.printConflictBetween(other, state.Agent.ID, conflict, len(state.Agent.Checkouts) > 1)
			}
			if clash.More > 0 {
				inv.printf("\nAnd %s.\n", lexical.Count(clash.More, "more file"))
			}
		}
	})
}
