package terminal

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
)

// enterDelay keeps a program from taking Enter for the end of the paste.
const enterDelay = 150 * time.Millisecond

// plainText turns output into lines without escape sequences. A line that is written over, as by a progress bar, counts as it was last.
type plainText struct {
	scanner  scanner
	line     []byte
	returned bool
}

// add returns the lines that output completes.
func (p *plainText) add(output []byte) (lines []byte) {
	p.scanner.scan(output, func(kind tokenKind, text []byte) {
		if kind != tokenText {
			return
		}
		for _, b := range text {
			switch {
			case b == '\n':
				lines, p.line = append(append(lines, p.line...), '\n'), p.line[:0]
			case b == '\r':
				p.returned = true
			case b == '\t' || b >= ' ' && b != 0x7f:
				if p.returned {
					p.line, p.returned = p.line[:0], false
				}
				p.line = append(p.line, b)
			}
		}
		if len(p.line) > pageBytes {
			lines, p.line = append(lines, p.line...), p.line[:0]
		}
	})
	return lines
}

// Text returns what is kept of the program's output, as plain text.
func (p *Program) Text() string {
	return p.terminal.textSince(p.start)
}

func (t *Terminal) textSince(position int64) string {
	t.mu.Lock()
	output := t.scrollback.since(position)
	t.mu.Unlock()
	var text plainText
	return string(text.add(output)) + string(text.line)
}

// WriteText writes the scrollback as plain text. With follow, it goes on until no program is running.
func (t *Terminal) WriteText(ctx context.Context, to io.Writer, follow bool) error {
	if !follow { // taken at once, since a slow reader would never catch up with a flood
		text := t.textSince(0)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		_, err := io.WriteString(to, text)
		return err
	}
	viewer, err := t.Attach()
	if err != nil {
		return err
	}
	defer viewer.Detach()
	viewer.stayQuiet()
	var text plainText
	for {
		frame, err := viewer.Next(ctx)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		lines, message := text.add(frame.Output), frame.Message
		over := err != nil || message != nil && message.Kind == api.TerminalState && !message.Terminal.Running
		if over && len(text.line) > 0 {
			lines = append(append(lines, text.line...), '\n')
		}
		if _, err := to.Write(lines); err != nil || over {
			return err
		}
	}
}

// TakesPastes reports whether the program has asked for bracketed paste, as one does that edits what you type.
func (p *Program) TakesPastes() bool {
	p.terminal.mu.Lock()
	defer p.terminal.mu.Unlock()
	return p.terminal.scrollback.modes.bracketedPaste()
}

// AwaitsInput reports whether the program takes each key as it comes, or is known to be waiting for a line.
func (p *Program) AwaitsInput() bool { return p.console.ReadsKeys() || p.console.AwaitsLine() }

// Submit pastes text and presses Enter once. No part of the text can act as a key.
func (p *Program) Submit(text string) error {
	if err := p.keyboard.press([]byte(asPaste(text, p.TakesPastes()))); err != nil {
		return err
	}
	select {
	case <-time.After(enterDelay):
	case <-p.done:
	}
	return p.keyboard.press([]byte("\r"))
}

func asPaste(text string, bracketed bool) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case (r == '\n' || r == '\t') && !bracketed:
			return ' '
		case r == '\n':
			return '\r'
		case r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.TrimRight(text, "\r\n"))
	if bracketed {
		return "\x1b[200~" + text + "\x1b[201~"
	}
	return text
}
