package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/desktop"
	"github.com/spinney-app/spinney/internal/host"
)

func (s *server) desktopSocketRoute() {
	op := operation("GET /v1/agents/{id}/desktop/socket", "attachDesktop", "Watch or control an agent's display")
	op.Description = "A WebSocket with the subprotocol " + api.DesktopProtocol + ". A browser sends its token as a second subprotocol, after \"" +
		api.TerminalTokenPrefix + "\". Its binary messages are a stream of RFB 3.8, with the security type None."
	op.Responses = success("application/octet-stream", &huma.Schema{Type: huma.TypeString, Format: "binary"})
	register(s, op, withAgent(s.record, func(_ context.Context, a api.Agent, _ *AgentRef) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(answer huma.Context) {
			r, w := humago.Unwrap(answer)
			if err := s.serveDesktop(w, r, a); err != nil {
				writeError(w, err)
			}
		}}, nil
	}))
}

// serveDesktop joins a viewer to a display until either leaves. With an error it has written nothing.
func (s *server) serveDesktop(w http.ResponseWriter, r *http.Request, a api.Agent) error {
	if !isSocket(r) {
		return api.Errorf(api.CodeInvalid, "This route is a WebSocket. For a picture, use the desktop's screenshot route.")
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	display, err := s.dialDesktop(ctx, a)
	if err != nil {
		return err
	}
	// guardBrowser has judged the Origin already, by the same rule as for every route.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{api.DesktopProtocol}, InsecureSkipVerify: true})
	if err != nil {
		_ = display.Close()
		return nil // Accept has answered
	}
	viewer := websocket.NetConn(ctx, conn, websocket.MessageBinary)
	var both sync.WaitGroup
	both.Go(func() {
		defer cancel()
		if !agent.IsRemote(a) && desktop.Welcome(viewer) != nil {
			return
		}
		both.Go(func() {
			defer cancel()
			_, _ = io.Copy(display, viewer) // a viewer connects again, whatever the end
		})
		_, _ = io.Copy(viewer, display)
	})
	select {
	case <-s.Done:
		cancel()
	case <-ctx.Done():
	}
	_ = conn.CloseNow()
	_ = display.Close()
	both.Wait()
	return nil
}

// dialDesktop wakes no pod, since a viewer retries by itself.
func (s *server) dialDesktop(ctx context.Context, a api.Agent) (net.Conn, error) {
	if !agent.IsRemote(a) {
		return s.Desktops.Dial(ctx, a.ID)
	}
	if err := s.requireReachable(ctx, a, http.MethodGet); err != nil {
		return nil, err
	}
	l, err := s.Fleet.Reconnect(ctx, host.SiteOf(a))
	if err != nil {
		return nil, err
	}
	far, err := dialSocket(ctx, l, "/v1/agents/"+a.ID+"/desktop", api.DesktopProtocol, "The desktop on "+a.Host)
	if err != nil {
		return nil, err
	}
	return websocket.NetConn(ctx, far, websocket.MessageBinary), nil
}
