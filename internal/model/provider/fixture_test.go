package provider

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/anthropic"
	"github.com/spinney-app/spinney/internal/model/openai"
	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

const key = "sk-made-up-0123456789"

type object = map[string]any

// With no variables there are no keys, so no known provider is ever contacted.
func TestMain(m *testing.M) {
	temp := os.TempDir()
	os.Clearenv()
	if err := errors.Join(os.Setenv("TMPDIR", temp), os.Setenv(secret.KeyringVariable, "off")); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

type fixture struct {
	*testing.T
	*Registry
	server     *scriptedmodel.Server
	home       string
	keyChanges int
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, server: scriptedmodel.Start(t), home: t.TempDir()}
	f.Registry = New(Options{
		Settings: settings.Open(f.settingsPath(), func(api.Settings) {}), Keys: secret.Open(f.home), KeyChanged: func() { f.keyChanges++ },
		APIs: map[api.ProviderAPI]func(wire.Endpoint) wire.API{
			api.APIAnthropic: anthropic.New, api.APIOpenAIResponses: openai.NewResponses, api.APIOpenAIChat: openai.NewChat,
		},
	})
	t.Cleanup(func() {
		f.Close()
		assert.Empty(t, f.server.Rejections())
	})
	return f
}

func (f *fixture) settingsPath() string { return filepath.Join(f.home, "settings.json") }

func (f *fixture) configure(providers object) {
	require.NoError(f, os.WriteFile(f.settingsPath(), wire.Encode(object{"providers": providers}), 0o600))
}

var formats = []api.ProviderAPI{api.APIAnthropic, api.APIOpenAIResponses, api.APIOpenAIChat}

// lab configures a provider of that name, and opens its model m1.
func (f *fixture) lab(format api.ProviderAPI, fields object) model.Client {
	fields["api"] = format
	if fields["baseUrl"] == nil {
		fields["baseUrl"] = f.server.URL + "/v1"
	}
	f.configure(object{"lab": fields})
	return f.open("lab/m1")
}

func (f *fixture) open(name string) model.Client {
	client, err := f.Open(f.Context(), name)
	require.NoError(f, err)
	return client
}

func forEachFormat(t *testing.T, test func(*fixture, api.ProviderAPI)) {
	for _, format := range formats {
		t.Run(string(format), func(t *testing.T) { test(newFixture(t), format) })
	}
}

// serve starts a server that the scripted one cannot stand in for.
func (f *fixture) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	f.Cleanup(server.Close)
	return server.URL
}

// streaming serves these events to every request.
func (f *fixture) streaming(events ...string) string {
	return f.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, data := range events {
			var event struct{ Type string }
			_ = json.Unmarshal([]byte(data), &event)
			_, _ = w.Write([]byte("event: " + event.Type + "\ndata: " + data + "\n\n"))
		}
	})
}

type chat struct {
	*testing.T
	model.Request
	said, thought strings.Builder
}

func text(words string) model.Block { return model.Block{Kind: model.Text, Text: words} }

func (f *fixture) chat(steps ...scriptedmodel.Step) (*chat, *scriptedmodel.Script) {
	c := &chat{T: f.T, Request: model.Request{System: "Be brief.", CacheKey: "conversation-1", Tools: []model.Tool{
		{Name: "read", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"limit":{"type":"integer"}}}`)},
		{Name: "shell"}, {Name: "list"}, {Name: "search"},
	}}}
	c.add(model.User, text("the task"))
	return c, f.server.Script("the task", steps...)
}

func (c *chat) add(role model.Role, blocks ...model.Block) {
	c.Messages = append(c.Messages, model.Message{Role: role, Blocks: blocks})
}

func (c *chat) try(client model.Client) (model.Reply, error) {
	return client.Stream(c.Context(), c.Request, func(piece model.Piece) {
		if piece.Reasoning {
			c.thought.WriteString(piece.Text)
		} else {
			c.said.WriteString(piece.Text)
		}
	})
}

// step keeps a reply as a harness does, by way of JSON, and answers its calls.
func (c *chat) step(client model.Client) model.Reply {
	c.Helper()
	reply, err := c.try(client)
	require.NoError(c, err)
	var stored model.Message
	require.NoError(c, json.Unmarshal(wire.Encode(reply.Message), &stored))
	c.Messages = append(c.Messages, stored)
	for _, call := range callsOf(reply) {
		c.add(model.User, model.Block{Kind: model.ToolResult, CallID: call.CallID, Text: "result of " + call.Name})
	}
	return reply
}

func (c *chat) fail(client model.Client) *model.Error {
	c.Helper()
	reply, err := c.try(client)
	var failed *model.Error
	require.ErrorAs(c, err, &failed)
	assert.Empty(c, reply.Message.Blocks)
	return failed
}

func callsOf(reply model.Reply) (calls []model.Block) {
	for _, block := range reply.Message.Blocks {
		if block.Kind == model.ToolCall {
			calls = append(calls, block)
		}
	}
	return calls
}

func last(script *scriptedmodel.Script) scriptedmodel.Request {
	requests := script.Requests()
	return requests[len(requests)-1]
}
