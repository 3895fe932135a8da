package demo

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"
)

// viewer is an ACP client that records one agent's work.
type viewer struct {
	acp.Client
	connection *acp.ClientSideConnection
	session    acp.SessionId
	// decide answers a permission request. By default it approves.
	decide func(title string) acp.PermissionOptionKind

	mu     sync.Mutex
	said   strings.Builder
	output strings.Builder
	asked  []string
	diffs  []*acp.ToolCallContentDiff
	failed int
	used   []int64
}

func connect(t *testing.T) *viewer {
	t.Helper()
	t.Setenv(paceVariable, "0")
	agentIn, clientOut := io.Pipe()
	clientIn, agentOut := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- ServeAgent(context.Background(), agentIn, agentOut) }()
	t.Cleanup(func() {
		require.NoError(t, clientOut.Close())
		require.NoError(t, <-served)
		require.NoError(t, agentOut.Close())
	})
	v := &viewer{decide: func(string) acp.PermissionOptionKind { return acp.PermissionOptionKindAllowOnce }}
	v.connection = acp.NewClientSideConnection(v, clientOut, clientIn)
	hello, err := v.connection.Initialize(t.Context(), acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	require.NoError(t, err)
	require.True(t, hello.AgentCapabilities.LoadSession)
	return v
}

func startIn(t *testing.T, dir string) *viewer {
	t.Helper()
	v := connect(t)
	opened, err := v.connection.NewSession(t.Context(), acp.NewSessionRequest{Cwd: dir, McpServers: []acp.McpServer{}})
	require.NoError(t, err)
	v.session = opened.SessionId
	return v
}

func (v *viewer) prompt(t *testing.T, text string) acp.StopReason {
	t.Helper()
	ended, err := v.connection.Prompt(t.Context(), acp.PromptRequest{SessionId: v.session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}})
	require.NoError(t, err)
	require.Nil(t, ended.Usage, "no model was used")
	v.mu.Lock() // orders the caller's reads after the handlers' writes
	defer v.mu.Unlock()
	return ended.StopReason
}

func (v *viewer) SessionUpdate(_ context.Context, notification acp.SessionNotification) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if chunk := notification.Update.AgentMessageChunk; chunk != nil {
		v.said.WriteString(chunk.Content.Text.Text)
	}
	if usage := notification.Update.UsageUpdate; usage != nil {
		v.used = append(v.used, usage.Used)
	}
	if update := notification.Update.ToolCallUpdate; update != nil {
		if status, _ := update.Status.Value(); status == acp.ToolCallStatusFailed {
			v.failed++
		}
		contents, _ := update.Content.Value()
		for _, content := range contents {
			if content.Diff != nil {
				v.diffs = append(v.diffs, content.Diff)
			} else {
				v.output.WriteString(content.Content.Content.Text.Text)
			}
		}
	}
	return nil
}

func (v *viewer) RequestPermission(_ context.Context, request acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	title, _ := request.ToolCall.Title.Value()
	v.mu.Lock()
	v.asked = append(v.asked, title)
	v.mu.Unlock()
	kind := v.decide(title)
	for _, option := range request.Options {
		if option.Kind == kind {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}

func newSample(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "shop-api")
	require.NoError(t, CreateRepository(t.Context(), dir))
	return dir
}

func newWorktree(t *testing.T, sample string) string {
	t.Helper()
	dir := t.TempDir()
	mustGit(t, sample, "worktree", "add", "--detach", dir)
	return dir
}

func mustGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	output, err := git(t.Context(), dir, args...)
	require.NoError(t, err, output)
	return output
}

func mustRun(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}
