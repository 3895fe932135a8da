package pullrequest

import (
	"context"
	"slices"
	"strings"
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

// trustsLinks is false for an agent whose links may be only a site's word.
func trustsLinks(a api.Agent) bool { return !agent.IsRemote(a) }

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
			r.PullRequest, r.ReadAt = &pr, time.Now().UTC()
		}
		return nil
	})
	if err != nil {
		return after, err
	}
	s.noteAttempt(key, before.PullRequest != after.PullRequest, failure)
	if before.PullRequest != after.PullRequest {
		s.tellNews(ctx, key.agent, *before.PullRequest, *after.PullRequest)
	}
	return after, failure
}

// take makes a pull request the root's.
func (s *Service) take(ctx context.Context, a api.Agent, t *Target, pr api.PullRequest) (err error) {
	_, t.record, err = s.change(ctx, t.key, func(r *record) error {
		if !r.summarises(LinkOf(t.Root, pr)) {
			r.PullRequest, r.ReadAt, r.Error, r.Branch, r.Base, r.Related = &pr, time.Now().UTC(), nil, t.Branch, "", ""
		}
		return nil
	})
	if err == nil {
		s.noteAttempt(t.key, true, nil)
		t.aim(a)
	}
	return err
}

// Link makes one of the base repository's pull requests a root's. While that is open, pushes go to its branch.
func (s *Service) Link(ctx context.Context, a api.Agent, root string, number int) (api.PullRequest, error) {
	t, err := s.Target(ctx, a, root)
	if err != nil {
		return api.PullRequest{}, err
	}
	if link := linkAt(a, t.Root); link != nil && link.Number == number {
		if remote, named := t.named(link.Repository); named {
			t.Base = remote
		}
	}
	if t.Base.Address == "" {
		return api.PullRequest{}, t.errNoRemote()
	} else if t.Base.Repository == nil {
		return api.PullRequest{}, t.errUnknownForge()
	}
	pr, err := s.ask(ctx, *t.Base.Repository, number)
	if err != nil {
		return pr, err
	}
	return pr, s.take(ctx, a, &t, pr)
}

// checkLink takes or drops a link that this daemon did not make: one that came with the agent, or that its site reports.
func (s *Service) checkLink(ctx context.Context, a api.Agent, t *Target) error {
	link := linkAt(a, t.Root)
	if link == nil || !isNew(*link, t.record) {
		return nil
	}
	if remote, named := t.named(link.Repository); named {
		pr, err := s.ask(ctx, *remote.Repository, link.Number)
		believed := err == nil && trustsLinks(a)
		if err == nil && !believed {
			believed, err = s.isOwn(ctx, *t, pr)
		}
		if believed {
			return s.take(ctx, a, t, pr)
		} else if err != nil && (trustsLinks(a) || !api.HasCode(err, api.CodeNotFound)) {
			return err
		}
	}
	_, err := s.opts.Agents.Amend(ctx, a.ID, func(a *api.Agent) error {
		if now := linkAt(*a, t.Root); now != nil && *now == *link {
			setLink(a, t.Root, t.record.PullRequest)
		}
		return nil
	})
	return err
}

// isOwn reports whether a pull request is from the agent's branch, in a repository that it could have been pushed to.
func (s *Service) isOwn(ctx context.Context, t Target, pr api.PullRequest) (bool, error) {
	if pr.Head != t.Branch && pr.Head != t.Head {
		return false, nil
	}
	if _, named := t.named(api.Repository{Forge: pr.Repository.Forge, Name: pr.HeadRepository}); named {
		return true, nil
	}
	fork, err := s.usersFork(ctx, pr.Repository)
	owner, _, _ := strings.Cut(fork, "/")
	return err == nil && strings.HasPrefix(strings.ToLower(pr.HeadRepository), strings.ToLower(owner)+"/"), err
}

// usersFork returns the name that the user's fork has if they made one in the usual way.
func (s *Service) usersFork(ctx context.Context, of api.Repository) (string, error) {
	server, err := s.signIn(ctx, of.Forge)
	if err != nil {
		return "", err
	}
	user, err := server.User(ctx)
	return user + of.Name[max(strings.LastIndex(of.Name, "/"), 0):], err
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

// discover looks for the pull request from a target's branch, which a site, the agent, a person or an attempt that was cut short may have opened.
func (s *Service) discover(ctx context.Context, a api.Agent, t *Target) error {
	base := *t.Base.Repository
	if t.Head == "" || t.commit == "" || t.Push.Repository == nil || t.Push.Repository.Forge != base.Forge || t.Head == t.BaseBranch && t.pushesToBaseRepository() {
		return nil
	}
	facts, err := s.repository(ctx, base, false)
	if err != nil {
		return err
	}
	head := t.Push.Repository.Name
	if !facts.CanPush && t.pushesToBaseRepository() {
		if head, err = s.usersFork(ctx, base); err != nil {
			return err
		}
	}
	server, err := s.signIn(ctx, base.Forge)
	if err != nil {
		return err
	}
	number, err := server.Find(ctx, base.Name, forge.Branch{Repo: head, Name: t.Head})
	if err != nil || number == 0 || t.Link != nil && t.Link.Number == number {
		return err
	}
	pr, err := s.ask(ctx, base, number)
	if err != nil {
		return err
	}
	theirs := pr.HeadCommit
	if pr.State == api.PullRequestOpen && !pr.HeadDeleted {
		if theirs, err = s.obtain(ctx, t.Main, t.beside(head), pr.Head, pr.HeadCommit); err != nil {
			return err
		}
	}
	// Agents with the same task get the same branch name, so a name alone proves nothing. In a main checkout, the branch is the user's.
	owned := pr.State == api.PullRequestOpen && (t.Checkout.BaseBranch == t.Branch || t.Head != t.Branch || t.record.SeenOn == t.place())
	if !owned && !t.sharesWork(ctx, theirs) {
		return nil
	}
	return s.take(ctx, a, t, pr)
}

// sharesWork reports whether a commit holds any that the agent made.
func (t Target) sharesWork(ctx context.Context, commit string) bool {
	if !has(ctx, t.Main, commit) {
		return false
	}
	shared, err := t.Main.MergeBase(ctx, t.commit, commit)
	if err != nil || shared == "" {
		return false
	}
	own, err := countCommits(ctx, t.Main, shared, t.Checkout.Base)
	return err == nil && own > 0
}
