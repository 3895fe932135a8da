package integrate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func awkwardNames() []string {
	names := []string{"with space", "é", "日本語", "-rf", "*", "[a]?", ":(top)x", "line\nbreak", "tab\t\"quote\\"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin1-\xe9") // other systems refuse it
	}
	return names
}

func fill(r *gitrepo.Repo) *gitrepo.Repo {
	for _, name := range []string{"shared", "renamed", "deleted"} {
		r.Write("src/"+name, text(name))
	}
	r.Write("far/file", "outside the sparse cone\n")
	r.Commit("First")
	r.Write("README.md", "# Sample\n")
	r.Commit("Second")
	return r
}

func clone(t *testing.T, from *gitrepo.Repo, options ...string) *gitrepo.Repo {
	dir := filepath.Join(gitrepo.TempDir(t), "clone")
	from.Git("config", "uploadpack.allowFilter", "true")
	from.Git(slices.Concat([]string{"clone", "--quiet", "-c", "user.name=Test", "-c", "user.email=test@example.com",
		"-c", "core.excludesFile=" + os.DevNull, "-c", "core.attributesFile=" + os.DevNull, "-c", "protocol.file.allow=always",
	}, options, []string{"file://" + from.Dir, dir})...)
	return gitrepo.At(t, dir)
}

func linked(t *testing.T, r *gitrepo.Repo) *gitrepo.Repo {
	dir := filepath.Join(gitrepo.TempDir(t), "linked")
	r.Git("worktree", "add", "--quiet", "-b", "linked", dir)
	return gitrepo.At(t, dir)
}

type shape func(t *testing.T) *gitrepo.Repo

func after(commands ...string) shape {
	return func(t *testing.T) *gitrepo.Repo {
		r := fill(gitrepo.Init(t))
		for _, command := range commands {
			r.Git(strings.Fields(command)...)
		}
		return r
	}
}

func cloned(options ...string) shape {
	return func(t *testing.T) *gitrepo.Repo { return clone(t, fill(gitrepo.Init(t)), options...) }
}

var shapes = map[string]shape{
	"no remote":            after(),
	"subfolder":            after(),
	"default branch trunk": after("branch -m trunk"),
	"detached HEAD":        after("switch --detach"),
	"packed refs":          after("gc --quiet"),
	"sparse":               after("sparse-checkout set src"),
	"sparse index":         after("sparse-checkout set --sparse-index src"),
	"split index":          after("config core.splitIndex true", "config index.version 4", "update-index --split-index --untracked-cache"),
	"diff settings": after("config diff.noprefix true", "config diff.mnemonicPrefix true", "config diff.external false",
		"config color.ui always", "config diff.renames false", "config diff.relative true", "config diff.context 0", "config core.quotePath false"),
	"other settings": after("config status.showUntrackedFiles no", "config core.ignoreStat true", "config merge.renames false",
		"config branch.autoSetupMerge always", "config submodule.recurse true", "config core.logAllRefUpdates false",
		"config worktree.useRelativePaths true"),
	"remote not origin": cloned("--origin=upstream"),
	"shallow":           cloned("--depth=1"),
	"partial":           cloned("--filter=blob:none", "--sparse"),
	"SHA-256":           func(t *testing.T) *gitrepo.Repo { return fill(gitrepo.Init(t, "--object-format=sha256")) },
	"linked worktree":   func(t *testing.T) *gitrepo.Repo { return linked(t, fill(gitrepo.Init(t))) },
	"bare and siblings": func(t *testing.T) *gitrepo.Repo { return linked(t, clone(t, fill(gitrepo.Init(t)), "--bare")) },
	"awkward folder": func(t *testing.T) *gitrepo.Repo {
		return fill(gitrepo.InitAt(t, filepath.Join(gitrepo.TempDir(t), "-my répo: [*]")))
	},
	"submodule": func(t *testing.T) *gitrepo.Repo {
		r := gitrepo.Init(t)
		r.Git("submodule", "add", gitrepo.New(t).Dir, "lib")
		return fill(r)
	},
	"is a submodule": func(t *testing.T) *gitrepo.Repo {
		outer := gitrepo.New(t)
		outer.Git("submodule", "add", fill(gitrepo.Init(t)).Dir, "lib")
		r := gitrepo.At(t, outer.Path("lib"))
		r.Git("config", "user.name", "Test")
		r.Git("config", "user.email", "test@example.com")
		return r
	},
	"required filter": func(t *testing.T) *gitrepo.Repo {
		r := gitrepo.Init(t)
		r.Git("config", "filter.rot.clean", "LC_ALL=C tr a-z n-za-m")
		r.Git("config", "filter.rot.smudge", "LC_ALL=C tr a-z n-za-m")
		r.Git("config", "filter.rot.required", "true")
		r.Write(".gitattributes", "shared filter=rot\n*.bin filter=rot\n")
		return fill(r)
	},
}

func TestEveryShapeThroughCreateDiffApplyUndoAndCommit(t *testing.T) {
	for name, build := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := build(t)
			root := user.Dir
			switch name {
			case "subfolder":
				root = user.Path("far")
			case "partial":
				user.Git("sparse-checkout", "set", "src")
			}
			edit(user, "src/shared", "shared3\n", "the user's\n")
			user.Write("src/staged", "x\n")
			user.Git("add", "src/staged")
			files, fingerprint := user.Files(), user.Fingerprint()

			s := startIn(t, user, root)
			want := doWork(s.work)
			checkDiff(t, s, want)

			assert.Empty(t, s.apply().Warnings)
			assert.Equal(t, text("shared", "shared3", "the user's", "shared15", "the agent's"), user.Read("src/shared"))
			applied, works := user.Files(), s.work.Files()
			for path := range want {
				if path != "src/shared" {
					assert.Equal(t, works[path], applied[path], path)
				}
			}
			s.undo(oplog.Latest)
			assert.Equal(t, files, user.Files())

			result, err := review.Commit(t.Context(), s.store, s.log, s.agent, api.Commit{Message: "Work"}, func() error { return nil })
			require.NoError(t, err)
			assert.Equal(t, len(want), result.Commits[0].Files)
			assert.Empty(t, result.Commits[0].Warning)
			assert.Empty(t, s.work.Git("status", "--porcelain", "--untracked-files=all"))
			assert.Equal(t, fingerprint, user.Fingerprint())
			user.Git("fsck")
		})
	}
}

func doWork(work *gitrepo.Repo) map[string]api.FileStatus {
	edit(work, "src/shared", "shared15\n", "the agent's\n")
	work.Write("src/new name", work.Read("src/renamed"))
	work.Remove("src/renamed")
	work.Remove("src/deleted")
	work.Write("src/image.bin", "\x00\xff\x01")
	work.Link("src/link", "shared")
	work.Chmod("README.md", 0o755)
	want := map[string]api.FileStatus{
		"src/shared": api.FileModified, "src/new name": api.FileRenamed, "src/deleted": api.FileDeleted,
		"src/image.bin": api.FileAdded, "src/link": api.FileAdded, "README.md": api.FileModified,
	}
	for _, name := range awkwardNames() {
		work.Write(name, name+"\n")
		want[name] = api.FileAdded
	}
	return want
}

// checkDiff has git apply the patch to the starting tree, which must give the agent's.
func checkDiff(t *testing.T, s *scene, want map[string]api.FileStatus) {
	changes, err := review.Changes(t.Context(), s.agent, review.Query{})
	require.NoError(t, err)
	got := map[string]api.FileStatus{}
	for _, file := range changes.Files {
		got[file.Path] = file.Status
	}
	assert.Equal(t, want, got)

	var patch bytes.Buffer
	span := changes.Ranges[0]
	require.NoError(t, review.Patch(t.Context(), s.agent.Checkouts[0], review.PatchOptions{From: span.From, To: span.To, Binary: true}, &patch))
	file := filepath.Join(t.TempDir(), "patch")
	require.NoError(t, os.WriteFile(file, patch.Bytes(), 0o600))
	s.work.Git("apply", "--cached", file)
	assert.Equal(t, span.To, s.work.Git("write-tree"))
	s.work.Git("reset", "--quiet")
}
