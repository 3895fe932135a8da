package server

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// maxRelayedBytes bounds an answer from another daemon that is not JSON, such as a patch.
const maxRelayedBytes = 1 << 30

// forwarder answers a request if it is another daemon's business. With an error it has written nothing.
type forwarder func(w http.ResponseWriter, r *http.Request, op huma.Operation) (answered bool, err error)

func (s *server) mirrorRoutes() {
	if s.Mirror == nil { // only the description is wanted
		return
	}
	// A worktree that was cleaned up comes back for a message. If it cannot, the agent says why.
	for pattern, handler := range s.Mirror.Routes(func(ctx context.Context, id string) { _, _ = s.Cleaner.Use(ctx, id) }) {
		s.linkRoute(pattern, handler)
	}
}

// forwarding lets another daemon answer a route in place of its handler.
func (s *server) forwarding(op huma.Operation, handler http.HandlerFunc) http.HandlerFunc {
	forward := s.forwarderFor(op.Method, op.Path)
	if forward == nil || s.Mirror == nil {
		return handler
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if answered, err := forward(w, r, op); err != nil {
			writeError(w, err)
		} else if !answered {
			handler(w, r)
		}
	}
}

func (s *server) forwarderFor(method, path string) forwarder {
	rest, aboutAgent := strings.CutPrefix(path, agentPath)
	switch by := answerers[method+" "+rest]; {
	case method == http.MethodGet && (path == "/v1/agents" || path == agentPath): // what every command reads first
		return func(_ http.ResponseWriter, r *http.Request, _ huma.Operation) (bool, error) {
			s.Mirror.AwaitFirstWord(r.Context(), r.PathValue("id"))
			return false, nil
		}
	case aboutAgent && by > here:
		return func(w http.ResponseWriter, r *http.Request, op huma.Operation) (bool, error) {
			return s.forwardAbout(w, r, op, by)
		}
	case strings.HasPrefix(path, "/v1/terminals/{id}"):
		return s.forwardTerminal
	default:
		return s.hostedForwarder(method + " " + path)
	}
}

func (s *server) forwardAbout(w http.ResponseWriter, r *http.Request, op huma.Operation, by answerer) (bool, error) {
	ctx := r.Context()
	state, err := s.Agents.Get(ctx, r.PathValue("id"))
	if err != nil || !agent.IsRemote(state.Agent) {
		return false, nil // the handler finds the error again
	}
	a := state.Agent
	if theirs, err := s.isTheirs(ctx, a, by); err != nil || !theirs {
		return false, err
	}
	if err := s.requireReachable(ctx, a, r.Method); err != nil {
		return false, err
	}
	relay := func() error { return s.relay(w, r, op, mirror.About(a, r.Method, withID(r, a.ID))) }
	if by == thereToWork {
		return true, s.Agents.PutToWorkThere(ctx, a, relay)
	}
	return true, relay()
}

func (s *server) isTheirs(ctx context.Context, a api.Agent, by answerer) (bool, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (bool, error) {
		place, err := tx.Workspace(a.Workspace)
		switch {
		case err != nil || place.Host != "" || by == there || by == thereToWork:
			return true, err
		case by == thereIfLinked:
			return s.Fleet.Current(host.SiteOf(a)) != nil, nil
		case by == withParent && a.Parent != nil:
			parent, err := tx.Agent(*a.Parent)
			return agent.SameSite(a, parent), err
		default:
			return false, nil
		}
	})
}

// requireReachable refuses to use an agent whose workspace has lost its trust, or to change one that is being copied.
func (s *server) requireReachable(ctx context.Context, a api.Agent, method string) error {
	if a.Moving != nil && method != http.MethodGet {
		return api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Try again once it has arrived.", a.Title, a.Moving.To)
	}
	_, err := workspace.Allowed(ctx, s.Store, a.Workspace)
	return err
}

// withID returns a request's path and query, with a whole ID for the prefix that follows /v1/KIND/.
func withID(r *http.Request, id string) string {
	address := *r.URL
	parts := strings.Split(address.EscapedPath(), "/")
	parts[3] = id
	return strings.TrimSuffix(strings.Join(parts, "/")+"?"+address.RawQuery, "?")
}

func readBody(r *http.Request) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(r.Body, api.MaxRequestBytes+1))
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "The request's body could not be read: %v.", err)
	}
	if len(payload) > api.MaxRequestBytes {
		return nil, errBodyTooLarge
	}
	return payload, nil
}

// relayed keeps a client's key, so that repeating a request whose answer was lost does not repeat it there.
func relayed(r *http.Request) context.Context {
	return client.WithKey(r.Context(), r.Header.Get(api.IdempotencyHeader))
}

// relay answers with what a site does. The route, and never the site, says what kind of content that is.
func (s *server) relay(w http.ResponseWriter, r *http.Request, op huma.Operation, request mirror.Request) (err error) {
	if described := op.Responses["200"]; described != nil {
		for contentType := range described.Content {
			return s.relayStream(w, r, contentType, request)
		}
	}
	if request.Body == nil {
		if request.Body, err = readBody(r); err != nil {
			return err
		}
	}
	answer, err := s.Mirror.Relay(relayed(r), request)
	if err == nil {
		writeAnswer(w, answer)
	}
	return err
}

func writeAnswer(w http.ResponseWriter, answer []byte) {
	if len(answer) == 0 {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(answer) // fails only if the client is gone
}

func (s *server) relayStream(w http.ResponseWriter, r *http.Request, contentType string, request mirror.Request) error {
	content, err := s.Mirror.Open(r.Context(), request)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	if size, err := io.Copy(flushingWriter{w}, io.LimitReader(content, maxRelayedBytes)); err != nil && size == 0 {
		return err
	} else if err != nil || size == maxRelayedBytes {
		panic(http.ErrAbortHandler) // a cut answer must not look whole
	}
	return nil
}

// undoThere undoes an operation that another daemon ran, if it is one.
func (s *server) undoThere(ctx context.Context, target api.Operation) (undo *api.Operation, theirs bool, err error) {
	if op, err := s.Mirror.Mirrored(ctx, target.ID); op == nil {
		return nil, err != nil, err
	}
	state, err := s.Agents.Get(ctx, target.Agent)
	if err != nil {
		return nil, true, err
	}
	a := state.Agent
	if a.Host != target.Host || !agent.IsRemote(a) {
		return nil, true, api.Errorf(api.CodeRefused, "Nothing was undone, because that was done on %s, and the agent has moved since. Rewind the agent, or revert the files.", target.Host)
	}
	if err := s.requireReachable(ctx, a, http.MethodPost); err != nil {
		return nil, true, err
	}
	var done api.Operation
	if err := s.Mirror.Call(ctx, a, http.MethodPost, "/v1/operations/"+target.ID+"/undo", nil, &done); err != nil {
		return nil, true, err
	}
	if undo, err = s.Mirror.Mirrored(ctx, done.ID); undo == nil && err == nil {
		err = api.Errorf(api.CodeHostFailed, "%s says that it undid the operation, but has no record of that. Look at the agent's changes.", a.Host)
	}
	return undo, true, err
}
