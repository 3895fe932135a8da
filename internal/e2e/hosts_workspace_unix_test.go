//go:build unix

package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
)

func TestAFolderOnAHostIsAnotherWorkspaceThanTheSamePathHere(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	add := func(roots ...string) (api.Workspace, error) {
		return w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Host: "box", Roots: roots})
	}
	_, err := add("~/nothing")
	assert.Contains(t, requireCode(t, api.CodeInvalid, err).Message, "On box: There is no folder at "+filepath.Join(h.UserHome, "nothing"))
	_, err = add("~")
	requireCode(t, api.CodeNotARepository, err)

	there := must(add(w.repo.Dir))(t)
	assert.NotEqual(t, w.workspace.ID, there.ID)
	assert.Equal(t, "box", there.Host)
	assert.False(t, there.Trusted, "trust in a repository here says nothing of one there")
	assert.True(t, must(w.c.TrustWorkspace(w.Ctx, there.ID))(t).Trusted)
	again := must(add(w.repo.Dir))(t)
	assert.Equal(t, there.ID, again.ID)
	assert.True(t, again.Trusted)
	kept := must(h.client().Workspaces(w.Ctx))(t).Workspaces
	require.Len(t, kept, 1)
	assert.Equal(t, []any{there.ID, "", true}, []any{kept[0].ID, kept[0].Host, kept[0].Trusted})
	assert.Contains(t, w.Run("workspace", "list"), "box:"+w.repo.Dir)

	require.NoError(t, w.c.RemoveWorkspace(w.Ctx, there.ID))
	assert.Empty(t, must(h.client().Workspaces(w.Ctx))(t).Workspaces)
	assert.True(t, must(w.c.Workspaces(w.Ctx))(t).Workspaces[0].Trusted)
	back := must(add(w.repo.Dir))(t)
	assert.Equal(t, there.ID, back.ID)
	assert.False(t, back.Trusted)

	h.Spec.Home = w.Dir
	sshd.Place(t, program(t, "spinney"), w.Dir)
	h.save()
	_, err = add(w.repo.Dir)
	assert.Contains(t, requireCode(t, api.CodeHostFailed, err).Message, "this very daemon")
}

func TestAnAgentWorksInAFolderThatIsOnlyOnAHost(t *testing.T) {
	w := newWorld(t)
	h, repo := w.addSSHHost("box"), gitrepo.New(t)
	var agent api.Agent
	require.NoError(t, json.Unmarshal([]byte(w.Run("run", "--trust", "-w", "--json", "--workspace", "box:"+repo.Dir, "write new.txt from the host")), &agent))
	assert.Equal(t, []any{"box", api.StatusDone, repo.Dir, ""}, []any{agent.Host, agent.Status, agent.Checkouts[0].Root, agent.Checkouts[0].Copy})
	assert.Contains(t, agent.Checkouts[0].Path, h.Dir)
	assert.NoDirExists(t, filepath.Join(w.Dir, "worktrees"))
	assert.Contains(t, w.Run("diff", agent.ID), "+from the host")

	w.Run("apply", agent.ID)
	assert.FileExists(t, filepath.Join(repo.Dir, "new.txt"))
	assert.Contains(t, w.Run("ops"), "apply")
	w.Run("undo")
	assert.NoFileExists(t, filepath.Join(repo.Dir, "new.txt"))
	_, err := w.c.Move(w.Ctx, agent.ID, api.Move{To: api.HostLocal})
	requireCode(t, api.CodeRefused, err)

	h.cut()
	w.until(agent.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkUnreachable })
	assert.Contains(t, w.Run("log", agent.ID), "from the host")
	diff, err := w.Command("diff", agent.ID).CombinedOutput()
	require.Error(t, err, "the folder is at the same path here, and must not be read: %s", diff)
	w.send(agent.ID, "say heard")
	h.mend()
	w.untilSaid(agent.ID, "heard")
}
