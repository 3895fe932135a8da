package github

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// target is a pull request whose repository's name has been checked.
type target struct {
	forge.Pull
	owner, name string
}

func aim(pull forge.Pull) (target, error) {
	owner, name, err := split(pull.Repo)
	if err == nil && pull.Number < 1 {
		err = api.Errorf(api.CodeInvalid, "%d is not the number of a pull request.", pull.Number)
	}
	return target{pull, owner, name}, err
}

func (c *client) get(ctx context.Context, pull forge.Pull) (target, *gh.PullRequest, error) {
	t, err := aim(pull)
	if err != nil {
		return t, nil, err
	}
	found, _, err := c.rest.PullRequests.Get(ctx, t.owner, t.name, t.Number)
	if err == nil && found.GetHead().GetSHA() == "" {
		err = c.notGitHub()
	}
	return t, found, c.explain(err, "read pull request %s#%d", t.Repo, t.Number)
}

// Read makes its requests one after another, as GitHub asks of those who poll.
func (c *client) Read(ctx context.Context, pull forge.Pull) (api.PullRequest, error) {
	t, found, err := c.get(ctx, pull)
	if err != nil {
		return api.PullRequest{}, err
	}
	read := pullRequest(found)
	read.Repository = api.Repository{Forge: c.endpoint.URL, Name: pull.Repo}
	if found.GetHead().GetRepo().GetID() == found.GetBase().GetRepo().GetID() {
		read.HeadRepository = pull.Repo // by the name that the caller knows, in case it has been renamed
	}
	readChecks := func(ctx context.Context, t target, pull *api.PullRequest) error {
		return c.readChecks(ctx, t, pull, found.GetMergeableState())
	}
	for _, part := range []struct {
		what string
		read func(context.Context, target, *api.PullRequest) error
	}{{"branches", c.readBranches}, {"checks", readChecks}, {"reviews", c.readReviews}, {"comments", c.readComments}, {"threads", c.readThreads}} {
		if err := part.read(ctx, t, &read); err != nil {
			return api.PullRequest{}, c.explain(err, "read the %s of %s#%d", part.what, t.Repo, t.Number)
		}
	}
	return read, nil
}

func pullRequest(from *gh.PullRequest) api.PullRequest {
	pull := api.PullRequest{
		Number: from.GetNumber(), URL: forge.WebLink(from.GetHTMLURL()), Title: from.GetTitle(), Body: from.GetBody(), Author: login(from.GetUser()),
		State: api.PullRequestOpen, Draft: from.GetDraft(), Mergeable: mergeability(from), UpdatedAt: from.GetUpdatedAt().Time,
		Base: from.GetBase().GetRef(), BaseCommit: from.GetBase().GetSHA(),
		Head: from.GetHead().GetRef(), HeadCommit: from.GetHead().GetSHA(), HeadRepository: from.GetHead().GetRepo().GetFullName(),
	}
	switch {
	case from.GetMerged():
		// Before that, the field holds GitHub's trial of the merge.
		pull.State, pull.MergeCommit = api.PullRequestMerged, from.GetMergeCommitSHA()
	case from.GetState() != "open":
		pull.State = api.PullRequestClosed
	}
	return pull
}

func mergeability(pull *gh.PullRequest) api.Mergeability {
	switch state := pull.GetMergeableState(); {
	case pull.Mergeable == nil || pull.GetState() != "open":
		return api.MergeUnknown
	case !*pull.Mergeable || state == "dirty":
		return api.MergeConflict
	case state == "behind":
		return api.MergeBehind
	case state == "blocked":
		return api.MergeBlocked
	case state == "unknown":
		return api.MergeUnknown
	}
	return api.MergeClean // unstable too: a check that is not required has not passed
}

// readBranches asks for the base, since a pull request has it only as it was at the last push. An open one still has
// its own branch, for to delete that closes it.
func (c *client) readBranches(ctx context.Context, t target, pull *api.PullRequest) (err error) {
	var tip string
	switch {
	case pull.HeadRepository == "":
		pull.HeadDeleted = true
	case pull.State == api.PullRequestOpen:
		tip, err = c.tip(ctx, t.Repo, pull.Base)
		pull.BaseCommit = cmp.Or(tip, pull.BaseCommit)
	default:
		tip, err = c.tip(ctx, pull.HeadRepository, pull.Head)
		pull.HeadDeleted = err == nil && tip == ""
	}
	if status(err) == http.StatusForbidden {
		return nil // a token for pull requests alone is enough for the rest
	}
	return err
}

func (c *client) readComments(ctx context.Context, t target, pull *api.PullRequest) (err error) {
	pull.Comments, err = c.comments(ctx, t.owner, t.name, t.Number)
	return err
}

func (c *client) Find(ctx context.Context, repo string, head forge.Branch) (int, error) {
	from, err := c.currentName(ctx, cmp.Or(head.Repo, repo))
	if err != nil {
		return 0, err
	}
	found, err := c.find(ctx, repo, forge.Branch{Repo: from, Name: head.Name})
	return found.GetNumber(), err
}

// currentName follows a repository that has been renamed or handed over, since a branch is found by its owner's name.
func (c *client) currentName(ctx context.Context, repo string) (string, error) {
	found, err := c.Repository(ctx, repo)
	if api.HasCode(err, api.CodeNotFound) {
		return repo, nil
	}
	return found.Name, err
}

// find returns the open pull request from a branch, or else its latest, or else nil.
func (c *client) find(ctx context.Context, repo string, head forge.Branch) (latest *gh.PullRequest, err error) {
	owner, name, err := split(repo)
	if err != nil {
		return nil, err
	}
	options := &gh.PullRequestListOptions{State: "all", Head: label(head), Sort: "created", Direction: "desc", ListOptions: fullPages}
	pulls, err := collect(c.rest.PullRequests.ListIter(ctx, owner, name, options))
	for _, pull := range pulls {
		switch {
		case pull.GetHead().GetRef() != head.Name || !strings.EqualFold(pull.GetHead().GetRepo().GetFullName(), head.Repo):
		case pull.GetState() == "open":
			return pull, nil
		case latest == nil:
			latest = pull
		}
	}
	return latest, c.explain(err, "list the pull requests of %s", repo)
}

// label is how GitHub names a branch that may be in a fork.
func label(branch forge.Branch) string {
	owner, _, _ := strings.Cut(branch.Repo, "/")
	return owner + ":" + branch.Name
}
