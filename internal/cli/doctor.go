package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) doctorCommand() *cobra.Command {
	return inv.command("doctor", "Check git, Node, the settings and each harness", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			diagnosis, err := c.Doctor(ctx)
			if err != nil {
				return err
			}
			marks := map[api.Level]string{api.LevelInfo: "ok", api.LevelWarning: "warning", api.LevelError: "error"}
			err = inv.result(diagnosis, func() {
				for _, finding := range diagnosis.Findings {
					inv.printEntry(marks[finding.Level], finding.Name+": "+finding.Detail, finding.Fix)
				}
				inv.printf("\n")
				inv.printHarnesses(diagnosis.Harnesses)
			})
			if err == nil && !diagnosis.OK {
				return exitError{status: exitFailed}
			}
			return err
		})
}

func (inv *invocation) printHarnesses(harnesses []api.Harness) {
	for _, harness := range harnesses {
		var more []string
		if harness.Found != "" {
			more = append(more, "Found "+harness.Found)
		}
		if harness.Account != "" {
			more = append(more, "Paid by: "+harness.Account)
		}
		if harness.Error != nil {
			more = append(more, describeError(harness.Error))
		}
		more = append(more, harness.Fix)
		if harness.Command != "" {
			more = append(more, "Run: "+harness.Command)
		}
		inv.printEntry(strings.ReplaceAll(string(harness.State), "_", " "), harness.Label+" ("+harness.Name+"): "+harness.Detail, more...)
	}
}

func (inv *invocation) printEntry(mark, headline string, more ...string) {
	const markWidth = 15
	inv.printf("%-*s%s\n", markWidth, mark, headline)
	for _, text := range more {
		if text != "" {
			inv.printf("%s\n", indent(text, strings.Repeat(" ", markWidth)))
		}
	}
}
