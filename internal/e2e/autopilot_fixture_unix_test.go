//go:build unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// piloted is a world whose repository is on a forge, with an agent that has raised a price. Its harness is the built-in one, since a round is no script.
type piloted struct {
	*world
	hub    *fakegithub.Server
	remote *fakegithub.Repo
	model  *model.Server
	id     string
}

func newPiloted(t *testing.T, moreRoots ...*gitrepo.Repo) *piloted {
	w := &piloted{world: &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}, hub: fakegithub.Start(t), model: model.Start(t)}
	w.repo.Write("price.txt", "ten\n")
	w.repo.Commit("Set a price")
	w.remote = w.publish("owner/app", w.repo)
	roots := []string{w.repo.Dir}
	for i, more := range moreRoots {
		w.publish([]string{"owner/lib", "owner/docs"}[i], more)
		roots = append(roots, more.Dir)
	}
	w.Env = append(w.Env, doomedVariable+"=1", "HUB_TOKEN="+w.hub.Token(fakegithub.Owner))
	w.WriteSettings(map[string]any{
		"defaultHarness": "builtin", "sandbox": "off", "forgePollSeconds": 0.1,
		"providers": map[string]any{"lab": map[string]any{"api": "openai-chat", "baseUrl": w.model.URL + "/v1"}},
		"forges":    map[string]any{w.hub.URL: map[string]any{"kind": "github", "tokenEnv": "HUB_TOKEN"}},
	})
	w.c = w.Connect()
	w.workOn(roots...)
	w.model.Script("Raise the price.", model.Run("echo twelve >price.txt"))
	w.id = w.expect(w.startWith(api.StartAgent{Prompt: "Raise the price.", Model: "lab/m1", Permissions: api.PermissionsAuto}).ID, api.StatusDone).ID
	return w
}

func (w *piloted) publish(name string, local *gitrepo.Repo) *fakegithub.Repo {
	remote := w.hub.Create(name, local)
	local.Git("remote", "add", "origin", remote.URL)
	return remote
}

func (w *piloted) openPull() *fakegithub.Pull {
	w.t.Helper()
	w.Run("pr", w.id)
	return w.remote.Pull(1)
}

// round scripts what the agent does in the round of a number, since autopilot was last started.
func (w *piloted) round(number int, steps ...model.Step) {
	w.model.Script(fmt.Sprintf("Autopilot, round %d of", number), steps...)
}

func (w *piloted) engage(request api.StartAutopilot) {
	w.t.Helper()
	must(w.c.StartAutopilot(w.Ctx, w.id, request))(w.t)
}

// untilPilot waits for a state with a detail, and fails at once if autopilot stops otherwise.
func (w *piloted) untilPilot(state api.AutopilotState, detail string) api.Autopilot {
	w.t.Helper()
	met := func(p *api.Autopilot) bool { return p.State == state && strings.Contains(p.Detail, detail) }
	pilot := w.until(w.id, func(a api.Agent) bool { return !a.Autopilot.On() || met(a.Autopilot) }).Autopilot
	require.True(w.t, met(pilot), "%+v, %+v", pilot, pilot.Error)
	return *pilot
}

func (w *piloted) rounds() []string {
	w.t.Helper()
	return slices.DeleteFunc(w.texts(w.id, api.ItemPrompt), func(text string) bool { return !strings.HasPrefix(text, "Autopilot, round ") })
}

// exit runs a command that is to fail.
func (w *piloted) exit(args ...string) (status int, output string) {
	w.t.Helper()
	printed, err := w.Command(args...).CombinedOutput()
	failure, failed := errors.AsType[*exec.ExitError](err)
	require.True(w.t, failed, "spinney %v: %v: %s", args, err, printed)
	return failure.ExitCode(), string(printed)
}

func failTests(pull *fakegithub.Pull) {
	pull.Check(fakegithub.Check{Name: "test", State: fakegithub.Failed, Summary: "1 failed", Log: "FAIL: tax.txt is missing\n"})
}

func passTests(pull *fakegithub.Pull) {
	pull.Check(fakegithub.Check{Name: "test", State: fakegithub.Passed})
}

// repliesIn returns what autopilot has posted, in threads and then on the whole.
func repliesIn(view fakegithub.PullView) (replies []string) {
	var all []fakegithub.Comment
	for _, thread := range view.Threads {
		all = append(all, thread.Comments...)
	}
	for _, comment := range append(all, view.Comments...) {
		if strings.HasPrefix(comment.Body, "**Autopilot**") {
			replies = append(replies, comment.Body)
		}
	}
	return replies
}

func awaitReplies(pull *fakegithub.Pull, count int) []string {
	return repliesIn(pull.Await(fmt.Sprint(count, " replies"), func(view fakegithub.PullView) bool { return len(repliesIn(view)) >= count }))
}

// killAtEachPoint kills the daemon the first time that autopilot reaches each of its points, and names that on the channel.
func (w *piloted) killAtEachPoint() <-chan string {
	listener := must(new(net.ListenConfig).Listen(w.Ctx, "tcp", "127.0.0.1:0"))(w.t)
	require.NoError(w.t, os.WriteFile(filepath.Join(w.Dir, observerFile), []byte(listener.Addr().String()), 0o600))
	killed, seen := make(chan string, 20), map[string]bool{}
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			if point, ours := strings.CutPrefix(strings.TrimSpace(line), "autopilot: "); ours && !seen[point] {
				seen[point] = true
				if err := w.killDaemon(); err != nil {
					w.t.Errorf("cannot kill the daemon at %q: %v", point, err)
				}
				killed <- point
			}
			_ = conn.Close()
		}
	})
	w.t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return killed
}

func (w *piloted) killDaemon() error {
	c, err := client.Connect(w.Ctx, client.Options{Home: w.Dir})
	if err != nil {
		return err
	}
	defer c.Close()
	about, err := c.Daemon(w.Ctx)
	if err != nil {
		return err
	}
	process, err := os.FindProcess(about.PID)
	if err != nil {
		return err
	}
	return process.Kill()
}
