package idlegate

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// With returns a gate to a new store that holds one agent, which it gives a workspace.
func With(t testing.TB, agent *api.Agent) Gate {
	t.Helper()
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	agent.Workspace = api.NewID()
	require.NoError(t, st.Write(t.Context(), func(tx *store.Tx) error {
		return errors.Join(tx.PutWorkspace(api.Workspace{ID: agent.Workspace}), tx.PutAgent(*agent))
	}))
	return Gate{Store: st}
}
