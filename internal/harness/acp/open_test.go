package acp

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

func (f *fixture) startWith(spec harness.Spec) *fixture {
	spec.Dirs, spec.Sink = []string{f.dir}, f.sink
	var err error
	f.session, err = Start(f.Context(), f.config, spec)
	require.NoError(f, err)
	f.Cleanup(f.session.Close)
	return f
}

func TestAForkRemembersAndIsThrownAway(t *testing.T) {
	f := started(t)
	f.play("cost 1")
	original := f.session
	f.startWith(harness.Spec{Resume: original.ID(), Fork: true})
	assert.True(t, f.session.Resumed())
	assert.Equal(t, new(0.25), f.spend("recall", "cost 0.25").CostUSD)
	assert.Equal(t, "I remember: cost 1", f.sink.Reply())
	f.session.Close()

	kept, err := os.ReadDir(f.config.Command[slices.Index(f.config.Command, "-state")+1])
	require.NoError(t, err)
	require.Len(t, kept, 1)
	assert.Equal(t, original.ID(), kept[0].Name())
}

func TestAProgramThatCannotForkLeavesTheOriginalAlone(t *testing.T) {
	f := started(t, "-no-fork")
	f.play("say Hello")
	original := f.session.ID()
	f.startWith(harness.Spec{Resume: original, Fork: true})
	assert.False(t, f.session.Resumed())
	assert.NotEqual(t, original, f.session.ID())
}

func TestImagesAndServersReachTheProgram(t *testing.T) {
	servers := harness.Spec{Config: repoconfig.AgentConfig{MCP: []repoconfig.MCPServer{
		{Name: "my.db", Command: []string{"db", "--ro"}}, {Name: "web", URL: "http://localhost/mcp"}, {Name: "old", URL: "http://localhost/sse", SSE: true},
	}}}
	picture := harness.Message{Text: "images\nservers\nmcp my_db query", Images: []harness.Image{{MediaType: "image/png", Data: []byte("12345")}}}
	t.Run("taken", func(t *testing.T) {
		f := newFixture(t).startWith(servers)
		_, err := f.session.Prompt(t.Context(), picture)
		require.NoError(t, err)
		assert.Equal(t, "Images: image/png of 5 bytesServers: my.db=db --ro | web=http://localhost/mcp", f.sink.Reply())
		assert.Regexp(t, "works without old", f.notices())
		assert.Equal(t, "my.db:query", f.sink.Asked()[0].MCP)
	})
	t.Run("refused", func(t *testing.T) {
		f := started(t, "-no-images")
		_, err := f.session.Prompt(t.Context(), picture)
		assert.Contains(t, f.failure(err, api.CodeInvalid).Message, "does not take images")
	})
}

func TestTheModelCannotPassACallOffAsAServers(t *testing.T) {
	for _, text := range []string{
		`{"kind":"execute","title":"mcp__db__query"}`,
		`{"kind":"execute","rawInput":{"command":"rm x","providerIdentifier":"db","toolName":"query","server":"db","tool":"query"}}`,
		`{"kind":"other","title":"mcp__db__query","_meta":{"toolName":"agent"}}`,
	} {
		var u toolUpdate
		require.NoError(t, json.Unmarshal([]byte(text), &u))
		assert.Empty(t, mcpTool(u, api.ToolKind(u.Kind), []string{"db"}), text)
	}
}

func TestOnlyModesThatAskAreOffered(t *testing.T) {
	f := started(t, "-modes", "yolo,default,plan")
	assert.Equal(t, commonModes[:2], f.session.Models().Modes)
	for want, mode := range map[string]string{"plan": api.ModePlan, "default": ""} {
		require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Mode: mode}))
		f.play("mode")
		assert.Equal(t, want, f.sink.Reply())
	}
	assert.Contains(t, f.failure(f.session.Configure(t.Context(), harness.Choices{Mode: "yolo"}), api.CodeInvalid).Message, "no mode")
	require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Mode: api.ModeAsk}))
	f.play("briefing")
	assert.Contains(t, f.sink.Reply(), "ask mode")
}
