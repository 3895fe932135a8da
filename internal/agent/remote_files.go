package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// maxFetchedOutputBytes bounds what another host can put on this disk for one item.
const maxFetchedOutputBytes = 64 << 20

// FetchOutput keeps the whole output of a remote agent's item here, where it can be read offline.
func (m *Manager) FetchOutput(ctx context.Context, agent api.Agent, number int) error {
	return m.fetch(ctx, agent, "/items/"+strconv.Itoa(number)+"/output", outputPath(m.opts.OutputDir, agent.ID, number), maxFetchedOutputBytes)
}

// FetchAttachment does the same for a file that was sent with a prompt, unless it is here already.
func (m *Manager) FetchAttachment(ctx context.Context, agent api.Agent, id string) error {
	if !IsID(id) {
		return api.Errorf(api.CodeNotFound, "Agent %s has no attachment %q.", agent.ID, id)
	}
	path := filepath.Join(m.attachmentDir(agent.ID), id)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return m.fetch(ctx, agent, "/attachments/"+id, path, api.MaxAttachmentBytes)
}

func (m *Manager) fetch(ctx context.Context, agent api.Agent, route, path string, limit int64) error {
	content, err := m.hosts.Download(ctx, agent, "/v1/agents/"+agent.ID+route)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	draft, err := createOutput(path + "." + api.NewID()) // a reader may be fetching it too
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = io.Copy(draft, io.LimitReader(content, limit))
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// remoteOutput falls back on what the item holds, so that a conversation can always be read and exported.
func (m *Manager) remoteOutput(ctx context.Context, agent api.Agent, item api.Item) (io.ReadCloser, error) {
	var excerpt string
	var size int
	if item.Tool != nil {
		excerpt, size = item.Tool.Output, item.Tool.OutputBytes
	} else {
		excerpt, size = item.Setup.Output, item.Setup.OutputBytes
	}
	path := outputPath(m.opts.OutputDir, agent.ID, item.Number)
	if kept, err := os.Stat(path); err == nil && !item.Unsettled() && kept.Size() >= min(int64(size), maxFetchedOutputBytes) {
		return os.Open(path)
	}
	if agent.Remote.Link != api.LinkUnreachable && m.FetchOutput(ctx, agent, item.Number) == nil {
		return os.Open(path)
	}
	return io.NopCloser(strings.NewReader(fmt.Sprintf("%s\n[The rest of this output is on %s, and could not be fetched.]\n", excerpt, agent.Host))), nil
}
