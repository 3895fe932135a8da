package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/mcp"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
)

func TestMain(m *testing.M) {
	mcpserver.MainIfAsked()
	// A test server keeps the sessions that it was made to forget.
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("github.com/modelcontextprotocol/go-sdk/mcp.(*streamableServerConn).Read"))
}

type server = repoconfig.MCPServer

type fixture struct {
	*mcp.Client
	t       *testing.T
	notices chan string
}

func start(t *testing.T, opts mcp.Options, servers ...server) *fixture {
	f := &fixture{t: t, notices: make(chan string, 100)}
	opts.Servers, opts.Tracker, opts.Env = servers, proc.NewTracker(t.TempDir()), []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	opts.Notify = func(notice harness.Notice) { f.notices <- notice.Text }
	f.Client = mcp.Start(opts)
	t.Cleanup(f.Close)
	f.Tools(t.Context())
	return f
}

func (f *fixture) call(name, arguments string) mcp.Result {
	return f.Call(f.t.Context(), "mcp__"+name, json.RawMessage(arguments))
}

func TestEveryTransport(t *testing.T) {
	t.Parallel()
	dir := gitrepo.TempDir(t)
	noisy := append([]string{"sh", "-c", `echo Starting; echo '{"level": "info"}'; exec "$@"`, "sh"}, mcpserver.Command()...)
	f := start(t, mcp.Options{},
		server{Name: "io", Command: noisy, Dir: dir, Env: map[string]string{"OWN": "yes"}},
		server{Name: "web", URL: mcpserver.HTTP(t), Headers: map[string]string{"Authorization": "Bearer made-up"}},
		server{Name: "sse", URL: mcpserver.SSE(t), SSE: true},
		server{Name: "guess", URL: mcpserver.SSE(t)})
	for _, name := range []string{"io", "web", "sse", "guess"} {
		assert.Equal(t, mcp.Result{Text: "echo: hi"}, f.call(name+"__echo", `{"text": "hi"}`), name)
		assert.Equal(t, mcp.Result{Text: "failed as asked", Failed: true}, f.call(name+"__fail", ""), name)
	}
	assert.Equal(t, dir, f.call("io__cwd", "null").Text)
	assert.Equal(t, "OWN=yes", f.call("io__env", `{"name": "OWN"}`).Text)
	assert.Equal(t, "HOME=", f.call("io__env", `{"name": "HOME"}`).Text)
	assert.Equal(t, "Bearer made-up", f.call("web__header", `{"name": "Authorization"}`).Text)
	picture := f.call("io__picture", "{}")
	require.Len(t, picture.Images, 1)
	assert.Equal(t, "image/png", picture.Images[0].MediaType)
	assert.True(t, f.call("io__nothing", "{}").Failed)
	f.Close()
	assert.Empty(t, f.notices)
}

func TestAServerThatDiesOrHangsIsNamedAndStartedAgain(t *testing.T) {
	t.Parallel()
	f := start(t, mcp.Options{CallTimeout: 2 * time.Second}, server{Name: "io", Source: ".mcp.json", Command: mcpserver.Command()})
	pids := map[string]bool{f.call("io__pid", "").Text: true}
	for tool, notice := range map[string]string{"die": "it stopped (exit status 3: dying as asked)", "hang": "it did not answer a call of hang within 2s"} {
		result := f.call("io__"+tool, "")
		assert.True(t, result.Failed)
		assert.Contains(t, result.Text, `The MCP server "io" failed`)
		assert.Contains(t, <-f.notices, `The MCP server "io" in .mcp.json will be started again at its next use: `+notice)
		assert.NotEmpty(t, f.Tools(t.Context()))
		result = f.call("io__pid", "")
		require.False(t, result.Failed, result.Text)
		pids[result.Text] = true
	}
	assert.Len(t, pids, 3)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	assert.Equal(t, "The call was cancelled.", f.Call(ctx, "mcp__io__hang", nil).Text)
	assert.True(t, pids[f.call("io__pid", "").Text], "a stopped turn keeps the server")
}

func TestServersThatCannotStartHoldUpNothing(t *testing.T) {
	t.Parallel()
	answering := func(status int) string {
		return mcpserver.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	}
	silent := mcpserver.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	want := map[string]string{
		"absent": "executable file not found", "quits": "exit status 1: bad key [hidden]", "mute": "did not answer within 2s", "silent": "did not answer within 2s",
		"locked": "it answered 401", "wrong": "Not Found", "edited": "serve.js has changed since you approved it",
	}
	f := start(t, mcp.Options{StartTimeout: 2 * time.Second},
		server{Name: "absent", Command: []string{"no-such-program"}},
		server{Name: "quits", Command: []string{"sh", "-c", "echo bad key $API_KEY >&2; exit 1"}, Env: map[string]string{"API_KEY": "made-up-key"}},
		server{Name: "mute", Command: []string{"sh", "-c", "cat > /dev/null"}},
		server{Name: "edited", Command: mcpserver.Command(), Scripts: []repoconfig.Script{{Path: "serve.js", File: "serve.js", Sum: "as approved"}}},
		server{Name: "silent", URL: silent}, server{Name: "locked", URL: answering(401)}, server{Name: "wrong", URL: answering(404)},
		server{Name: "good", URL: mcpserver.HTTP(t)})
	require.Len(t, f.notices, len(want))
	for range len(want) {
		notice := <-f.notices
		assert.Contains(t, notice, want[strings.Split(notice, `"`)[1]])
	}
	assert.Equal(t, "echo: ", f.call("good__echo", "").Text)
}

func TestARemoteServerThatComesBackIsUsedAgain(t *testing.T) {
	t.Parallel()
	var handler atomic.Pointer[http.Handler]
	set := func(h http.Handler) { handler.Store(&h) }
	set(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	f := start(t, mcp.Options{}, server{Name: "web", URL: mcpserver.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*handler.Load()).ServeHTTP(w, r) }))})
	assert.Contains(t, <-f.notices, "could not start")

	set(mcpserver.Handler(mcpserver.New()))
	require.Eventually(t, func() bool { return len(f.Tools(t.Context())) > 0 }, time.Minute, 10*time.Millisecond)
	set(mcpserver.Handler(mcpserver.New())) // it has forgotten the session
	assert.True(t, f.call("web__echo", "").Failed)
	assert.Equal(t, mcp.Result{Text: "echo: "}, f.call("web__echo", ""))
}

func TestNamesSchemasAndResultsSuitEveryProvider(t *testing.T) {
	t.Parallel()
	odd := sdk.NewServer(&sdk.Implementation{Name: "odd"}, nil)
	add := func(name string) {
		schema := json.RawMessage(`{"type": "object", "anyOf": [{"properties": {"a": {"type": "string"}}}]}`)
		odd.AddTool(&sdk.Tool{Name: name, InputSchema: schema}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: name}, &sdk.ImageContent{MIMEType: "image/png", Data: []byte("<svg>")}}}, nil
		})
	}
	for _, name := range []string{"a.b", "a_b", strings.Repeat("x", 80) + "1", strings.Repeat("x", 80) + "2"} {
		add(name)
	}
	f := start(t, mcp.Options{}, server{Name: "my server é", URL: mcpserver.Serve(t, mcpserver.Handler(odd))})
	tools := f.Tools(t.Context())
	require.Len(t, tools, 4)
	for _, tool := range tools {
		assert.Regexp(t, `^[A-Za-z0-9_-]{1,64}$`, tool.Name)
		assert.JSONEq(t, `{"type": "object", "properties": {"a": {"type": "string"}}}`, string(tool.Schema))
		assert.Equal(t, mcp.Result{Text: tool.Original + "\n[5 bytes of text/plain; charset=utf-8, which cannot be shown]"}, f.Call(t.Context(), tool.Name, nil))
	}
	for i := range 130 {
		add(fmt.Sprint("more", i))
	}
	require.Eventually(t, func() bool { return len(f.Tools(t.Context())) == 112 && len(f.notices) == 1 }, time.Minute, 10*time.Millisecond)
}
