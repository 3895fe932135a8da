package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

const (
	detachKey = 0x1d // Ctrl+]
	// clearScreen keeps what was on the screen in the user's scrollback, where their terminal does that.
	clearScreen = "\x1b[H\x1b[2J"
	// plainModes undoes all that a program may have switched on. It saves the cursor first, since leaving the other screen restores it.
	plainModes = "\x1b7\x1b[?1049;1047;47;1;5;45;66;9;1000;1002;1003;1004;1006;2004;2026l\x1b7\x1b[?6l\x1b[r\x1b8\x1b[?7;25h\x1b[4;20l\x1b>\x1b]8;;\x1b\\\x0f\x1b(B\x1b[0 q\x1b[m"
)

var errDetached = errors.New("detached")

func ownSize() *api.TerminalSize {
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || columns < 2 || rows < 1 {
		return nil
	}
	return &api.TerminalSize{Columns: min(columns, 1000), Rows: min(rows, 500)}
}

// attach is the one place where a program's escape sequences reach the user's terminal. The daemon passes only those that draw.
func (inv *invocation) attach(ctx context.Context, c *client.Client, chosen api.Terminal) error {
	viewer, err := c.AttachTerminal(ctx, chosen.ID)
	if err != nil {
		return err
	}
	ended, err := inv.view(ctx, viewer)
	switch {
	case errors.Is(err, errDetached):
		inv.note("Detached. It keeps running: `spinney terminal %s` attaches again.", chosen.ID)
	case errors.Is(err, io.EOF):
		inv.note("The terminal was closed.")
	case err != nil:
		return err
	case ended.Exit != nil && ended.Exit.Reason != "":
		inv.note("%s", ended.Exit.Reason)
	default:
		inv.note("Its program has %s.", terminalState(ended))
	}
	return nil
}

// view gives the user's terminal to a program, and closes the viewer afterwards.
func (inv *invocation) view(ctx context.Context, viewer *client.TerminalViewer) (api.Terminal, error) {
	defer viewer.Close()
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return api.Terminal{}, err
	}
	ended, err := inv.relay(ctx, viewer)
	_, _ = io.WriteString(inv.stdout, plainModes+"\r\n")
	return ended, cmp.Or(term.Restore(int(os.Stdin.Fd()), before), err)
}

// relay returns when the program has ended, or the user has detached.
func (inv *invocation) relay(ctx context.Context, viewer *client.TerminalViewer) (ended api.Terminal, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	resize := func() {
		if size := ownSize(); size != nil {
			_ = viewer.Resize(ctx, *size) // Next reports a lost connection
		}
	}
	resize()
	go followSize(ctx, resize)
	go func() { stop(inv.sendKeys(ctx, viewer)) }() // a read of stdin cannot be cancelled, and ends with the command
	for {
		output, message, err := viewer.Next(ctx)
		switch {
		case ctx.Err() != nil:
			return ended, errDetached
		case err != nil:
			return ended, err
		case message.Kind == api.TerminalState && message.Terminal != nil && !message.Terminal.Running:
			return *message.Terminal, nil
		case message.Kind == api.TerminalReset:
			output = []byte(plainModes + clearScreen)
		}
		if _, err := inv.stdout.Write(output); err != nil {
			return ended, err
		}
	}
}

func (inv *invocation) sendKeys(ctx context.Context, viewer *client.TerminalViewer) error {
	buffer := make([]byte, 32<<10)
	for {
		n, err := inv.stdin.Read(buffer)
		keys, _, detach := bytes.Cut(buffer[:n], []byte{detachKey})
		if len(keys) > 0 {
			_ = viewer.Type(ctx, keys) // Next reports a lost connection
		}
		if detach || err != nil {
			return errDetached
		}
	}
}
