package pullrequest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Target is one of an agent's repositories, and where its work goes.
type Target struct {
	Root     string
	Checkout api.Checkout
	// Branch is empty on a detached HEAD.
	Branch string
	Main   *git.Repo
	Remotes
	// Head is the branch's name on Push.
	Head string
	Link *api.PullRequestLink

	// configured is what git's settings alone say.
	configured Remotes
	key        rootKey
	record     record
	opened     worktree.Opened
	// hasFiles is false without a worktree. All that is known is then the branch.
	hasFiles bool
	commit   string
}

// Targets returns one for each of an agent's repositories.
func (s *Service) Targets(ctx context.Context, a api.Agent) ([]Target, error) {
	opened, hasFiles, err := openCheckouts(ctx, a)
	if err != nil {
		return nil, err
	}
	records, err := s.records(ctx, a.ID)
	if err != nil {
		return nil, err
	}
	targets := make([]Target, len(opened))
	for i, c := range opened {
		t := &targets[i]
		*t = Target{Root: c.Root, Main: c.Main, key: rootKey{a.ID, c.Root}, record: records[c.Root], opened: c, hasFiles: hasFiles}
		t.Checkout = a.Checkouts[slices.IndexFunc(a.Checkouts, func(other api.Checkout) bool { return other.Root == c.Root })]
		if err := t.readHead(ctx); err != nil {
			return nil, err
		}
		if t.configured, err = s.Remotes(ctx, t.Main, t.Checkout.BaseBranch, t.Branch); err != nil {
			return nil, err
		}
		t.aim(a)
	}
	return targets, nil
}

// openCheckouts falls back on the main checkouts, which have the objects of an agent whose worktrees are gone.
func openCheckouts(ctx context.Context, a api.Agent) (opened []worktree.Opened, hasFiles bool, err error) {
	if a.Discarded == nil && copies.Require(a) == nil {
		if opened, err = worktree.OpenAll(ctx, a.Checkouts); !api.HasCode(err, api.CodeNeedsRepair) {
			return opened, true, err
		}
	}
	checkouts := slices.Clone(a.Checkouts)
	for i, c := range checkouts {
		checkouts[i].Path, checkouts[i].Copy, checkouts[i].Kind, checkouts[i].Base = c.Root, "", api.CheckoutMain, ""
	}
	opened, err = worktree.OpenAll(ctx, checkouts)
	return opened, false, err
}

func (t *Target) readHead(ctx context.Context) (err error) {
	if !t.hasFiles {
		if t.Branch = t.Checkout.Branch; t.Branch != "" {
			t.commit, err = t.Main.Branch(ctx, t.Branch)
		}
		return err
	}
	head, err := t.opened.Repo.Head(ctx)
	t.Branch, t.commit = head.Branch, head.Commit
	return err
}

// aim applies what the user chose, and then what an open pull request says.
func (t *Target) aim(a api.Agent) {
	t.Remotes, t.Link = t.configured, nil
	t.Head, t.BaseBranch = t.Branch, cmp.Or(t.record.Base, t.BaseBranch)
	if t.Base.Repository != nil && t.record.Fork != "" {
		t.Push = t.beside(t.record.Fork)
	}
	if upstream := a.UpstreamOf(t.Root); upstream != "" && upstream != t.BaseBranch {
		t.Head = upstream
	}
	if t.record.PullRequest != nil {
		t.follow(LinkOf(t.Root, *t.record.PullRequest))
	} else if link := linkAt(a, t.Root); link != nil && trustsLinks(a) {
		t.follow(*link)
	}
}

func (t *Target) follow(link api.PullRequestLink) {
	base, named := t.named(link.Repository)
	if !named {
		return
	}
	if t.Link = &link; link.State != api.PullRequestOpen {
		t.BaseBranch = cmp.Or(t.record.Base, link.Base)
		return
	}
	if t.Base.Repository == nil || !sameRepository(*t.Base.Repository, link.Repository) {
		t.Base = base
	}
	if t.BaseBranch, t.Head = link.Base, link.Head; link.HeadRepository != "" {
		t.Push = t.beside(link.HeadRepository)
	}
}

func (t Target) isOpen() bool { return t.Link != nil && t.Link.State == api.PullRequestOpen }

// LastSeen returns the commit that the remote's branch had at the last push, or the last attempt at one.
func (t Target) LastSeen() string { return t.record.Seen }

// pushesToBaseRepository is false for a fork.
func (t Target) pushesToBaseRepository() bool {
	if t.Base.Repository != nil && t.Push.Repository != nil {
		return sameRepository(*t.Base.Repository, *t.Push.Repository)
	}
	return t.Base.Name == t.Push.Name
}

// mayBeShared reports whether the branch is one that others may work on, such as develop: Spinney did not name it, and the user did not start the agent from it.
func (t Target) mayBeShared(a api.Agent) bool {
	return a.UpstreamOf(t.Root) != t.Head && t.record.SeenOn != t.place() && !strings.HasPrefix(t.Head, "spinney/") && !strings.HasPrefix(t.Head, "spinney-")
}

// place names the remote's branch, so that what was seen of one is not taken for another.
func (t Target) place() string { return strings.ToLower(t.Push.String()) + " " + t.Head }

// Target returns the one that holds a root. That may be empty if the agent has one repository.
func (s *Service) Target(ctx context.Context, a api.Agent, root string) (Target, error) {
	targets, err := s.Targets(ctx, a)
	if err == nil {
		targets, err = narrow(a, targets, root)
	}
	if err != nil {
		return Target{}, err
	}
	if len(targets) > 1 {
		return Target{}, errWhichRoot(targets)
	}
	return targets[0], nil
}

// narrow keeps the target that holds a root, or all for none. It never returns none.
func narrow(a api.Agent, targets []Target, root string) ([]Target, error) {
	if len(targets) == 0 {
		return nil, api.Errorf(api.CodeRefused, "None of this agent's roots is in a repository, so there is nothing to push.")
	}
	if root == "" {
		return targets, nil
	}
	i := slices.IndexFunc(targets, func(t Target) bool { return t.holds(a, root) })
	if i < 0 {
		return nil, api.Errorf(api.CodeInvalid, "%q is not a root of this agent that is in a repository. Use one from its checkouts.", root)
	}
	return targets[i : i+1], nil
}

func (t Target) holds(a api.Agent, root string) bool {
	return review.GroupingOf(a, t.opened).Has(root)
}

func errWhichRoot(targets []Target) error {
	roots := make([]string, len(targets))
	for i, t := range targets {
		roots[i] = t.Root
	}
	return api.Errorf(api.CodeInvalid, "Say which root is meant: %s.", git.NamePaths(roots))
}

func (t Target) errNoRemote() error {
	if len(t.all) > 1 {
		return api.Errorf(api.CodeRefused, "%s has several remotes, and none is origin. Choose one with \"git config remote.pushDefault NAME\".", t.Main.Top)
	}
	return api.Errorf(api.CodeRefused, "%s has no remote to push to. Add one with \"git remote add origin ADDRESS\".", t.Main.Top)
}

func (t Target) errUnknownForge() error {
	return api.Errorf(api.CodeUnknownForge, "Spinney does not know the forge at %s, so it can push there but not open a pull request. If that is GitHub Enterprise, Gitea or Forgejo, add it in Settings > Forges.", t.Base.Address)
}

// Ready fails unless this daemon could push an agent's work and open its pull requests, with nobody there. A root with no remote is passed over, unless all are.
func (s *Service) Ready(ctx context.Context, a api.Agent) error {
	targets, err := s.Targets(ctx, a)
	if err == nil {
		targets, err = narrow(a, targets, "")
	}
	if err != nil {
		return err
	}
	refusal := targets[0].errNoRemote()
	for _, t := range targets {
		switch {
		case t.Base.Address == "":
		case t.Base.Repository == nil:
			return t.errUnknownForge()
		default:
			if refusal = s.requireToken(ctx, t.Base.Repository.Forge); refusal != nil {
				return refusal
			}
		}
	}
	return refusal
}
