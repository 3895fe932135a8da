// Package scriptedmodel is a model server for tests of harnesses. It streams the vendors' formats and
// plays a script for each conversation, so many agents can share it. It refuses the requests that the
// real APIs refuse. Those, and side requests such as the ones for titles, never use up a step.
package scriptedmodel

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A reply reports these token counts, unless its step has others.
const (
	InputTokens  = 1000
	OutputTokens = 50
)

type object = map[string]any

// Server listens on loopback until its test ends.
type Server struct {
	// URL is the base for Anthropic's API. For OpenAI's two, add /v1.
	URL string

	issued ledger

	mu           sync.Mutex
	scripts      map[string]*Script
	sides        []Request
	rejections   []string
	models       []Model
	key          string
	contextLimit int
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
	Header      http.Header
	Body        string
}

// Start runs a server.
func Start(t testing.TB) *Server {
	s := &Server{scripts: map[string]*Script{}, models: []Model{{ID: "m1", ContextTokens: 200_000}, {ID: "m2", ContextTokens: 200_000}}}
	mux := http.NewServeMux()
	for route, f := range formats {
		mux.Handle(route, s.handler(f))
	}
	mux.HandleFunc("GET /v1/models", s.listModels)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		if t.Failed() && len(s.Rejections()) > 0 {
			t.Logf("the scripted model rejected requests:\n%s", strings.Join(s.Rejections(), "\n"))
		}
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

// RequireKey makes the server answer 401 to any request without this key.
func (s *Server) RequireKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// LimitContext makes the server answer with an overflow to any larger request, at four bytes to a token.
func (s *Server) LimitContext(tokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contextLimit = tokens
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

// Rejections returns the reason for each request that broke a rule of its API.
func (s *Server) Rejections() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rejections)
}

func (s *Server) handler(f format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		asked, refusal := s.admit(f, r, body)
		if refusal != nil {
			writeFailure(w, f, *refusal)
			return
		}
		step := s.next(asked, Request{Model: asked.model, Credentials: credentials(r), Header: r.Header, Body: string(body)})
		if !step.pass(r.Context()) {
			return
		}
		if step.failure != nil {
			writeFailure(w, f, *step.failure)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		out := stream{w}
		f.write(out, asked, s.compose(step, asked, dialectOf(f, asked), workingDir(body)))
		if step.ending == endError {
			f.interrupt(out)
		}
		if step.ending == endStall {
			out.flush()
			<-r.Context().Done()
		}
	}
}

func credentials(r *http.Request) []string {
	return strings.Fields(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer") + " " + r.Header.Get("X-Api-Key") + " " + r.Header.Get("X-Goog-Api-Key"))
}

// checkKey repeats a wrong key in its answer, as some gateways do.
func (s *Server) checkKey(sent []string) *failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.key == "" || slices.Contains(sent, s.key) {
		return nil
	}
	return &failure{status: http.StatusUnauthorized, code: "invalid_api_key", message: "Incorrect API key provided: " + strings.Join(sent, " ")}
}

func (s *Server) admit(f format, r *http.Request, body []byte) (conversation, *failure) {
	if refusal := s.checkKey(credentials(r)); refusal != nil {
		return conversation{}, refusal
	}
	asked, refusal := f.read(r, body, &s.issued)
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal != nil {
		s.rejections = append(s.rejections, refusal.message)
	} else if s.contextLimit > 0 && len(body)/4 > s.contextLimit {
		refusal = Overflow(s.contextLimit).failure
	}
	return asked, refusal
}

func writeFailure(w http.ResponseWriter, f format, failed failure) {
	maps.Copy(w.Header(), failed.header)
	status, body := f.fail(failed)
	writeJSON(w, status, body)
}

func (s *Server) compose(step Step, asked conversation, translate dialect, dir string) reply {
	r := reply{chunks: step.chunks, usage: step.spent(), ending: step.ending, withoutIDs: step.withoutIDs, tag: newTag()}
	for _, one := range step.calls() {
		r.calls = append(r.calls, translate(one, dir))
	}
	if step.thinking != nil {
		r.thought = &thought{tag: r.tag, text: *step.thinking, model: asked.model, prefix: asked.prefix}
		s.issued.add(r.thought)
	}
	return r
}

func (s *Server) next(asked conversation, request Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isSide(asked) {
		s.sides = append(s.sides, request)
		return Say(`{"title":"Scripted"}`)
	}
	script := s.latest(asked.text)
	if script == nil {
		return Say("No script matches this prompt.")
	}
	script.requests = append(script.requests, request)
	if len(script.steps) == 0 {
		return Say("Done.")
	}
	step := script.steps[0]
	if step.failure == nil || !step.failure.lasting {
		script.steps = script.steps[1:]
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
