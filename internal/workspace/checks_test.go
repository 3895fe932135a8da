package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/workspace"
)

const projectFile = ".spinney/project.json"

func (p project) addRoots(trust bool, roots ...string) api.Workspace {
	added, err := workspace.Add(p.t.Context(), p.st, api.AddWorkspace{Roots: roots, Trust: trust})
	require.NoError(p.t, err)
	return added
}

// checks requires the workspace to have one project.
func (p project) checks(w api.Workspace) api.ProjectChecks {
	described, err := workspace.DescribeChecks(p.t.Context(), p.st, w.ID)
	require.NoError(p.t, err)
	require.Len(p.t, described.Projects, 1)
	return described.Projects[0]
}

func TestTheApprovedChecksOutliveTheirFile(t *testing.T) {
	p, repo, ctx := newProject(t), gitrepo.New(t), t.Context()
	repo.Write(projectFile, `{"checks": {"test": "first"}}`)
	first := []api.CheckCommand{{Name: "test", Command: "first"}}
	w := p.addRoots(false, repo.Dir)
	shown := p.checks(w)
	assert.Empty(t, shown.Approved)
	approve := api.ApproveChecks{Root: repo.Dir, Digest: shown.Proposed.Digest}
	assert.True(t, api.HasCode(workspace.ApproveChecks(ctx, p.st, w.ID, approve), api.CodeUntrusted))
	_, err := workspace.Trust(ctx, p.st, w.ID)
	require.NoError(t, err)

	repo.Write(projectFile, "{\n// only the layout differs\n\"checks\": {\"test\": \"first\"}}")
	assert.Nil(t, p.checks(w).Proposed)
	repo.Write(projectFile, `{"checks": {"test": "second"}}`)
	p.addRoots(false, repo.Dir)
	assert.True(t, api.HasCode(workspace.ApproveChecks(ctx, p.st, w.ID, approve), api.CodeChangedMeanwhile))
	assert.Equal(t, first, p.checks(w).Approved)
	assert.Equal(t, "second", p.checks(w).Proposed.Checks[0].Command)
	assert.True(t, api.HasCode(workspace.SaveChecks(ctx, p.st, w.ID, api.SaveChecks{Root: repo.Dir, Checks: first}), api.CodeRefused))

	repo.Write(projectFile, `{"checks": `)
	_, err = workspace.ApproveCurrent(ctx, p.st, w.ID)
	require.NoError(t, err)
	assert.Equal(t, first, p.checks(w).Approved)
	assert.Len(t, p.checks(w).Warnings, 1)

	repo.Remove(projectFile)
	removed := p.checks(w)
	assert.Equal(t, first, removed.Approved)
	require.NoError(t, workspace.ApproveChecks(ctx, p.st, w.ID, api.ApproveChecks{Root: repo.Dir, Digest: removed.Proposed.Digest}))
	assert.Empty(t, p.checks(w).Approved)
	assert.Nil(t, p.checks(w).Proposed)
}

func TestSavedChecksLastUntilTheWorkspaceIsForgotten(t *testing.T) {
	p, repo, ctx := newProject(t), gitrepo.New(t), t.Context()
	repo.Write("go.mod", "module shop\n")
	w := p.addRoots(true, repo.Dir)
	suggested := p.checks(w).Suggested
	require.NotEmpty(t, suggested)
	for _, bad := range []api.SaveChecks{{Root: "elsewhere", Checks: suggested}, {Root: repo.Dir, Checks: []api.CheckCommand{{Name: "test"}}}} {
		assert.True(t, api.HasCode(workspace.SaveChecks(ctx, p.st, w.ID, bad), api.CodeInvalid))
	}
	require.NoError(t, workspace.SaveChecks(ctx, p.st, w.ID, api.SaveChecks{Root: repo.Dir, Checks: suggested}))
	p.addRoots(true, repo.Dir)
	assert.Equal(t, api.ProjectChecks{Root: repo.Dir, Dir: repo.Dir, Approved: suggested}, p.checks(w))
	assert.False(t, repo.Exists(".spinney"))

	require.NoError(t, workspace.Remove(ctx, p.st, w.ID))
	assert.Empty(t, p.checks(p.addRoots(true, repo.Dir)).Approved)
}

func TestSubfoldersShareTheirRepositorysChecksUnlessTheyHaveTheirOwn(t *testing.T) {
	p, repo := newProject(t), gitrepo.New(t)
	repo.Write(projectFile, `{"checks": {"test": "shared"}}`)
	for _, name := range []string{"api", "web"} {
		require.NoError(t, os.Mkdir(repo.Path(name), 0o700))
	}
	whole := p.addRoots(true, repo.Dir)
	parts := p.addRoots(false, repo.Path("api"), repo.Path("web"))
	assert.Equal(t, repo.Dir, p.checks(parts).Dir)
	assert.Equal(t, "shared", p.checks(parts).Approved[0].Command)

	repo.Write(filepath.Join("web", projectFile), `{"checks": {"test": "own"}}`)
	web := p.addRoots(false, repo.Path("web"))
	assert.Equal(t, "shared", p.checks(web).Approved[0].Command)
	assert.Equal(t, "own", p.checks(parts).Proposed.Checks[0].Command, "a root's own file is offered although it shares its checks so far")
	p.addRoots(true, repo.Path("web"))
	assert.Equal(t, "own", p.checks(web).Approved[0].Command)
	assert.Equal(t, repo.Path("web"), p.checks(web).Dir)
	assert.Equal(t, "shared", p.checks(whole).Approved[0].Command)

	repo.Remove(filepath.Join("web", projectFile))
	p.addRoots(true, repo.Path("web"))
	assert.Equal(t, "shared", p.checks(web).Approved[0].Command)
}
