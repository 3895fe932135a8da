package demo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTasksMergeIntoAProjectThatPassesItsTests(t *testing.T) {
	sample := newSample(t)
	var commits []string
	for _, task := range Tasks {
		dir := newWorktree(t, sample)
		v := startIn(t, dir)
		require.Equal(t, acp.StopReasonEndTurn, v.prompt(t, task.Prompt), task.Title)
		require.Zero(t, v.failed, v.said.String())
		assert.Contains(t, v.said.String(), "no model is called")
		require.NotEmpty(t, v.diffs, task.Title)
		assert.GreaterOrEqual(t, len(v.asked), len(v.diffs), "every edit asks first")
		for _, diff := range v.diffs {
			assert.Equal(t, diff.NewText, contentOf(t, diff.Path))
		}
		mustGit(t, dir, "add", "--all")
		mustGit(t, dir, "commit", "--message", task.Title)
		commits = append(commits, strings.TrimSpace(mustGit(t, dir, "rev-parse", "HEAD")))
	}

	mustGit(t, sample, "commit", "--all", "--message", "The user's edit")
	for _, commit := range commits {
		mustGit(t, sample, "merge", "--no-edit", commit)
	}
	assert.Contains(t, mustGit(t, sample, "diff", "--summary", "-M", commits[0]+"~", "HEAD"), "rename util/helpers.go => money/money.go")
	assert.Empty(t, mustRun(t, sample, "gofmt", "-l", "."))
	assert.Contains(t, mustRun(t, sample, "go", "test", "./..."), "ok  \texample.com/shop-api/limit")
}

func TestReadsAndSearchesShowTheRealFiles(t *testing.T) {
	dir := newSample(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("\nask about export-orders\n"), 0o600))
	v := startIn(t, dir)
	v.prompt(t, removeExport.Prompt)
	assert.Contains(t, v.output.String(), "notes.txt:2: ask about export-orders")
	assert.Contains(t, v.output.String(), "$WAREHOUSE_SHARE")
	assert.Contains(t, v.output.String(), "rm 'scripts/export-orders.sh'")
}

func TestDenialChangesNothingAndContinueAsksAgain(t *testing.T) {
	sample := newSample(t)
	for _, task := range Tasks {
		dir := newWorktree(t, sample)
		v := startIn(t, dir)
		v.decide = func(string) acp.PermissionOptionKind { return acp.PermissionOptionKindRejectOnce }
		assert.Equal(t, acp.StopReasonEndTurn, v.prompt(t, task.Prompt))
		assert.Contains(t, v.said.String(), "was denied")
		assert.Empty(t, mustGit(t, dir, "status", "--porcelain"), task.Title)

		v.prompt(t, "Continue.")
		require.Len(t, v.asked, 2)
		assert.Equal(t, v.asked[0], v.asked[1])
	}
}

func TestCancelledTaskContinuesInAnotherProcess(t *testing.T) {
	dir := newWorktree(t, newSample(t))
	first := startIn(t, dir)
	first.decide = func(title string) acp.PermissionOptionKind {
		if title != "Edit api/routes.go" {
			return acp.PermissionOptionKindAllowOnce
		}
		assert.NoError(t, first.connection.Cancel(t.Context(), acp.CancelNotification{SessionId: first.session}))
		return ""
	}
	require.Equal(t, acp.StopReasonCancelled, first.prompt(t, rateLimit.Prompt))
	require.Equal(t, "?? limit/\n", mustGit(t, dir, "status", "--porcelain"))

	second := connect(t)
	second.session = first.session
	_, err := second.connection.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: first.session, Cwd: dir, McpServers: []acp.McpServer{}})
	require.NoError(t, err)
	require.Equal(t, acp.StopReasonEndTurn, second.prompt(t, "Continue from where you stopped."))
	assert.Equal(t, []string{"Edit api/routes.go", "Create limit/bucket_test.go"}, second.asked)

	second.prompt(t, rateLimit.Prompt)
	assert.Contains(t, second.said.String(), "nothing left to do")
	assert.Len(t, second.asked, 2)
}

func TestFileEditedWhileAnApprovalIsOpenIsKept(t *testing.T) {
	dir := newWorktree(t, newSample(t))
	v := startIn(t, dir)
	v.decide = func(title string) acp.PermissionOptionKind {
		if title == "Edit api/routes.go" {
			assert.NoError(t, os.WriteFile(filepath.Join(dir, "api", "routes.go"), []byte("mine\n"), 0o600))
		}
		return acp.PermissionOptionKindAllowOnce
	}
	v.prompt(t, rateLimit.Prompt)
	assert.Equal(t, "mine\n", contentOf(t, dir, "api", "routes.go"))
	assert.Contains(t, v.said.String(), "changed after the edit was proposed")
	assert.NotContains(t, v.said.String(), "Checkout now allows")
}

func TestOtherPromptsGetAnHonestAnswer(t *testing.T) {
	v := startIn(t, newSample(t))
	assert.Equal(t, acp.StopReasonEndTurn, v.prompt(t, "Port this to Rust"))
	assert.Contains(t, v.said.String(), "call no model, so I cannot act on that")
	assert.Empty(t, v.asked)
}

func TestOtherProjectsAreLeftAlone(t *testing.T) {
	v := startIn(t, t.TempDir())
	v.prompt(t, rateLimit.Prompt)
	assert.Contains(t, v.said.String(), "only work on the demo's sample repository")
	assert.Empty(t, v.asked)
}

func TestBadPaceIsRefused(t *testing.T) {
	for _, pace := range []string{"fast", "-1", "NaN"} {
		t.Setenv(paceVariable, pace)
		assert.ErrorContains(t, ServeAgent(t.Context(), nil, nil), paceVariable)
	}
}
