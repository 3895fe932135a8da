package builtin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/harness/builtin/scrub"
	"github.com/spinney-app/spinney/internal/harness/mcp"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/proc"
)

// session is what lasts from one turn to the next.
type session struct {
	h       *Harness
	spec    harness.Spec
	id      string
	resumed bool
	done    chan struct{}
	closing sync.Once
	// life ends when Close begins.
	life context.Context
	end  context.CancelFunc

	// turning is held through a turn, and guards the fields below it.
	turning sync.Mutex
	log     *history.Log
	// fork is a side question's copy of the conversation, which is never saved.
	fork    *history.Conversation
	servers *mcp.Client
	jobs    jobs
	seen    seenFiles
	// down names the model that the fallback last stood in for.
	down string
	// sizes are the context sizes that overflows have named, by model.
	sizes map[string]int

	sending sync.Mutex // one update at a time

	mu        sync.Mutex
	client    model.Client
	choices   harness.Choices
	keys      scrub.Keys
	steerable bool
	steering  []harness.Message
}

func newSession(h *Harness, spec harness.Spec) *session {
	s := &session{h: h, spec: spec, id: api.NewID(), done: make(chan struct{}), sizes: map[string]int{}}
	s.log = history.New(h.opts.Dir, s.id)
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *session) ID() string { return s.id }

func (s *session) Resumed() bool { return s.resumed }

func (s *session) Done() <-chan struct{} { return s.done }

func (s *session) Models() api.ModelList {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := api.ModelList{Models: []api.Model{}, Default: s.choices.Model, Modes: modes()}
	if listed := s.h.listed.Load(); listed != nil {
		list.Models = append(list.Models, *listed...)
	}
	if list.Default != "" && !slices.ContainsFunc(list.Models, func(m api.Model) bool { return m.ID == list.Default }) {
		list.Models = append(list.Models, api.Model{ID: list.Default, Name: list.Default})
	}
	return list
}

func (s *session) Capabilities() api.Capabilities {
	s.mu.Lock()
	defer s.mu.Unlock()
	can := capabilities()
	if s.client != nil {
		can.Images, can.Cost = s.client.Info().Images, s.client.Info().Priced
	}
	return can
}

// Configure opens the model each time, so that a new key is picked up.
func (s *session) Configure(ctx context.Context, choices harness.Choices) error {
	choices.Mode = cmp.Or(choices.Mode, api.ModeAgent)
	if !slices.ContainsFunc(modes(), func(mode api.Mode) bool { return mode.ID == choices.Mode }) {
		return api.Errorf(api.CodeInvalid, "The built-in harness has no mode %q. Choose agent, plan or ask.", choices.Mode)
	}
	client, err := s.h.opts.Models.Open(ctx, cmp.Or(choices.Model, s.Models().Default))
	if err != nil {
		return err
	}
	choices.Model = client.Info().Name
	s.mu.Lock()
	defer s.mu.Unlock()
	s.client, s.choices = client, choices
	return nil
}

// leavePlanMode holds for a prompt that follows with no Configure, as a stop hook's does.
func (s *session) leavePlanMode() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.choices.Mode = api.ModeAgent
}

func (s *session) Prompt(ctx context.Context, message harness.Message) (harness.Outcome, error) {
	s.turning.Lock()
	defer s.turning.Unlock()
	if s.life.Err() != nil {
		return harness.Outcome{}, api.Errorf(api.CodeHarnessFailed, "The built-in harness's session was closed. Send the message again.")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	s.setSteerable(true)
	defer s.setSteerable(false)

	t, err := s.newTurn()
	if err != nil {
		return harness.Outcome{}, err
	}
	return t.run(ctx, message)
}

func (s *session) Steer(message harness.Message) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, _, ownTurn := compactCommand(message); ownTurn || !s.steerable {
		return false
	}
	s.steering = append(s.steering, message)
	return true
}

func (s *session) setSteerable(steerable bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steerable, s.steering = steerable, nil
}

// takeSteering returns the messages on offer. If there are none and the turn would end, no more are accepted.
func (s *session) takeSteering(ending bool) []harness.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.steering
	s.steering, s.steerable = nil, !ending || len(taken) > 0
	return taken
}

func (s *session) Close() {
	s.closing.Do(func() {
		s.end()
		s.turning.Lock()
		defer s.turning.Unlock()
		s.jobs.stopAll()
		if s.servers != nil {
			s.servers.Close()
		}
		close(s.done)
	})
}

// environment is what commands and MCP servers get: the daemon's and the agent's variables, less any that holds a key.
func (s *session) environment(keyVariables []string, keys scrub.Keys) []string {
	return slices.DeleteFunc(append(proc.Inherited(), s.spec.Env...), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return keys.In(value) || slices.ContainsFunc(keyVariables, func(key string) bool { return strings.EqualFold(key, name) })
	})
}

func (s *session) update(update harness.Update) {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.spec.Sink.Update(update)
}

func (s *session) notice(level api.Level, format string, args ...any) {
	s.mu.Lock()
	keys := s.keys
	s.mu.Unlock()
	s.update(harness.Notice{Level: level, Text: keys.From(fmt.Sprintf(format, args...))})
}
