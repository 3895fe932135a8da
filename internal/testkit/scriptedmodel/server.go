// Package scriptedmodel is a model server for tests of real harnesses. It streams the Anthropic
// Messages and OpenAI Responses formats, and plays a script for each conversation, so many agents
// can share it. Side requests, such as those for titles, never use up a step.
package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Every reply reports these token counts.
const (
	InputTokens  = 1000
	OutputTokens = 50
)

type object = map[string]any

// Server listens on loopback until its test ends.
type Server struct {
	URL string

	mu      sync.Mutex
	scripts map[string]*Script
	sides   []Request
}

// Script is the replies to one prompt.
type Script struct {
	server   *Server
	steps    []Step
	requests []Request
}

// Request is what a harness sent.
type Request struct {
	Model string
	// Credentials holds the bearer token and the API key, of those that were sent.
	Credentials []string
	Body        string
}

// Start runs a server.
func Start(t testing.TB) *Server {
	s := &Server{scripts: map[string]*Script{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(anthropic{}))
	mux.Handle("POST /v1/responses", s.handler(openAI{}))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Script sets the replies to a prompt that holds phrase, one step for each request. A conversation
// follows the phrase that came last in it. After its last step, a script says "Done.".
func (s *Server) Script(phrase string, steps ...Step) *Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[phrase] = &Script{server: s, steps: slices.Clone(steps)}
	return s.scripts[phrase]
}

// Requests returns those that the script has received.
func (s *Script) Requests() []Request {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	return slices.Clone(s.requests)
}

// SideRequests returns the requests that were not part of a conversation.
func (s *Server) SideRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sides)
}

// format is one vendor's wire format and the tools of its harness.
type format interface {
	call(step Step, dir string) (tool string, input any)
	text(out stream, model string, chunks []string)
	toolCall(out stream, model, tool string, input any)
}

func (s *Server) handler(f format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		var body requestBody
		if err := json.Unmarshal(data, &body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		credentials := strings.Fields(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer") + " " + r.Header.Get("X-Api-Key"))
		step := s.next(body, Request{Model: body.Model, Credentials: credentials, Body: string(data)})
		if !step.pass(r.Context()) {
			return
		}
		if step.status != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("X-Should-Retry", "false")
			w.WriteHeader(step.status)
			_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "scripted_error", "message": step.text}})
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if step.action == "" {
			f.text(stream{w}, body.Model, step.chunks)
			return
		}
		tool, input := f.call(step, workingDir(data))
		f.toolCall(stream{w}, body.Model, tool, input)
	}
}

type requestBody struct {
	Model           string
	Tools           []json.RawMessage
	Text            struct{ Format json.RawMessage }
	Messages, Input json.RawMessage
}

func (b requestBody) isSide() bool {
	conversation := string(b.Messages) + string(b.Input)
	hasTools := len(b.Tools) > 1 || strings.Contains(conversation, `"additional_tools"`)
	return !hasTools || b.Text.Format != nil || strings.Contains(conversation, "[SUGGESTION MODE")
}

func (s *Server) next(body requestBody, request Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	if body.isSide() {
		s.sides = append(s.sides, request)
		return Say(`{"title":"Scripted"}`)
	}
	script := s.latest(string(body.Messages) + string(body.Input))
	if script == nil {
		return Say("No script matches this prompt.")
	}
	script.requests = append(script.requests, request)
	if len(script.steps) == 0 {
		return Say("Done.")
	}
	step := script.steps[0]
	if script.steps = script.steps[1:]; step.status != 0 {
		script.steps = []Step{step} // retries fail too
	}
	return step
}

// latest prefers the longer of two phrases at one place, so "task 12" is not taken for "task 1".
func (s *Server) latest(conversation string) *Script {
	best, bestAt := "", -1
	for phrase := range s.scripts {
		if at := strings.LastIndex(conversation, phrase); at > bestAt || (at == bestAt && at >= 0 && len(phrase) > len(best)) {
			best, bestAt = phrase, at
		}
	}
	return s.scripts[best]
}

// namedDir matches where Claude Code and Codex tell the model their folder, inside a JSON string. After a move, the old one follows.
var namedDir = regexp.MustCompile(`(?:[Ww]orking directory: |<cwd>)(/.*?)(?:\\n|</cwd>| \(was /)`)

func workingDir(body []byte) string {
	var dir string
	if matches := namedDir.FindAllSubmatch(body, -1); len(matches) > 0 {
		_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, matches[len(matches)-1][1]), &dir)
	}
	return dir
}

type stream struct{ io.Writer }

func (s stream) event(kind string, fields object) {
	fields["type"] = kind
	data, _ := json.Marshal(fields) // plain values
	_, _ = fmt.Fprintf(s, "event: %s\ndata: %s\n\n", kind, data)
}
