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
	// LoginFix is the sentence that tells the user how to log in.
	LoginFix string
	// Traits, if set, is given the name that the program reports for itself.
	Traits func(program string) Traits
	// CostDir, if set, keeps each session's running cost, which a resumed session counts on from.
	CostDir string

	limits limits
}

// Traits are the ways in which one program differs from what the protocol promises.
type Traits struct {
	// AskMode is the mode in which the program is known to ask before it changes anything.
	// Without one, a mode named "default" is chosen, and acting unasked brings a warning.
	AskMode string
	// Meta is sent as _meta when a session is opened.
	Meta map[string]any
	// OutlivesCancel is set when commands keep running after a cancel, so the program must be ended.
	OutlivesCancel bool
	// HidesMoves is set when only a file's diff says where it moves to, and the diff may be left out.
	HidesMoves bool
	// ResumedCost, if set, finds the total that a resumed session counts on from.
	ResumedCost func(session string) (usd float64, known bool)
}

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
	id      string
	resumed bool
	// briefing goes with the next prompt.
	briefing string

	process *proc.Process
	wire    *wire
	conn    *sdk.Connection
	feed    *feed
	choices choices
	cost    meter
	// open holds a token for each permission request that waits for its answer.
	open chan struct{}
	done chan struct{}
	// prompted is set from the first prompt on.
	prompted atomic.Bool

	mu   sync.Mutex
	turn *turn
}

var _ harness.Session = (*session)(nil)

func (s *session) ID() string            { return s.id }
func (s *session) Resumed() bool         { return s.resumed }
func (s *session) Done() <-chan struct{} { return s.done }

func (s *session) Capabilities() api.Capabilities { return api.Capabilities{} }
func (s *session) Steer(harness.Message) bool     { return false }

func (s *session) Close() {
	s.feed.closed.Store(true)
	s.process.End()
	<-s.done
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
