package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

const searchPage = 200

func (inv *invocation) historyCommands() []*cobra.Command {
	return []*cobra.Command{inv.searchCommand(), inv.exportCommand()}
}

func (inv *invocation) searchCommand() *cobra.Command {
	var search api.HistorySearch
	var limit uint
	cmd := inv.command("search TEXT", "Search every agent's title and conversation", cobra.MinimumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			search.Text = strings.Join(args, " ")
			matches, more, err := searchUpTo(ctx, c, search, int(limit))
			if err != nil {
				return err
			}
			if more {
				defer inv.note("There are more matches. --limit 0 prints them all.")
			}
			return inv.result(matches, func() { inv.printMatches(matches) })
		})
	cmd.Long = "Find the titles and items that hold every word of TEXT, whatever the case and accents, in archived agents too.\n" +
		"No character is syntax. Put -- before a TEXT that starts with a dash."
	cmd.Flags().StringVar(&search.Agent, "agent", "", "search only the agent with this `ID`")
	cmd.Flags().UintVar(&limit, "limit", searchPage, "the most matches to print, or 0 for all")
	return cmd
}

func searchUpTo(ctx context.Context, c *client.Client, search api.HistorySearch, limit int) (matches []api.HistoryMatch, more bool, err error) {
	matches = []api.HistoryMatch{}
	for {
		if search.Limit = searchPage; limit > 0 {
			search.Limit = min(searchPage, limit-len(matches))
		}
		page, err := c.Search(ctx, search)
		if matches = append(matches, page.Matches...); err != nil || page.Next == "" || len(matches) == limit {
			return matches, page.Next != "", err
		}
		search.Before = page.Next
	}
}

// printMatches puts each agent's matches under its ID and title.
func (inv *invocation) printMatches(matches []api.HistoryMatch) {
	if len(matches) == 0 {
		inv.note("Nothing matches.")
	}
	var agents []api.HistoryMatch
	byAgent := map[string][]api.HistoryMatch{}
	for _, match := range matches {
		if byAgent[match.Agent] == nil {
			agents = append(agents, match)
		}
		byAgent[match.Agent] = append(byAgent[match.Agent], match)
	}
	for _, first := range agents {
		inv.printf("%s  %s%s\n", first.Agent, oneLine(first.Title), remarkIf(first.Archived, "archived"))
		for _, match := range byAgent[first.Agent] {
			if match.Item > 0 {
				inv.printf("  turn %d%s, %s: %s\n", match.Turn, remarkIf(match.Rewound, "rewound"), match.Kind, oneLine(match.Snippet))
			}
		}
	}
}

func remarkIf(holds bool, remark string) string {
	if holds {
		return " (" + remark + ")"
	}
	return ""
}

func (inv *invocation) exportCommand() *cobra.Command {
	cmd := inv.command("export [ID]", "Print an agent's conversation as Markdown, or every agent's", cobra.MaximumNArgs(1), inv.export)
	cmd.Long = "Print an agent's conversation as Markdown. With no ID, print every agent's, oldest first, archived ones included.\n" +
		"With --json, print that agent's events, or the whole event log, one event a line."
	return cmd
}

func (inv *invocation) export(ctx context.Context, c *client.Client, args []string) error {
	switch {
	case len(args) == 1 && inv.json:
		return inv.log(ctx, c, args[0], false)
	case len(args) == 1:
		return inv.printMarkdown(ctx, c, args[0])
	case inv.json:
		return inv.printEvents(ctx, c)
	}
	agents, err := c.Agents(ctx, true)
	if err != nil {
		return err
	}
	for i, agent := range slices.Backward(agents) {
		if err := inv.printMarkdown(ctx, c, agent.ID); err != nil {
			return err
		}
		if i > 0 {
			inv.printf("\n")
		}
	}
	return nil
}

func (inv *invocation) printMarkdown(ctx context.Context, c *client.Client, id string) error {
	var markdown strings.Builder
	if err := c.Export(ctx, id, &markdown); err != nil {
		return err
	}
	inv.printf("%s", markdown.String())
	return nil
}

func (inv *invocation) printEvents(ctx context.Context, c *client.Client) error {
	for event, err := range c.Events(ctx, client.EventQuery{}) {
		if err != nil {
			return err
		}
		if err := inv.encoder().Encode(event); err != nil {
			return err
		}
	}
	return nil
}
