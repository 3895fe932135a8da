//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// shape is a kind of repository. Settings that cannot affect one another share a row, to save time.
type shape struct {
	name string
	// build returns the user's main checkout, which holds what fillShape writes.
	build func(*journey) *gitrepo.Repo
	// then runs once the user has uncommitted work.
	then func(*journey)
	// inWorktree runs in the agent's first turn.
	inWorktree func(*journey)
	// crlf makes everyone write those line endings.
	crlf bool
	// refused gives each step that must be refused, and words that the refusal must hold. All others must work.
	refused map[string]string
}

// withoutWorktree is what an agent that had to start in the main checkout is refused.
func withoutWorktree(cause string) map[string]string {
	return map[string]string{
		"create": cause, "apply": "main checkout", "promote": "main checkout", "demote": "not promoted",
		"discard": "main checkout", "land": "main checkout",
	}
}

var shapes = []shape{
	{
		name:    "no commits",
		build:   func(j *journey) *gitrepo.Repo { return j.writeShape(gitrepo.Init(j.t)) },
		refused: withoutWorktree("has no commits"),
	},
	{
		name: "no remote, default branch trunk, awkward folder, diff settings",
		build: func(j *journey) *gitrepo.Repo {
			r := j.fillShape(gitrepo.InitAt(j.t, filepath.Join(gitrepo.TempDir(j.t), "-my répo: [*]"), "--initial-branch=trunk"))
			return configure(r, "diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.external=false", "color.ui=always", "core.quotePath=false")
		},
	},
	{
		name: "detached HEAD, hidden untracked files, assume-unchanged",
		build: func(j *journey) *gitrepo.Repo {
			r := configure(j.fillShape(gitrepo.Init(j.t)), "status.showUntrackedFiles=no")
			r.Git("switch", "--quiet", "--detach")
			return r
		},
		then:       func(j *journey) { j.user.Git("update-index", "--assume-unchanged", "src/shared") },
		inWorktree: func(j *journey) { j.work.Git("update-index", "--assume-unchanged", "src/shared") },
		refused:    map[string]string{"land": "no base branch"},
	},
	{
		name: "shallow clone, remote not named origin, inherited upstreams",
		build: func(j *journey) *gitrepo.Repo {
			return configure(j.cloneShape("--depth=1", "--origin=company"), "branch.autoSetupMerge=always", "push.default=upstream")
		},
	},
	{
		name: "partial clone, sparse checkout",
		build: func(j *journey) *gitrepo.Repo {
			r := j.cloneShape("--filter=blob:none", "--sparse")
			r.Git("sparse-checkout", "set", "src")
			return r
		},
	},
	{
		name:  "bare repository with sibling worktrees",
		build: func(j *journey) *gitrepo.Repo { return j.linkShape(j.cloneShape("--bare")) },
	},
	{
		name: "linked worktree, SHA-256",
		build: func(j *journey) *gitrepo.Repo {
			return j.linkShape(j.fillShape(gitrepo.Init(j.t, "--object-format=sha256")))
		},
	},
	{
		name: "subfolder root, failing hooks, signing and fsmonitor",
		build: func(j *journey) *gitrepo.Repo {
			r := j.fillShape(gitrepo.Init(j.t))
			j.roots = []string{r.Path("src")}
			return r
		},
		then: func(j *journey) {
			for _, hook := range []string{"pre-commit", "reference-transaction", "post-index-change"} {
				j.user.Hook(hook, `[ -z "$SPINNEY_HOME" ]`) // only for the daemon
			}
			configure(j.user, "commit.gpgSign=true", "gpg.program=false", "core.fsmonitor=false-program")
		},
		refused: map[string]string{"land": "pre-commit"},
	},
	{
		name: "submodule with a commit of the agent's, nested repository with no commit",
		build: func(j *journey) *gitrepo.Repo {
			r := gitrepo.Init(j.t)
			r.Git("submodule", "add", gitrepo.New(j.t).Dir, "lib")
			return configure(j.fillShape(r), "submodule.recurse=true")
		},
		then: func(j *journey) { gitrepo.InitAt(j.t, j.user.Path("nested")).Write("draft", "mine\n") },
		inWorktree: func(j *journey) {
			j.work.Git("submodule", "update", "--init")
			lib := configure(gitrepo.At(j.t, j.work.Path("lib")), identity...)
			lib.Git("switch", "--quiet", "--create", "only-here")
			only := lib.Commit("Only in this worktree")
			lib.Git("switch", "--quiet", "--detach", "HEAD~")
			j.atTheEnd = func() { require.Equal(j.t, only, lib.Git("rev-parse", "only-here^{commit}")) }
		},
	},
	{
		name: "LFS",
		build: func(j *journey) *gitrepo.Repo {
			lfs, err := exec.LookPath("git-lfs")
			require.NoError(j.t, err, "this row needs Git LFS, which `make test` installs")
			require.NoError(j.t, os.Symlink(lfs, filepath.Join(filepath.Dir(j.Dir), "bin", "git-lfs")))
			r := gitrepo.Init(j.t)
			r.Git("lfs", "install", "--local")
			r.Write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
			return j.fillShape(r)
		},
	},
	{
		name: "autocrlf",
		crlf: true,
		build: func(j *journey) *gitrepo.Repo {
			return j.fillShape(configure(gitrepo.Init(j.t), "core.autocrlf=true", "core.safecrlf=true"))
		},
	},
	{
		name: "failing required filter",
		build: func(j *journey) *gitrepo.Repo {
			r := configure(gitrepo.Init(j.t), "filter.vault.clean=cat", "filter.vault.smudge=exit 1", "filter.vault.required=true")
			r.Write(".gitattributes", "far/file filter=vault\n")
			return j.fillShape(r)
		},
		refused: withoutWorktree("filter vault"),
	},
	{
		name: "rebase in progress",
		build: func(j *journey) *gitrepo.Repo {
			r := j.fillShape(gitrepo.Init(j.t))
			_, err := r.TryGit("rebase", "--exec", "false", "HEAD~")
			require.Error(j.t, err)
			return r
		},
		refused: map[string]string{"apply": "rebase", "promote": "rebase", "demote": "not promoted", "land": "no base branch"},
	},
	{
		name: "beside a folder that is not a repository",
		build: func(j *journey) *gitrepo.Repo {
			r := j.fillShape(gitrepo.Init(j.t))
			plain := gitrepo.At(j.t, r.Path("../notes"))
			plain.Write("todo", "mine\n")
			files := plain.Files()
			j.roots, j.atTheEnd = []string{r.Dir, plain.Dir}, func() { require.Equal(j.t, files, plain.Files()) }
			return r
		},
	},
	{
		name:    "only a folder that is not a repository",
		build:   func(j *journey) *gitrepo.Repo { return j.writeShape(gitrepo.At(j.t, gitrepo.TempDir(j.t))) },
		refused: map[string]string{"add": "not in a git repository"},
	},
	{
		name:    "a bare repository itself",
		build:   func(j *journey) *gitrepo.Repo { return j.cloneShape("--bare") },
		refused: map[string]string{"add": "bare repository"},
	},
}

// awkwardNames are in every row: committed, changed by the agent, added by it, and among the user's uncommitted files.
func awkwardNames() []string {
	names := []string{"with space", "é", "日本語", "-rf", "*", "[a]?", ":(top)x", "line\nbreak"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin1-\xe9") // other systems refuse it
	}
	return names
}

var identity = []string{"user.name=Test", "user.email=test@example.com", "core.excludesFile=" + os.DevNull, "core.attributesFile=" + os.DevNull}

func configure(r *gitrepo.Repo, settings ...string) *gitrepo.Repo {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		r.Git("config", name, value)
	}
	return r
}

const sharedText = "top\n2\n3\n4\n5\n6\n7\n8\nbottom\n"

func (j *journey) writeShape(r *gitrepo.Repo) *gitrepo.Repo {
	j.write(r, ".gitignore", ".env\n")
	j.write(r, "src/shared", sharedText)
	for _, name := range slices.Concat(awkwardNames(), []string{"src/deleted", "src/script", "src/old.bin", "far/file"}) {
		j.write(r, name, "committed "+name+"\n")
	}
	return r
}

func (j *journey) fillShape(r *gitrepo.Repo) *gitrepo.Repo {
	r.Git("commit", "--quiet", "--allow-empty", "--message=First")
	j.writeShape(r).Commit("Second")
	return r
}

func (j *journey) cloneShape(options ...string) *gitrepo.Repo {
	from := configure(j.fillShape(gitrepo.Init(j.t)), "uploadpack.allowFilter=true")
	dir := filepath.Join(gitrepo.TempDir(j.t), "clone")
	from.Git(slices.Concat([]string{"clone", "--quiet"}, options, []string{"file://" + from.Dir, dir})...)
	return configure(gitrepo.At(j.t, dir), identity...)
}

func (j *journey) linkShape(r *gitrepo.Repo) *gitrepo.Repo {
	for _, name := range []string{"sibling", "linked"} {
		r.Git("worktree", "add", "--quiet", "-b", name, r.Path("../"+name))
	}
	return gitrepo.At(j.t, r.Path("../linked"))
}
