package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABareOpenFindsTheAgentWhoseWorktreeItIsIn(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write deep/file.txt hi")
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(filepath.Join(agent.Checkouts[0].Path, "deep"), link))
	openIn := func(dir string) string {
		cmd := w.Command("open", "--print")
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "PWD="+dir)
		return string(must(cmd.Output())(t))
	}
	assert.Contains(t, openIn(link), "&agent="+agent.ID)
	assert.NotContains(t, openIn(w.repo.Dir), "agent=")
}
