package pullrequest

import (
	"context"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/forge"
)

// attempt is the last time that the forge was asked about a root. It is kept in memory, so that a poll which finds nothing new writes nothing.
type attempt struct {
	at, answeredAt time.Time
	// quiet counts the polls in a row that found nothing new, and failures those that found nothing.
	quiet, failures int
	retryAt         time.Time
}

func (s *Service) lastAttempt(key rootKey) attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempts[key]
}

func (s *Service) noteAttempt(key rootKey, changed bool, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.attempts[key]
	now := attempt{at: time.Now(), answeredAt: last.answeredAt}
	if failure != nil {
		if now.failures = last.failures + 1; api.AsError(failure).RetryAt != nil {
			now.retryAt = *api.AsError(failure).RetryAt
		}
	} else if now.answeredAt = now.at; !changed {
		now.quiet = last.quiet + 1
	}
	s.attempts[key] = now
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// trustsLinks holds only on a site, for the links that home sent. One that home has no record of is a site's word, even once the agent is back.
func trustsLinks(a api.Agent) bool { return agent.TermsOf(a) != nil }

func pullOf(pr *api.PullRequest) forge.Pull {
	return forge.Pull{Repo: pr.Repository.Name, Number: pr.Number}
}

func (s *Service) ask(ctx context.Context, repository api.Repository, number int) (api.PullRequest, error) {
	server, err := s.opts.Forges.Connect(ctx, repository.Forge)
	if err != nil {
		return api.PullRequest{}, err
	}
	pr, err := server.Read(ctx, forge.Pull{Repo: repository.Name, Number: number})
	pr.Repository = repository // a forge answers for a renamed one too, but the remotes still have this name
	return pr, err
}

// reread asks for a root's recorded pull request, and runs no git. A failure is recorded too.
func (s *Service) reread(ctx context.Context, key rootKey) (record, error) {
	var failure error
	before, after, err := s.change(ctx, key, func(r *record) error {
		if r.PullRequest == nil {
			return errNoPullRequest(key.agent)
		}
		pr, err := s.ask(ctx, r.PullRequest.Repository, r.PullRequest.Number)
		if failure = err; ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			if now := api.AsError(err); r.Error == nil || r.Error.Code != now.Code || r.Error.RetryAt != nil && time.Now().After(*r.Error.RetryAt) {
				r.Error = now // the same fault in other words is no change
			}
		} else if r.Error = nil; !sameJSON(&pr, r.PullRequest) {
			r.replace(pr)
		}
		return nil
	})
	if err != nil {
		return after, err
	}
	s.noteAttempt(key, before.PullRequest != after.PullRequest, failure)
	if before.PullRequest != after.PullRequest {
		s.tellNews(ctx, key.agent, before.known(), *after.PullRequest)
	}
	return after, failure
}

// linked returns the target that has a pull request. Without a root, an open one is preferred.
func (s *Service) linked(ctx context.Context, a api.Agent, root string) (Target, error) {
	a, err := s.latest(ctx, a)
	if err != nil {
		return Target{}, err
	}
	targets, err := s.Targets(ctx, a)
	if err == nil {
		targets, err = narrow(a, targets, root)
	}
	for i := 0; err == nil && i < len(targets); i++ {
		err = s.checkLink(ctx, a, &targets[i])
	}
	if err != nil {
		return Target{}, err
	}
	targets = slices.DeleteFunc(targets, func(t Target) bool { return t.Link == nil || t.record.PullRequest == nil })
	if slices.ContainsFunc(targets, Target.isOpen) {
		targets = slices.DeleteFunc(targets, func(t Target) bool { return !t.isOpen() })
	}
	switch len(targets) {
	case 0:
		return Target{}, errNoPullRequest(a.ID)
	case 1:
		return targets[0], nil
	}
	return Target{}, errWhichRoot(targets)
}

func errNoPullRequest(agentID string) error {
	return api.Errorf(api.CodeNotFound, "This agent has no pull request there. Open one in its Pull request tab, or with `spinney pr %s`.", agentID)
}

// Pull returns a root's pull request, and its forge.
func (s *Service) Pull(ctx context.Context, a api.Agent, root string) (forge.Forge, forge.Pull, error) {
	t, err := s.linked(ctx, a, root)
	if err != nil {
		return nil, forge.Pull{}, err
	}
	server, err := s.opts.Forges.Connect(ctx, t.Link.Repository.Forge)
	return server, pullOf(t.record.PullRequest), err
}

// keyOf finds the record of a root's pull request. It runs git only for one that has not been checked.
func (s *Service) keyOf(ctx context.Context, a api.Agent, root string) (rootKey, record, error) {
	records, err := s.records(ctx, a.ID)
	if link := linkAt(a, root); err != nil || link != nil && !isNew(*link, records[root]) {
		return rootKey{a.ID, root}, records[root], err
	}
	t, err := s.linked(ctx, a, root)
	return t.key, t.record, err
}

// Read asks the forge for a root's pull request now.
func (s *Service) Read(ctx context.Context, a api.Agent, root string) (api.PullRequest, error) {
	key, r, err := s.keyOf(ctx, a, root)
	if err == nil {
		r, err = s.reread(forge.Fresh(ctx), key)
	}
	if err != nil {
		return api.PullRequest{}, err
	}
	return *r.PullRequest, nil
}

// Last returns a root's pull request as it was last read, or nil if it has none.
func (s *Service) Last(ctx context.Context, a api.Agent, root string) (*api.PullRequest, error) {
	_, r, err := s.keyOf(ctx, a, root)
	if api.HasCode(err, api.CodeNotFound) {
		return nil, nil
	}
	return r.PullRequest, err
}
