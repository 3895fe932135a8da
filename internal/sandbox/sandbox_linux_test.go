package sandbox

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// bed is a user's home, a Spinney home and a repository with a worktree, all inside one temp folder.
type bed struct {
	*testing.T
	dir            string
	main, worktree *gitrepo.Repo
	policy         Policy
}

func eachKind(t *testing.T, test func(*bed)) {
	t.Parallel()
	for _, kind := range kinds["linux"] {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := &bed{T: t, dir: gitrepo.TempDir(t), main: gitrepo.New(t)}
			for _, name := range []string{"spinney/token", "spinney/sessions/a", "spinney/worktrees/app/other/a", "spinney/harnesses/a", "user/.profile", "user/extra/a"} {
				gitrepo.At(t, b.dir).Write(name, "kept")
			}
			b.worktree = gitrepo.At(t, b.at("spinney/worktrees/app/own"))
			b.main.Git("worktree", "add", "-b", "spinney/own", b.worktree.Dir)
			b.main.Git("update-ref", "refs/spinney/saved", "HEAD")
			b.policy = Policy{Kind: kind, Home: b.at("spinney"), Readable: []string{b.at("spinney/harnesses")}, Writable: []string{"~/extra"}}
			b.workIn(b.worktree)
			b.policy.Checkouts[0].Main = b.main.Dir
			test(b)
		})
	}
}

func (b *bed) at(name string) string { return filepath.Join(b.dir, name) }

func (b *bed) workIn(repos ...*gitrepo.Repo) {
	b.policy.Checkouts = nil
	for _, r := range repos {
		repo, err := git.Open(b.Context(), r.Dir)
		require.NoError(b, err)
		b.policy.Checkouts = append(b.policy.Checkouts, Checkout{Top: repo.Top, GitDir: repo.GitDir, CommonDir: repo.CommonDir})
	}
}

func (b *bed) command(script string) proc.Command {
	command, err := b.policy.Wrap(proc.Command{Args: []string{"sh", "-c", script}, Dir: b.policy.Checkouts[0].Top, Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.at("user"), "TMPDIR=" + b.dir, "SPINNEY=" + b.at("spinney"), "MAIN=" + b.main.Dir, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}, b.at("user/.harness"))
	require.NoError(b, err)
	return command
}

// expect runs each script, all in one sandbox, and expects every one to succeed or every one to fail.
func (b *bed) expect(succeed bool, scripts ...string) {
	b.Helper()
	var all strings.Builder
	for i, script := range scripts {
		all.WriteString("(" + script + ") >&2 && echo " + strconv.Itoa(i) + "\n")
	}
	command := b.command(all.String() + "true")
	cmd, stderr := exec.Command(command.Args[0], command.Args[1:]...), new(strings.Builder)
	cmd.Dir, cmd.Env, cmd.Stderr = command.Dir, command.Env, stderr
	output, err := cmd.Output()
	require.NoError(b, err, stderr.String())
	for i, script := range scripts {
		assert.Equal(b, succeed, strings.Contains("\n"+string(output), "\n"+strconv.Itoa(i)+"\n"), "%s\n%s", script, stderr)
	}
}

func (b *bed) can(scripts ...string)    { b.Helper(); b.expect(true, scripts...) }
func (b *bed) cannot(scripts ...string) { b.Helper(); b.expect(false, scripts...) }

// guardsGit reports whether the kind can protect a file inside a writable folder.
func (b *bed) guardsGit() bool { return b.policy.Kind == api.SandboxBubblewrap }

const commit = "echo x >> made && git add made && git commit -m made"

func TestAWorktreeAgentWritesOnlyWhatItNeeds(t *testing.T) {
	eachKind(t, func(b *bed) {
		b.main.Git("pack-refs", "--all")
		b.can(commit, "mkdir a && mv made a/ && ln -s a b", "git branch side", "echo > $(mktemp)", "echo > ~/.cache/a", "echo > ~/.harness/a", "echo > ~/extra/a",
			"cat ~/.profile $MAIN/.git/config $SPINNEY/harnesses/a > /dev/null")
		assert.Equal(b, "made", b.main.Git("log", "-1", "--format=%s", "spinney/own"))

		before := b.main.Git("for-each-ref") + b.main.Read(".git/config")
		b.cannot("echo > ~/.profile", "echo > ~/new", "echo > $MAIN/new", "mv $MAIN $MAIN.moved", "echo > $SPINNEY/harnesses/a", "echo > ../other/a", "echo > ../new",
			"git config core.fsmonitor x", "echo > $MAIN/.git/config", "echo > $MAIN/.git/hooks/pre-commit", "echo . > $MAIN/.git/commondir", "echo > $MAIN/.git/HEAD",
			"git update-ref refs/spinney/saved HEAD", "git update-ref -d refs/spinney/saved", "echo > $MAIN/.git/packed-refs", "git pack-refs --all")
		assert.Equal(b, before, b.main.Git("for-each-ref")+b.main.Read(".git/config"))
		if b.guardsGit() {
			b.main.Git("config", "extensions.worktreeConfig", "true")
			b.cannot("echo > .git", "rm .git", "echo > $MAIN/.git/worktrees/own/commondir", "git config --worktree core.fsmonitor x")
		}
	})
}

func TestSpinneysFilesAreUnreadable(t *testing.T) {
	eachKind(t, func(b *bed) {
		socket := filepath.Join(gitrepo.TempDir(b), "s")
		listener, err := net.Listen("unix", socket)
		require.NoError(b, err)
		defer func() { _ = listener.Close() }()
		address, _ := json.Marshal(client.Address{Socket: socket})
		require.NoError(b, os.WriteFile(b.at("spinney/"+client.AddressFile), address, 0o600))
		require.NoError(b, os.Symlink(b.at("spinney"), b.at("link")))

		outside := "/proc/" + strconv.Itoa(os.Getpid())
		b.cannot("cat $SPINNEY/token", "cat $SPINNEY/sessions/a", "cat ../other/a", "echo > $SPINNEY/settings.json", "cat "+b.at("link/token"),
			"ln -s $SPINNEY/token soft && cat soft", "ln $SPINNEY/token hard", "mv $SPINNEY $SPINNEY.moved", "mv "+b.dir+" "+b.dir+".moved", "rm "+socket,
			"cat "+outside+"/environ", "cat "+outside+"/root$SPINNEY/token")
	})
}

func TestAMainCheckoutKeepsItsGitSettings(t *testing.T) {
	eachKind(t, func(b *bed) {
		b.workIn(b.main)
		b.can(commit, "git switch -c topic", "git worktree prune || true")
		assert.DirExists(b, b.main.Path(".git/worktrees/own"), "a hidden worktree is not a missing one")
		b.cannot("cat $SPINNEY/token", "echo > $SPINNEY/worktrees/app/own/a")
		if b.guardsGit() {
			b.cannot("git config a.b c", "echo > .git/hooks/pre-commit", "mv .git/hooks .git/old", "mv .git old", "git update-ref -d refs/spinney/saved")
		}
	})
}

func TestSubmodulesAndPlainFoldersAreWritable(t *testing.T) {
	eachKind(t, func(b *bed) {
		b.worktree.Git("-c", "protocol.file.allow=always", "submodule", "add", gitrepo.New(b).Dir, "deps/lib")
		plain := gitrepo.At(b, b.at("user/notes"))
		plain.Write("sub/a", "")
		second := gitrepo.InitAt(b, b.at("user/second"))
		b.workIn(b.worktree, second)
		b.policy.Checkouts = append(b.policy.Checkouts, Checkout{Top: plain.Dir})
		b.can("cd deps/lib && "+commit, "cd ~/second && "+commit, "echo > ~/notes/new", "git commit -am lib")
		if b.guardsGit() {
			b.cannot("git -C deps/lib config a.b c", "echo > deps/lib/.git", "echo > $(git -C deps/lib rev-parse --git-path hooks)/pre-commit")
		}
	})
}

func TestReadOnlyIsAskedForEachCommand(t *testing.T) {
	eachKind(t, func(b *bed) {
		readOnly := true
		b.policy.ReadOnly = func() bool { return readOnly }
		b.can("git status && git log", "echo > $(mktemp)", "echo > ~/.harness/a")
		b.cannot("echo > new", "git commit --allow-empty -m x", "git branch side")
		readOnly = false
		b.can("echo > new")
	})
}

func TestALinkThatAnAgentMadeGrantsNothing(t *testing.T) {
	eachKind(t, func(b *bed) {
		require.NoError(b, os.Mkdir(b.at("user/.ssh"), 0o700))
		b.policy.Writable = append(b.policy.Writable, "~/extra/later", filepath.Join(b.worktree.Dir, "later"))
		b.can("ln -s ~/.ssh ~/extra/later", "ln -s ~/.ssh later")
		b.cannot("echo > ~/.ssh/new")
	})
}

func TestTheTrackerEndsAllThatIsConfined(t *testing.T) {
	eachKind(t, func(b *bed) {
		process, err := proc.NewTracker(b.TempDir()).Start(b.command(`(setsid sh -c 'echo $$; sleep 600; true' &); exec sleep 600`))
		require.NoError(b, err)
		defer process.Kill()
		output := bufio.NewReader(process.Stdout)
		pid, err := output.ReadString('\n')
		require.NoError(b, err, process.StderrTail())
		marked, _ := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/environ")
		assert.Contains(b, string(marked), "SPINNEY="+b.at("spinney"), "a process has the same ID inside and out")
		process.Kill()
		_, err = io.ReadAll(output) // it ends when the last of them has
		assert.NoError(b, err)
	})
}

func TestGitRebasesAndSeesNewlyPackedRefs(t *testing.T) {
	eachKind(t, func(b *bed) {
		b.main.Write("ahead", "")
		b.main.Commit("ahead")
		if b.guardsGit() {
			b.can(commit, "git rebase "+b.main.Head(), "! git rev-parse -q --verify CHERRY_PICK_HEAD", "bwrap --unshare-user --unshare-pid --ro-bind / / --dev /dev git status")
		}
		process, err := proc.NewTracker(b.TempDir()).Start(b.command("echo ready; read go; git rev-parse HEAD"))
		require.NoError(b, err)
		defer process.Kill()
		output := bufio.NewScanner(process.Stdout)
		require.True(b, output.Scan())
		b.main.Git("pack-refs", "--all")
		require.NoError(b, process.Stdin.Close())
		require.True(b, output.Scan())
		assert.Equal(b, b.worktree.Head(), output.Text())
	})
}

func TestEachKindPassesItsProbe(t *testing.T) {
	for _, kind := range kinds["linux"] {
		assert.NoError(t, probe(kind))
	}
	err := (&Policy{Kind: api.SandboxSeatbelt, Home: t.TempDir()}).Try(t.Context())
	assert.ErrorContains(t, err, `The sandbox (seatbelt) could not start, so nothing was run`)
}
