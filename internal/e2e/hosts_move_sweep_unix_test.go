//go:build unix

package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// moveSweep strikes at each point of a move out and of a move back, in either daemon.
type moveSweep struct {
	*observed
	// box is the host that is struck.
	box, other *sshHost
	agent      api.Agent
	// pid is the home daemon's.
	pid   int
	round int
}

func TestACrashAtEveryPointOfAMoveBetweenHostsLeavesOneOwnerAndEveryByte(t *testing.T) {
	t.Parallel()
	for name, strike := range map[string]func(*moveSweep){
		"cut the link":           func(s *moveSweep) { s.box.cut() },
		"kill this daemon":       func(s *moveSweep) { assert.NoError(s.t, syscall.Kill(s.pid, syscall.SIGKILL)) },
		"kill the host's daemon": func(s *moveSweep) { s.box.killDaemon() },
	} {
		t.Run(name, func(t *testing.T) {
			s := &moveSweep{observed: newObserved(t)}
			s.box, s.other, s.agent = s.addHost("box"), s.addHost("other"), s.finish("say ready")
			makeAwkward(s.checkout(s.agent))
			s.run(strike)
			s.strikeWhileATurnRuns(strike)
			if name != "cut the link" {
				s.strikeBetweenHosts(strike)
			}
			if name == "kill this daemon" {
				s.stayAwayPastTheLease(strike)
			}
			s.requireWholeSequence(s.agent.ID)
		})
	}
}

// run learns the points from one trip out and back. Each round then moves the agent from wherever the last one left it.
func (s *moveSweep) run(strike func(*moveSweep)) {
	ways := []string{"box", api.HostLocal}
	due := map[string][]string{}
	for _, to := range ways {
		s.observe(func(point string) { due[to] = append(due[to], point) })
		s.moveTo(s.agent.ID, to)
	}
	s.observe(nil)
	require.Contains(s.t, due["box"], "worktree half filled")
	stayed, went := map[string]int{}, map[string]int{}
	for len(due["box"])+len(due[api.HostLocal]) > 0 {
		to := ways[1-slices.Index(ways, s.agent.Host)]
		if len(due[to]) == 0 {
			s.agent = s.moveTo(s.agent.ID, to).Agent
			continue
		}
		s.attempt(to, due[to][0], strike)
		if due[to] = due[to][1:]; s.agent.Host == to {
			went[to]++
		} else {
			stayed[to]++
		}
	}
	for _, to := range ways {
		assert.GreaterOrEqual(s.t, stayed[to], 3, "moves to %s that were called off", to)
		assert.GreaterOrEqual(s.t, went[to], 3, "moves to %s that were finished", to)
	}
}

// strikeBetweenHosts has box as the first host of a move, and then as the second.
func (s *moveSweep) strikeBetweenHosts(strike func(*moveSweep)) {
	for _, c := range []struct{ from, to, point string }{
		{"box", "other", "files fetched"}, {"box", "other", "guest let go"}, {"other", "box", "taken over"}, {"other", "box", "conversation sent"}, {"other", "box", "let go"},
	} {
		s.agent = s.moveTo(s.agent.ID, c.from).Agent
		s.attempt(c.to, c.point, strike)
		require.NotEqual(s.t, api.HostLocal, s.agent.Host, "%+v: nobody asked for it to run here", c)
	}
}

// beginToolCall returns what ends it. A message is queued behind that turn.
func (s *moveSweep) beginToolCall() (open func()) {
	s.round++
	s.pid = must(s.c.Daemon(s.Ctx))(s.t).PID
	gate, open := s.toolGate()
	s.send(s.agent.ID, gate)
	s.untilInTool(s.agent.ID)
	s.send(s.agent.ID, fmt.Sprint("say queued ", s.round))
	return open
}

// strikeWhileATurnRuns does so once each way, while the move waits for a tool call.
func (s *moveSweep) strikeWhileATurnRuns(strike func(*moveSweep)) {
	for range 2 {
		from, to := s.agent.Host, "box"
		if from == to {
			to = api.HostLocal
		}
		open := s.beginToolCall()
		moved := s.beginMove(s.agent.ID, api.Move{To: to}, s.agent.ID)
		strike(s)
		open()
		require.Error(s.t, <-moved)
		s.requireCarriesOnAt(from)
		s.agent = s.moveTo(s.agent.ID, to).Agent
	}
}

// stayAwayPastTheLease kills this daemon once it has fetched everything, and has the host's patience run out before it returns.
func (s *moveSweep) stayAwayPastTheLease(kill func(*moveSweep)) {
	t, id := s.t, s.agent.ID
	s.agent = s.moveTo(id, "box").Agent
	open := s.beginToolCall()
	s.once("compared", func() { kill(s) })
	moved := s.beginMove(id, api.Move{To: api.HostLocal}, id)
	open()
	require.Error(t, <-moved)
	require.NotNil(t, must(s.box.client().Agent(s.Ctx, id))(t).Agent.Moving)

	s.box.killDaemon()
	db := must(sql.Open("sqlite3", filepath.Join(s.box.Dir, "spinney.db")))(t)
	almost := time.Now().Add(2*time.Second - 10*time.Minute).UTC().Format(time.RFC3339)
	must(db.ExecContext(s.Ctx, "UPDATE guest_moves SET doc = json_set(doc, '$.heardAt', ?) WHERE NOT settled", almost))(t)
	require.NoError(t, db.Close())
	s.Until(s.box.client(), id, func(a api.Agent) bool { return a.Moving == nil && a.Status == api.StatusDone })
	s.requireCarriesOnAt("box")
}

// requireCarriesOnAt requires that the move is called off, and that the queued message runs once where the agent was.
func (s *moveSweep) requireCarriesOnAt(host string) {
	t, id := s.t, s.agent.ID
	s.reconnect()
	if s.agent.Status == api.StatusInterrupted { // its own daemon was killed
		must(s.c.Continue(s.Ctx, id))(t)
	}
	s.agent = s.expect(id, api.StatusDone)
	require.Equal(t, []any{host, 1}, []any{s.agent.Host, ownersOf(t, id, s.Dir, s.box.Dir, s.other.Dir)})
	others := func(text string) bool { return text != fmt.Sprint("queued ", s.round) }
	require.Len(t, slices.DeleteFunc(s.texts(id, api.ItemMessage), others), 1)
}

// reconnect returns once the agent is at rest.
func (s *moveSweep) reconnect() {
	s.box.mend()
	s.c = s.Connect()
	must(s.c.CheckHost(s.Ctx, "box", api.CheckHost{}))(s.t) // now, and not after a back-off
	s.agent = s.until(s.agent.ID, func(a api.Agent) bool { return a.Moving == nil && !a.Status.Busy() })
}

// attempt strikes at one point of one move, during which a message is sent.
func (s *moveSweep) attempt(to, target string, strike func(*moveSweep)) {
	t, id, at := s.t, s.agent.ID, fmt.Sprintf("struck at %q on the way to %s", target, to)
	s.round++
	s.pid = must(s.c.Daemon(s.Ctx))(t).PID
	s.checkout(s.agent).Write("round.txt", fmt.Sprintln(s.round))
	want, message := travelling(t, s.agent.Checkouts[0]), fmt.Sprint("say round ", s.round)

	sent, struck := false, false
	s.observe(func(point string) {
		assert.LessOrEqual(t, ownersOf(t, id, s.Dir, s.box.Dir, s.other.Dir), 1, "%s, %s", point, at)
		if !sent && (point == "target tested" || point == "guest frozen") { // an earlier move may still be tidying
			_, err := s.c.Send(s.Ctx, id, api.SendMessage{Text: message})
			sent = assert.NoError(t, err, at)
		}
		if sent && !struck && point == target {
			struck = true
			strike(s)
		}
	})
	_, failure := s.c.Move(s.Ctx, id, api.Move{To: to}) // what counts is where the agent ends up
	s.observe(func(point string) {
		assert.LessOrEqual(t, ownersOf(t, id, s.Dir, s.box.Dir, s.other.Dir), 1, "%s, %s", point, at)
	})
	require.True(t, struck, "never %s: %v", at, failure)

	s.reconnect()
	require.Equal(t, 1, ownersOf(t, id, s.Dir, s.box.Dir, s.other.Dir), at)
	require.Equal(t, s.agent.Host == "box", ownersOf(t, id, s.box.Dir) == 1, at)
	require.Equal(t, want, travelling(t, s.agent.Checkouts[0]), at)
	others := func(text string) bool { return text != message }
	require.Len(t, slices.DeleteFunc(s.texts(id, api.ItemPrompt), others), 1, "the message that was sent meanwhile, %s", at)
}
