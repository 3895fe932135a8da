package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/host/ssh"
)

// askpass is what the program does when ssh runs it: it takes a prompt to the daemon, and prints the user's answer.
func (inv *invocation) askpass(ctx context.Context, ticket, text string) error {
	c, err := client.Connect(ctx, client.Options{})
	if err != nil {
		return err
	}
	defer c.Close()
	question := ssh.Question{Ticket: ticket, Kind: ssh.KindOf(text, os.Getenv("SSH_ASKPASS_PROMPT")), Text: text}
	answer, err := link.Call[string](ctx, c, http.MethodPost, ssh.AskPath, question)
	if ctx.Err() != nil { // ssh ends a notice with a signal
		return nil
	} else if err == nil {
		_, err = fmt.Fprintln(inv.stdout, answer)
	}
	return err
}

// answerSSH puts ssh's prompts to the person at the terminal, if there is one, until the function that it returns is called.
func (inv *invocation) answerSSH(ctx context.Context, c *client.Client) (stop func()) {
	if !inv.mayAsk() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			next, err := awaitPrompts(ctx, c, func(open []api.HostPrompt) bool { return len(open) > 0 })
			if err != nil || inv.answerPrompt(ctx, c, next[0]) != nil {
				return // the window can still answer, and the command says if nobody did
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// awaitPrompts returns the open prompts once they meet a condition.
func awaitPrompts(ctx context.Context, c *client.Client, met func([]api.HostPrompt) bool) ([]api.HostPrompt, error) {
	list, err := c.HostPrompts(ctx)
	if err != nil || met(list.Prompts) {
		return list.Prompts, err
	}
	for event, err := range c.Events(ctx, client.EventQuery{After: list.Cursor, Follow: true}) {
		if err == nil && event.Kind == api.EventHostsUpdated {
			list, err = c.HostPrompts(ctx)
		}
		if err != nil || met(list.Prompts) {
			return list.Prompts, err
		}
	}
	return nil, ctx.Err()
}

// answerPrompt returns once the prompt has gone, whoever answered it.
func (inv *invocation) answerPrompt(ctx context.Context, c *client.Client, prompt api.HostPrompt) error {
	open, gone := context.WithCancel(ctx)
	defer gone()
	go func() {
		defer gone()
		_, _ = awaitPrompts(open, c, func(now []api.HostPrompt) bool { return !slices.Contains(now, prompt) })
	}()
	var answer api.AnswerHostPrompt
	text := "ssh, for " + prompt.Host + ": " + prompt.Text + " "
	switch prompt.Kind {
	case api.PromptSecret:
		answer.Secret, answer.Accept = inv.readHidden(open, text)
	case api.PromptConfirm:
		line, _ := inv.readLine(open, text)
		answer.Accept = slices.Contains([]string{"y", "yes"}, strings.ToLower(line))
	default:
		inv.note("%s", text)
		<-open.Done()
	}
	if open.Err() != nil {
		return ctx.Err()
	}
	if err := c.AnswerHostPrompt(ctx, prompt.ID, answer); !api.HasCode(err, api.CodeNotFound) {
		return err
	}
	return nil
}

// readHidden prompts for a line that is not shown, and is kept as typed.
func (inv *invocation) readHidden(ctx context.Context, prompt string) (line string, typed bool) {
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil || hideTyping(terminal) != nil {
		return "", false
	}
	defer func() { _, _ = io.WriteString(inv.stderr, "\n") }()
	defer func() { _ = term.Restore(terminal, state) }()
	line, typed = inv.readAsTyped(ctx, prompt)
	return strings.TrimRight(line, "\r\n"), typed
}
