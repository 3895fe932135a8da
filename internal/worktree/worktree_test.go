package worktree_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/worktree"
)

func open(t *testing.T, r *gitrepo.Repo) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	return repo
}

func create(t *testing.T, r *gitrepo.Repo, opts worktree.Options) *worktree.Worktree {
	t.Helper()
	if opts.Home == "" {
		opts.Home = gitrepo.TempDir(t)
	}
	w, err := worktree.Create(t.Context(), open(t, r), opts)
	require.NoError(t, err)
	return w
}

func assertNothingLeft(t *testing.T, r *gitrepo.Repo, home string) {
	t.Helper()
	left, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Equal(t, "refs/heads/main", r.Git("for-each-ref", "--format=%(refname)"))
	assert.NoDirExists(t, r.Path(".git/worktrees"))
}

func TestCreateStartsAtHeadAndTracksNothing(t *testing.T) {
	r, home := gitrepo.New(t), gitrepo.TempDir(t)
	r.Git("config", "branch.autoSetupMerge", "always")
	r.Write("README.md", "the user's edit\n")
	before := r.Fingerprint()

	w := create(t, r, worktree.Options{Home: home, Title: "Rate limit checkout, please!"})

	assert.Equal(t, filepath.Join(home, "repo", "rate-limit-checkout"), w.Path)
	assert.Equal(t, []string{"spinney/rate-limit-checkout", r.Head(), "main"}, []string{w.Branch, w.Base, w.BaseBranch})
	made := gitrepo.At(t, w.Path)
	assert.Equal(t, "# Sample\n", made.Read("README.md"))
	assert.Equal(t, "## "+w.Branch, made.Git("status", "--short", "--branch"))
	assert.Equal(t, before, r.Fingerprint())
}

func TestTwelveAtOnce(t *testing.T) {
	r, home := gitrepo.New(t), gitrepo.TempDir(t)
	repo, before := open(t, r), r.Fingerprint()
	var group errgroup.Group
	for i := range 12 {
		group.Go(func() error {
			w, err := worktree.Create(t.Context(), repo, worktree.Options{Home: home, Title: "same"})
			if err != nil {
				return err
			}
			own, err := git.Open(t.Context(), w.Path)
			if err == nil {
				_, err = snapshot.Save(t.Context(), own, fmt.Sprint("refs/spinney/test/", i))
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	made, err := filepath.Glob(filepath.Join(home, "repo", "same*", "README.md"))
	require.NoError(t, err)
	assert.Len(t, made, 12)
	assert.Equal(t, before, r.Fingerprint())
}

func TestNamesFromTitles(t *testing.T) {
	r, home := gitrepo.New(t), gitrepo.TempDir(t)
	for title, name := range map[string]string{
		"--force; rm -rf ../..": "force-rm-rf",
		"Réparer l'été":         "réparer-l-été",
		"修复登录":                  "修复登录",
		"हिन्दी ठीक":            "हिन्दी-ठीक",
		"🎉 !!":                  "agent",
		"Pneumonoultramicroscopicsilicovolcanoconiosis": "pneumonoultramicroscopic",
	} {
		assert.Equal(t, "spinney/"+name, create(t, r, worktree.Options{Home: home, Title: title}).Branch)
	}
}

func TestExactNamesAreNeverChanged(t *testing.T) {
	r, home := gitrepo.New(t), gitrepo.TempDir(t)
	r.Git("branch", "spinney/nested/below")
	create(t, r, worktree.Options{Home: home, Name: "Fix_1.2"})
	for name, code := range map[string]api.Code{
		"Fix_1.2": api.CodeRefused, "fix_1.2": api.CodeRefused, "nested": api.CodeRefused,
		"../up": api.CodeInvalid, "a/b": api.CodeInvalid, "-f": api.CodeInvalid, "a b": api.CodeInvalid,
		"x.lock": api.CodeInvalid, "a..b": api.CodeInvalid, "NUL": api.CodeInvalid, "a\n": api.CodeInvalid,
	} {
		_, err := worktree.Create(t.Context(), open(t, r), worktree.Options{Home: home, Name: name})
		assert.True(t, api.HasCode(err, code), "%q: %v", name, err)
	}
}

func TestRepositoriesWithOneNameGetTheirOwnFolders(t *testing.T) {
	first, second, home := gitrepo.New(t), gitrepo.New(t), gitrepo.TempDir(t)
	assert.Equal(t, filepath.Join(home, "repo", "a"), create(t, first, worktree.Options{Home: home, Name: "a"}).Path)
	assert.Equal(t, filepath.Join(home, "repo-2", "a"), create(t, second, worktree.Options{Home: home, Name: "a"}).Path)
	assert.Equal(t, filepath.Join(home, "repo-2", "b"), create(t, second, worktree.Options{Home: home, Name: "b"}).Path)
}

func TestABranchNamedSpinney(t *testing.T) {
	r := gitrepo.New(t)
	r.Git("branch", "spinney")
	assert.Equal(t, "spinney-fix", create(t, r, worktree.Options{Name: "fix"}).Branch)
}

func TestNoCommits(t *testing.T) {
	_, err := worktree.Create(t.Context(), open(t, gitrepo.Init(t)), worktree.Options{Home: t.TempDir()})
	assert.True(t, api.HasCode(err, api.CodeNoCommits), err)
}

func TestAFailureLeavesNothing(t *testing.T) {
	for name, breakIt := range map[string]func(*gitrepo.Repo){
		"required filter": func(r *gitrepo.Repo) {
			r.Write(".gitattributes", "*.md filter=broken\n")
			r.Commit("Filter")
			r.Git("config", "filter.broken.smudge", "echo the cause >&2; false")
			r.Git("config", "filter.broken.required", "true")
		},
		"post-checkout hook": func(r *gitrepo.Repo) { r.Hook("post-checkout", "echo the cause; exit 1") },
	} {
		t.Run(name, func(t *testing.T) {
			r, home := gitrepo.New(t), gitrepo.TempDir(t)
			breakIt(r)
			_, err := worktree.Create(t.Context(), open(t, r), worktree.Options{Home: home})
			require.True(t, api.HasCode(err, api.CodeWorktreeFailed), err)
			assert.Contains(t, api.AsError(err).Output, "the cause")
			assertNothingLeft(t, r, home)
		})
	}
}

func TestAbandonRemovesOnlyAnUntouchedWorktree(t *testing.T) {
	r, home := gitrepo.New(t), gitrepo.TempDir(t)
	r.Write(".gitignore", ".env\n")
	r.Link("outside", r.Dir)
	r.Commit("Ignore")
	require.NoError(t, createSet(t, worktree.Options{Home: home}, r).Abandon(t.Context()))
	assertNothingLeft(t, r, home)
	assert.True(t, r.Exists("README.md"))

	for name, touch := range map[string]func(*gitrepo.Repo){
		"ignored": func(w *gitrepo.Repo) { w.Write(".env", "secret") },
		"commit":  func(w *gitrepo.Repo) { w.Commit("Empty") },
		"assumed": func(w *gitrepo.Repo) {
			w.Git("update-index", "--assume-unchanged", "README.md")
			w.Write("README.md", "hidden edit")
		},
	} {
		set := createSet(t, worktree.Options{Home: home, Name: name}, r)
		touch(gitrepo.At(t, set.Folder()))
		assert.True(t, api.HasCode(set.Abandon(t.Context()), api.CodeRefused), name)
		assert.FileExists(t, filepath.Join(set.Folder(), "README.md"))
	}
}

func TestOpenCheckoutOfASubfolder(t *testing.T) {
	r := gitrepo.New(t)
	r.Write("not/committed/file", "x")
	w := create(t, r, worktree.Options{})
	c, err := w.Checkout(r.Path("not/committed"))
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(w.Path, "not", "committed"), c.Path)
	repo, err := worktree.OpenCheckout(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, w.Path, repo.Top)
}

func TestOpenCheckoutNeverAnswersWithAnotherRepository(t *testing.T) {
	for name, damage := range map[string]func(main, w *gitrepo.Repo){
		"folder deleted":   func(_, w *gitrepo.Repo) { w.Remove(".") },
		".git deleted":     func(_, w *gitrepo.Repo) { w.Remove(".git") },
		"entry pruned":     func(main, _ *gitrepo.Repo) { main.Remove(".git/worktrees") },
		"main deleted":     func(main, _ *gitrepo.Repo) { main.Remove(".git") },
		"new repository":   func(_, w *gitrepo.Repo) { w.Remove(".git"); w.Git("init") },
		"points at main's": func(main, w *gitrepo.Repo) { w.Write(".git", "gitdir: "+main.Path(".git")) },
	} {
		t.Run(name, func(t *testing.T) {
			r := gitrepo.New(t)
			w := create(t, r, worktree.Options{Home: r.Path("home")})
			c, err := w.Checkout(r.Dir)
			require.NoError(t, err)
			damage(r, gitrepo.At(t, w.Path))
			_, err = worktree.OpenCheckout(t.Context(), c)
			assert.True(t, api.HasCode(err, api.CodeNeedsRepair), err)
		})
	}
	t.Run("main checkout inside another", func(t *testing.T) {
		inner := gitrepo.InitAt(t, gitrepo.New(t).Path("inner"))
		c := api.Checkout{Root: inner.Dir, Path: inner.Dir, Kind: api.CheckoutMain, Base: inner.Commit("Inner")}
		inner.Remove(".git")
		_, err := worktree.OpenCheckout(t.Context(), c)
		assert.True(t, api.HasCode(err, api.CodeNeedsRepair), err)
	})
}
