package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) discardCommand() *cobra.Command {
	return inv.agentOperationCommand("discard ID", "Save and remove an agent's worktrees", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Discard(ctx, args[0])
		})
}

func (inv *invocation) restoreCommand() *cobra.Command {
	return inv.agentOperationCommand("restore ID", "Bring a discarded agent's worktrees back", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Restore(ctx, args[0])
		})
}

func (inv *invocation) gcCommand() *cobra.Command {
	var emptyTrash, includeUnsaved bool
	cmd := inv.command("gc", "Clean up worktrees, trash and snapshots now", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) (err error) {
		var result api.CleanupResult
		switch {
		case emptyTrash:
			result, err = c.EmptyTrash(ctx, api.EmptyTrash{IncludeUnsaved: includeUnsaved})
		case includeUnsaved:
			err = api.Errorf(api.CodeInvalid, "--include-unsaved only goes with --empty-trash.")
		default:
			result, err = c.Cleanup(ctx)
		}
		if err != nil {
			return err
		}
		inv.notes(result.Warnings...)
		return inv.result(result, func() { inv.printCleanup(result) })
	})
	cmd.Flags().BoolVar(&emptyTrash, "empty-trash", false, "only delete the trash, before its time; this cannot be undone")
	cmd.Flags().BoolVar(&includeUnsaved, "include-unsaved", false, "with --empty-trash, also delete trash that holds the only copy of something")
	return cmd
}

func (inv *invocation) printCleanup(result api.CleanupResult) {
	for _, id := range result.Discarded {
		inv.printf("Removed the worktree of %s. `spinney restore %[1]s` brings it back.\n", id)
	}
	for _, branch := range result.Branches {
		inv.printf("Pruned the merged branch %s.\n", oneLine(branch))
	}
	if result.TrashEmptied > 0 {
		inv.printf("Deleted %s from the trash.\n", lexical.Count(result.TrashEmptied, "folder"))
	}
	if result.SnapshotsExpired > 0 {
		inv.printf("Expired %s.\n", lexical.Count(result.SnapshotsExpired, "snapshot"))
	}
	if len(result.Discarded)+len(result.Branches)+result.TrashEmptied+result.SnapshotsExpired == 0 {
		inv.printf("Nothing to clean up.\n")
	}
}
