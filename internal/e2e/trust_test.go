package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestNothingRunsInAnUntrustedRepository(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write a.txt x")
	w.applied(agent.ID)
	requireCode(t, api.CodeRefused, w.c.RemoveWorkspace(w.Ctx, w.workspace.ID))
	w.Run("archive", agent.ID)
	w.Run("workspace", "remove", w.workspace.ID[:4])
	assert.Equal(t, "[]\n", w.Run("workspace", "list", "--json"))
	w.Run("unarchive", agent.ID)
	assert.Contains(t, w.Run("workspace", "list"), w.workspace.ID+"  no ")

	ran := filepath.Join(t.TempDir(), "ran")
	w.repo.Git("config", "core.fsmonitor", "echo > "+ran)
	again := must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}}))(t)
	assert.Equal(t, w.workspace.ID, again.ID)
	assert.False(t, again.Trusted)

	_, start := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: again.ID, Prompt: "say hi"})
	_, send := w.c.Send(w.Ctx, agent.ID, api.SendMessage{Text: "say hi"})
	_, changes := w.c.Changes(w.Ctx, agent.ID, api.ScopeAll)
	_, commit := w.c.Commit(w.Ctx, agent.ID, "x")
	_, apply := w.c.Apply(w.Ctx, agent.ID, api.Apply{})
	_, undo := w.c.Undo(w.Ctx, "latest")
	for _, err := range []error{start, send, changes, commit, apply, undo} {
		requireCode(t, api.CodeUntrusted, err)
	}
	assert.NoFileExists(t, ran)

	must(w.c.TrustWorkspace(w.Ctx, again.ID))(t)
	assert.Equal(t, []string{"a.txt"}, w.changed(agent.ID, api.ScopeAll))
}

func TestAnotherRepositoryAtATrustedPathIsNotTrusted(t *testing.T) {
	w := newWorld(t)
	add := func(root string) api.Workspace {
		return must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{root}}))(t)
	}
	w.repo.Write("vendor/a.txt", "x\n")
	assert.True(t, add(w.repo.Path("vendor")).Trusted)
	gitrepo.InitAt(t, w.repo.Path("vendor"))
	assert.False(t, add(w.repo.Path("vendor")).Trusted)
	assert.True(t, add(w.repo.Dir).Trusted)

	w.repo.Remove(".git")
	gitrepo.InitAt(t, w.repo.Dir)
	_, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say hi", Checkout: api.CheckoutMain})
	assert.Contains(t, requireCode(t, api.CodeUntrusted, err).Message, "another repository")
	assert.False(t, must(w.c.Workspaces(w.Ctx))(t).Workspaces[0].Trusted)
}
