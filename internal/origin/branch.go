package origin

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/store"
)

func (st *start) fromPullRequest(ctx context.Context, number int) error {
	client, err := st.connect(ctx, st.source)
	if err != nil {
		return err
	}
	pull, err := client.Read(ctx, forge.Pull{Repo: st.Base.Repository.Name, Number: number})
	if err != nil {
		return err
	}
	return st.join(ctx, client, pull)
}

// join starts the agent on a pull request's head.
func (st *start) join(ctx context.Context, client forge.Forge, pull api.PullRequest) error {
	if err := requireOpen(pull); err != nil {
		return err
	}
	own := strings.EqualFold(pull.HeadRepository, pull.Repository.Name)
	pull.Repository = *st.Base.Repository // a forge answers for a renamed one too, but the remotes still have this name
	// A fork's branch is read through the repository itself, so no other address is contacted.
	ref, stranger := git.BranchPrefix+pull.Head, ""
	if !own {
		if ref = fmt.Sprintf("refs/pull/%d/head", pull.Number); !isVouchedFor(ctx, client, pull) {
			stranger = fmt.Sprintf("pull request #%d, from the fork %s", pull.Number, pull.HeadRepository)
		}
	}
	tip, err := st.opts.Pulls.Fetch(ctx, st.repo, st.Base, ref)
	if err != nil {
		return err
	}
	if err := st.startAt(ctx, tip, pull.Base); err != nil {
		return err
	}
	if st.name(cmp.Or(strings.TrimSpace(pull.Title), pull.Head)) {
		st.waitForPrompt(fmt.Sprintf("Check out pull request #%d.", pull.Number))
	}
	notice := fmt.Sprintf("Started from pull request #%d by %s: %s\nIts changes count as the agent's, and pushes go to %s in %s.", pull.Number, pull.Author, pull.URL, pull.Head, pull.HeadRepository)
	if stranger != "" {
		st.birth.Fetched.Stranger, st.request.TrustSetup = stranger, false
		notice += "\nThat fork's owner is not known to have write access, so its setup, hooks and MCP servers are asked about afresh, and its checks run only when you ask."
	}
	link, earlier := pullrequest.LinkOf(st.root, pull), st.birth.Write
	st.birth.Write = func(tx *store.Tx, a api.Agent) error {
		if err := pullrequest.LinkAtBirth(context.WithoutCancel(ctx), tx, a, st.root, pull); err != nil || earlier == nil {
			return err
		}
		return earlier(tx, a)
	}
	st.brief(notice, describePullRequest(pull), func(a *api.Agent) { a.PullRequests = []api.PullRequestLink{link} })
	return nil
}

func requireOpen(pull api.PullRequest) error {
	switch {
	case pull.State == api.PullRequestMerged:
		return api.Errorf(api.CodeRefused, "Pull request #%d has been merged, so a push would no longer reach it. Start from the branch %s, which has its changes.", pull.Number, pull.Base)
	case pull.HeadDeleted || pull.HeadRepository == "":
		return api.Errorf(api.CodeBranchDeleted, "The branch of pull request #%d has been deleted. Restore it at %s, and try again.", pull.Number, pull.URL)
	case pull.State != api.PullRequestOpen:
		return api.Errorf(api.CodeRefused, "Pull request #%d is closed, so a push would not reach it. Reopen it at %s, and try again.", pull.Number, pull.URL)
	}
	return nil
}

// isVouchedFor goes by who owns the fork, since that is who decides what is in its branch. One who cannot be looked up is a stranger.
func isVouchedFor(ctx context.Context, client forge.Forge, pull api.PullRequest) bool {
	owner, _, _ := strings.Cut(pull.HeadRepository, "/")
	if user, err := client.User(ctx); err == nil && strings.EqualFold(user, owner) {
		return true
	}
	writes, err := client.CanWrite(ctx, pull.Repository.Name, owner)
	return err == nil && writes
}

func (st *start) fromBranch(ctx context.Context, name string) error {
	if strings.ContainsRune(name, 0) || st.repo.Command("check-ref-format", git.BranchPrefix+name).Run(ctx) != nil {
		return api.Errorf(api.CodeInvalid, "%q is not a name that a branch can have. Check it against the remote's list.", api.Clip(name, 200))
	}
	remote, name, tip, err := st.findBranch(ctx, name)
	if err != nil {
		return err
	}
	base, err := st.opts.Pulls.DefaultBranch(ctx, st.repo, st.Base)
	if err != nil {
		return err
	}
	if name != base {
		if client, pull := st.openFrom(ctx, remote, name); pull != nil {
			return st.join(ctx, client, *pull)
		}
	}
	if err := st.startAt(ctx, tip, cmp.Or(base, name)); err != nil {
		return err
	}
	shown := remote.Name + "/" + name
	if strings.TrimSpace(st.request.Prompt) == "" {
		st.name(name)
		st.waitForPrompt("Check out the remote's branch.")
	}
	if name == base {
		st.brief(fmt.Sprintf("Started from %s. That is the default branch, so pushes go to a new one.", shown), "", func(*api.Agent) {})
		return nil
	}
	pushes := "back to it"
	if remote.Name != st.Push.Name {
		pushes = fmt.Sprintf("to %s/%s", st.Push.Name, name)
	}
	st.brief(fmt.Sprintf("Started from %s. Its changes count as the agent's, and pushes go %s.", shown, pushes),
		fmt.Sprintf("Your worktree holds the remote's branch %q, under another name. Spinney pushes your work %s.", name, pushes),
		func(a *api.Agent) { a.Upstream = &api.Upstream{Root: st.root, Branch: name} })
	return nil
}

// findBranch looks where the user pushes, and then where their pull requests go. The name may start with its remote's.
func (st *start) findBranch(ctx context.Context, wanted string) (remote pullrequest.Remote, name, tip string, err error) {
	for _, remote := range st.remotes() {
		names := []string{wanted}
		if rest, prefixed := strings.CutPrefix(wanted, remote.Name+"/"); prefixed {
			names = append(names, rest)
		}
		for _, name := range names {
			if tip, err := st.opts.Pulls.Fetch(ctx, st.repo, remote, git.BranchPrefix+name); !api.HasCode(err, api.CodeBranchDeleted) {
				return remote, name, tip, err
			}
		}
	}
	return remote, "", "", api.Errorf(api.CodeNotFound, "%s has no branch %q. Check the name, or push it first. To start from a local branch, give that as the worktree's base.", st.Push.Address, wanted)
}

func (s source) remotes() []pullrequest.Remote {
	if s.Push.Address == s.Base.Address {
		return []pullrequest.Remote{s.Base}
	}
	return []pullrequest.Remote{s.Push, s.Base}
}

// openFrom returns a branch's open pull request, if the forge can say. A branch needs no forge, and the first push finds it otherwise.
func (st *start) openFrom(ctx context.Context, remote pullrequest.Remote, branch string) (forge.Forge, *api.PullRequest) {
	client, err := st.connect(ctx, st.source)
	if err != nil || remote.Repository == nil {
		return nil, nil
	}
	repo := st.Base.Repository.Name
	number, err := client.Find(ctx, repo, forge.Branch{Repo: remote.Repository.Name, Name: branch})
	if err != nil || number == 0 {
		return nil, nil
	}
	pull, err := client.Read(ctx, forge.Pull{Repo: repo, Number: number})
	if err != nil || requireOpen(pull) != nil {
		return nil, nil
	}
	return client, &pull
}

// startAt measures the agent's changes as the forge does, from where its branch left the base.
func (st *start) startAt(ctx context.Context, tip, baseBranch string) error {
	base, err := st.opts.Pulls.Fetch(ctx, st.repo, st.Base, git.BranchPrefix+baseBranch)
	if err != nil {
		return err
	}
	left, err := st.repo.MergeBase(ctx, tip, base)
	if strings.HasPrefix(baseBranch, "-") { // no local branch can have that name
		baseBranch = ""
	}
	st.birth.Fetched = &agent.Fetched{Top: st.repo.Top, Commit: tip, Base: cmp.Or(left, tip), BaseBranch: baseBranch}
	return err
}

// waitForPrompt has the first turn only set the worktree up.
func (st *start) waitForPrompt(shown string) { st.request.Prompt, st.birth.NoTurn = shown, true }
