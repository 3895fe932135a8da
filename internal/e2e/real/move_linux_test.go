package real

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestARealAgentFollowsAMoveAPromoteAndADemote(t *testing.T) {
	for _, harness := range harnesses {
		t.Run(harness, func(t *testing.T) {
			w := newWorld(t)
			c, users := w.Connect(), w.repo.Files()
			w.model.Script("Remember the walrus.", model.Write("first.txt", "x\n"))
			w.Run("run", "--trust", "--workspace", w.repo.Dir, "--harness", harness, "Remember the walrus.")
			agents, err := c.Agents(w.Ctx, false)
			require.NoError(t, err)
			agent := agents[0]

			for i, command := range [][]string{{"move", "--to=worktree"}, {"promote"}, {"demote"}} {
				was := gitrepo.At(t, agent.Checkouts[0].Path)
				w.Run(append(command, agent.ID)...)
				task, file := fmt.Sprintf("Do task %d.", i), command[0]+".txt"
				script := w.model.Script(task, model.Write(file, "y\n"))
				w.Run("send", agent.ID, task)

				agent = w.Expect(c, agent.ID, api.StatusDone)
				now := gitrepo.At(t, agent.Checkouts[0].Path)
				assert.Equal(t, "x\ny\n", now.Read("first.txt")+now.Read(file))
				assert.False(t, was.Exists(file), command[0])
				assert.Contains(t, script.Requests()[0].Body, "walrus")
			}
			assert.NotContains(t, w.Run("log", agent.ID), "Spinney's record", "the harness itself remembered")
			assert.Equal(t, 4, strings.Count(w.Run("diff", agent.ID), "diff --git"))
			assert.Equal(t, users, w.repo.Files())
		})
	}
}
