package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// tokenBearer is a forge that only knows its token, and accepts any but wrongToken.
type tokenBearer struct {
	Forge
	Endpoint
}

const wrongToken = "made-up-and-wrong"

func (b tokenBearer) User(context.Context) (string, error) {
	if b.Token == wrongToken {
		return "", api.Errorf(api.CodeForgeLogin, "Not %s.", b.Token)
	}
	return "owner", nil
}

// newRegistry returns one on a machine with no tokens, whose only programs are those that the test writes in home.
func newRegistry(t *testing.T, text string) (r *Registry, home string) {
	home = t.TempDir()
	for name, value := range map[string]string{"PATH": home, "GH_TOKEN": "", "GITHUB_TOKEN": "", secret.KeyringVariable: "off"} {
		t.Setenv(name, value)
	}
	require.NoError(t, os.WriteFile(filepath.Join(home, "settings.json"), []byte(text), 0o600))
	file := settings.Open(filepath.Join(home, "settings.json"), func(api.Settings) {})
	_, err := file.Current()
	require.NoError(t, err)
	open := func(endpoint Endpoint) (Forge, error) { return tokenBearer{Endpoint: endpoint}, nil }
	return NewRegistry(Options{Settings: file, Keys: secret.Open(home), APIs: map[api.ForgeKind]func(Endpoint) (Forge, error){api.ForgeGitHub: open, api.ForgeGitea: open}}), home
}

func tokenFor(t *testing.T, r *Registry, forgeURL string) string {
	t.Helper()
	f, err := r.Connect(t.Context(), forgeURL)
	require.NoError(t, err)
	return f.(tokenBearer).Token
}

func TestLocate(t *testing.T) {
	r, _ := newRegistry(t, `{"forges": {
		"https://Git.Example.com/": {"kind": "gitea", "sshHost": "ssh.example.com"},
		"https://git.example.com/lab": {"kind": "github"},
		"http://tools.example.com:3000/git": {"kind": "gitea"},
		"http://[::1]:3000": {"kind": "gitea"}}}`)
	const hub, own, tools = "https://github.com o/app", "https://git.example.com o/app", "http://tools.example.com:3000/git o/app"
	for address, wanted := range map[string]string{
		"https://github.com/o/app": hub, "https://github.com/o/app.git/": hub, " HTTPS://WWW.GitHub.com:443/o/app.git\n": hub, "http://github.com/o/app": hub,
		"git@github.com:o/app.git": hub, "github.com:/o/app": hub, "ssh://git@ssh.github.com:443/o/app.git": hub, "git://github.com/o/app": hub,
		"https://me:made-up%@secret@github.com/o/app": hub, "https://github.com/o/app/pull/7/files#diff-1": hub, "https://github.com/o/app/tree/main?x=1": hub,
		"https://git.example.com/o/app/issues/3": own, "ssh://git@git.example.com:2222/o/app.git": own, "git@ssh.example.com:o/app": own,
		"https://git.example.com/lab/o/app":           "https://git.example.com/lab o/app",
		"http://tools.example.com:3000/git/o/app.git": tools, "git@tools.example.com:o/app.git": tools, "ssh://tools.example.com/git/o/app": tools,
		"http://[::1]:3000/o/app": "http://[::1]:3000 o/app", "git@[::1]:o/app": "http://[::1]:3000 o/app",
		"git@codeberg.org:o/.profile.git": "https://codeberg.org o/.profile",

		"": "", "/srv/git/app.git": "", "../github.com/o/app": "", `C:\git\o\app`: "", "C:/o/app": "", "file:///o/app": "", "ext::ssh github.com/o/app": "",
		"https://gitlab.com/group/sub/app": "", "https://me:secret@github.com.example.com/o/app": "", "https://github.com@example.com/o/app": "",
		"http://tools.example.com:3001/git/o/app": "", "https://github.com/o": "", "https://github.com/o/..": "", "https://github.com/o/a%3Fb": "", "-oProxyCommand=x:o/app": "",
	} {
		repo, kind, err := r.Locate(t.Context(), address)
		if wanted != "" {
			assert.Equal(t, wanted, repo.Forge+" "+repo.Name, "%s: %v", address, err)
			assert.NotEmpty(t, kind)
		} else if assert.True(t, api.HasCode(err, api.CodeUnknownForge), "%s: %v %v", address, repo, err) {
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}

func TestParseLink(t *testing.T) {
	for link, wanted := range map[string]string{
		"https://github.com/o/app/pull/7/files": "pull_request 7", "https://x.example/git/o/pulls/pulls/8.diff": "pull_request 8", "http://x.example/o/app/issues/9#top": "issue 9",
		"https://github.com/issues/5": " 0", "https://github.com/o/app/pull/0": " 0", "https://github.com/o/app/pull/new/fix": " 0", "git@x.example:o/app/pull/7": " 0", "7": " 0",
	} {
		kind, number, ok := ParseLink(link)
		assert.Equal(t, wanted, fmt.Sprintf("%s %d", kind, number), link)
		assert.Equal(t, number != 0, ok)
	}
}

func TestASiteIsAskedOnceAndWithoutAToken(t *testing.T) {
	r, _ := newRegistry(t, "{}")
	t.Setenv("GH_TOKEN", "made-up-for-github")
	var asked atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		asked.Add(1)
		assert.Empty(t, request.Header.Get("Authorization"))
		switch request.URL.Path {
		case "/tea/api/v1/version":
			_, _ = fmt.Fprint(w, `{"version": "1.25.5"}`)
		case "/closed/api/v1/version":
			http.Error(w, `{"message": "Only signed in user is allowed to call APIs."}`, http.StatusForbidden)
		case "/hub/api/v3/meta":
			w.Header().Set("X-GitHub-Enterprise-Version", "3.17.0")
			w.WriteHeader(http.StatusUnauthorized)
		case "/moved/api/v1/version":
			http.Redirect(w, request, "/tea/api/v1/version", http.StatusFound)
		default:
			_, _ = fmt.Fprint(w, "<html>Welcome</html>")
		}
	}))
	defer site.Close()
	for path, wanted := range map[string]api.ForgeKind{"/tea": api.ForgeGitea, "/closed": api.ForgeGitea, "/hub": api.ForgeGitHub, "/moved": "", "/other": ""} {
		_, kind, _ := r.Locate(t.Context(), "http://me:secret@"+site.Listener.Addr().String()+path+"/o/app/pulls/3")
		assert.Equal(t, wanted, kind, path)
		before := asked.Load()
		_, kind, _ = r.Locate(t.Context(), site.URL+path+"/o/other.git")
		assert.Equal(t, []any{wanted, before}, []any{kind, asked.Load()}, path)
	}
	assert.Empty(t, tokenFor(t, r, site.URL+"/hub"))
	list, err := r.List(t.Context(), []string{site.URL + "/tea/o/app", site.URL + "/other/o/app", "/srv/app"})
	require.NoError(t, err)
	require.Len(t, list.Forges, 2)
	assert.Equal(t, []string{site.URL + "/tea", settings.GitHubURL}, []string{list.Forges[0].URL, list.Forges[1].URL})

	site.Close()
	_, err = r.Save(t.Context(), api.SaveForge{URL: site.URL})
	assert.True(t, api.HasCode(err, api.CodeForgeUnreachable), "%v", err)
}

func TestSavingAndRemovingAForge(t *testing.T) {
	const own, before = "https://git.example.com", "{\n  // Ours.\n  \"hosts\": {\"box\": {\"ssh\": \"box.invalid\"}},\n}\n"
	r, home := newRegistry(t, before)
	text := func() string {
		data, err := os.ReadFile(filepath.Join(home, "settings.json"))
		require.NoError(t, err)
		return string(data)
	}
	for _, bad := range []api.SaveForge{
		{URL: own, Token: wrongToken}, {URL: own, Token: "made-up\nhost=x"}, {URL: "https://me:made-up@git.example.com"}, {URL: "git@git.example.com:o/app"},
		{URL: own, TokenEnv: "made-up value"}, {URL: own, TokenEnv: "PATH"}, {URL: own, SSHHost: "git@box"},
	} {
		bad.Kind = api.ForgeGitea
		_, err := r.Save(t.Context(), bad)
		require.Error(t, err, "%+v", bad)
		assert.NotContains(t, err.Error(), "made-up")
		assert.Equal(t, before, text())
	}

	t.Setenv("OWN_TOKEN", "made-up-from-a-variable")
	_, err := r.Save(t.Context(), api.SaveForge{URL: "Git.Example.com/", Kind: api.ForgeGitea, TokenEnv: "OWN_TOKEN"})
	require.NoError(t, err)
	assert.Equal(t, "made-up-from-a-variable", tokenFor(t, r, own))
	saved, err := r.Save(t.Context(), api.SaveForge{URL: own, Token: " made-up-and-stored\n"})
	require.NoError(t, err)
	assert.Equal(t, api.Forge{URL: own, Kind: api.ForgeGitea, Token: "file", TokenEnv: "OWN_TOKEN", Secret: "FORGE_TOKEN_GIT_EXAMPLE_COM", Saved: true, User: "owner"}, saved)
	assert.Equal(t, "made-up-and-stored", tokenFor(t, r, own))
	assert.Equal(t, "[key] at https://x.example/", r.Redact("made-up-and-stored at https://me:other@x.example/"))
	assert.Contains(t, text(), "// Ours.")
	assert.NotContains(t, text(), "made-up")

	require.NoError(t, r.opts.Settings.AllowSecret("box", saved.Secret, true))
	require.NoError(t, r.Remove(t.Context(), own))
	assert.NotContains(t, text(), "EXAMPLE")
	assert.NotContains(t, text(), "example")
	_, kept := secret.Open(home).Describe(storedName(own))
	assert.False(t, kept)
	assert.True(t, api.HasCode(r.Remove(t.Context(), own), api.CodeNotFound))

	t.Setenv("GH_TOKEN", wrongToken)
	checked, err := r.Check(t.Context(), "github.com")
	require.NoError(t, err)
	assert.Equal(t, api.CodeForgeLogin, checked.Error.Code)
	t.Setenv("GH_TOKEN", "made-up-and-better")
	described, err := r.Describe(t.Context(), "github.com")
	require.NoError(t, err)
	assert.Nil(t, described.Error, "that was said of another token")

	require.NoError(t, os.WriteFile(filepath.Join(home, "settings.json"), []byte(`{"forges": {"git.lan": {}}}`), 0o600))
	_, err = r.List(t.Context(), nil)
	assert.True(t, api.HasCode(err, api.CodeBadSettings), "%v", err)
}
