package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/terminal"
)

// TerminalRef is exported because Huma reads only exported embedded fields.
type TerminalRef struct {
	ID string `path:"id" doc:"A terminal's ID, or a prefix of it. A terminal agent's own terminal has the agent's ID."`
}

type terminalQuery struct {
	Agent string `query:"agent" doc:"List only this agent's."`
}

type terminalOutputQuery struct {
	TerminalRef
	Follow bool `query:"follow" doc:"Go on until its program ends."`
}

func (s *server) terminalRoutes() {
	route(s, operation("GET /v1/terminals", "listTerminals", "List terminals"), s.listTerminals)
	route(s, operation("POST /v1/agents/{id}/terminals", "openTerminal", "Start a shell in an agent's checkout"), s.openTerminal)
	route(s, operation("GET /v1/terminals/{id}", "getTerminal", "Read a terminal"), s.onTerminal(func(context.Context, *terminal.Terminal) error { return nil }))
	route(s, operation("POST /v1/terminals/{id}/restart", "restartTerminal", "Start a shell or a terminal agent again, once it has ended"), s.onTerminal(s.restartTerminal))
	route(s, operation("DELETE /v1/terminals/{id}", "closeTerminal", "Close a shell's terminal, and end all that runs in it"), s.onTerminal(closeTerminal))
	stream(s, operation("GET /v1/terminals/{id}/output", "getTerminalOutput", "Read a terminal's output as plain text"), "text/plain",
		func(ctx context.Context, in *terminalOutputQuery) (func(http.ResponseWriter) error, error) {
			t, err := s.findTerminal(ctx, in.ID)
			return func(w http.ResponseWriter) error { return t.WriteText(ctx, flushingWriter{w}, in.Follow) }, err
		})

	op := operation("GET /v1/terminals/{id}/socket", "attachTerminal", "View a terminal and type into it")
	op.Description = "A WebSocket with the subprotocol " + api.TerminalProtocol + ". A browser sends its token as a second subprotocol, after \"" +
		api.TerminalTokenPrefix + "\". Binary messages are output and input; text messages are a TerminalMessage. Output pauses until it is reported as shown."
	op.Responses = success("application/json", schemaOf[api.TerminalMessage](s))
	s.socketRoute(op)
}

func (s *server) listTerminals(ctx context.Context, in *terminalQuery) (api.TerminalList, error) {
	list := api.TerminalList{Terminals: []api.Terminal{}}
	if in.Agent != "" {
		state, err := s.Agents.Get(ctx, in.Agent)
		if err != nil {
			return list, err
		}
		if in.Agent = state.Agent.ID; agent.IsRemote(state.Agent) {
			list.Terminals = append(list.Terminals, s.Mirror.Terminals(ctx, &state.Agent)...)
			return list, nil
		}
	}
	for _, t := range s.Terminals.Of(in.Agent) {
		about := t.Describe()
		if state, err := s.Agents.Get(ctx, about.AgentID); err != nil || !agent.IsRemote(state.Agent) { // what it left here waits for its return
			list.Terminals = append(list.Terminals, about)
		}
	}
	if in.Agent == "" {
		list.Terminals = append(list.Terminals, s.Mirror.Terminals(ctx, nil)...)
	}
	return list, nil
}

func (s *server) openTerminal(ctx context.Context, in *agentBody[api.OpenTerminal]) (api.Terminal, error) {
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.Terminal{}, err
	}
	t, err := s.Agents.OpenShell(ctx, agent, in.Body)
	if err != nil {
		return api.Terminal{}, err
	}
	return t.Describe(), nil
}

// findTerminal also finds a terminal agent's own, which this daemon may not have read yet.
func (s *server) findTerminal(ctx context.Context, id string) (*terminal.Terminal, error) {
	t, err := s.Terminals.Find(id)
	if api.HasCode(err, api.CodeNotFound) {
		if state, unknown := s.Agents.Get(ctx, id); unknown == nil && state.Agent.Terminal {
			return s.Terminals.OfAgent(state.Agent.ID)
		}
	}
	return t, err
}

func (s *server) onTerminal(do func(context.Context, *terminal.Terminal) error) func(context.Context, *TerminalRef) (api.Terminal, error) {
	return func(ctx context.Context, in *TerminalRef) (api.Terminal, error) {
		t, err := s.findTerminal(ctx, in.ID)
		if err != nil {
			return api.Terminal{}, err
		}
		err = do(ctx, t)
		return t.Describe(), err
	}
}

func (s *server) restartTerminal(ctx context.Context, t *terminal.Terminal) error {
	about := t.Describe()
	if about.Running || about.Purpose == api.TerminalRun {
		return api.Errorf(api.CodeRefused, "Only a shell or a terminal agent that has ended can be started again here.")
	}
	agent, err := s.trustedAgent(ctx, about.AgentID)
	if err != nil {
		return err
	}
	if about.Purpose == api.TerminalShell {
		return s.Agents.StartShell(ctx, agent, t)
	}
	_, err = s.Agents.StartAgain(ctx, agent.ID)
	return err
}

func closeTerminal(_ context.Context, t *terminal.Terminal) error {
	switch about := t.Describe(); about.Purpose {
	case api.TerminalAgent:
		return api.Errorf(api.CodeRefused, "That terminal is an agent's own. To end its program, run `spinney stop %s`.", about.AgentID)
	case api.TerminalRun:
		return api.Errorf(api.CodeRefused, "That terminal belongs to the run script %q. Stop the script instead.", about.Title)
	default:
		t.Close()
		return nil
	}
}

type flushingWriter struct{ http.ResponseWriter }

func (w flushingWriter) Write(data []byte) (int, error) {
	n, err := w.ResponseWriter.Write(data)
	if err == nil {
		err = http.NewResponseController(w.ResponseWriter).Flush()
	}
	return n, err
}
