//go:build unix

package permit

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

func TestAnotherHostCanOfferOnlyTheRulesThatThisOneWould(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	dirs := []string{filepath.Join(top, "checkout")}
	for _, call := range []api.Tool{
		{Kind: api.ToolExecute, Command: "npm test && make all > logs/made.txt", Dir: dirs[0]},
		{Kind: api.ToolEdit, Edits: []api.Edit{{Path: "src/a.ts"}}, Paths: []string{dirs[0] + "/b.ts"}},
		{Kind: api.ToolRead, Paths: []string{"../notes.txt"}},
		{Kind: api.ToolFetch, Input: `{"url":"https://example.org/a"}`},
		{MCP: "docs:search"},
	} {
		honest := Judge{Permissions: api.PermissionsAsk, Dirs: dirs}.Decide(harness.ToolCall{Tool: call}).Always
		require.NotEmpty(t, honest, call)
		assert.True(t, CouldOffer(call, dirs, honest), honest)
		for _, more := range []string{"Shell(*)", "Shell(npm *)", "Write(./**)", "Write(" + top + "/notes.txt)", "Read(/**)", "WebFetch(*)", "Mcp(docs:*)", ""} {
			assert.False(t, CouldOffer(call, dirs, append(honest, more)), more)
		}
	}
}
