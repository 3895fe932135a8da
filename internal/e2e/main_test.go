package e2e

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	_ "github.com/spinney-app/spinney/internal/testkit/scriptedagent" // so that a change to it discards cached results
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// The test binary doubles as spinney, so the daemon runs under the race detector too.
func TestMain(m *testing.M) {
	testscript.Main(withScriptedAgent{m}, map[string]func(){"spinney": func() { os.Exit(spinneyMain()) }})
}

// withScriptedAgent builds the agent as a small program, which starts many times faster than the test binary.
type withScriptedAgent struct{ *testing.M }

func (m withScriptedAgent) Run() int {
	spinney, err := exec.LookPath("spinney")
	if err != nil {
		log.Print(err)
		return 1
	}
	agent := filepath.Join(filepath.Dir(spinney), "scripted-agent"+filepath.Ext(spinney))
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", agent, "../testkit/scriptedagent/cmd")
	if output, err := build.CombinedOutput(); err != nil {
		log.Printf("building the scripted agent: %v\n%s", err, output)
		return 1
	}
	return m.M.Run()
}

func program(t testing.TB, name string) string {
	path, err := exec.LookPath(name)
	require.NoError(t, err)
	return path
}

func scriptedSettings(t testing.TB) map[string]any {
	scripted := func(flags ...string) map[string]any {
		return map[string]any{"command": append([]string{program(t, "scripted-agent")}, flags...)}
	}
	return map[string]any{"defaultHarness": "scripted", "harnesses": map[string]any{
		"scripted": scripted(), "forgetful": scripted("-no-resume"), "noisy": scripted("-banner"),
		"mute": scripted("-silent"), "quitter": scripted("-exit"), "logged-out": scripted("-logged-out"),
		"unsteerable": scripted("-no-steer", "-no-fork"), "planner": scripted("-modes", "default,plan,ask"),
		"absent": map[string]any{"command": []string{"no-such-program"}},
	}}
}

// world is a running daemon with one trusted repository.
type world struct {
	*testhome.Home
	t         *testing.T
	c         *client.Client
	repo      *gitrepo.Repo
	workspace api.Workspace
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	w.WriteSettings(scriptedSettings(t))
	w.c = w.Connect()
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true}))(t)
	return w
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func requireCode(t *testing.T, code api.Code, err error) api.Error {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, code, api.AsError(err).Code, err.Error())
	return *api.AsError(err)
}

func script(steps ...string) string { return strings.Join(steps, "\n") }

func (w *world) startWith(request api.StartAgent) api.Agent {
	w.t.Helper()
	request.Workspace = w.workspace.ID
	return must(w.c.StartAgent(w.Ctx, request))(w.t).Agent
}

func (w *world) start(steps ...string) api.Agent {
	w.t.Helper()
	return w.startWith(api.StartAgent{Prompt: script(steps...)})
}

// finish runs a new agent's first turn to its end.
func (w *world) finish(steps ...string) api.Agent {
	w.t.Helper()
	return w.expect(w.start(steps...).ID, api.StatusDone)
}

func (w *world) send(id string, steps ...string) api.Agent {
	w.t.Helper()
	return must(w.c.Send(w.Ctx, id, api.SendMessage{Text: script(steps...)}))(w.t).Agent
}

func (w *world) expect(id string, status api.Status) api.Agent {
	w.t.Helper()
	return w.Expect(w.c, id, status)
}

func (w *world) until(id string, met func(api.Agent) bool) api.Agent {
	w.t.Helper()
	return w.Until(w.c, id, met)
}

// untilSaid waits for a message to be stored.
func (w *world) untilSaid(id, text string) {
	w.t.Helper()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
		require.NoError(w.t, err)
		if event.Item != nil && event.Item.Kind == api.ItemMessage && event.Item.Text == text {
			return
		}
	}
}

func (w *world) items(id string, kind api.ItemKind) (items []api.Item) {
	w.t.Helper()
	for after := 0; ; {
		page := must(w.c.Items(w.Ctx, id, after))(w.t)
		if len(page.Items) == 0 {
			return items
		}
		for _, item := range page.Items {
			if after = item.Number; item.Kind == kind {
				items = append(items, item)
			}
		}
	}
}

func (w *world) texts(id string, kind api.ItemKind) (texts []string) {
	w.t.Helper()
	for _, item := range w.items(id, kind) {
		texts = append(texts, item.Text)
	}
	return texts
}

func (w *world) lastSaid(id string) string {
	w.t.Helper()
	said := w.texts(id, api.ItemMessage)
	require.NotEmpty(w.t, said)
	return said[len(said)-1]
}

func (w *world) checkout(agent api.Agent) *gitrepo.Repo {
	return gitrepo.At(w.t, agent.Checkouts[0].Path)
}

// gate returns a step that blocks, and the function that lets it go on.
func (w *world) gate() (step string, open func()) {
	path := filepath.Join(w.t.TempDir(), "gate")
	return "wait " + path, func() { require.NoError(w.t, os.WriteFile(path, nil, 0o600)) }
}
