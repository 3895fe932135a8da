// Package acp runs a harness that speaks the Agent Client Protocol, version 1, on its stdin and
// stdout. No amount or size of output ends a turn, every request gets an answer, no permission
// is granted for good, and a harness that hangs or dies always ends in an error that says so.
package acp

import (
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
)

// Config says which program to run.
type Config struct {
	// Label names the harness in messages.
	Label   string
	Command []string
	// Env is the program's whole environment.
	Env     []string
	Tracker *proc.Tracker
	// State is where the program keeps its own files, which a sandbox must let it write.
	State []string
	// LoginFix is the sentence that tells the user how to log in.
	LoginFix string
	// Traits, if set, is given the name that the program reports for itself.
	Traits func(program string) Traits
	// CostDir, if set, keeps each session's running cost, which a resumed session counts on from.
	CostDir string

	limits limits
}

type object = map[string]any

type limits struct {
	// greeting bounds the first request, and answer every other but a prompt.
	greeting, answer, cancel time.Duration
	// In a message of more than line bytes, each string is cut to a quarter of that.
	line int
}

var defaultLimits = limits{greeting: 30 * time.Second, answer: 2 * time.Minute, cancel: 5 * time.Second, line: 64 << 20}

type session struct {
	Config
	traits  Traits
	can     api.Capabilities
	id      string
	resumed bool
	// throwaway is set for a session to delete on Close, and deletes if the program can do that.
	throwaway, deletes bool
	// briefing goes with the next prompt.
	briefing string
	// modes holds those of Spinney's modes that the program has, and mode is the one that was set last.
	modes map[string]Mode
	mode  string

	process *proc.Process
	wire    *wire
	conn    *sdk.Connection
	feed    *feed
	choices choices
	usage   usage
	todos   todoList
	// open holds a token for each request that waits for its answer.
	open chan struct{}
	done chan struct{}
	// greeted is set once the traits are known, and prompted from the first prompt on.
	greeted, prompted atomic.Bool
	turn              atomic.Pointer[turn]
	closing           sync.Once
}

var _ harness.Session = (*session)(nil)

func (s *session) ID() string            { return s.id }
func (s *session) Resumed() bool         { return s.resumed }
func (s *session) Done() <-chan struct{} { return s.done }

func (s *session) Close() {
	s.feed.closed.Store(true)
	s.closing.Do(func() {
		if s.throwaway && s.deletes {
			select {
			case <-s.send(sdk.AgentMethodSessionDelete, object{"sessionId": s.id}, new(object)): //nolint:errcheck // a copy that stays does no harm
			case <-time.After(s.limits.cancel):
			}
		}
		s.process.End()
		<-s.done
		if s.throwaway && s.traits.Forget != nil {
			s.traits.Forget(s.id)
		}
	})
}

// watch owns the session's end, whoever brings it about.
func (s *session) watch() {
	select {
	case <-s.process.Exited():
	case <-s.wire.drained:
	}
	s.process.End()
	close(s.done)
	s.wire.finish()
}
