package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/danielgtaylor/huma/v2"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/terminal"
)

// maxRelayedFrameBytes is more than a terminal's whole scrollback.
const maxRelayedFrameBytes = 16 << 20

func (s *server) forwardTerminal(w http.ResponseWriter, r *http.Request, op huma.Operation) (bool, error) {
	a, id := s.remoteTerminal(r.Context(), r.PathValue("id"))
	if a == nil {
		return false, nil
	}
	if err := s.requireReachable(r.Context(), *a, r.Method); err != nil {
		return false, err
	}
	if r.Method == http.MethodGet { // a viewer retries by itself, which must neither wake a pod nor knock at a host that has refused
		if _, err := s.Fleet.Reconnect(r.Context(), host.SiteOf(*a)); err != nil {
			return false, err
		}
	}
	if strings.HasSuffix(op.Path, "/socket") {
		return true, s.relaySocket(w, r, *a, id)
	}
	return true, s.relay(w, r, op, mirror.About(*a, r.Method, withID(r, id)))
}

// remoteTerminal prefers this daemon's own terminals, so that no host can stand in for one. The exception is
// a terminal agent's, which has the agent's ID wherever that has been.
func (s *server) remoteTerminal(ctx context.Context, prefix string) (*api.Agent, string) {
	if state, err := s.Agents.Get(ctx, prefix); err == nil && state.Agent.Terminal {
		if agent.IsRemote(state.Agent) {
			return &state.Agent, state.Agent.ID
		}
		return nil, ""
	}
	if _, err := s.Terminals.Find(prefix); !api.HasCode(err, api.CodeNotFound) {
		return nil, ""
	}
	return s.Mirror.FindTerminal(ctx, prefix)
}

// relaySocket passes messages both ways. The viewer's own reports of what it has shown hold the far end back.
func (s *server) relaySocket(w http.ResponseWriter, r *http.Request, a api.Agent, id string) error {
	if !isSocket(r) {
		return errNotASocket
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	site := host.SiteOf(a)
	l, err := s.Fleet.Connect(ctx, site, nil)
	if err != nil {
		return err
	}
	far, err := dialSocket(ctx, l, "/v1/terminals/"+id, api.TerminalProtocol, "The terminal on "+a.Host)
	if err != nil {
		return err
	}
	defer func() { _ = far.CloseNow() }()
	// guardBrowser has judged the Origin already, by the same rule as for every route.
	near, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{api.TerminalProtocol}, InsecureSkipVerify: true})
	if err != nil {
		return nil // Accept has answered
	}
	defer func() { _ = near.CloseNow() }()
	far.SetReadLimit(maxRelayedFrameBytes)
	near.SetReadLimit(terminal.MaxInputBytes)
	var both sync.WaitGroup
	both.Go(func() {
		defer cancel()
		pass(ctx, near, far, func(text []byte) []byte { return text })
	})
	both.Go(func() {
		defer cancel()
		pass(ctx, far, near, func(text []byte) []byte { return s.ownTerminalMessage(ctx, site, id, text) })
	})
	select {
	case <-s.Done:
		cancel()
	case <-ctx.Done():
	}
	both.Wait()
	return nil
}

// dialSocket opens the WebSocket of what a site has at a path.
func dialSocket(ctx context.Context, l *link.Link, path, protocol, what string) (*websocket.Conn, error) {
	far, response, err := websocket.Dial(ctx, "ws://localhost"+path+"/socket", //nolint:bodyclose // Dial does
		&websocket.DialOptions{HTTPClient: &http.Client{Transport: l}, Subprotocols: []string{protocol}})
	if err == nil {
		return far, nil
	}
	refusal := api.Errorf(api.CodeHostUnreachable, "%s could not be reached. Try again.", what)
	if response != nil && response.Body != nil {
		_ = json.NewDecoder(response.Body).Decode(refusal) // the link has cleaned it
	}
	return nil, refusal
}

// pass copies messages until either socket ends. A text message is what edit makes of it, or nothing for nil.
func pass(ctx context.Context, from, to *websocket.Conn, edit func([]byte) []byte) {
	for {
		kind, data, err := from.Read(ctx)
		if status := websocket.CloseStatus(err); status == websocket.StatusNormalClosure || status == websocket.StatusUnsupportedData {
			_ = to.Close(status, "") // a viewer connects again after any other end
		}
		if err != nil {
			return
		}
		if kind == websocket.MessageText {
			if data = edit(data); data == nil {
				continue
			}
		}
		if to.Write(ctx, kind, data) != nil {
			return
		}
	}
}

func (s *server) ownTerminalMessage(ctx context.Context, site host.Site, id string, text []byte) []byte {
	var message api.TerminalMessage
	if json.Unmarshal(text, &message) != nil {
		return nil
	}
	if message.Error = link.Clean(message.Error); message.Terminal != nil {
		own, ok := s.Mirror.OwnTerminal(ctx, site, *message.Terminal)
		if message.Terminal = &own; !ok || own.ID != id {
			return nil
		}
	}
	text, _ = json.Marshal(message) // plain fields
	return text
}
