package cloud

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
)

func TestAPodRestsOnlyWhenUnusedAndThenOnlyAnswersReads(t *testing.T) {
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	defer func() { assert.NoError(t, st.Close()) }()
	put := func(status api.Status) {
		require.NoError(t, st.Write(t.Context(), func(tx *store.Tx) error {
			if err := tx.PutWorkspace(api.Workspace{ID: "w", Roots: []string{"/w"}}); err != nil {
				return err
			}
			return tx.PutAgent(api.Agent{ID: "a", Workspace: "w", Host: api.HostLocal, Status: status})
		}))
	}
	r := &Resident{inPod: true, opts: ResidentOptions{Store: st, Terminals: terminal.NewPool(terminal.Options{Dir: t.TempDir()})}}
	r.opts.Desktop = func(string) (running, recording bool) { return false, false }
	recording := false
	r.opts.Desktop = func(string) (bool, bool) { return true, recording }
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	rest := httptest.NewRequestWithContext(ctx, http.MethodPost, RestPath, nil)
	status := func(method, upgrade string, meanwhile func()) int {
		answer, request := httptest.NewRecorder(), httptest.NewRequest(method, "/v1/agents/a", nil)
		request.Header.Set("Upgrade", upgrade)
		r.Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { meanwhile() })).ServeHTTP(answer, request)
		return answer.Code
	}
	refuses := func() { assert.True(t, api.HasCode(r.Rest(rest, io.Discard), api.CodeBusy)) }

	put(api.StatusWorking)
	refuses()
	put(api.StatusDone)
	recording = true
	refuses()
	recording = false
	assert.Equal(t, http.StatusOK, status(http.MethodGet, "websocket", refuses))

	granted, answer := io.Pipe()
	ended := make(chan error)
	go func() { ended <- r.Rest(rest, answer) }()
	_, err = granted.Read(make([]byte, 1))
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, status(http.MethodGet, "", func() {}))
	assert.Equal(t, http.StatusServiceUnavailable, status(http.MethodGet, "websocket", func() {}))
	assert.Equal(t, http.StatusServiceUnavailable, status(http.MethodPost, "", func() {}))
	hangUp()
	require.NoError(t, <-ended)
	assert.Equal(t, http.StatusOK, status(http.MethodPost, "", func() {}))
}
