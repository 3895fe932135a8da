//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func (w *world) killDaemon() {
	require.NoError(w.t, syscall.Kill(must(w.c.Daemon(w.Ctx))(w.t).PID, syscall.SIGKILL))
}

// alive reads a process ID from a file. A zombie counts as gone.
func alive(t *testing.T, pidFile string) bool {
	pid := strings.TrimSpace(string(must(os.ReadFile(pidFile))(t)))
	status, _ := os.ReadFile("/proc/" + pid + "/status") // only Linux has it
	return syscall.Kill(must(strconv.Atoi(pid))(t), 0) == nil && !strings.Contains(string(status), "\nState:\tZ")
}

func TestAfterKillNineTheTurnIsInterruptedAndContinues(t *testing.T) {
	w := newWorld(t)
	child := filepath.Join(t.TempDir(), "child")
	agent := w.finish("say first turn")
	w.send(agent.ID, "spawn "+child, "write kept.txt x", "say halfway", "run echo never")
	w.expect(agent.ID, api.StatusNeedsYou)
	w.send(agent.ID, "recall")
	history := must(w.c.Items(w.Ctx, agent.ID, 0))(t).Items

	w.killDaemon()
	require.True(t, alive(t, child), "the test needs a leftover")
	w.c = w.Connect()
	assert.False(t, alive(t, child))

	agent = w.expect(agent.ID, api.StatusInterrupted)
	assert.Equal(t, api.CodeInterrupted, agent.Error.Code)
	assert.Len(t, agent.Queue, 1)
	after := must(w.c.Items(w.Ctx, agent.ID, 0))(t).Items
	require.Len(t, after, len(history)+1)
	for i, item := range history {
		if assert.False(t, after[i].Unsettled()); !item.Unsettled() {
			assert.Equal(t, item, after[i])
		}
	}
	assert.Equal(t, api.StatusInterrupted, must(w.c.Turns(w.Ctx, agent.ID))(t).Turns[1].Status)
	assert.Equal(t, []string{"kept.txt"}, w.changed(agent.ID, api.ScopeTurn))

	must(w.c.Continue(w.Ctx, agent.ID))(t)
	assert.Equal(t, 4, w.expect(agent.ID, api.StatusDone).Turns)
	assert.Contains(t, w.lastSaid(agent.ID), "I remember: say first turn")
	assert.Empty(t, w.items(agent.ID, api.ItemNotice), "it resumed, so it needed no retelling")
}

func TestAHarnessThatCannotResumeIsGivenTheRecord(t *testing.T) {
	w := newWorld(t)
	id := w.expect(w.startWith(api.StartAgent{Prompt: "say the password is swordfish", Harness: "forgetful"}).ID, api.StatusDone).ID
	w.Run("daemon", "stop")
	w.c = w.Connect()

	w.send(id, "What was it?")
	w.expect(id, api.StatusDone)
	assert.Contains(t, w.lastSaid(id), "> the password is swordfish")
	assert.True(t, strings.HasSuffix(w.lastSaid(id), "What was it?"))
	assert.Len(t, w.items(id, api.ItemNotice), 1)

	w.send(id, "Thanks.")
	w.expect(id, api.StatusDone)
	assert.Equal(t, "You said: Thanks.", w.lastSaid(id))
}

func TestStoppingTheDaemonOrArchivingLeavesNoProcess(t *testing.T) {
	w := newWorld(t)
	dir := t.TempDir()
	archived := w.start("pid "+dir+"/a", "spawn "+dir+"/a-child", "say up", "wait")
	running := w.start("pid "+dir+"/b", "spawn "+dir+"/b-child", "say up", "wait")
	w.untilSaid(archived.ID, "up")
	w.untilSaid(running.ID, "up")
	url := must(w.c.Daemon(w.Ctx))(t).URL

	w.Run("archive", archived.ID)
	w.Run("daemon", "stop")
	for _, name := range []string{"a", "a-child", "b", "b-child"} {
		assert.False(t, alive(t, filepath.Join(dir, name)), name)
	}

	w.c = w.Connect()
	assert.True(t, w.expect(archived.ID, api.StatusStopped).Archived)
	assert.DirExists(t, archived.Checkouts[0].Path)
	w.expect(running.ID, api.StatusInterrupted)
	assert.Len(t, must(w.c.Agents(w.Ctx, false))(t), 1)
	assert.Equal(t, url, must(w.c.Daemon(w.Ctx))(t).URL, "open browser tabs need the same port")
}

func TestAWaitingCommandOutlivesTheDaemon(t *testing.T) {
	w := newWorld(t)
	id := w.start("say begun", "wait").ID
	w.untilSaid(id, "begun")
	follower := w.Command("log", id, "--follow")
	printed := must(follower.StdoutPipe())(t)
	require.NoError(t, follower.Start())
	lines := bufio.NewScanner(printed)
	for lines.Scan() && !strings.HasPrefix(lines.Text(), "> wait") {
		continue
	}
	w.killDaemon()

	var rest strings.Builder
	for lines.Scan() {
		rest.WriteString(lines.Text())
	}
	assert.NoError(t, follower.Wait())
	assert.Equal(t, 1, strings.Count(rest.String(), "begun"))
	assert.Contains(t, rest.String(), "turn 1 interrupted")
}

func TestClientsThatStartTogetherShareOneDaemon(t *testing.T) {
	t.Parallel()
	home := testhome.New(t, program(t, "spinney"))
	// Too long for a socket's path, and full of what SQLite reads as syntax.
	home.Dir = filepath.Join(home.Dir, strings.Repeat("long ?#%", 12))
	home.Env = append(home.Env, "SPINNEY_HOME="+home.Dir)
	t.Cleanup(func() { testhome.Stop(t, home.Dir) })

	daemons := make([]api.Daemon, 6)
	var all sync.WaitGroup
	for i := range daemons {
		all.Go(func() {
			printed, err := home.Command("daemon", "start", "--json").Output()
			assert.NoError(t, err)
			assert.NoError(t, json.Unmarshal(printed, &daemons[i]))
		})
	}
	all.Wait()
	for _, daemon := range daemons {
		assert.Equal(t, daemons[0].PID, daemon.PID)
	}
	assert.FileExists(t, filepath.Join(home.Dir, "spinney.db"))
	for name, mode := range map[string]os.FileMode{".": 0o700, "token": 0o600} {
		assert.Equal(t, mode, must(os.Stat(filepath.Join(home.Dir, name)))(t).Mode().Perm(), name)
	}
}
