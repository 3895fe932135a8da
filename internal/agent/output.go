package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Output opens the whole output of a tool call or a setup.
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
	switch {
	case len(items) == 0 || (items[0].Tool == nil && items[0].Setup == nil):
		return nil, api.Errorf(api.CodeNotFound, "Item %d of agent %s is neither a tool call nor a setup.", number, id)
	case items[0].Tool != nil && items[0].Tool.OutputBytes == 0:
		return io.NopCloser(strings.NewReader(items[0].Tool.Output)), nil
	case items[0].Setup != nil && items[0].Setup.Output == "":
		return io.NopCloser(strings.NewReader("")), nil
	}
	if IsRemote(state.Agent) {
		return m.remoteOutput(ctx, state.Agent, items[0])
	}
	return os.Open(outputPath(m.opts.OutputDir, id, number))
}

func outputPath(dir, agentID string, number int) string {
	return filepath.Join(dir, agentID, strconv.Itoa(number)+".txt")
}

// writeOutput replaces the file in one step, since a running call's output may be read at any time.
func writeOutput(path, output string) error {
	file, err := createOutput(path + ".new")
	if err != nil {
		return err
	}
	_, err = file.WriteString(output)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func createOutput(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}
