// Package terminal makes any command-line program a harness, by running it in a terminal and watching its output.
//
// A script's turn is one run, and its exit code says how that went. An interactive program, which is one that asks for
// bracketed paste, stays running: its turn lasts until it goes quiet.
package terminal

import (
	"context"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/terminal"
)

// Config says what to run.
type Config struct {
	// Command starts with the program's path. Without one, the prompt is a command line.
	Command []string
	// Env is the harness's own NAME=value variables.
	Env []string
	// State returns the folders that a program must be able to write to in a sandbox.
	State    func(program string) []string
	Terminal *terminal.Terminal
	// Quiet is how long a program must print nothing before it is taken to be waiting.
	Quiet time.Duration
}

type session struct {
	config Config
	spec   harness.Spec
	// interactive is the Spec.Resume of a program that takes messages. Only Prompt touches it.
	interactive string
	steering    chan harness.Message
	done        chan struct{}
	closing     sync.Once
	watch       *watch

	mu      sync.Mutex
	program *terminal.Program
}

// Start returns a session. Its program starts with the first prompt.
func Start(config Config, spec harness.Spec) harness.Session {
	s := &session{config: config, spec: spec, interactive: spec.Resume, steering: make(chan harness.Message, 1), done: make(chan struct{})}
	s.watch = newWatch(spec.Sink, config.Quiet, s.done)
	return s
}

// Capabilities is what every harness in a terminal can do.
func Capabilities() api.Capabilities { return api.Capabilities{Steer: true} }

func (*session) ID() string                                       { return "" }
func (*session) Resumed() bool                                    { return false }
func (*session) Models() api.ModelList                            { return api.ModelList{Models: []api.Model{}} }
func (*session) Capabilities() api.Capabilities                   { return Capabilities() }
func (*session) Configure(context.Context, harness.Choices) error { return nil }
func (s *session) Done() <-chan struct{}                          { return s.done }

func (s *session) running() *terminal.Program {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program == s.config.Terminal.Program() {
		return s.program
	}
	return nil
}

// Steer types into a program that is reading. A script would leave the text for whatever read next.
func (s *session) Steer(message harness.Message) bool {
	if program := s.running(); program == nil || !program.TakesPastes() && !s.watch.isAwaiting() {
		return false
	}
	select {
	case s.steering <- message:
		return true
	default:
		return false
	}
}

func (s *session) Close() {
	s.closing.Do(func() { close(s.done) })
	if program := s.running(); program != nil {
		program.End("Spinney ended the program.")
	}
}
