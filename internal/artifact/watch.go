package artifact

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

// Watch takes what the turns that the last daemon cut short had left in their folders.
// Then, until ctx ends, it clears the folder of each agent that is discarded.
func (s *Service) Watch(ctx context.Context) {
	var unfinished []api.Agent
	log := store.Follower{
		Store: s.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin: func(tx *store.Tx) (err error) {
			unfinished, err = tx.UnfinishedAgents()
			return err
		},
		Handle: func(event api.Event) error {
			if event.Agent.Discarded == nil {
				return nil
			}
			return s.clear(ctx, event.Agent.ID)
		},
	}
	for ctx.Err() == nil {
		next := s.opts.Store.Round(ctx, "cannot clear a folder of artifacts", log.CatchUp)
		for _, a := range unfinished {
			if agent.RunsHere(a) && a.Status == api.StatusInterrupted {
				s.collect(ctx, a.ID, true)
			}
		}
		unfinished = nil
		select {
		case <-ctx.Done():
		case <-next:
		}
	}
}

// clear removes the files that are kept as artifacts. Any other may be the only copy, and stays.
func (s *Service) clear(ctx context.Context, agentID string) error {
	s.mu.Lock()
	delete(s.folders, agentID)
	s.mu.Unlock()
	found, _ := s.filesIn(ctx, agentID)
	if len(found) == 0 {
		return nil
	}
	kept, err := s.kept(ctx, agentID)
	if err != nil {
		return err
	}
	dir, err := os.OpenRoot(s.opts.Agents.ArtifactDir(agentID))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	for _, file := range found {
		if below, _ := lexical.Below(dir.Name(), file.path.Abs()); s.isKept(agentID, file, kept) {
			_ = dir.Remove(filepath.FromSlash(below)) // one that stays only takes up room
		}
	}
	return nil
}

func (s *Service) isKept(agentID string, file folderFile, kept []api.Artifact) bool {
	if !slices.ContainsFunc(kept, func(a api.Artifact) bool { return int64(a.Bytes) == file.size }) {
		return false
	}
	content, err := file.path.Open()
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	now, err := describe(s.nameOf(agentID, file.path), content)
	return err == nil && slices.ContainsFunc(kept, func(a api.Artifact) bool { return isSame(a.Attachment, now) })
}
