package pullrequest

import (
	"context"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// How long what a forge said of a repository is taken to hold, and how long its failure to say is.
const (
	repositoryLife = 10 * time.Minute
	failureLife    = 2 * time.Second
)

type knownRepository struct {
	facts forge.Repository
	err   error
	until time.Time
}

// repository says what the user may do with one. With an error, it still returns what was last known.
func (s *Service) repository(ctx context.Context, repository api.Repository, fresh bool) (forge.Repository, error) {
	s.mu.Lock()
	known := s.repositories[repository]
	s.mu.Unlock()
	fresh = fresh || known.err != nil && forge.IsFresh(ctx) // a click tries again
	if !fresh && time.Now().Before(known.until) && !api.HasCode(known.err, api.CodeForgeLogin) {
		return known.facts, known.err
	}
	var facts forge.Repository
	server, err := s.signIn(ctx, repository.Forge)
	if err == nil {
		facts, err = server.Repository(ctx, repository.Name)
	}
	if ctx.Err() != nil {
		return known.facts, ctx.Err()
	}
	if known.err, known.until = err, time.Now().Add(failureLife); err == nil {
		known.facts, known.until = facts, time.Now().Add(repositoryLife)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repositories[repository] = known
	return known.facts, err
}

// signIn is for what cannot be done without a token.
func (s *Service) signIn(ctx context.Context, forgeURL string) (forge.Forge, error) {
	if err := s.requireToken(ctx, forgeURL); err != nil {
		return nil, err
	}
	return s.opts.Forges.Connect(ctx, forgeURL)
}

func (s *Service) requireToken(ctx context.Context, forgeURL string) error {
	described, err := s.opts.Forges.Describe(ctx, forgeURL)
	if err == nil && described.Token == "" {
		return forge.NoToken(forgeURL)
	}
	return err
}
