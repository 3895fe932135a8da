package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/spinney-app/spinney/backend/api"
)

func terminalPath(id string) string { return "/v1/terminals/" + segment(id) }

// Terminals lists an agent's terminals, or everyone's if agent is empty.
func (c *Client) Terminals(ctx context.Context, agent string) (api.TerminalList, error) {
	return get[api.TerminalList](ctx, c, "/v1/terminals", url.Values{"agent": {agent}})
}

// Terminal reads one terminal.
func (c *Client) Terminal(ctx context.Context, id string) (api.Terminal, error) {
	return get[api.Terminal](ctx, c, terminalPath(id), nil)
}

// OpenTerminal starts a shell in one of an agent's checkouts.
func (c *Client) OpenTerminal(ctx context.Context, agent string, request api.OpenTerminal) (api.Terminal, error) {
	return post[api.Terminal](ctx, c, "/v1/agents/"+segment(agent)+"/terminals", request)
}

// RestartTerminal starts a shell or a terminal agent again, once it has ended.
func (c *Client) RestartTerminal(ctx context.Context, id string) (api.Terminal, error) {
	return post[api.Terminal](ctx, c, terminalPath(id)+"/restart", nil)
}

// CloseTerminal returns once all that ran in a shell's terminal has ended.
func (c *Client) CloseTerminal(ctx context.Context, id string) (api.Terminal, error) {
	return send[api.Terminal](ctx, c, http.MethodDelete, terminalPath(id), nil)
}

// TerminalOutput reads a terminal's output as plain text. With follow, it ends when the program does.
func (c *Client) TerminalOutput(ctx context.Context, id string, follow bool) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, terminalPath(id)+"/output?follow="+strconv.FormatBool(follow), nil)
}

// TerminalViewer follows a terminal. One goroutine may call Next while others type and resize.
type TerminalViewer struct {
	conn *websocket.Conn
}

// AttachTerminal becomes one of a terminal's viewers, until Close.
func (c *Client) AttachTerminal(ctx context.Context, id string) (*TerminalViewer, error) {
	return c.attach(ctx, terminalPath(id))
}

func (c *Client) attach(ctx context.Context, path string) (*TerminalViewer, error) {
	//nolint:bodyclose // the library closes it
	conn, response, err := websocket.Dial(ctx, "http://localhost"+path+"/socket", &websocket.DialOptions{
		HTTPClient: c.http, HTTPHeader: http.Header{"Authorization": {"Bearer " + c.token}}, Subprotocols: []string{api.TerminalProtocol},
	})
	if err != nil {
		var failure api.Error
		if response != nil && response.Body != nil && json.NewDecoder(response.Body).Decode(&failure) == nil && failure.Code != "" {
			return nil, &failure
		}
		return nil, errors.Join(errTerminalLost, ctx.Err())
	}
	conn.SetReadLimit(api.MaxPromptBytes)
	return &TerminalViewer{conn}, nil
}

var errTerminalLost = api.Errorf(api.CodeUnavailable, "The connection to the terminal was lost. `spinney terminal list` shows those that are open.")

// Next returns output or a message, and io.EOF once the terminal has been closed.
func (v *TerminalViewer) Next(ctx context.Context) (output []byte, message api.TerminalMessage, err error) {
	kind, data, err := v.conn.Read(ctx)
	switch {
	case websocket.CloseStatus(err) == websocket.StatusNormalClosure:
		return nil, message, io.EOF
	case err != nil:
		return nil, message, errors.Join(errTerminalLost, ctx.Err())
	case kind == websocket.MessageText:
		err = json.Unmarshal(data, &message)
		return nil, message, err
	}
	_ = wsjson.Write(ctx, v.conn, api.TerminalMessage{Kind: api.TerminalShown, Bytes: len(data)}) // the next read fails too
	return data, message, nil
}

// Type sends input to the terminal's program.
func (v *TerminalViewer) Type(ctx context.Context, keys []byte) error {
	return v.conn.Write(ctx, websocket.MessageBinary, keys)
}

// Resize sets the terminal's size, for its program and all its viewers.
func (v *TerminalViewer) Resize(ctx context.Context, size api.TerminalSize) error {
	return wsjson.Write(ctx, v.conn, api.TerminalMessage{Kind: api.TerminalResize, Size: &size})
}

// Close detaches. The program runs on.
func (v *TerminalViewer) Close() { _ = v.conn.Close(websocket.StatusNormalClosure, "") }
