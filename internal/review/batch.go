package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// MarkSent takes the ID that the message has in the queue, which is empty if it starts a turn at once.
type MarkSent = func(tx *store.Tx, queued string) error

// Deliver gives the agent a message, and runs markSent in the transaction that stores it.
type Deliver func(ctx context.Context, message string, markSent MarkSent) error

// Send hands comments to deliver as one message, and returns how many. Since they are marked as sent
// with that message, neither a second request nor a crash can lose one or send it twice.
func (n Notes) Send(ctx context.Context, request api.SendComments, deliver Deliver) (int, error) {
	batch, err := n.unsent(ctx, request.Comments)
	if err != nil {
		return 0, err
	}
	checkouts, err := worktree.OpenAll(ctx, n.Agent.Checkouts)
	if err != nil {
		return 0, err
	}
	all, err := followAll(ctx, n.Agent, checkouts, batch)
	if err != nil {
		return 0, err
	}
	message := compose(n.Agent, request.Text, all)
	if len(message) > api.MaxPromptBytes {
		return 0, api.Errorf(api.CodeTooLarge, "Together these comments are larger than a message's limit of 1 MiB. Send some of them first.")
	}
	ctx = context.WithoutCancel(ctx)
	if err := deliver(ctx, message, func(tx *store.Tx, queued string) error { return n.markSent(ctx, tx, batch, queued) }); err != nil {
		return 0, err
	}
	return len(batch), nil
}

func (n Notes) unsent(ctx context.Context, prefixes []string) ([]note, error) {
	notes, err := store.Get(ctx, n.Store, func(tx *store.Tx) ([]note, error) { return n.load(ctx, tx) })
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, prefix := range prefixes {
		found, err := n.among(notes, prefix)
		if err != nil {
			return nil, err
		}
		wanted[found.ID] = true
	}
	if notes = slices.DeleteFunc(notes, func(one note) bool { return one.SentAt != nil || len(wanted) > 0 && !wanted[one.ID] }); len(notes) == 0 {
		return nil, api.Errorf(api.CodeRefused, "There is no comment that has not been sent. Add one first.")
	}
	return notes, nil
}

// markSent fails unless all the comments are still as the message has them.
func (n Notes) markSent(ctx context.Context, tx *store.Tx, batch []note, queued string) error {
	notes, err := n.load(ctx, tx)
	if err != nil {
		return err
	}
	at := time.Now().UTC()
	for _, one := range batch {
		i := slices.IndexFunc(notes, func(now note) bool { return now.ID == one.ID })
		if i < 0 || notes[i].SentAt != nil || notes[i].Text != one.Text {
			return api.Errorf(api.CodeChangedMeanwhile, "A comment was sent, edited or removed at the same moment, so none was sent now. Look at them, and send again.")
		}
		one.SentAt, one.Message = &at, queued
		if err := n.put(ctx, tx, one); err != nil {
			return err
		}
	}
	return n.announce(tx)
}

// Unsend makes the comments of a queued message unsent again, in the transaction that removes it.
func (n Notes) Unsend(ctx context.Context, tx *store.Tx, queued string) error {
	notes, err := n.load(ctx, tx)
	if notes = slices.DeleteFunc(notes, func(one note) bool { return one.Message != queued }); err != nil || len(notes) == 0 {
		return err
	}
	for _, one := range notes {
		one.SentAt, one.Message = nil, ""
		if err := n.put(ctx, tx, one); err != nil {
			return err
		}
	}
	return n.announce(tx)
}

func compose(a api.Agent, text string, notes []followed) string {
	var message strings.Builder
	if len(notes) == 1 {
		message.WriteString("I reviewed your changes and have a comment. Deal with it, and say what you did.\n")
	} else {
		fmt.Fprintf(&message, "I reviewed your changes and have %d comments. Deal with each, and say what you did.\n", len(notes))
	}
	if text = strings.TrimSpace(text); text != "" {
		message.WriteString("\n" + text + "\n")
	}
	slices.SortStableFunc(notes, func(a, b followed) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Path, b.Path), cmp.Compare(cmp.Or(a.now.line, a.Line), cmp.Or(b.now.line, b.Line)))
	})
	for i, n := range notes {
		path := n.Path
		if n.follower != nil {
			path = AgentsName(a, n.checkout.Repo.Abs(path))
		}
		fmt.Fprintf(&message, "\n%d. %q, %s:\n", i+1, path, n.where())
		if n.Line > 0 {
			message.WriteString(lexical.Fenced("", n.Quote) + "\n")
		}
		message.WriteString("\n" + strings.TrimSpace(n.Text) + "\n")
	}
	return strings.TrimSuffix(message.String(), "\n")
}

// where gives line numbers only if they hold in the agent's files as they are.
func (n followed) where() string {
	switch {
	case n.Line == 0 && n.now.found:
		return "the whole file"
	case n.Line == 0:
		return "the whole file, which is now deleted"
	case !n.now.found && n.Removed:
		return "on what you removed"
	case !n.now.found:
		return "on what has changed since I wrote this"
	case n.now.line == n.now.endLine:
		return fmt.Sprintf("line %d", n.now.line)
	default:
		return fmt.Sprintf("lines %d to %d", n.now.line, n.now.endLine)
	}
}
