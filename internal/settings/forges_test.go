package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestForgesAreValidated(t *testing.T) {
	const named, token = "must be named by where its web pages start", "a3f1c0de5b7e4a19a3f1c0de5b7e4a19a3f1c0de"
	for entries, wanted := range map[string]string{
		`"https://github.com": {}, "HTTP://Git.Lan:3000/tea/": {"kind": "gitea", "tokenEnv": "GIT_TOKEN", "sshHost": "ssh.lan"}`: "",

		`"git.lan": {"kind": "gitea"}`:                                          named,
		`"https://me:` + token + `@git.lan": {"kind": "gitea"}`:                 named,
		`"https://git.lan/../x": {"kind": "gitea"}`:                             named,
		`"https://git.lan": {}`:                                                 "kind must be",
		`"https://git.lan": {"kind": "gitlab"}`:                                 "kind must be",
		`"https://github.com": {"tokenEnv": "` + token + `"}`:                   "never the token",
		`"https://github.com": {"tokenEnv": "HOME"}`:                            "must not name PATH",
		`"https://github.com": {"sshHost": "ssh.lan:22"}`:                       "sshHost must be",
		`"https://github.com": {}, "https://GitHub.com:443/": {"kind":"gitea"}`: "only once",
	} {
		_, err := fromText(Defaults(), "settings.json", []byte(`{"forges": {`+entries+`}}`), nil)
		if wanted == "" {
			require.NoError(t, err)
		} else if assert.ErrorContains(t, err, wanted, entries) {
			assert.NotContains(t, err.Error(), token)
		}
	}
}

func TestAForgeIsChangedWhereTheFileHasIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, os.WriteFile(path, []byte(`{"forges": {"https://Git.Lan/": {/* ours */ "kind": "gitea", "tokenEnv": "OLD"}}}`), 0o600))
	f := Open(path, func(api.Settings) {})
	assert.Equal(t, []string{"OLD"}, f.ForgeVariables())
	require.NoError(t, f.SetForge("https://git.lan", Forge{TokenEnv: "NEW"}))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, `{"forges": {"https://Git.Lan/": {/* ours */ "kind": "gitea", "tokenEnv": "NEW"}}}`+"\n", string(text))
	assert.Equal(t, []string{"NEW"}, f.ForgeVariables())
	current, err := f.Current()
	require.NoError(t, err)
	assert.Equal(t, map[string]Forge{"https://git.lan": {Kind: api.ForgeGitea}}, current.ForHost().Forges)

	given := current.ForHost()
	given.Forges["https://other.lan"] = Forge{Kind: api.ForgeGitHub}
	require.NoError(t, f.Give(given))
	current, err = f.Current()
	require.NoError(t, err)
	assert.Equal(t, map[string]Forge{"https://git.lan": {Kind: api.ForgeGitea, TokenEnv: "NEW"}, "https://other.lan": {Kind: api.ForgeGitHub}}, current.SavedForges(), "a host's own entry wins")
}

func TestNoTwoForgesShareASecret(t *testing.T) {
	names := map[string]bool{}
	for _, address := range []string{"https://git.lan", "http://git.lan", "https://git-lan", "https://git/lan", "https://git.lan:1", "https://git.lan.1", "http://[::1]:3000"} {
		names[ForgeSecret(address)] = true
		require.NoError(t, CheckSecretName(ForgeSecret(address)))
	}
	assert.Len(t, names, 7)
}
