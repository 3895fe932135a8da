package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) queueCommand() *cobra.Command {
	update := func(use, short string, arguments int, change func(last string) (api.UpdateMessage, error)) *cobra.Command {
		return inv.messageCommand(use, short, arguments, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			wanted, err := change(args[len(args)-1])
			if err != nil {
				return api.AgentState{}, err
			}
			return c.UpdateMessage(ctx, args[0], args[1], wanted)
		})
	}
	return parent("queue", "List, edit, reorder or remove an agent's queued messages",
		inv.command("list ID", "List the queued messages, in the order in which they will go", cobra.ExactArgs(1),
			func(ctx context.Context, c *client.Client, args []string) error {
				return inv.printQueue(c.Agent(ctx, args[0]))
			}),
		update("edit ID MESSAGE TEXT", "Replace a message's text", 3, func(text string) (api.UpdateMessage, error) {
			text, err := inv.readText(text)
			return api.UpdateMessage{Text: &text}, err
		}),
		update("move ID MESSAGE PLACE", "Move a message to a place, counted from 1", 3, func(place string) (api.UpdateMessage, error) {
			number, err := strconv.Atoi(place)
			if err != nil || number < 1 {
				return api.UpdateMessage{}, api.Errorf(api.CodeInvalid, "%q is not a place in the queue. The first is 1.", place)
			}
			return api.UpdateMessage{Position: new(number - 1)}, nil
		}),
		update("send ID MESSAGE", "Send a message now, steering if a turn is running", 2, func(string) (api.UpdateMessage, error) {
			return api.UpdateMessage{Steer: true}, nil
		}),
		inv.messageCommand("remove ID MESSAGE", "Remove a message", 2, func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			return c.Unqueue(ctx, args[0], args[1])
		}))
}

// messageCommand builds a command whose second argument starts a message's ID. Its place would change as the queue runs.
func (inv *invocation) messageCommand(use, short string, arguments int, do agentRequest) *cobra.Command {
	return inv.command(use, short, cobra.ExactArgs(arguments), func(ctx context.Context, c *client.Client, args []string) error {
		state, err := c.Agent(ctx, args[0])
		if err != nil {
			return err
		}
		var found []string
		for _, message := range state.Agent.Queue {
			if args[1] != "" && strings.HasPrefix(message.ID, args[1]) {
				found = append(found, message.ID)
			}
		}
		if len(found) != 1 {
			return api.Errorf(api.CodeNotFound, "%q is not the start of one queued message's ID. `spinney queue list %s` shows them.", args[1], state.Agent.ID)
		}
		args[1] = found[0]
		return inv.printQueue(do(ctx, c, args))
	})
}

func (inv *invocation) printQueue(state api.AgentState, err error) error {
	if err != nil {
		return err
	}
	return inv.result(state.Agent.Queue, func() {
		if len(state.Agent.Queue) == 0 {
			inv.note("Nothing is queued.")
			return
		}
		rows := [][]string{{"PLACE", "MESSAGE", "TEXT"}}
		for i, message := range state.Agent.Queue {
			place := strconv.Itoa(i + 1)
			if message.Steering {
				place = "steering"
			}
			rows = append(rows, []string{place, message.ID, message.Preview})
		}
		inv.table(rows)
	})
}
