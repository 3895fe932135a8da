package real

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

var harnesses = []string{"claude", "codex"}

func TestTwelveRealAgentsEditAtOnce(t *testing.T) {
	w := newWorld(t)
	before, files := w.repo.Fingerprint(), w.repo.Files()
	c := w.Connect()

	var agents []api.Agent
	var gates []*model.Gate
	for i := range 12 {
		task, gate := fmt.Sprintf("Do task %02d.", i), model.NewGate()
		w.model.Script(task,
			model.Read("prices.txt"),
			model.Edit("prices.txt", "apple 1", fmt.Sprintf("apple %d0", i)).After(gate),
			model.Write(fmt.Sprintf("note-%d.txt", i), "mine\n"))
		agents, gates = append(agents, w.start(c, harnesses[i%2], task)), append(gates, gate)
	}
	for _, gate := range gates {
		w.reach(gate)
	}
	for _, gate := range gates {
		gate.Open()
	}

	for i, agent := range agents {
		agent = w.Expect(c, agent.ID, api.StatusDone)
		checkout := gitrepo.At(t, agent.Checkouts[0].Path)
		assert.Equal(t, fmt.Sprintf("apple %d0\nbread 2\ncheese 3\ndates 4\neggs 5\n", i), checkout.Read("prices.txt"))
		assert.Equal(t, fmt.Sprintf(" M prices.txt\n?? note-%d.txt", i), checkout.Git("status", "--porcelain"))
		assert.Equal(t, 2, agent.Checkouts[0].Changes.Files)
	}
	assert.Equal(t, before, w.repo.Fingerprint())
	assert.Equal(t, files, w.repo.Files())
}

// processesIn lists the live processes that work in a folder.
func processesIn(t *testing.T, dir string) (pids []string) {
	entries, err := os.ReadDir("/proc")
	require.NoError(t, err)
	for _, entry := range entries {
		if cwd, _ := os.Readlink("/proc/" + entry.Name() + "/cwd"); cwd == dir {
			pids = append(pids, entry.Name())
		}
	}
	return pids
}

func TestARealAgentContinuesAfterTheDaemonIsKilled(t *testing.T) {
	for _, harness := range harnesses {
		t.Run(harness, func(t *testing.T) {
			w := newWorld(t)
			c := w.Connect()
			gate := model.NewGate()
			w.model.Script("Remember the walrus.", model.Say("Noted."))
			w.model.Script("Write two files.", model.Write("one.txt", "1\n"), model.Say("Lost.").After(gate))
			resumed := w.model.Script("Continue with the second.", model.Write("two.txt", "2\n"))

			agent := w.Expect(c, w.start(c, harness, "Remember the walrus.").ID, api.StatusDone)
			w.Run("send", "--detach", agent.ID, "Write two files.")
			w.reach(gate)
			leftovers := processesIn(t, agent.Checkouts[0].Path)
			require.NotEmpty(t, leftovers)
			daemon, err := c.Daemon(w.Ctx)
			require.NoError(t, err)
			require.NoError(t, syscall.Kill(daemon.PID, syscall.SIGKILL))

			c = w.Connect()
			for _, pid := range processesIn(t, agent.Checkouts[0].Path) { // the new daemon's git may be there
				assert.NotContains(t, leftovers, pid)
			}
			w.Expect(c, agent.ID, api.StatusInterrupted)
			assert.Contains(t, w.Run("log", agent.ID), "Noted.")

			gate.Open()
			w.Run("continue", agent.ID)
			w.Run("send", agent.ID, "Continue with the second.")
			assert.Contains(t, resumed.Requests()[0].Body, "walrus")
			assert.NotContains(t, w.Run("log", agent.ID), "did not remember")
			assert.Equal(t, 2, strings.Count(w.Run("diff", agent.ID), "new file mode"))
		})
	}
}
