package worktree_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/worktree"
)

func repoAt(t *testing.T, path ...string) *gitrepo.Repo {
	t.Helper()
	r := gitrepo.InitAt(t, filepath.Join(path...))
	r.Write("README.md", "# "+filepath.Base(r.Dir)+"\n")
	r.Commit("Start")
	return r
}

func sourcesOf(t *testing.T, repos ...*gitrepo.Repo) (sources []worktree.Source) {
	t.Helper()
	for _, r := range repos {
		sources = append(sources, worktree.Source{Repo: open(t, r)})
	}
	return sources
}

func createSet(t *testing.T, opts worktree.Options, repos ...*gitrepo.Repo) *worktree.Set {
	t.Helper()
	set, err := worktree.CreateSet(t.Context(), sourcesOf(t, repos...), nil, opts)
	require.NoError(t, err)
	return set
}

func TestARelativeDependencyBuildsInTheWorktrees(t *testing.T) {
	dir, home := gitrepo.TempDir(t), gitrepo.TempDir(t)
	app, lib := repoAt(t, dir, "apps", "shop"), repoAt(t, dir, "shared-lib")
	lib.Write("go.mod", "module example.com/lib\ngo 1.21\n")
	lib.Commit("Module")
	app.Write("go.mod", "module example.com/shop\ngo 1.21\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ../../shared-lib\n")
	app.Write("shop.go", "package shop\nimport \"example.com/lib\"\nconst Price = lib.OnlyInTheWorktree\n")
	app.Commit("Module")

	set := createSet(t, worktree.Options{Home: home, Workspace: "Shop & lib", Name: "fix"}, app, lib)

	require.Equal(t, filepath.Join(home, "shop-lib", "fix"), set.Folder())
	gitrepo.At(t, filepath.Join(set.Folder(), "shared-lib")).Write("lib.go", "package lib\nconst OnlyInTheWorktree = 1\n")
	build := exec.Command("go", "build", "./...")
	build.Dir, build.Env = filepath.Join(set.Folder(), "apps", "shop"), append(os.Environ(), "GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOWORK=off")
	output, err := build.CombinedOutput()
	assert.NoError(t, err, string(output))
	assert.False(t, lib.Exists("lib.go"))
}

func TestTheBranchIsFreeInEveryRepository(t *testing.T) {
	dir, home := gitrepo.TempDir(t), gitrepo.TempDir(t)
	a, b := repoAt(t, dir, "a"), repoAt(t, dir, "b")
	b.Git("branch", "spinney/fix")
	_, err := worktree.CreateSet(t.Context(), sourcesOf(t, a, b), nil, worktree.Options{Home: home, Workspace: "both", Name: "fix"})
	assert.True(t, api.HasCode(err, api.CodeRefused), err)
	assertNothingLeft(t, a, home)

	set := createSet(t, worktree.Options{Home: home, Workspace: "both", Title: "Fix"}, a, b)
	assert.Equal(t, "spinney/fix-2", set.Of(open(t, a)).Branch)
	assert.Equal(t, "spinney/fix-2", set.Of(open(t, b)).Branch)
}

func TestTwoCheckoutsOfOneRepositoryGetTwoBranches(t *testing.T) {
	dir := gitrepo.TempDir(t)
	current, old := repoAt(t, dir, "current"), gitrepo.At(t, filepath.Join(dir, "old"))
	current.Git("worktree", "add", "-b", "old", old.Dir)
	old.Write("old.txt", "x\n")
	old.Commit("Old")

	set := createSet(t, worktree.Options{Home: gitrepo.TempDir(t), Workspace: "both", Name: "fix"}, current, old)

	assert.Equal(t, "spinney/fix", gitrepo.At(t, filepath.Join(set.Folder(), "current")).Git("branch", "--show-current"))
	assert.Equal(t, "spinney/fix-2", gitrepo.At(t, filepath.Join(set.Folder(), "old")).Git("branch", "--show-current"))
	assert.FileExists(t, filepath.Join(set.Folder(), "old", "old.txt"))
}

func TestNestedRepositories(t *testing.T) {
	for name, nest := range map[string]func(outer *gitrepo.Repo){
		"untracked": func(*gitrepo.Repo) {},
		"ignored":   func(outer *gitrepo.Repo) { outer.Write(".gitignore", "inner\n"); outer.Commit("Ignore") },
		"submodule": func(outer *gitrepo.Repo) {
			outer.Git("submodule", "add", "./libs/inner", "libs/inner")
			outer.Git("submodule", "absorbgitdirs")
			outer.Commit("Add")
		},
	} {
		t.Run(name, func(t *testing.T) {
			outer, home := gitrepo.New(t), gitrepo.TempDir(t)
			outer.Write("libs/other.txt", "x\n")
			outer.Commit("Neighbour")
			inner := repoAt(t, outer.Path("libs/inner"))
			nest(outer)

			set := createSet(t, worktree.Options{Home: home, Workspace: "both"}, inner, outer)

			var checkouts []api.Checkout
			for _, r := range []*gitrepo.Repo{outer, inner} {
				c, err := set.Of(open(t, r)).Checkout(r.Dir)
				require.NoError(t, err)
				checkouts = append(checkouts, c)
			}
			opened, err := worktree.OpenAll(t.Context(), checkouts)
			require.NoError(t, err)
			assert.Equal(t, set.Folder(), opened[0].Repo.Top)
			assert.Equal(t, []string{"libs/inner"}, opened[0].Nested)
			assert.Equal(t, "# inner\n", gitrepo.At(t, set.Folder()).Read("libs/inner/README.md"))
			require.NoError(t, set.Abandon(t.Context()))
			assertNothingLeft(t, outer, home)
			assert.Equal(t, "* main", inner.Git("branch"))
		})
	}
}

func TestARepositoryWhereAnotherTracksFilesIsRefused(t *testing.T) {
	outer, home := gitrepo.New(t), gitrepo.TempDir(t)
	outer.Write("libs/inner/README.md", "the outer one's\n")
	outer.Commit("Vendor")
	inner := repoAt(t, outer.Path("libs/inner"))
	_, err := worktree.CreateSet(t.Context(), sourcesOf(t, outer, inner), nil, worktree.Options{Home: home})
	require.True(t, api.HasCode(err, api.CodeRefused), err)
	assert.Contains(t, err.Error(), `"libs/inner"`)
	assertNothingLeft(t, outer, home)
}

func TestAFolderAroundTheRepositoriesIsLinkedPieceByPiece(t *testing.T) {
	project, home := gitrepo.At(t, gitrepo.TempDir(t)), gitrepo.TempDir(t)
	service := repoAt(t, project.Dir, "services", "api")
	project.Write("Makefile", "all:\n")
	project.Write("services/notes/todo.txt", "plan\n")

	set, err := worktree.CreateSet(t.Context(), sourcesOf(t, service), []string{project.Path("services/notes"), project.Dir}, worktree.Options{Home: home, Workspace: "project"})
	require.NoError(t, err)

	made := gitrepo.At(t, set.Folder())
	assert.Equal(t, "all:\n", made.Read("Makefile"))
	assert.Equal(t, "plan\n", made.Read("services/notes/todo.txt"))
	assert.True(t, worktree.Made(made.Path("services/api")))
	require.NoError(t, set.Abandon(t.Context()))
	assertNothingLeft(t, service, home)
	assert.Equal(t, "plan\n", project.Read("services/notes/todo.txt"))
}

func TestAFailureInTheLastRepositoryLeavesNothingInAny(t *testing.T) {
	dir, home := gitrepo.TempDir(t), gitrepo.TempDir(t)
	a, b := repoAt(t, dir, "a"), repoAt(t, dir, "b")
	notes := gitrepo.At(t, filepath.Join(dir, "notes"))
	notes.Write("todo.txt", "plan\n")
	a.Hook("post-checkout", "echo built > output")
	b.Hook("post-checkout", "exit 1")

	_, err := worktree.CreateSet(t.Context(), sourcesOf(t, a, b), []string{notes.Dir}, worktree.Options{Home: home, Workspace: "both"})

	require.True(t, api.HasCode(err, api.CodeWorktreeFailed), err)
	assert.Contains(t, err.Error(), b.Dir)
	assertNothingLeft(t, a, home)
	assertNothingLeft(t, b, home)
	assert.True(t, notes.Exists("todo.txt"))
}

func TestOnlySpinneysOwnWorktreesBearItsMark(t *testing.T) {
	r, home := gitrepo.New(t), gitrepo.TempDir(t)
	w := create(t, r, worktree.Options{Home: home})
	r.Write("sub/file", "x")
	c, err := w.Checkout(r.Path("sub"))
	require.NoError(t, err)
	assert.True(t, worktree.Made(w.Path))
	assert.False(t, worktree.Made(r.Dir))

	r.Git("worktree", "remove", w.Path)
	top, err := worktree.Top(c)
	require.NoError(t, err)
	folder, _ := worktree.Folder(home, c)
	assert.Equal(t, []string{w.Path, w.Path}, []string{top, folder})
	r.Git("worktree", "add", w.Path, w.Branch)
	assert.False(t, worktree.Made(w.Path))
}
