package agent

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Another host can write anything in a conversation and a queue, so none of what comes from there passes for the user's words here.

var errHeardCommand = api.Errorf(api.CodeRefused, "The agent's last command is known only from another host, so it is not run again here. Send it again if you want that.")

// MarkHeard records that an agent's conversation so far came from another host.
func MarkHeard(ctx context.Context, tx *store.Tx, id string) error {
	memory, err := readConfigMemory(ctx, tx, id)
	if err != nil {
		return err
	}
	if memory.HeardItems, err = tx.ItemCount(id); err != nil {
		return err
	}
	return memory.saveIn(ctx, tx, id)
}

// bringHome is for an agent that has just been taken over from another host. Its queue mentions no file, and runs as no command.
func bringHome(ctx context.Context, tx *store.Tx, agent *api.Agent) error {
	rows, err := tx.RowsOf("messages", agent.ID)
	if err != nil {
		return err
	}
	queue := []api.Message{}
	for _, queued := range agent.Queue {
		at := slices.IndexFunc(rows, func(row store.Row) bool { return row["id"] == queued.ID })
		if at < 0 || agent.Terminal {
			continue
		}
		if err := tx.PutMessage(agent.ID, queued.ID, escapeMentions(*agent, rows[at]["text"])); err != nil {
			return err
		}
		queue = append(queue, queued)
	}
	agent.Queue = queue
	return MarkHeard(ctx, tx, agent.ID)
}

// vouchedFor returns a prompt that repeats the request in an item, as far as that may be repeated here.
func vouchedFor(tx *store.Tx, agent api.Agent, item int, p prompt) (prompt, error) {
	memory, err := readConfigMemory(context.Background(), tx, agent.ID)
	switch {
	case err != nil || item > memory.HeardItems || p.sent == "":
		return p, err
	case agent.Terminal:
		return p, errHeardCommand
	}
	p.sent = escapeMentions(agent, p.sent)
	p.typed = p.sent
	return p, nil
}
