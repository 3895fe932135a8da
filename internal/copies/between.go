package copies

import (
	"bufio"
	"context"
	"io"
	"log/slog"

	"github.com/spinney-app/spinney/internal/host/link"
)

// The user's edits are never written under a running turn. For a message that is queued behind one, the site holds the next turn
// while they are sent. The message itself goes at once, and the hold ends with the link, so the agent never waits for a machine that is away.

// DeliverBetweenTurns has the edits in a copy sent once the agent's running turn has ended, and before its next. Call it before a message is sent.
func (k *Keeper) DeliverBetweenTurns(ctx context.Context, l *link.Link, id string) {
	if c, err := k.find(ctx, id); c == nil || err != nil || !c.working() {
		return
	}
	var edited bool
	_ = k.with(ctx, id, func(c *workingCopy) (err error) { // a broken copy does not keep a message from the agent
		if c.exists() {
			edited, _, err = k.opts.Carrier.Edited(ctx, c.owner)
		}
		return err
	})
	if !edited {
		return
	}
	answer, letGo, err := holdThere(ctx, l, id, "hold-next")
	if err != nil { // they go before a later message
		return
	}
	send := func(ctx context.Context) {
		defer letGo()
		defer context.AfterFunc(ctx, letGo)()
		if err := k.sendOnceHeld(ctx, l, id, answer); err != nil && isRefusal(ctx, err) {
			slog.Warn("cannot send a copy's edits between two turns", "agent", id, "error", err)
		}
	}
	select {
	case k.errands <- send:
	case <-ctx.Done():
		letGo()
	}
}

func (k *Keeper) sendOnceHeld(ctx context.Context, l *link.Link, id string, answer io.Reader) error {
	for lines := bufio.NewScanner(answer); lines.Text() != held; {
		if !lines.Scan() {
			return lines.Err()
		}
	}
	return k.with(ctx, id, func(c *workingCopy) (err error) {
		if c.owner.Moving == nil && k.opts.Fleet.Current(c.site()) == l { // a move sends them itself
			_, err = c.exchange(ctx, l, always)
		}
		return err
	})
}

// HoldNext is a site's end of that. It writes a line at once, and another when the agent's turn has ended. It starts none after that until ctx ends.
func (k *Keeper) HoldNext(ctx context.Context, id string, w io.Writer) error {
	ctx, release := context.WithCancel(ctx)
	defer release()
	begun, err := k.opts.Agents.HoldNextTurn(ctx, id)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, "waiting\n"); err != nil {
		return err
	}
	select {
	case <-begun:
		return stayHeld(ctx, w)
	case <-ctx.Done():
		return nil
	}
}
