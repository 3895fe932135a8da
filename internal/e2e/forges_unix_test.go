//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestAForgesTokenReachesAHostsDaemonAndNoAgent(t *testing.T) {
	t.Parallel()
	hub := fakegithub.Start(t)
	first, second := hub.Token(fakegithub.Owner), hub.Token(fakegithub.Reviewer)
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	w.Env = append(w.Env, "HUB_TOKEN="+first)
	w.WriteSettings(map[string]any{"defaultHarness": "mine", "harnesses": map[string]any{"mine": map[string]any{"command": []string{program(t, "scripted-agent")}}}})
	w.repo.Write(".cursor/worktrees.json", `{"setup-worktree": ["env >from-setup"]}`)
	w.repo.Commit("Configure")
	h := w.addSSHHost("box")
	w.c = w.Connect()
	w.Run("trust", w.repo.Dir)
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}}))(t)
	forge := func(status int, stdin string, args ...string) string {
		t.Helper()
		cmd := w.Command(append([]string{"forge"}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		output, _ := cmd.CombinedOutput()
		require.Equal(t, status, cmd.ProcessState.ExitCode(), "%s", output)
		assert.False(t, strings.Contains(string(output), first) || strings.Contains(string(output), second), "%s", output)
		return string(output)
	}

	assert.Contains(t, forge(1, "", "check"), "No forge has a token")
	assert.Contains(t, forge(2, "", "add", hub.URL, first), "never an argument")
	assert.Contains(t, forge(2, "", "add", hub.URL), "No token was given")
	assert.Contains(t, forge(1, "made-up-and-wrong", "add", hub.URL, "--kind", "github"), "Nothing was saved")
	forge(0, "", "add", hub.URL, "--kind", "github", "--token-env", "HUB_TOKEN")
	assert.Regexp(t, `github +in \$HUB_TOKEN +owner`, forge(0, "", "check"))
	assert.Contains(t, w.hostCommand(0, "", "check", "box"), "It has no token for "+hub.URL)
	assert.Empty(t, filesHolding(t, h.UserHome, first))

	assert.Contains(t, forge(0, "", "send", "box", hub.URL), "Your token for "+hub.URL+", from HUB_TOKEN")
	assert.Contains(t, w.hostCommand(0, "", "check", "box"), "It has a token for "+hub.URL)
	for _, host := range []string{api.HostLocal, "box"} {
		prompt := script("env HUB_TOKEN", "env "+settings.ForgeSecret(hub.URL), "env "+settings.ForgeCarrier(settings.ForgeSecret(hub.URL)))
		id := w.startWith(api.StartAgent{Host: host, Checkout: api.CheckoutWorktree, Prompt: prompt}).ID
		agent := w.until(id, func(a api.Agent) bool { return a.Moving == nil && !a.Status.Busy() })
		require.Equal(t, api.StatusDone, agent.Status, "%+v %+v", agent.MoveError, agent.Error)
		said := w.texts(id, api.ItemMessage)
		require.Len(t, said, 3)
		assert.NotContains(t, strings.Join(said, " "), first, host)
		setup := gitrepo.At(t, agent.Checkouts[0].Path).Read("from-setup")
		assert.True(t, strings.Contains(setup, "PATH=") && !strings.Contains(setup, first), host)
	}
	assert.Equal(t, []string{filepath.Join(".spinney", "given", "kit.json")}, filesHolding(t, h.UserHome, first))

	// A new token follows by itself, and a daemon that starts again there has it with home away.
	userThere := func() string { return must(h.client().CheckForge(w.Ctx, hub.URL))(t).User }
	assert.Equal(t, fakegithub.Owner, userThere())
	assert.Regexp(t, `in a private file +reviewer`, forge(0, second+"\n", "add", hub.URL))
	w.hostCommand(0, "", "check", "box")
	h.cut()
	h.killDaemon()
	assert.Equal(t, fakegithub.Reviewer, userThere())
	h.mend()

	hub.Expire(second)
	assert.Contains(t, forge(1, "", "check", hub.URL), "failed its check")
	forge(1, "", "send", "box", hub.URL)
	assert.NotContains(t, forge(0, "", "remove", hub.URL), hub.URL)
	assert.NotContains(t, w.hostCommand(0, "", "check", "box"), hub.URL)
	assert.Empty(t, append(filesHolding(t, h.UserHome, second), filesHolding(t, w.Dir, second)...))
	assert.Contains(t, w.hostCommand(2, "", "secret", "send", "box", settings.ForgeSecret(hub.URL)), "is no forge's")
}
