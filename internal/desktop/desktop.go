// Package desktop gives an agent an X display of its own, and shows, photographs and records it.
//
// Nothing listens on a TCP port. X takes only a cookie that one agent's sandbox can read, and VNC only a password that none
// can. A display ends with its agent's other processes and with the daemon, and its recording is then saved.
package desktop

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/artifact"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Service works with.
type Options struct {
	// Dir is inside Spinney's home, which sandboxes hide.
	Dir       string
	Store     *store.Store
	Agents    *agent.Manager
	Tracker   *proc.Tracker
	Artifacts *artifact.Service
}

// Service owns the displays of the agents that run here. It is safe for concurrent use.
type Service struct {
	opts Options
	// unsaved are the recordings that the last daemon left.
	unsaved  []string
	watchers sync.WaitGroup

	mu     sync.Mutex
	seats  map[string]*seat
	closed bool
}

// New clears away the last daemon's displays. Its owner must run Watch.
func New(opts Options) *Service {
	s := &Service{opts: opts, seats: map[string]*seat{}}
	_ = os.RemoveAll(s.seatsDir()) // what stays is in no new seat's way
	s.unsaved = s.recordingFiles()
	return s
}

// Watch saves the recordings that a crash cut short. When ctx ends, it ends every display.
func (s *Service) Watch(ctx context.Context) {
	s.salvage(ctx)
	<-ctx.Done()
	var ending sync.WaitGroup
	s.mu.Lock()
	s.closed = true
	for _, place := range s.seats {
		ending.Go(func() { s.stop(place) })
	}
	s.mu.Unlock()
	ending.Wait()
	s.watchers.Wait()
}

// Describe says how the display of an agent that runs here stands.
func (s *Service) Describe(agentID string) api.Desktop {
	_, now := s.look(agentID)
	if d := now.display; d != nil {
		return api.Desktop{
			State: api.DesktopRunning, Display: d.name(), Authority: d.authority, Width: d.size.X, Height: d.size.Y, Recording: now.recording != nil,
		}
	}
	if _, lacking := findServers(); lacking != nil {
		return api.Desktop{State: api.DesktopUnavailable, Error: api.Errorf(api.CodeRefused, "%s", lacking.what), Install: lacking.install()}
	}
	return api.Desktop{State: api.DesktopOff, Error: now.ended}
}

// InUse reports whether an agent's display is running, and whether it is being recorded.
func (s *Service) InUse(agentID string) (running, recording bool) {
	_, now := s.look(agentID)
	return now.display != nil, now.recording != nil
}

// change alters a seat's state, and tells clients.
func (s *Service) change(place *seat, edit func(*state)) {
	s.mu.Lock()
	edit(&place.state)
	s.mu.Unlock()
	if err := s.opts.Store.Emit(context.Background(), api.Event{Kind: api.EventDesktopUpdated, AgentID: place.agentID}); err != nil {
		slog.Error("cannot record a change to a desktop", "agent", place.agentID, "error", err)
	}
}

// tell puts news in an agent's conversation, and in its next prompt.
func (s *Service) tell(agentID, news string) {
	if err := s.opts.Agents.Tell(context.Background(), agentID, news, news); err != nil {
		slog.Warn("cannot tell an agent about its desktop", "agent", agentID, "news", news, "error", err)
	}
}
