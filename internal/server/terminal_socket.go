package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/terminal"
)

// maxUnshownBytes keeps a flood out of a browser, which takes messages faster than it can draw them.
const maxUnshownBytes = 128 << 10

func (s *server) socketRoute(op huma.Operation) {
	register(s, op, func(ctx context.Context, in *TerminalRef) (*huma.StreamResponse, error) {
		t, err := s.findTerminal(ctx, in.ID)
		return &huma.StreamResponse{Body: func(answer huma.Context) {
			r, w := humago.Unwrap(answer)
			s.serveSocket(w, r, t)
		}}, err
	})
}

var errNotASocket = api.Errorf(api.CodeInvalid, "This route is a WebSocket. For plain text, read the terminal's output route.")

func isSocket(r *http.Request) bool { return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") }

// socketToken finds the token that a browser sends as a subprotocol, which keeps it out of the URL.
func socketToken(r *http.Request) string {
	for offered := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(offered), api.TerminalTokenPrefix); ok && isSocket(r) {
			return token
		}
	}
	return ""
}

func (s *server) serveSocket(w http.ResponseWriter, r *http.Request, t *terminal.Terminal) {
	if !isSocket(r) {
		writeError(w, errNotASocket)
		return
	}
	viewer, err := t.Attach()
	if err != nil {
		writeError(w, err)
		return
	}
	defer viewer.Detach()
	// guardBrowser has judged the Origin already, by the same rule as for every route.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{api.TerminalProtocol}, InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	conn.SetReadLimit(terminal.MaxInputBytes)

	ctx, cancel := context.WithCancel(r.Context())
	socket := &terminalSocket{conn: conn, viewer: viewer, caughtUp: make(chan struct{}, 1)}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	defer func() { _ = conn.CloseNow() }()
	helpers.Go(func() {
		defer cancel()
		socket.listen(ctx)
	})
	helpers.Go(func() {
		select {
		case <-s.Done:
			cancel()
		case <-ctx.Done():
		}
	})
	if err := socket.show(ctx); errors.Is(err, io.EOF) {
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}
}

type terminalSocket struct {
	conn     *websocket.Conn
	viewer   *terminal.Viewer
	unshown  atomic.Int64
	caughtUp chan struct{}
}

func (s *terminalSocket) show(ctx context.Context) error {
	for {
		for s.unshown.Load() > maxUnshownBytes {
			select {
			case <-s.caughtUp:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		frame, err := s.viewer.Next(ctx)
		if err != nil {
			return err
		}
		if frame.Message != nil {
			err = wsjson.Write(ctx, s.conn, frame.Message)
		} else {
			s.unshown.Add(int64(len(frame.Output)))
			err = s.conn.Write(ctx, websocket.MessageBinary, frame.Output)
		}
		if err != nil {
			return err
		}
	}
}

func (s *terminalSocket) listen(ctx context.Context) {
	for {
		kind, data, err := s.conn.Read(ctx)
		if err != nil {
			return
		}
		var message api.TerminalMessage
		switch {
		case kind == websocket.MessageBinary:
			if err := s.viewer.Type(data); err != nil {
				_ = wsjson.Write(ctx, s.conn, api.TerminalMessage{Kind: api.TerminalRefused, Error: api.AsError(err)}) // the next read fails too
			}
		case json.Unmarshal(data, &message) != nil:
			_ = s.conn.Close(websocket.StatusUnsupportedData, "A text message must be a TerminalMessage. Send input as binary.")
			return
		case message.Kind == api.TerminalResize && message.Size != nil:
			s.viewer.Resize(*message.Size)
		case message.Kind == api.TerminalShown:
			s.unshown.Add(-int64(message.Bytes))
			select {
			case s.caughtUp <- struct{}{}:
			default:
			}
		}
	}
}
