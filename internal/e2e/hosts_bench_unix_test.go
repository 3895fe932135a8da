//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// BenchmarkMoveAgainstGit moves a change of 20 files in Go's own source to a host that already has that. It takes
// turns with "git push" and "git worktree add" of the same change, over a connection that is open already too.
func BenchmarkMoveAgainstGit(b *testing.B) {
	const rounds, changed, limit = 5, 20, 3.0
	repo := goSource(b)
	files := strings.Split(repo.Git("ls-files", "*.go"), "\n")

	home, dir := testhome.New(b, program(b, "spinney")), gitrepo.TempDir(b)
	server, site := sshd.Start(b, testhome.Environment(b, dir)), filepath.Join(dir, "user", ".spinney")
	sshd.Offer(b, home.Env)
	sshd.Place(b, program(b, "spinney"), site)
	b.Cleanup(func() {
		server.Close()
		testhome.Stop(b, site)
	})
	settings := scriptedSettings(b)
	settings["hosts"] = map[string]any{"box": server.Spec(site)}
	home.WriteSettings(settings)
	c := home.Connect()
	workspace, err := c.AddWorkspace(home.Ctx, api.AddWorkspace{Roots: []string{repo.Dir}, Trust: true})
	require.NoError(b, err)

	ssh := []string{"-F", server.Path(sshd.ClientConfig), "-o", "ControlPath=" + filepath.Join(dir, "s"), "-o", "ControlMaster=auto", "-o", "ControlPersist=yes"}
	there := func(args ...string) {
		require.NoError(b, exec.Command("ssh", slices.Concat(ssh, []string{sshd.Alias}, args)...).Run())
	}
	there("git", "init", "--quiet", "--bare", "plain.git")
	b.Cleanup(func() { there("-O", "exit") })
	overSSH := "GIT_SSH_COMMAND=ssh"
	for _, word := range ssh {
		overSSH += " " + host.Quote(word)
	}

	var byGit, bySpinney []float64
	for round := range 1 + rounds { // the first gives the host the repository
		started, err := c.StartAgent(home.Ctx, api.StartAgent{Workspace: workspace.ID, Prompt: "say ready"})
		require.NoError(b, err)
		agent := home.Expect(c, started.Agent.ID, api.StatusDone)
		checkout, branch := gitrepo.At(b, agent.Checkouts[0].Path), fmt.Sprint("change-", round)
		for i := range changed {
			file := files[i*len(files)/changed]
			checkout.Write(file, checkout.Read(file)+"// "+branch+"\n")
		}
		commit := checkout.Git("commit-tree", "-p", "HEAD", "-m", branch, checkout.Git("stash", "create")+"^{tree}")

		began := time.Now()
		checkout.With(overSSH).Git("push", "--quiet", "--receive-pack=git receive-pack", sshd.Alias+":plain.git", commit+":refs/heads/"+branch)
		there("git", "-C", "plain.git", "worktree", "add", "--quiet", "../"+branch, branch)
		byGit = append(byGit, time.Since(began).Seconds())

		began = time.Now()
		moved, err := c.Move(home.Ctx, agent.ID, api.Move{To: "box"})
		require.NoError(b, err)
		bySpinney = append(bySpinney, time.Since(began).Seconds())
		require.Equal(b, "box", moved.Agent.Host)
		require.Empty(b, gitrepo.At(b, moved.Agent.Checkouts[0].Path).Git("diff", "--name-only", checkout.Git("rev-parse", commit+"^{tree}")))
	}

	b.Logf("%d files; git took %.2f s, and Spinney %.2f s", len(strings.Split(repo.Git("ls-files"), "\n")), byGit, bySpinney)
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all[1:]))[rounds/2] }
	ratio := median(bySpinney) / median(byGit)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(byGit), "s/git")
	b.ReportMetric(median(bySpinney), "s/move")
	b.ReportMetric(ratio, "times")
	require.LessOrEqual(b, ratio, limit)
}

func goSource(b *testing.B) *gitrepo.Repo {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	repo := gitrepo.Init(b)
	require.NoError(b, os.CopyFS(repo.Dir, os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))))
	repo.Commit("Go")
	repo.Git("repack", "--quiet", "-a", "-d")
	return repo
}
