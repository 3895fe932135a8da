package e2e

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestAnAgentsTokenOpensOnlyItsOwnTools(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	file := filepath.Join(t.TempDir(), "token")
	other := w.finish("say Unrelated")
	agent := w.start("token "+file, "say Saved", gate)
	w.untilSaid(agent.ID, "Saved")
	token := string(must(os.ReadFile(file))(t))
	request := func(token, method, path string) (int, string) {
		call := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_subagents"}}`
		r := must(http.NewRequestWithContext(w.Ctx, method, must(w.c.Daemon(w.Ctx))(t).URL+path, strings.NewReader(call)))(t)
		r.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(r)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		return response.StatusCode, string(must(io.ReadAll(response.Body))(t))
	}

	_, answer := request(token, http.MethodPost, "/v1/mcp")
	assert.Contains(t, answer, "("+agent.ID+"), and have 0 subagents")
	status, _ := request(token, http.MethodGet, "/v1/agents/"+agent.ID)
	assert.Equal(t, http.StatusUnauthorized, status)
	for _, wrong := range []string{"", w.c.Token(), strings.Replace(token, agent.ID, other.ID, 1)} {
		status, _ = request(wrong, http.MethodPost, "/v1/mcp")
		assert.Equal(t, http.StatusForbidden, status)
	}

	open()
	w.expect(agent.ID, api.StatusDone)
	_, answer = request(token, http.MethodPost, "/v1/mcp")
	assert.Contains(t, answer, "only during a turn")

	require.NoError(t, w.c.StopDaemon(w.Ctx))
	require.NoError(t, filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			assert.False(t, strings.Contains(string(must(os.ReadFile(path))(t)), token), "%s holds the token", path)
		}
		return err
	}))
	w.c = w.Connect()
	status, _ = request(token, http.MethodPost, "/v1/mcp")
	assert.Equal(t, http.StatusForbidden, status)
}
