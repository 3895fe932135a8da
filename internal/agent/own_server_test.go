package agent

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

func TestSpinneysServerComesFirstAndNoOtherPassesForIt(t *testing.T) {
	own := func(context.Context, api.Agent) (*repoconfig.MCPServer, error) {
		return &repoconfig.MCPServer{Name: "spinney"}, nil
	}
	d := &drive{r: &runner{m: &Manager{opts: Options{OwnServer: own}}}}
	config := repoconfig.AgentConfig{MCP: []repoconfig.MCPServer{{Name: "spinney:x"}}}
	var err error
	d.r.ownServer, err = d.addOwnServer(t.Context(), &config)
	require.NoError(t, err)
	assert.Equal(t, []repoconfig.MCPServer{{Name: "spinney"}, {Name: "spinney:x"}}, config.MCP)

	for name, want := range map[string]bool{"spinney:read_tasks": true, "spinney:x:read_tasks": false, "spinney:x_read_tasks": false} {
		assert.Equal(t, want, d.r.isOwnTool(harness.ToolCall{Tool: api.Tool{MCP: name}}), name)
	}
}
