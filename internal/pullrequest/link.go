package pullrequest

import (
	"context"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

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
			believed, err = s.isOwn(ctx, a, *t, pr)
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
func (s *Service) isOwn(ctx context.Context, a api.Agent, t Target, pr api.PullRequest) (bool, error) {
	if pr.Head != t.Branch && pr.Head != t.Head {
		return false, nil
	}
	if t.Head = pr.Head; t.mayBeShared(a) {
		return s.isUsers(ctx, pr)
	}
	if _, named := t.named(api.Repository{Forge: pr.Repository.Forge, Name: pr.HeadRepository}); named {
		return true, nil
	}
	fork, err := s.usersFork(ctx, pr.Repository)
	owner, _, _ := strings.Cut(fork, "/")
	return err == nil && strings.HasPrefix(strings.ToLower(pr.HeadRepository), strings.ToLower(owner)+"/"), err
}

func (s *Service) isUsers(ctx context.Context, pr api.PullRequest) (bool, error) {
	server, err := s.signIn(ctx, pr.Repository.Forge)
	if err != nil {
		return false, err
	}
	user, err := server.User(ctx)
	return err == nil && strings.EqualFold(user, pr.Author), err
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
	if t.mayBeShared(a) {
		if mine, err := s.isUsers(ctx, pr); !mine {
			return err
		}
	}
	// Agents with the same task get the same branch name, so a name alone proves nothing.
	owned := pr.State == api.PullRequestOpen && (t.mayBeShared(a) || a.UpstreamOf(t.Root) == t.Head || t.record.SeenOn == t.place())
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
