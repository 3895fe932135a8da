package agent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// maxFetchedOutputBytes bounds what another host can put on this disk for one item.
const maxFetchedOutputBytes = 64 << 20

// FetchOutput keeps the whole output of a remote agent's item here, where it can be read offline.
func (m *Manager) FetchOutput(ctx context.Context, agent api.Agent, number int) error {
	return m.fetch(ctx, agent, "/items/"+strconv.Itoa(number)+"/output", outputPath(m.opts.OutputDir, agent.ID, number), maxFetchedOutputBytes, "")
}

// FetchAttachment does the same for an artifact or a file that was sent with a prompt, unless it is here already.
func (m *Manager) FetchAttachment(ctx context.Context, agent api.Agent, id string) error {
	if !IsID(id) {
		return api.Errorf(api.CodeNotFound, "Agent %s has no attachment %q.", agent.ID, id)
	}
	path := filepath.Join(m.attachmentDir(agent.ID), id)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	artifacts, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]api.Artifact, error) { return tx.Artifacts(agent.ID) })
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(artifacts, func(a api.Artifact) bool { return a.ID == id }); at >= 0 {
		return m.fetch(ctx, agent, "/attachments/"+id, path, int64(artifacts[at].Bytes), artifacts[at].SHA256)
	}
	return m.fetch(ctx, agent, "/attachments/"+id, path, api.MaxAttachmentBytes, "")
}

// fetch keeps nothing that does not have the digest, if one is given.
func (m *Manager) fetch(ctx context.Context, agent api.Agent, route, path string, limit int64, digest string) error {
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
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(draft, hash), io.LimitReader(content, limit))
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if digest != "" && digest != hex.EncodeToString(hash.Sum(nil)) {
		return api.Errorf(api.CodeHostFailed, "The file that %s sent is not the one that the agent saved, so it was not kept. Have the agent save it again.", agent.Host)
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
