package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const maxListedTools = 1000

// server is one configured server, through all its starts.
type server struct {
	*Client
	config repoconfig.MCPServer
	// stale is set when the server says that its tools have changed.
	stale atomic.Bool

	current *run
	tools   []Tool
	// asked is set once the first start has been waited for, and problem is the last one reported.
	asked   bool
	problem string
}

// run is one start of a server. One goroutine owns it, from connecting to ending its process.
type run struct {
	// ready is closed once session or err is set, and gone once nothing of it is left.
	ready, gone chan struct{}
	session     *sdk.ClientSession
	err         error
	life        context.Context
	end         context.CancelCauseFunc
}

var errDied = errors.New("it stopped")

// attempt returns the run that is starting or under way, and begins one if there is none.
func (s *server) attempt() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := s.current
	if previous != nil && (previous.life.Err() == nil || s.life.Err() != nil) {
		return previous
	}
	r := &run{ready: make(chan struct{}), gone: make(chan struct{})}
	r.life, r.end = context.WithCancelCause(s.life)
	s.current = r
	s.helpers.Go(func() {
		defer close(r.gone)
		if previous != nil {
			<-previous.gone // it may hold a port or a lock
		}
		s.serve(r)
	})
	return r
}

func (s *server) serve(r *run) {
	ctx, cancel := context.WithTimeout(r.life, s.opts.StartTimeout)
	defer cancel()
	link, err := s.connect(ctx)
	if err == nil {
		err = s.list(ctx, link.session)
	}
	if err != nil {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("it did not answer within %s", s.opts.StartTimeout)
		}
		r.err = errors.New(s.explain(err, link.close()))
		s.report("could not start, so the agent goes without its tools", r.err.Error())
		r.end(r.err)
		close(r.ready)
		return
	}
	s.mu.Lock()
	s.problem = ""
	s.mu.Unlock()
	r.session = link.session
	close(r.ready)

	stopped := make(chan struct{})
	go func() {
		_ = link.session.Wait()
		close(stopped)
	}()
	select {
	case <-r.life.Done():
	case <-stopped:
		r.end(errDied)
	case <-link.exited():
		r.end(errDied)
	}
	last := link.close()
	<-stopped
	s.report("will be started again at its next use", s.explain(context.Cause(r.life), last))
}

// report names a problem once, however many starts it spoils.
func (s *server) report(outcome, problem string) {
	s.mu.Lock()
	repeated := s.problem == problem
	s.problem = problem
	s.mu.Unlock()
	if !repeated {
		s.warn("The MCP server %q in %s %s: %s.", s.config.Name, s.config.Source, outcome, problem)
	}
}

// explain adds a process's last words to an error. Neither may give away what the server was configured with.
func (s *server) explain(err error, last string) string {
	text := strings.TrimRight(err.Error(), ".")
	if last != "" {
		text += " (" + last + ")"
	}
	return api.Clip(s.config.Conceal(text), 1000)
}

func (s *server) list(ctx context.Context, session *sdk.ClientSession) error {
	s.stale.Store(false)
	var tools []Tool
	if abilities := session.InitializeResult().Capabilities; abilities == nil || abilities.Tools != nil {
		for tool, err := range session.Tools(ctx, nil) {
			if err != nil {
				return fmt.Errorf("it did not list its tools: %w", err)
			}
			if tools = append(tools, describe(s.config.Name, tool)); len(tools) == maxListedTools {
				break
			}
		}
	}
	slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Original, b.Original) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
	return nil
}

func (s *server) currentTools(ctx context.Context) []Tool {
	s.mu.Lock()
	r, first, toolless := s.current, !s.asked, len(s.tools) == 0
	s.mu.Unlock()
	if !first && toolless {
		s.attempt()
	}
	if first {
		select {
		case <-r.ready:
		case <-ctx.Done():
			return nil
		}
	}
	select {
	case <-r.ready:
		if r.life.Err() == nil && s.stale.Load() {
			ctx, cancel := context.WithTimeout(ctx, s.opts.StartTimeout)
			defer cancel()
			_ = s.list(ctx, r.session) // the old list stands
		}
	default:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = true
	return s.tools
}

func (s *server) call(ctx context.Context, tool string, arguments json.RawMessage) Result {
	r := s.attempt()
	select {
	case <-r.ready:
	case <-ctx.Done():
		return failed("The call was cancelled.")
	}
	if r.err != nil {
		return failed("The MCP server %q could not start: %v.", s.config.Name, r.err)
	}
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	limited, cancel := context.WithTimeout(ctx, s.opts.CallTimeout)
	defer cancel()
	// The call gets a goroutine because writing to a server that has stopped reading ignores the context.
	var result *sdk.CallToolResult
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = r.session.CallTool(limited, &sdk.CallToolParams{Name: tool, Arguments: arguments})
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-limited.Done():
		err = limited.Err()
	case <-r.life.Done():
		err = context.Cause(r.life)
	}
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return convert(result)
	case ctx.Err() != nil:
		return failed("The call was cancelled.")
	case limited.Err() != nil:
		err = fmt.Errorf("it did not answer a call of %s within %s", tool, s.opts.CallTimeout)
	case refused && !fromTransport(refusal):
		return failed("The MCP server %q refused the call: %s", s.config.Name, s.config.Conceal(refusal.Message))
	case s.config.URL == "":
		err = errDied
	}
	r.end(err)
	return failed("The MCP server %q failed: %s. The call may or may not have had its effect. Another call starts the server again.", s.config.Name, s.explain(err, ""))
}

// fromTransport recognises the errors that the SDK makes up itself for a connection that is closing or has failed.
func fromTransport(err *jsonrpc.Error) bool { return err.Code == -32004 || err.Code == -32005 }
