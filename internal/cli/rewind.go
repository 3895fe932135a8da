package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) rewindCommand() *cobra.Command {
	var request api.Rewind
	var dryRun bool
	args := cobra.MatchAll(cobra.ExactArgs(2), func(_ *cobra.Command, args []string) (err error) {
		if request.Turn, err = strconv.Atoi(args[1]); err != nil || request.Turn < 0 {
			return fmt.Errorf("TURN must be a turn's number, or 0 for before the first, not %q", args[1])
		}
		return nil
	})
	cmd := inv.command("rewind ID TURN", "Put the files back as they were after a turn; 0 is before the first", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			if dryRun {
				return inv.previewRewind(ctx, c, args[0], request)
			}
			return inv.rewind(ctx, c, args[0], request)
		})
	cmd.Flags().BoolVar(&request.Conversation, "conversation", false, "also take the later turns out of the conversation")
	cmd.Flags().BoolVar(&request.KeepForeign, "keep-foreign", false, "leave the files whose changes may not be this agent's as they are")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the files that would change, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "keep-foreign")
	return cmd
}

func (inv *invocation) rewind(ctx context.Context, c *client.Client, id string, request api.Rewind) error {
	done, err := c.Rewind(ctx, id, request)
	if err != nil {
		return err
	}
	if done.Operation != nil {
		inv.notes(done.Operation.Warnings...)
		return inv.result(done, func() { inv.printOperation(*done.Operation) })
	}
	// With no operation to carry them, the preview has the reasons why files that differ were left.
	if preview, err := c.PreviewRewind(ctx, id, request.Turn); err == nil && len(preview.Files) == 0 {
		inv.notes(preview.Warnings...)
	}
	return inv.result(done, func() { inv.printf("Nothing to change.\n") })
}

func (inv *invocation) previewRewind(ctx context.Context, c *client.Client, id string, request api.Rewind) error {
	preview, err := c.PreviewRewind(ctx, id, request.Turn)
	if err != nil {
		return err
	}
	inv.notes(preview.Warnings...)
	return inv.result(preview, func() {
		if len(preview.Files) == 0 {
			inv.printf("No file would change.\n")
		}
		inv.printChanges(preview.Files, len(preview.Ranges) > 1, func(file api.FileChange) string {
			if slices.Contains(preview.Foreign, api.FileRef{Root: file.Root, Path: file.Path}) {
				return "  (foreign: may not be this agent's)"
			}
			return ""
		})
	})
}
