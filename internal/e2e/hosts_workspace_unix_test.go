//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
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
