// Package artifact keeps the files that agents save to show their work, and puts them on pull requests.
//
// An artifact is a copy that never changes, kept and carried as a prompt's attachments are. Its type comes from what it holds.
// The daemon is in no sandbox, so it takes only plain files from the agent's checkouts and its own folder, and follows no link out of them.
// That folder is looked at only during a turn.
package artifact

import (
	"context"
	"os"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Service works with.
type Options struct {
	Store  *store.Store
	Agents *agent.Manager
	Pulls  *pullrequest.Service
	// Home is Spinney's. DraftDir, inside it, holds copies while they are being made.
	Home, DraftDir string
}

// Service is safe for concurrent use.
type Service struct {
	opts Options
	// clearDrafts removes what a crash left, before the first is made.
	clearDrafts sync.Once
	// keeping is held from the last look at an agent's artifacts until one is added.
	keeping sync.Mutex
	// posting has the marker of each comment that is on its way.
	posting sync.Map

	mu      sync.Mutex
	folders map[string]*folder
}

// New returns a Service that takes what is in an agent's folder during each of its turns.
func New(opts Options) *Service {
	s := &Service{opts: opts, folders: map[string]*folder{}}
	opts.Agents.AroundTurn(s.collectDuringTurn)
	return s
}

// List returns an agent's artifacts.
func (s *Service) List(ctx context.Context, agentID string) (api.ArtifactList, error) {
	artifacts, err := s.kept(ctx, agentID)
	return api.ArtifactList{Artifacts: artifacts}, err
}

func (s *Service) kept(ctx context.Context, agentID string) ([]api.Artifact, error) {
	return store.Get(ctx, s.opts.Store, func(tx *store.Tx) ([]api.Artifact, error) { return tx.Artifacts(agentID) })
}

func (s *Service) newDraft() (*os.File, error) {
	s.clearDrafts.Do(func() { _ = os.RemoveAll(s.opts.DraftDir) }) // one that stays only takes up room
	if err := os.MkdirAll(s.opts.DraftDir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.opts.DraftDir, "")
}
