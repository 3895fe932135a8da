//go:build unix

package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// These stand in for npm, and for Node.js running Claude Code's login.
const (
	standInNPM = `#!/bin/sh
[ -e "$HOME/online" ] || { echo "npm error network unreachable" >&2; exit 1; }
mkdir -p node_modules/@agentclientprotocol/claude-agent-acp/dist node_modules/@anthropic-ai/claude-agent-sdk-here
: >node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js
`
	standInNode = `#!/bin/sh
[ "$1" = --version ] && { echo v22.1.0; exit; }
shift; printf '%s. Paste the code: ' "$*"; read -r code
mkdir -p "$HOME/.claude"; echo "{\"claudeAiOauth\": {\"accessToken\": \"a\", \"subscriptionType\": \"$code\"}}" >"$HOME/.claude/.credentials.json"
`
)

// hostCommand runs `spinney host`, requires an exit status, and returns all that it printed.
func (w *world) hostCommand(status int, stdin string, args ...string) string {
	w.t.Helper()
	cmd := w.Command(append([]string{"host"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	output, _ := cmd.CombinedOutput()
	require.Equal(w.t, status, cmd.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

// lacking returns the one error that a host's test finds.
func (w *world) lacking(name string, request api.CheckHost) api.HostFinding {
	w.t.Helper()
	check := must(w.c.CheckHost(w.Ctx, name, request))(w.t)
	failed := slices.DeleteFunc(check.Findings, func(f api.HostFinding) bool { return f.Level != api.LevelError })
	require.Len(w.t, failed, 1)
	assert.False(w.t, check.OK)
	return failed[0]
}

// filesHolding lists the files under a folder that hold a text, by their paths from it.
func filesHolding(t *testing.T, dir, text string) (paths []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
				paths = append(paths, must(filepath.Rel(dir, path))(t))
			}
		}
		return nil
	}))
	return paths
}

func TestAPlainMachineIsAddedMendedAndRemoved(t *testing.T) {
	w := newWorld(t)
	h := w.newSSHHost("box")
	sshd.Place(t, program(t, "spinney"), h.Dir)
	h.Setenv("SHELL", program(t, "sh"))
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(h.UserHome, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(h.UserHome, name), []byte(text), 0o700))
	}
	write(".profile", `PATH=$HOME/nothing`) // and not the system's, which may have Node.js
	add := append([]string{"add", "box", h.Spec.SSH, "--"}, h.Spec.SSHArgs...)

	assert.Contains(t, w.hostCommand(2, "", "add", "box", "me@box:22"), "options go in sshArgs")
	assert.Contains(t, w.hostCommand(2, "", "check", "box"), "There is no host")
	h.cut()
	assert.Contains(t, w.hostCommand(1, "", add...), "Add it again to correct it")
	assert.Contains(t, w.Run("doctor"), "spinney host check box")
	h.mend()
	assert.Contains(t, w.hostCommand(0, "", add...), "box is ready")
	var listed []api.Host
	require.NoError(t, json.Unmarshal([]byte(w.Run("host", "list", "--json")), &listed))
	require.Len(t, listed, 1)
	assert.Equal(t, []any{"box", api.LinkConnected, true, api.Version}, []any{listed[0].Name, listed[0].Link, listed[0].DefaultCloud, listed[0].Version})

	claude := api.CheckHost{Harness: "claude"}
	assert.Contains(t, w.hostCommand(1, "", "check", "cloud", "--harness", "absent"), `"no-such-program" was not found`)
	noNode := w.lacking("box", claude)
	assert.Contains(t, noNode.Fix, "Node.js")
	assert.Equal(t, []api.HostRemedy{{Kind: api.RemedyTerminal}}, noNode.Remedies)

	write("tools/node", standInNode)
	write("tools/npm", standInNPM)
	write(".profile", `PATH=$HOME/tools`)
	assert.Equal(t, []api.HostRemedy{{Kind: api.RemedyInstall, Harness: "claude"}}, w.lacking("box", claude).Remedies, "a new PATH needs no restart")
	assert.Contains(t, w.hostCommand(1, "", "install", "box", "claude"), "network unreachable")
	write("online", "")
	assert.Contains(t, w.hostCommand(0, "", "install", "box", "claude"), "needs login")
	assert.Equal(t, []api.HostRemedy{{Kind: api.RemedyLogin, Harness: "claude"}, {Kind: api.RemedySecret, Secret: "ANTHROPIC_API_KEY"}}, w.lacking("box", claude).Remedies)

	assert.Contains(t, w.hostCommand(2, "", "login", "box", "claude"), "needs a terminal")
	login := w.Command("host", "login", "box", "claude")
	screen := must(pty.Start(login))(t)
	defer func() { _ = screen.Close() }()
	shown := ""
	await := func(text string) {
		for buffer := make([]byte, 4096); !strings.Contains(shown, text); {
			n, err := screen.Read(buffer)
			require.NoError(t, err, shown)
			shown += string(buffer[:n])
		}
	}
	await("--cli auth login. Paste the code: ")
	must(screen.WriteString("max\r"))(t)
	await("Paid by Claude login (max plan)")
	await("box is ready")
	require.NoError(t, login.Wait())
	there := h.client()
	assert.Empty(t, must(there.Terminals(w.Ctx, ""))(t).Terminals)

	const key = "sk-made-up-for-this-host-1234"
	assert.Contains(t, w.hostCommand(2, "", "secret", "send", "box", "ANTHROPIC_API_KEY", key), "never an argument")
	assert.Contains(t, w.hostCommand(2, "", "secret", "send", "box", "ANTHROPIC_API_KEY"), "no value under that name")
	assert.Contains(t, w.hostCommand(0, key+"\n", "secret", "send", "box", "ANTHROPIC_API_KEY", "--paste"), "Given for this host, ending in 1234")
	assert.Contains(t, w.hostCommand(0, "", "check", "box", "--harness", "claude"), "Paid by API key …1234")
	assert.Contains(t, w.hostCommand(3, "", "add", "box", "another-machine"), "has 1 secret")
	elsewhere := h.Spec
	elsewhere.Home = "~/elsewhere"
	_, err := w.c.UpdateHost(w.Ctx, "box", api.UpdateHost{Spec: &elsewhere})
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "would be left in its old folder")

	h.cut()
	assert.Contains(t, w.hostCommand(3, "", "remove", "box"), "could not be taken back")
	h.mend()
	cursor := must(there.Workspaces(w.Ctx))(t).Cursor
	assert.Equal(t, "[]\n", w.Run("host", "remove", "box", "--json"))
	for _, err := range client.Over(there).Events(w.Ctx, client.EventQuery{After: cursor, Follow: true}) {
		require.NoError(t, w.Ctx.Err(), "its daemon stops: %v", err)
	}
	assert.Empty(t, filesHolding(t, h.UserHome, key))
	assert.Empty(t, filesHolding(t, w.Dir, key))
}

func TestAPodInstallsThePresetThatASubagentWants(t *testing.T) {
	t.Parallel()
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	w.Env = append(w.Env, repoconfig.PodVariable+"=spinney-test")
	for name, text := range map[string]string{
		"bin/npm": standInNPM, "bin/node": "#!/bin/sh\n[ \"$1\" = --version ] && echo v22.1.0 || exec " + program(t, "scripted-agent") + "\n", "user/online": "",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(w.Dir, "..", name), []byte(text), 0o700))
	}
	w.WriteSettings(scriptedSettings(t))
	w.c = w.Connect()
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true}))(t)
	child := must(w.c.StartSubagent(w.Ctx, w.finish("say Ready.").ID, api.StartSubagent{Harness: "claude", Prompt: "say Installed."}))(t).Agent
	w.expect(child.ID, api.StatusDone)
	assert.Equal(t, "Installed.", w.lastSaid(child.ID))
}

func TestAHostGetsOnlyWhatTheUserAllowedIt(t *testing.T) {
	t.Parallel()
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	const token, private, stored, unnamed = "made-up-token-1111", "made-up-private-2222", "made-up-stored-3333", "made-up-unnamed-4444"
	w.Env = append(w.Env, "GH_TOKEN="+token, "GITLAB_TOKEN="+unnamed)
	scripted := []string{program(t, "scripted-agent")}
	w.WriteSettings(map[string]any{"defaultHarness": "mine", "checkAfterTurn": false, "harnesses": map[string]any{
		"mine": map[string]any{"command": scripted, "env": map[string]string{"MY_KEY": private, "COLOUR": "green"}}, "other": map[string]any{"command": scripted},
	}})
	w.repo.Write(".cursor/worktrees.json", `{"setup-worktree": ["echo done >set-up"]}`)
	w.repo.Write(".spinney/project.json", `{"checks": {"mine": "test -e set-up"}}`)
	w.repo.Commit("Configure")
	h := w.addSSHHost("box")
	w.c = w.Connect()
	w.Run("trust", w.repo.Dir)
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}}))(t)
	must(w.c.AddRule(w.Ctx, api.AddRule{Workspace: w.workspace.ID, Pattern: "Shell(cat *)", Effect: api.EffectAllow}))(t)
	denial := must(w.c.AddRule(w.Ctx, api.AddRule{Pattern: "Write(notes.txt)", Effect: api.EffectDeny}))(t)
	runThere := func(request api.StartAgent, steps ...string) api.Agent {
		request.Host, request.Checkout, request.Prompt = "box", api.CheckoutWorktree, script(steps...)
		id := w.startWith(request).ID
		agent := w.until(id, func(a api.Agent) bool { return a.Moving == nil && !a.Status.Busy() })
		require.Equal(t, []any{"box", api.StatusDone}, []any{agent.Host, agent.Status}, "%+v %+v", agent.MoveError, agent.Error)
		return agent
	}
	report := []string{"env GH_TOKEN", "env MY_KEY", "env COLOUR", "servers"}

	first := runThere(api.StartAgent{}, append(report, "run cat set-up", "write notes.txt no")...)
	assert.Equal(t, []string{"GH_TOKEN=", "MY_KEY=", "COLOUR=green", "Servers: ", "Denied."}, w.texts(first.ID, api.ItemMessage), "setup and rules need no second answer")
	assert.FileExists(t, filepath.Join(first.Checkouts[0].Path, "set-up"))
	there := h.client()
	assert.Equal(t, "test -e set-up", must(there.WorkspaceChecks(w.Ctx, w.workspace.ID))(t).Projects[0].Approved[0].Command)
	assert.Empty(t, filesHolding(t, h.UserHome, "made-up"))
	assert.Contains(t, w.hostCommand(0, "", "check", "box"), "MY_KEY, in the settings of mine, looks like a secret")
	assert.Contains(t, w.notices(first.ID), "so it was not sent to box. If the harness needs it, run `spinney host secret send box MY_KEY`.")
	assert.Contains(t, w.hostCommand(3, "", "remove", "box"), "still has 1 agent")

	cursor := must(there.Workspaces(w.Ctx))(t).Cursor
	must(w.c.RemoveRule(w.Ctx, denial.ID))(t)
	for event, err := range there.Events(w.Ctx, client.EventQuery{After: cursor, Follow: true}) {
		if require.NoError(t, err); event.Kind == api.EventRulesUpdated {
			break
		}
	}
	assert.Len(t, must(there.Rules(w.Ctx))(t).Rules, 1, "a change follows by itself")

	model := scriptedmodel.Start(t)
	model.RequireKey(stored)
	must(w.c.AddProvider(w.Ctx, api.AddProvider{Name: "lab", BaseURL: model.URL + "/v1", Key: stored}))(t)
	builtin := api.StartAgent{Harness: api.HarnessBuiltin, Model: "lab/m1"}
	assert.Equal(t, []api.HostRemedy{{Kind: api.RemedySecret, Secret: "PROVIDER_LAB_KEY"}}, w.lacking("box", api.CheckHost{Harness: builtin.Harness, Model: builtin.Model}).Remedies)
	for _, name := range []string{"GH_TOKEN", "MY_KEY", "PROVIDER_LAB_KEY"} {
		assert.NotContains(t, w.hostCommand(0, "", "secret", "send", "box", name), "made-up")
	}
	w.hostCommand(0, "", "mcp", "add", "box", "docs", "--url", "https://example.org/${GH_TOKEN}")
	model.Script("Greet", scriptedmodel.Say("Hello."))
	assert.Equal(t, "Hello.", w.lastSaid(runThere(builtin, "Greet").ID))
	assert.Equal(t, []string{filepath.Join(".spinney", "given", "kit.json")}, filesHolding(t, h.UserHome, "made-up"))
	assert.Empty(t, filesHolding(t, h.UserHome, unnamed))
	assert.Equal(t, fs.FileMode(0o600), must(os.Stat(filepath.Join(h.Dir, "given", "kit.json")))(t).Mode())

	// With home away, a daemon that starts again there still has it all.
	h.cut()
	h.killDaemon()
	away := &world{Home: w.Home, t: t, c: h.client()}
	away.send(first.ID, report...)
	away.expect(first.ID, api.StatusDone)
	assert.Equal(t, []string{"GH_TOKEN=" + token, "MY_KEY=" + private, "COLOUR=green", "Servers: docs=https://example.org/" + token}, away.texts(first.ID, api.ItemMessage)[5:])

	assert.Contains(t, w.hostCommand(1, "", "secret", "withdraw", "box", "GH_TOKEN"), "when it is next reached")
	h.mend()
	w.hostCommand(0, "", "mcp", "remove", "box", "docs")
	last := runThere(api.StartAgent{Harness: "other"}, report...)
	assert.Equal(t, []string{"GH_TOKEN=", "MY_KEY=", "COLOUR=", "Servers: "}, w.texts(last.ID, api.ItemMessage), "a harness's own secret is for it alone")
}
