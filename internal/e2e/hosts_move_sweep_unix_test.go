//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// moveSweep strikes at each point of a move out and of a move back, in either daemon.
type moveSweep struct {
	*observed
	box   *sshHost
	agent api.Agent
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
			s.box, s.agent = s.addHost("box"), s.finish("say ready")
			makeAwkward(s.checkout(s.agent))
			s.run(strike)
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
	s.requireWholeSequence(s.agent.ID)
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
		assert.LessOrEqual(t, ownersOf(t, id, s.Dir, s.box.Dir), 1, "%s, %s", point, at)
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
	s.observe(func(point string) { assert.LessOrEqual(t, ownersOf(t, id, s.Dir, s.box.Dir), 1, "%s, %s", point, at) })
	require.True(t, struck, "never %s: %v", at, failure)

	s.box.mend()
	s.c = s.Connect()
	must(s.c.CheckHost(s.Ctx, "box", api.CheckHost{}))(t) // reconnects now, and not after a back-off
	s.agent = s.until(id, func(a api.Agent) bool { return a.Moving == nil && !a.Status.Busy() })
	require.Equal(t, 1, ownersOf(t, id, s.Dir, s.box.Dir), at)
	require.Equal(t, s.agent.Host == "box", ownersOf(t, id, s.box.Dir) == 1, at)
	require.Equal(t, want, travelling(t, s.agent.Checkouts[0]), at)
	others := func(text string) bool { return text != message }
	require.Len(t, slices.DeleteFunc(s.texts(id, api.ItemPrompt), others), 1, "the message that was sent meanwhile, %s", at)
}
