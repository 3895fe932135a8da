package demo

import (
	"path/filepath"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newCheckedSample(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "shop-api")
	require.NoError(t, CreateCheckedRepository(t.Context(), dir))
	return dir
}

func TestPlansStepsMakeAProjectThatPassesItsTest(t *testing.T) {
	dir := newCheckedSample(t)
	v := startIn(t, dir)
	for _, step := range Plan().Steps {
		v.prompt(t, "A note from Spinney.\n\n"+step.Prompt)
		require.Zero(t, v.failed, v.said.String())
	}
	assert.Empty(t, mustRun(t, dir, "gofmt", "-l", "."))
	assert.Contains(t, mustRun(t, dir, "go", "test", "./e2e"), "ok  \texample.com/shop-api/e2e")
}

func TestEachModelAnswersTheContestInItsOwnWay(t *testing.T) {
	sample := newCheckedSample(t)
	diffs := map[string]bool{}
	for _, task := range Contest {
		dir := newWorktree(t, sample)
		v := startIn(t, dir)
		choose := func(model string) error {
			_, err := v.connection.SetSessionConfigOption(t.Context(), acp.SetSessionConfigOptionRequest{
				ValueId: &acp.SetSessionConfigOptionValueId{SessionId: v.session, ConfigId: "model", Value: acp.SessionConfigValueId(model)},
			})
			return err
		}
		require.Error(t, choose("unknown"))
		require.NoError(t, choose(task.Model))
		v.prompt(t, task.Prompt)
		require.Zero(t, v.failed, v.said.String())
		assert.Empty(t, mustRun(t, dir, "gofmt", "-l", "."))
		mustRun(t, dir, "go", "build", "./catalogue")
		diffs[mustGit(t, dir, "diff")] = true
	}
	assert.Len(t, diffs, len(Contest))
}
