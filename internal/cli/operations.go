package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) opsCommand() *cobra.Command {
	return inv.command("ops", "List operations, newest first", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
		operations, err := c.Operations(ctx)
		if err != nil {
			return err
		}
		return inv.result(operations, func() {
			if len(operations) == 0 {
				inv.note("No operations yet.")
				return
			}
			rows := [][]string{{"ID", "KIND", "STATE", "AGE", "FILES", "SUMMARY"}}
			for _, op := range operations {
				rows = append(rows, []string{op.ID, string(op.Kind), string(op.State), age(op.CreatedAt), fmt.Sprint(op.FileCount), op.Summary})
			}
			inv.table(rows)
		})
	})
}

func (inv *invocation) undoCommand() *cobra.Command {
	return inv.command("undo [OP]", "Undo an operation, by default the latest", cobra.MaximumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			undo, err := c.Undo(ctx, append(args, "latest")[0])
			if err != nil {
				return err
			}
			inv.notes(undo.Warnings...)
			return inv.result(undo, func() { inv.printOperation(undo) })
		})
}

func (inv *invocation) printOperation(op api.Operation) {
	inv.printf("%s\n", oneLine(op.Summary))
	severalRoots := slices.ContainsFunc(op.Files, func(file api.OperationFile) bool { return file.Root != op.Files[0].Root })
	for i, file := range op.Files {
		if severalRoots && (i == 0 || op.Files[i-1].Root != file.Root) {
			inv.printf("%s\n", oneLine(file.Root))
		}
		inv.printf("  %-8s %s\n", file.Status, oneLine(file.Path))
	}
	if more := op.FileCount - len(op.Files); more > 0 {
		inv.printf("  and %d more\n", more)
	}
	for _, touched := range op.Touched {
		inv.printf("  %s\n", oneLine(touched))
	}
	inv.note("Reverse this with `spinney undo %s`.", op.ID)
}

// agentOperationCommand runs an operation on one agent, and prints what it did.
func (inv *invocation) agentOperationCommand(use, short string, args cobra.PositionalArgs,
	run func(context.Context, *client.Client, []string) (api.AgentOperation, error),
) *cobra.Command {
	return inv.command(use, short, args, func(ctx context.Context, c *client.Client, args []string) error {
		done, err := run(ctx, c, args)
		if err != nil {
			return err
		}
		if done.Operation == nil {
			return inv.result(done, func() { inv.printf("Nothing to change.\n") })
		}
		inv.notes(done.Operation.Warnings...)
		return inv.result(done, func() { inv.printOperation(*done.Operation) })
	})
}
