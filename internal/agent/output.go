package agent

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Output opens the whole output of a tool call.
func (m *Manager) Output(ctx context.Context, id string, number int) (io.ReadCloser, error) {
	state, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	id = state.Agent.ID
	items, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(id, number, number) })
	if err != nil {
		return nil, err
	}
	if len(items) == 0 || items[0].Tool == nil {
		return nil, api.Errorf(api.CodeNotFound, "Item %d of agent %s is not a tool call.", number, id)
	}
	if tool := items[0].Tool; tool.OutputBytes == 0 {
		return io.NopCloser(strings.NewReader(tool.Output)), nil
	}
	return os.Open(outputPath(m.opts.OutputDir, id, number))
}

func outputPath(dir, agentID string, number int) string {
	return filepath.Join(dir, agentID, strconv.Itoa(number)+".txt")
}

// writeOutput replaces the file in one step, since a running call's output may be read at any time.
func writeOutput(path, output string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", []byte(output), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
