package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) evidenceCommands() []*cobra.Command {
	return []*cobra.Command{inv.command("evidence ID", "Show what Spinney recorded of an agent's work, and what the agent says", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			evidence, err := c.Evidence(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.result(evidence, func() { inv.printEvidence(evidence) })
		})}
}

func (inv *invocation) printEvidence(e api.Evidence) {
	severalRoots := e.SpansRoots()
	name := func(root, path string) string {
		if severalRoots && root != "" {
			return filepath.Base(root) + "/" + path
		}
		return path
	}
	inv.printf("Recorded by Spinney\n")
	printEntries(inv, "Files changed", e.FilesChanged, func(file api.FileChange) string {
		path := name(file.Root, file.Path)
		if file.OldPath != "" {
			path = name(file.Root, file.OldPath) + " -> " + path
		}
		return fmt.Sprintf("%-8s %s  +%d -%d", file.Status, path, file.Added, file.Removed)
	})
	printEntries(inv, "Checks", e.Checks, func(check api.Check) string { return name(check.Root, check.Name) + ": " + checkStanding(check) })
	printEntries(inv, "Commands", e.Commands, func(run api.CommandRun) string { return fmt.Sprintf("[%s] %s", run.Result(), run.Command) })
	printEntries(inv, "Files read", e.FilesRead, func(file api.FileRead) string { return name(file.Root, file.Path) })
	if len(e.Dependants) > 0 {
		printEntries(inv, "Dependants", e.Dependants, func(step api.Dependant) string { return fmt.Sprintf("%s: %s", step.Step, step.State) })
	}
	if len(e.Gaps) > 0 {
		printEntries(inv, "Not in the record", e.Gaps, func(gap string) string { return gap })
	}
	inv.printf("\nSaid by the agent, and not checked\n")
	if e.Stated.Summary == "" {
		inv.printf("  Summary: none\n")
	} else {
		inv.printf("  Summary:\n%s\n", indent(e.Stated.Summary, "    > "))
	}
	printEntries(inv, "Risks stated", e.Stated.Risks, func(risk string) string { return risk })
}

func printEntries[T any](inv *invocation, title string, entries []T, word func(T) string) {
	if len(entries) == 0 {
		inv.printf("  %s: none\n", title)
		return
	}
	inv.printf("  %s:\n", title)
	for _, entry := range entries {
		inv.printf("    %s\n", oneLine(word(entry)))
	}
}
