package equip

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// startSite is the receiving half of a daemon that has just started in a home.
func startSite(t *testing.T, home string) *Equipper {
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	opts := Options{Home: home, Store: st, Settings: settings.Open(filepath.Join(home, "settings.json"), func(api.Settings) {})}
	e := &Equipper{opts: opts, received: newReceived(opts)}
	require.NoError(t, e.received.recall())
	return e
}

func TestAPodKeepsNoSecretOnItsVolume(t *testing.T) {
	const carrier = "SPINNEY_TOKEN_1"
	home := t.TempDir()
	t.Setenv("LAB_KEY", "made-up-first")
	t.Setenv(carrier, "")
	require.NoError(t, startSite(t, home).Receive(t.Context(), Kit{
		Pod: true, Settings: json.RawMessage(`{"harnesses": {"mine": {"command": ["mine"]}}}`),
		Secrets: map[string]string{"LAB_KEY": "made-up-second", carrier: "made-up-private"}, Private: map[string]map[string]string{"mine": {"MY_KEY": carrier}},
	}))
	assert.Equal(t, "made-up-second", os.Getenv("LAB_KEY"))
	kept, err := os.ReadFile(filepath.Join(home, recordFile))
	require.NoError(t, err)
	assert.NotContains(t, string(kept), "made-up")

	t.Setenv(carrier, "made-up-from-the-cluster")
	restarted := startSite(t, home)
	assert.Equal(t, map[string]string{"MY_KEY": "made-up-from-the-cluster"}, restarted.current().Harnesses["mine"].Env)
	require.NoError(t, restarted.Receive(t.Context(), Kit{Pod: true}))
	_, set := os.LookupEnv("LAB_KEY")
	assert.False(t, set, "what the pod began with is withdrawn too")
}

func TestAForgeTokenSignsGitInUntilItIsWithdrawn(t *testing.T) {
	for name, value := range map[string]string{
		"HOME": t.TempDir(), "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "false", "GH_TOKEN": "the-hosts-own",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "user.name", "GIT_CONFIG_VALUE_0": "Kept",
	} {
		t.Setenv(name, value)
	}
	git := func(stdin string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(stdin)
		output, _ := cmd.Output() // with no login it fails, and prints nothing
		return string(output)
	}
	login := func(forge string) string { return git("protocol=https\nhost="+forge+"\n", "credential", "fill") }
	site := startSite(t, t.TempDir())
	require.NoError(t, site.Receive(t.Context(), Kit{Secrets: map[string]string{"GH_TOKEN": "made-up-token"}}))
	require.NoError(t, site.Receive(t.Context(), Kit{Secrets: map[string]string{"GH_TOKEN": ""}}), "as when the keyring is locked")
	assert.Contains(t, login("github.com"), "password=made-up-token\n")
	assert.Empty(t, login("github.com.example.org"))
	assert.Equal(t, "Kept\n", git("", "config", "user.name"))

	require.NoError(t, site.Receive(t.Context(), Kit{}))
	assert.Empty(t, login("github.com"))
	assert.Equal(t, []string{"the-hosts-own", "1"}, []string{os.Getenv("GH_TOKEN"), os.Getenv("GIT_CONFIG_COUNT")})
}
