package demo

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestSampleCanBeCommittedWhateverTheUsersConfig(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		"git/config":       "[commit]\ngpgSign = true\n[core]\nautocrlf = true\nhooksPath = ~/hooks\n[init]\ndefaultBranch = trunk\n",
		"git/ignore":       "*.go\n",
		"git/attributes":   "* working-tree-encoding=UTF-16\n",
		"hooks/pre-commit": "#!/bin/sh\nexit 1\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o700))
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)

	dir := newSample(t)
	assert.Equal(t, "## main\n M api/routes.go\n", mustRun(t, dir, "git", "status", "--porcelain", "--branch"))
	assert.Equal(t, "2\n", mustRun(t, dir, "git", "rev-list", "--count", "HEAD"))
	mustRun(t, dir, "git", "commit", "--all", "--message", "Reword an error")
}

func TestFolderInUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, CreateRepository(t.Context(), dir), "an empty folder will do")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("mine"), 0o600))
	assert.True(t, api.HasCode(CreateRepository(t.Context(), dir), api.CodeRefused))
	assert.Equal(t, "mine", contentOf(t, dir, "main.go"))
}

func TestFailureLeavesNothingBehind(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("PATH", t.TempDir())
	assert.True(t, api.HasCode(CreateRepository(t.Context(), filepath.Join(parent, "shop-api")), api.CodeGitFailed))
	left, err := os.ReadDir(parent)
	require.NoError(t, err)
	assert.Empty(t, left)
}
