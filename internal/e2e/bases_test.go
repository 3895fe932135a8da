package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func (w *world) finishWith(request api.StartAgent) api.Agent {
	w.t.Helper()
	return w.expect(w.startWith(request).ID, api.StatusDone)
}

func TestAWorktreeStartsFromABranchOrCommit(t *testing.T) {
	w := newWorld(t)
	first := w.repo.Head()
	w.repo.Git("switch", "--quiet", "--create", "feature")
	w.repo.Write("feature.txt", "x\n")
	tip := w.repo.Commit("Feature")
	w.repo.Git("switch", "--quiet", "main")
	w.repo.Git("tag", "feature", first)
	w.repo.Git("tag", "--annotate", "--message=One", "v1", first)
	w.repo.Commit("Later")
	w.repo.Write("new/a", "")
	w.repo.Write("new/b", "")

	for base, want := range map[string]api.Checkout{"feature": {Base: tip, BaseBranch: "feature"}, first[:8]: {Base: first}, "v1": {Base: first}} {
		agent := w.finishWith(api.StartAgent{Prompt: "say hi", WorktreeBase: base})
		assert.Equal(t, want.Base, w.checkout(agent).Head(), base)
		assert.Equal(t, want.BaseBranch, agent.Checkouts[0].BaseBranch, base)
		assert.Zero(t, agent.Checkouts[0].Changes.Files)
	}
	bases := must(w.c.Bases(w.Ctx, w.workspace.ID))(t)
	assert.ElementsMatch(t, []string{"main", "feature"}, bases.Branches)
	assert.Equal(t, api.Bases{Current: "main", Branches: bases.Branches, Uncommitted: 2}, bases)

	for _, base := range []string{"nothing", "--all", "main..feature", "^main", "HEAD:README.md"} {
		_, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say hi", WorktreeBase: base})
		assert.Contains(t, requireCode(t, api.CodeInvalid, err).Message, "no branch or commit")
	}
}

func TestAFreshlyFetchedUpstreamCanBeTheBase(t *testing.T) {
	w := newWorld(t)
	assert.Zero(t, must(w.c.FetchBase(w.Ctx, w.workspace.ID, "main"))(t), "it has no upstream")
	remote := gitrepo.At(t, gitrepo.TempDir(t))
	remote.Git("clone", "--quiet", "-c", "user.name=Test", "-c", "user.email=test@example.com", w.repo.Dir, ".")
	w.repo.Git("remote", "add", "--fetch", "company", remote.Dir)
	w.repo.Git("branch", "--set-upstream-to=company/main")
	remote.Write("theirs.txt", "x\n")
	newest := remote.Commit("Theirs")
	seen, before := w.repo.Git("for-each-ref", "refs/remotes", "refs/heads/main"), w.repo.Fingerprint()

	fetched := must(w.c.FetchBase(w.Ctx, w.workspace.ID, "main"))(t)
	assert.Equal(t, api.FetchedBase{Upstream: "company/main", Commit: newest, Behind: 1}, fetched)
	agent := w.finishWith(api.StartAgent{Prompt: "write mine.txt x", WorktreeBase: fetched.Commit})
	assert.True(t, w.checkout(agent).Exists("theirs.txt"))
	assert.Equal(t, "main", agent.Checkouts[0].BaseBranch)
	assert.Equal(t, "main", w.finishWith(api.StartAgent{Prompt: "say hi", WorktreeBase: "company/main"}).Checkouts[0].BaseBranch)
	assert.Equal(t, seen, w.repo.Git("for-each-ref", "refs/remotes", "refs/heads/main"))
	assert.Equal(t, before, w.repo.Fingerprint(), "no branch inherits an upstream")

	w.Run("apply", agent.ID)
	assert.Equal(t, "?? mine.txt", w.repo.Git("status", "--porcelain"))

	remote.Remove(".git")
	_, err := w.c.FetchBase(w.Ctx, w.workspace.ID, "main")
	assert.Contains(t, requireCode(t, api.CodeGitFailed, err).Message, "Could not fetch company/main")
}

func TestIncludedChangesStayTheUsersThroughApply(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("gone.txt", "x\n")
	w.repo.Write(".gitignore", "ignored\n")
	w.repo.Commit("More")
	w.repo.Git("switch", "--quiet", "--create", "clashing")
	w.repo.Write("README.md", "Another\n")
	w.repo.Commit("Clash")
	w.repo.Git("switch", "--quiet", "main")
	w.repo.Write("README.md", "Mine\n")
	w.repo.Write("staged.txt", "staged\n")
	w.repo.Git("add", "staged.txt")
	w.repo.Write("untracked.txt", "draft\n")
	w.repo.Remove("gone.txt")
	files, before := w.repo.Files(), w.repo.Fingerprint()

	_, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say hi", WithChanges: true, WorktreeBase: "clashing"})
	assert.Equal(t, []string{"README.md"}, requireCode(t, api.CodeConflict, err).Paths)
	assert.Empty(t, w.repo.Git("for-each-ref", "refs/heads/spinney"))

	agent := w.finishWith(api.StartAgent{Prompt: "say hi", WithChanges: true})
	assert.Equal(t, files, w.checkout(agent).Files())
	assert.Equal(t, files, w.repo.Files())
	assert.Equal(t, w.repo.Head(), w.checkout(agent).Head())
	assert.Empty(t, w.changed(agent.ID, api.ScopeAll))

	w.send(agent.ID, "write untracked.txt finished")
	w.expect(agent.ID, api.StatusDone)
	w.repo.Write("README.md", "Mine, edited since\n")
	w.repo.Git("gc", "--quiet", "--prune=now")
	w.Run("apply", agent.ID)
	assert.Equal(t, "finished\n", w.repo.Read("untracked.txt"))
	assert.Equal(t, "Mine, edited since\n", w.repo.Read("README.md"))
	assert.False(t, w.repo.Exists("gone.txt"))
	assert.Equal(t, before, w.repo.Fingerprint())
}
