// Package desktop tests agents' desktops with the built program and real X and VNC servers. Only the model is scripted. Run it with make test-real.
package desktop

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestMain(m *testing.M) {
	scriptedagent.RunIfAsked()
	isolate.Main(m)
}

type world struct {
	*testhome.Home
	t     *testing.T
	c     *client.Client
	model *scriptedmodel.Server
	repo  *gitrepo.Repo
}

// newWorld starts a daemon that has these variables, and finds these programs.
func newWorld(t *testing.T, env []string, programs ...string) *world {
	program, err := filepath.Abs("../../../../build/bin/spinney")
	require.NoError(t, err)
	require.FileExists(t, program, "run make build")
	w := &world{t: t, Home: testhome.New(t, program), model: scriptedmodel.Start(t), repo: gitrepo.New(t)}
	for _, name := range append(programs, "openbox", "ffmpeg", "xdotool") {
		path, err := exec.LookPath(name)
		require.NoError(t, err, "run build/setup.sh vnc")
		require.NoError(t, os.Symlink(path, filepath.Join(w.Dir, "..", "bin", name)))
	}
	w.WriteSettings(map[string]any{
		"harnesses": map[string]any{"script": map[string]any{"command": scriptedagent.Command()}}, "terminalShell": []string{"sh"},
		"providers": map[string]any{"lab": map[string]any{"api": "openai-chat", "baseUrl": w.model.URL + "/v1"}}, "defaultModel": "lab/m1",
	})
	w.Env = append(w.Env, env...)
	w.c = w.Connect()
	return w
}

func (w *world) start(harness string, lines ...string) api.Agent {
	w.t.Helper()
	workspace, err := w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true})
	require.NoError(w.t, err)
	state, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: workspace.ID, Harness: harness, Prompt: strings.Join(lines, "\n"), Permissions: api.PermissionsAuto})
	require.NoError(w.t, err)
	return state.Agent
}

// finish runs the scripted harness for a turn.
func (w *world) finish(steps ...string) api.Agent {
	w.t.Helper()
	return w.Expect(w.c, w.start("script", steps...).ID, api.StatusDone)
}

func (w *world) running(a api.Agent) api.Desktop {
	w.t.Helper()
	found, err := w.c.Desktop(w.Ctx, a.ID)
	require.NoError(w.t, err)
	require.Equal(w.t, api.DesktopRunning, found.State, "%+v\n%s", found.Error, w.Run("log", a.ID))
	return found
}

func (w *world) on(d api.Desktop, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Ctx, args[0], args[1:]...)
	cmd.Env = []string{"DISPLAY=" + d.Display, "XAUTHORITY=" + d.Authority}
	return cmd
}

func (w *world) artifacts(a api.Agent) (contents [][]byte) {
	w.t.Helper()
	list, err := w.c.Artifacts(w.Ctx, a.ID)
	require.NoError(w.t, err)
	for _, artifact := range list.Artifacts {
		var content bytes.Buffer
		require.NoError(w.t, w.c.Attachment(w.Ctx, a.ID, artifact.ID, &content))
		contents = append(contents, content.Bytes())
	}
	return contents
}

func written(a api.Agent, name string) string {
	text, _ := os.ReadFile(filepath.Join(a.Checkouts[0].Path, name))
	return strings.TrimSpace(string(text))
}

// processesOf finds a display's own programs, by their names.
func processesOf(d api.Desktop) map[string]int {
	found := map[string]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		variables, _ := os.ReadFile(file) // it may have ended
		name, _ := os.ReadFile(filepath.Join(file, "..", "comm"))
		name = bytes.TrimSpace(name)
		if bytes.Contains(variables, []byte(d.Authority)) && slices.Contains([]string{"Xvnc", "Xvfb", "x11vnc", "openbox", "ffmpeg"}, string(name)) {
			found[string(name)], _ = strconv.Atoi(filepath.Base(filepath.Dir(file)))
		}
	}
	return found
}

// eventually is for what raises no event: a process, or a file that a shell writes.
func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 20*time.Millisecond)
}
