package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// repositoryBeside makes a repository next to the world's own.
func (w *world) repositoryBeside(name string) *gitrepo.Repo {
	r := gitrepo.InitAt(w.t, filepath.Join(filepath.Dir(w.repo.Dir), name))
	r.Write("README.md", "# "+name+"\n")
	r.Commit("Start")
	return r
}

// workOn makes these roots the trusted workspace in which the world starts its agents.
func (w *world) workOn(roots ...string) {
	w.t.Helper()
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: roots, Name: "shop", Trust: true}))(w.t)
}

func changedFiles(agent api.Agent) (files int) {
	for _, checkout := range agent.Checkouts {
		files += checkout.Changes.Files
	}
	return files
}

func TestOneAgentWorksInEveryRootOfAWorkspaceFile(t *testing.T) {
	w := newWorld(t)
	lib, project := w.repositoryBeside("shared-lib"), gitrepo.At(t, filepath.Dir(w.repo.Dir))
	w.repo.Write("web/index.html", "<p>\n")
	w.repo.Commit("Web")
	project.Write("notes/todo.txt", "plan\n")
	project.Write("shop.code-workspace", `{"folders": [{"path": "notes"}, {"path": "repo/web"}, {"path": "repo"}, {"path": "shared-lib"}, {"path": "gone"},],}`)

	var agent api.Agent
	require.NoError(t, json.Unmarshal([]byte(w.Run("run", "--json", "--trust", "--workspace", project.Path("shop.code-workspace"), "--worktree=fix",
		script("write web/a.txt x", "write ../shared-lib/b.txt y", "write ../notes/c.txt z", "folders"))), &agent))

	made := gitrepo.At(t, filepath.Join(w.Dir, "worktrees", "shop", "fix"))
	assert.Equal(t, made.Path("repo")+" | "+project.Path("notes")+" | "+made.Path("repo/web")+" | "+made.Path("shared-lib"), w.lastSaid(agent.ID))
	assert.Equal(t, api.Checkout{Root: project.Path("notes"), Path: project.Path("notes"), Kind: api.CheckoutMain, NotIsolated: true}, agent.Checkouts[1])
	assert.Equal(t, 2, changedFiles(agent))
	assert.ElementsMatch(t, []string{"web/a.txt", "b.txt"}, w.changed(agent.ID, api.ScopeAll))
	assert.Equal(t, "z\n", project.Read("notes/c.txt"))
	assert.Empty(t, w.repo.Git("status", "--porcelain")+lib.Git("status", "--porcelain"))

	assert.Len(t, must(w.c.Commit(w.Ctx, agent.ID, "Both"))(t).Commits, 2)
	assert.Equal(t, "y", lib.Git("show", "spinney/fix:b.txt"))
	w.applied(agent.ID)
	assert.Equal(t, "x\ny\n", w.repo.Read("web/a.txt")+lib.Read("b.txt"))
}

func TestABaseAndUncommittedChangesAcrossRoots(t *testing.T) {
	w := newWorld(t)
	lib := w.repositoryBeside("lib")
	lib.Git("switch", "-c", "next")
	lib.Write("next.txt", "x\n")
	lib.Commit("Next")
	lib.Git("switch", "main")
	lib.Write("draft.txt", "mine\n")
	w.repo.Write("draft.txt", "mine too\n")
	w.workOn(w.repo.Dir, lib.Dir)
	bases := must(w.c.Bases(w.Ctx, w.workspace.ID))(t)
	assert.Equal(t, api.Bases{Current: "main", Branches: []string{"main", "next"}, Uncommitted: 2}, bases)

	_, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say hi", WorktreeBase: "nowhere"})
	requireCode(t, api.CodeInvalid, err)
	agent := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", WorktreeBase: "next", WithChanges: true}).ID, api.StatusDone)

	made := gitrepo.At(t, filepath.Dir(agent.Checkouts[0].Path))
	assert.Equal(t, "x\nmine\nmine too\n", made.Read("lib/next.txt")+made.Read("lib/draft.txt")+made.Read("repo/draft.txt"))
	assert.Equal(t, []string{"main", "next"}, []string{agent.Checkouts[0].BaseBranch, agent.Checkouts[1].BaseBranch})
	assert.Contains(t, w.texts(agent.ID, api.ItemNotice)[0], w.repo.Dir+` has no branch or commit "next"`)
	assert.Zero(t, changedFiles(agent))
}

func TestAnAgentInSeveralMainCheckouts(t *testing.T) {
	w := newWorld(t)
	lib := w.repositoryBeside("lib")
	lib.Write("docs/mine.txt", "the user's\n")
	w.workOn(w.repo.Dir, lib.Dir, lib.Path("docs"))

	agent := w.expect(w.startWith(api.StartAgent{Prompt: script("write a.txt x", "write ../lib/docs/b.txt y"), Checkout: api.CheckoutMain}).ID, api.StatusDone)

	assert.Equal(t, 2, changedFiles(agent))
	must(w.c.Commit(w.Ctx, agent.ID, "Both"))(t)
	assert.Equal(t, "?? docs/mine.txt", w.repo.Git("status", "--porcelain")+lib.Git("status", "--porcelain"))
}

func TestAFolderThatIsNotIsolatedDoesNotOpenTheMainCheckoutsInsideIt(t *testing.T) {
	w := newWorld(t)
	project := filepath.Dir(w.repo.Dir)
	w.workOn(project, w.repo.Dir)

	agent := w.start("briefing", "write "+filepath.Join(project, "plan.txt")+" x", "write "+w.repo.Path("README.md")+" x")

	w.expect(agent.ID, api.StatusNeedsYou)
	assert.Contains(t, w.lastSaid(agent.ID), "the user's own checkout")
	assert.FileExists(t, filepath.Join(project, "plan.txt"))
	assert.Equal(t, "# Sample\n", w.repo.Read("README.md"))
}
