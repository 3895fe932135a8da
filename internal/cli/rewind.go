package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) rewindCommand() *cobra.Command {
	var request api.Rewind
	cmd := inv.agentOperationCommand("rewind ID TURN", "Put the files back as they were after a turn; 0 is before the first", cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) (done api.AgentOperation, err error) {
			if request.Turn, err = strconv.Atoi(args[1]); err != nil {
				return done, api.Errorf(api.CodeInvalid, "TURN must be a number, not %q.", args[1])
			}
			return c.Rewind(ctx, args[0], request)
		})
	cmd.Flags().BoolVar(&request.Conversation, "conversation", false, "also take the later turns out of the conversation")
	return cmd
}
