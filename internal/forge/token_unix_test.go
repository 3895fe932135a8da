//go:build unix

package forge

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/settings"
)

func writeProgram(t *testing.T, dir, name, script string) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700))
}

func TestEachTokenGoesOnlyToItsForge(t *testing.T) {
	const firm, claims, tea = "https://firm.example.com", "https://claims.example.com", "https://tea.example.com"
	r, home := newRegistry(t, `{"forges": {"`+firm+`": {"kind": "github"}, "`+claims+`": {"kind": "github", "tokenEnv": "GH_TOKEN"}, "`+tea+`": {"kind": "gitea"}}}`)
	// Like gh, it answers for any site with a variable's token.
	writeProgram(t, home, "gh", `echo "${GH_ENTERPRISE_TOKEN:-${GITHUB_TOKEN:-gh-$1-$2-$4}}"`)
	t.Setenv("GH_ENTERPRISE_TOKEN", "for-any")
	t.Setenv("GH_TOKEN", "for-claims")
	t.Setenv("GITHUB_TOKEN", "for-github")
	for forgeURL, wanted := range map[string]string{settings.GitHubURL: "for-github", claims: "for-claims", firm: "gh-auth-token-firm.example.com", tea: ""} {
		assert.Equal(t, wanted, tokenFor(t, r, forgeURL), forgeURL)
	}

	writeProgram(t, home, "gh", "echo renewed")
	assert.Equal(t, "gh-auth-token-firm.example.com", tokenFor(t, r, firm), "gh is not run for each request")
	checked, err := r.Check(t.Context(), firm)
	require.NoError(t, err)
	assert.Equal(t, []string{"gh", "owner", "renewed"}, []string{checked.Token, checked.User, tokenFor(t, r, firm)})

	t.Setenv(settings.ForgeCarrier(settings.ForgeSecret(tea)), "sent-from-home")
	assert.Equal(t, "sent-from-home", tokenFor(t, r, tea))
}

func TestAnAliasOfSSHIsFollowed(t *testing.T) {
	ssh, err := exec.LookPath("ssh")
	require.NoError(t, err)
	r, home := newRegistry(t, "{}")
	config := filepath.Join(home, "config")
	require.NoError(t, os.WriteFile(config, []byte("Host work\nHostName ssh.github.com\n"), 0o600))
	writeProgram(t, home, "ssh", "exec "+ssh+" -F '"+config+`' "$@"`)
	repo, _, err := r.Locate(t.Context(), "work:o/app.git")
	require.NoError(t, err)
	assert.Equal(t, settings.GitHubURL+" o/app", repo.Forge+" "+repo.Name)
}

func TestGitSignsInOnlyThereAndStoresNothing(t *testing.T) {
	path := os.Getenv("PATH")
	r, home := newRegistry(t, `{"forges": {"https://git.example.com/tea": {"kind": "gitea", "tokenEnv": "TEA_TOKEN"}}}`)
	assert.Empty(t, r.GitLogin(t.Context(), "https://git.example.com/tea"))
	const token = `made-up-$(token)%s\n`
	t.Setenv("TEA_TOKEN", token)
	t.Setenv("PATH", path)
	login := r.GitLogin(t.Context(), "https://git.example.com/tea")
	stored := filepath.Join(home, ".git-credentials")
	require.NoError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[credential]\nhelper = store\n[core]\naskPass = echo\n"), 0o600))
	credential := func(action, input string) string {
		cmd := exec.Command("git", "credential", action)
		cmd.Dir, cmd.Stdin = home, strings.NewReader(input)
		cmd.Env = append([]string{"PATH=" + path, "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}, login...)
		output, _ := cmd.Output() // it fails when it has no login
		return string(output)
	}
	const there = "url=https://git.example.com/tea/o/app.git\n"
	filled := credential("fill", there)
	assert.Contains(t, filled, "password="+token+"\n")
	credential("approve", there+filled)
	assert.NoFileExists(t, stored)
	for _, other := range []string{"https://git.example.com/o/app", "http://git.example.com/tea/o/app", "https://git.example.com:8443/tea/o/app", "https://a.git.example.com/tea/o/app"} {
		assert.Empty(t, credential("fill", "url="+other+"\n"), other)
	}

	require.NoError(t, os.WriteFile(stored, []byte("https://me:my-own@git.example.com\n"), 0o600))
	filled = credential("fill", there)
	assert.Contains(t, filled, "username=me\npassword=my-own\n", "the user's own login comes first")
	credential("reject", there+filled)
	assert.Contains(t, credential("fill", there), token, "until the forge has refused it")
}
