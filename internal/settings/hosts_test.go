package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func openWith(t *testing.T, text string) (*File, string) {
	path := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Open(path, func(api.Settings) {}), path
}

func TestAWrongHostIsNamedButNoValueIsRepeated(t *testing.T) {
	box := func(fields string) string { return `{"hosts": {"box": {"ssh": "me@box", ` + fields + `}}}` }
	cluster := func(fields string) string { return `{"hosts": {"k": {"kubernetes": {` + fields + `}}}}` }
	for text, want := range map[string]string{
		`{"hosts": {"a b": {"ssh": "box"}}}`:                     "a host's name must start",
		`{"hosts": {"local": {"ssh": "box"}}}`:                   `must not be "local"`,
		`{"hosts": {"box": {}}}`:                                 `either "ssh"`,
		`{"hosts": {"box": {"ssh": "-oProxyCommand=x"}}}`:        "column 27: ssh must be only the destination",
		`{"hosts": {"box": {"ssh": "ssh -p 22 me@box"}}}`:        "options go in sshArgs",
		`{"hosts": {"box": {"ssh": "me@box:2222"}}}`:             "options go in sshArgs",
		`{"defaultCloud": "gone"}`:                               "defaultCloud must name one of the hosts",
		box(`"kubernetes": {}`):                                  `either "ssh"`,
		box(`"sshArgs": ["-p", 22]`):                             "hosts.sshArgs needs text in double quotes",
		box(`"home": "~"`):                                       "home must be a folder for Spinney alone",
		box(`"home": "~/a/.."`):                                  "home must be",
		box(`"home": "spinney"`):                                 "home must be",
		box(`"secrets": ["sk-secret"]`):                          "never their values",
		box(`"secrets": ["LD_PRELOAD"]`):                         "secrets must not name",
		box(`"mcpServers": {"docs": {"args": ["sk-secret"]}}`):   `a "command" or a "url"`,
		cluster(`"namespace": "Agents"`):                         "namespace must be a name in lower-case",
		cluster(`"storage": "10 GB"`):                            "storage must be a size",
		cluster(`"resources": {"limits": {"memory": "4GB"}}`):    "resources.limits must hold quantities",
		cluster(`"imagePullPolicy": "never"`):                    "imagePullPolicy must",
		cluster(`"idleMinutes": -1`):                             "idleMinutes must be 0 or more",
		cluster(`"egress": {"cidrs": ["api.example.org"]}`):      "egress.cidrs must hold address ranges",
		cluster(`"egress": {"cidrs": ["::/0"], "ports": [0]}`):   "egress.ports must",
		box(`"home": "/srv/it's here", "secrets": ["GH_TOKEN"]`): "",
		`{"hosts": {"v6": {"ssh": "ssh://me@[::1]:22"}}}`:        "",
		cluster(`"resources": {"requests": {"cpu": "0.5"}}`):     "",
	} {
		f, _ := openWith(t, text)
		if _, err := f.Current(); want == "" {
			assert.NoError(t, err, text)
		} else if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "sk-secret")
		}
	}
}

func TestEditingHostsKeepsCommentsAndTheDefaultCloud(t *testing.T) {
	f, path := openWith(t, `{
  "hosts": {
    // The old one.
    "box": {
      "ssh": "me@box", // by VPN
      "sshArgs": ["-p", "2222"],
      "mcpServers": {"docs": {"command": "docs" /* mine */}},
    },
  },
}`)
	cloud := func() string {
		current, err := f.Current()
		require.NoError(t, err)
		return current.Cloud()
	}
	require.NoError(t, f.SetHost("lab", api.HostSpec{Kubernetes: &api.KubernetesSpec{Namespace: "agents"}}, false))
	assert.Equal(t, "box", cloud(), "a second host does not take the cloud from the first")
	require.NoError(t, f.AllowSecret("box", "GH_TOKEN", true))
	require.NoError(t, f.SetHost("box", api.HostSpec{SSH: "me@new"}, false))
	require.NoError(t, f.SetHostServer("box", api.SaveHostServer{Name: "web", URL: "https://example.org/mcp"}))
	assert.ErrorContains(t, f.SetHostServer("box", api.SaveHostServer{Name: "both", URL: "https://example.org", Command: []string{"x"}}), "either a command or a URL")
	assert.ErrorContains(t, f.SetHost("bad", api.HostSpec{SSH: "-v"}, true), "were not changed")
	require.NoError(t, f.SetDefaultCloud("lab"))
	assert.Equal(t, "lab", cloud())
	require.NoError(t, f.RemoveHost("lab"))
	assert.Equal(t, `{
  "hosts": {
    // The old one.
    "box": {
      "ssh": "me@new", // by VPN
      "mcpServers": {"docs": {"command": "docs" /* mine */}, "web": {"url": "https://example.org/mcp"}},
      "secrets": ["GH_TOKEN"],
    },
  },
}
`, content(t, path))
}

func TestAHostsOwnSettingsWinOverWhatItIsGiven(t *testing.T) {
	const own = `{"maxRestarts": 7, "harnesses": {"mine": {"command": ["/opt/mine"]}}}`
	f, path := openWith(t, own)
	home := Defaults()
	home.MaxRestarts, home.MaxSubagents, home.TerminalShell, home.SandboxWritable = 1, 3, []string{"fish"}, []string{"/Users/me/cache", "~/.cache"}
	home.Harnesses = map[string]Harness{"mine": {Command: []string{"mine"}}, "other": {Command: []string{"other"}}}
	home.Hosts = map[string]Host{"box": {HostSpec: api.HostSpec{SSH: "box"}}}
	require.NoError(t, f.Give(home.ForHost()))
	got, err := f.Current()
	require.NoError(t, err)
	assert.Equal(t, []int{7, 3}, []int{got.MaxRestarts, got.MaxSubagents})
	assert.Equal(t, map[string]Harness{"mine": {Command: []string{"/opt/mine"}}, "other": {Command: []string{"other"}}}, got.Harnesses)
	assert.Equal(t, []string{"~/.cache"}, got.SandboxWritable)
	assert.Empty(t, got.TerminalShell)
	assert.Empty(t, got.Hosts)
	assert.Equal(t, own, content(t, path))

	require.NoError(t, f.Give(Defaults()))
	assert.Equal(t, 50, f.Public().MaxSubagents)
}
