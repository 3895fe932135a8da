package autopilot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// accessPolls is how long the forge's word on someone's access holds.
const accessPolls = 10

// writers remembers who has write access to which repository.
type writers map[string]access

type access struct {
	writes bool
	until  time.Time
}

// readRoots asks the forge about each of an agent's pull requests. It runs git only where the two branches differ.
func (p *Pilot) readRoots(ctx context.Context, a api.Agent, rec record, known writers) (roots []root, err error) {
	for _, link := range a.PullRequests {
		r := root{path: link.Root}
		if r.pr, err = p.opts.Pulls.Read(ctx, a, link.Root); err != nil {
			return nil, err
		}
		if r.pr.State == api.PullRequestOpen {
			if err := r.compare(ctx, a); err != nil {
				return nil, err
			}
			if r.rewritten, err = p.isRewritten(ctx, a, r, rec.Pulls[keyOf(r.pr)]); err != nil {
				return nil, err
			}
			if r.writers, err = p.askAccess(ctx, a, r, authorsOf(r.pr, rec.Pulls[keyOf(r.pr)]), known); err != nil {
				return nil, err
			}
		}
		roots = append(roots, r)
	}
	return roots, nil
}

func checkoutOf(a api.Agent, root string) (api.Checkout, error) {
	i := slices.IndexFunc(a.Checkouts, func(c api.Checkout) bool { return c.Root == root })
	if i < 0 {
		return api.Checkout{}, api.Errorf(api.CodeNotFound, "%s is not one of the agent's roots.", root)
	}
	return a.Checkouts[i], nil
}

func openRoot(ctx context.Context, a api.Agent, root string) (*git.Repo, error) {
	c, err := checkoutOf(a, root)
	if err != nil {
		return nil, err
	}
	return worktree.OpenCheckout(ctx, c)
}

func headOf(ctx context.Context, a api.Agent, root string) (*git.Repo, string, error) {
	repo, err := openRoot(ctx, a, root)
	if err != nil {
		return nil, "", err
	}
	head, err := repo.Head(ctx)
	return repo, head.Commit, err
}

func (r *root) compare(ctx context.Context, a api.Agent) error {
	repo, head, err := headOf(ctx, a, r.path)
	if r.head = head; err != nil || head == r.pr.HeadCommit || r.pr.HeadDeleted {
		return err
	}
	if !git.IsObjectID(r.pr.HeadCommit) {
		return api.Errorf(api.CodeForgeFailed, "The forge did not say which commit %s is at.", r.name())
	}
	has, err := repo.Has(ctx, r.pr.HeadCommit)
	if err == nil && has {
		has, err = repo.Contains(ctx, head, r.pr.HeadCommit)
	}
	r.lacks = !has
	return err
}

// isRewritten finds a forced push, as after an amend that takes a secret out. A merge would publish again what that removed.
func (p *Pilot) isRewritten(ctx context.Context, a api.Agent, r root, was progress) (bool, error) {
	published := slices.DeleteFunc([]string{was.Pushed, was.Shown}, func(commit string) bool { return !git.IsObjectID(commit) })
	if !r.lacks || len(published) == 0 {
		return false, nil
	}
	target, err := p.opts.Pulls.Target(ctx, a, r.path)
	if err != nil {
		return false, err
	}
	tip, err := p.opts.Pulls.FetchHead(ctx, target)
	if err != nil {
		return false, err
	}
	for _, commit := range published {
		if held, _ := target.Main.Contains(ctx, r.head, commit); !held { // it cannot come back, and may not be on this host
			continue
		}
		if kept, err := target.Main.Contains(ctx, tip, commit); !kept {
			return err == nil, err
		}
	}
	return false, nil
}

// askAccess fails if the forge cannot say, so that a comment is never taken or passed over on a guess.
func (p *Pilot) askAccess(ctx context.Context, a api.Agent, r root, authors []string, known writers) (map[string]bool, error) {
	found := map[string]bool{}
	for _, author := range authors {
		key := fmt.Sprint(r.pr.Repository, " ", author)
		if time.Now().After(known[key].until) {
			forge, pull, err := p.opts.Pulls.Pull(ctx, a, r.path)
			if err != nil {
				return nil, err
			}
			writes, err := forge.CanWrite(ctx, pull.Repo, author)
			if err != nil {
				return nil, err
			}
			known[key] = access{writes, time.Now().Add(accessPolls * p.pollTime())}
		}
		found[author] = known[key].writes
	}
	return found, nil
}

// complete cuts a brief down to size, and adds what takes a further look.
func (p *Pilot) complete(ctx context.Context, a api.Agent, b *brief) error {
	b.manyRoots = len(a.Checkouts) > 1
	b.fit()
	checks, _ := b.count()
	logs := 0
	for _, n := range b.news {
		for i, check := range n.checks {
			if !check.HasLog || logs == maxLogs {
				continue
			}
			logs++
			log, err := p.opts.Pulls.Log(ctx, a, n.root.path, check.ID)
			if passes(err) || ctx.Err() != nil { // any other leaves it without its log
				return err
			}
			n.checks[i].log = tail(log, min(maxLogBytes, maxLogsInAll/min(checks, maxLogs)))
		}
		for i, r := range n.remarks {
			n.remarks[i].placeWithheld = r.placeWithheld && !isFile(ctx, a, n.root.path, r.thread.Path)
		}
	}
	return nil
}

// isFile tells a path of the repository's from text that someone has put in a thread's place for one.
func isFile(ctx context.Context, a api.Agent, root, name string) bool {
	repo, err := openRoot(ctx, a, root)
	if err != nil || !filepath.IsLocal(name) || filepath.ToSlash(filepath.Clean(name)) != name {
		return false
	}
	_, err = os.Lstat(repo.Abs(name))
	return err == nil
}
