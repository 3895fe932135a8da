package cloud

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// describe prints a checkout with the tools of whichever machine it is on, and none of Spinney's.
const describe = `export LC_ALL=C
git symbolic-ref HEAD && git log --format='%H %s' && git ls-files --stage && git --no-optional-locks status --porcelain=v2 --untracked-files=all || exit
find . -name .git -prune -o ! -type d -print | sort | while IFS= read -r file; do
	if [ -L "$file" ]; then echo "$file -> $(readlink "$file")"; else echo "$file $(stat -c %a "$file") $(sha256sum <"$file")"; fi
done`

func (w *world) describe(a api.Agent) string {
	w.t.Helper()
	script := "cd " + host.Quote(a.Checkouts[0].Path) + " || exit\n" + describe
	if a.Remote != nil && a.Remote.Pod != "" {
		return inPod(w.t, a.Remote.Pod, script)
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1"}
	return strings.TrimSpace(string(must(cmd.Output())(w.t)))
}

// addMachine adds an SSH host that has never seen Spinney, and returns its folder there.
func (w *world) addMachine(name string) string {
	dir := gitrepo.TempDir(w.t)
	server, home := sshd.Start(w.t, testhome.Environment(w.t, dir)), filepath.Join(dir, "user", ".spinney")
	sshd.Offer(w.t, w.Env)
	w.setHost(name, server.Spec(home))
	w.t.Cleanup(func() {
		server.Close()
		testhome.Stop(w.t, home)
	})
	return home
}

func TestADirtyTreeGoesToTheCloudAndOverSSHAndIsTheSameAtEachStop(t *testing.T) {
	w := newWorld(t, "")
	box := w.addMachine("box")
	w.setHost("large", api.HostSpec{Kubernetes: new(spec(t, ""))})
	for _, name := range []string{"tool.sh", "old name.txt", "both.txt", "gone.txt"} {
		w.repo.Write(name, name+"\n")
	}
	w.repo.Commit("Begin")
	users := w.repo.State()
	said := []string{"Remember the walrus."}
	w.model.Script(said[0], model.Write("first.txt", "x\n"))
	agent := w.done(w.start("local", said[0]).ID)

	work := gitrepo.At(t, agent.Checkouts[0].Path)
	work.Git("add", "first.txt")
	work.Git("commit", "--quiet", "--message=Unpushed")
	work.Write("picture.bin", "\x00\xff\xfe\r\n"+strings.Repeat("\x89\x00", 50_000))
	work.Link("latest", "picture.bin")
	work.Chmod("tool.sh", 0o755)
	work.Git("mv", "old name.txt", "naïve name.txt")
	work.Write("both.txt", "staged\n")
	work.Git("add", "both.txt")
	work.Write("both.txt", "unstaged\r\n")
	work.Remove("gone.txt")

	for i, stop := range []struct{ host, folder string }{
		{"cloud", "/data"}, {"local", w.Dir}, {"box", box}, {"local", w.Dir},
		{"cloud", "/data"}, {"large", "/data"}, {"local", w.Dir}, // to where it has been, and on to another host in the same namespace
	} {
		before := w.describe(agent)
		require.Contains(t, before, "./latest -> picture.bin")
		w.Run("move", agent.ID, "--to", stop.host)
		agent = w.agent(agent.ID)
		require.Equal(t, stop.host, agent.Host)
		require.True(t, strings.HasPrefix(agent.Checkouts[0].Path, stop.folder+"/"), agent.Checkouts[0].Path)
		require.Equal(t, before, w.describe(agent), "on arriving at stop %d", i)

		task := fmt.Sprintf("Do task %d.", i)
		script := w.model.Script(task, model.Run(fmt.Sprintf("pwd >stop-%d.txt && echo %[1]d >>picture.bin", i)))
		w.Run("send", agent.ID, task)
		for _, earlier := range said {
			assert.Contains(t, script.Requests()[0].Body, earlier, "at stop %d", i)
		}
		said = append(said, task)
		assert.Contains(t, w.Run("diff", agent.ID), "+"+agent.Checkouts[0].Path+"\n", "the turn ran there")
	}
	assert.NotContains(t, w.Run("log", agent.ID), "Spinney's record", "the harness's own history went with it")
	w.requireWhole(agent.ID)
	now := w.repo.State()
	now.Refs = users.Refs // the agent's branch is new
	assert.Equal(t, users, now)

	assert.Contains(t, resources(t, podOf(agent)), "persistentvolumeclaim", "its ignored files stay there")
	w.Run("discard", agent.ID)
	for _, name := range []string{podOf(agent), host.PodName("large", agent.ID)} {
		w.untilGone(name, "persistentvolumeclaim")
		assert.Empty(t, resources(t, name))
	}
}

func TestAMoveThatFailsLeavesTheAgentUsableHere(t *testing.T) {
	w := newWorld(t, "")
	w.model.Script("Write it.", model.Write("a.txt", "a\n"))
	agent := w.done(w.start("local", "Write it.").ID)
	before := w.describe(agent)

	faults := [][2]string{{`"image": "localhost/no-such:image"`, "cannot get the image"}}
	if crampedClass != "" { // a cluster of the user's has no volume that small
		faults = append(faults, [2]string{`"storageClass": "` + crampedClass + `"`, "volume of the pod on cloud is full"})
	}
	for _, fault := range faults {
		w.setCloud(fault[0] + `, "idleMinutes": 0.02`)
		_, err := w.c.Move(w.Ctx, agent.ID, api.Move{To: "cloud"})
		require.ErrorContains(t, err, fault[1])
		agent = w.agent(agent.ID)
		assert.Equal(t, api.HostLocal, agent.Host)
		assert.ErrorContains(t, agent.MoveError, fault[1])
		w.untilGone(podOf(agent), "persistentvolumeclaim")
		assert.Empty(t, resources(t, podOf(agent)))
	}
	assert.Equal(t, before, w.describe(agent))
	w.model.Script("Go on.", model.Say("Still here."))
	assert.Contains(t, w.Run("send", agent.ID, "Go on."), "Still here.")
}
