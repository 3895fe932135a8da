package scriptedagent

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ownServer is the name under which Spinney offers its own tools.
const ownServer = "spinney"

// call really calls one of Spinney's tools, and says what came of it.
func (t *turn) call(tool, arguments string) error {
	input := json.RawMessage(cmp.Or(arguments, "{}"))
	if !json.Valid(input) {
		return errors.New("the arguments of " + tool + " are not JSON")
	}
	var outcome string
	err := t.tool(object{"kind": "other", "title": "mcp__" + ownServer + "__" + tool, "rawInput": input}, true, func() (string, error) {
		text, err := t.callOwn(tool, input)
		if outcome = tool + " answered: " + text; err != nil {
			outcome = tool + " failed: " + err.Error()
		}
		return text, err
	})
	if err != nil || outcome == "" || t.ctx.Err() != nil {
		return cmp.Or(err, t.ctx.Err())
	}
	return t.say(outcome)
}

func (t *turn) callOwn(tool string, input json.RawMessage) (string, error) {
	at := slices.IndexFunc(t.servers, func(s server) bool { return s.Name == ownServer })
	if at < 0 {
		return "", errors.New("the session has no server named " + ownServer)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "scripted"}, nil).Connect(t.ctx, t.servers[at].transport(), nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = session.Close() }()
	result, err := session.CallTool(t.ctx, &mcp.CallToolParams{Name: tool, Arguments: input})
	if err != nil {
		return "", err
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	if result.IsError {
		return "", errors.New(strings.Join(texts, "\n"))
	}
	return strings.Join(texts, "\n"), nil
}

func (t *turn) saveToken(path string) error {
	for _, s := range t.servers {
		if s.Name == ownServer && len(s.Headers) > 0 {
			return writeFile(t.abs(path), strings.TrimPrefix(s.Headers[0].Value, "Bearer "))
		}
	}
	return errors.New("the session has no token")
}

func (s server) transport() mcp.Transport {
	if s.URL != "" {
		return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: s}, MaxRetries: -1, DisableStandaloneSSE: true}
	}
	cmd := exec.Command(s.Command, s.Args...)
	cmd.Env = os.Environ()
	for _, variable := range s.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	return &mcp.CommandTransport{Command: cmd}
}

// RoundTrip sends a request with the server's headers.
func (s server) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for _, header := range s.Headers {
		request.Header.Set(header.Name, header.Value)
	}
	return http.DefaultTransport.RoundTrip(request)
}
