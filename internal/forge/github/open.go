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

// Open looks first, since GitHub would open a second pull request from the same branch into another base.
func (c *client) Open(ctx context.Context, repo string, proposal forge.Proposal) (int, error) {
	owner, name, err := split(repo)
	if err != nil {
		return 0, err
	}
	head := forge.Branch{Repo: cmp.Or(proposal.Head.Repo, repo), Name: proposal.Head.Name}
	fromFork := !strings.EqualFold(head.Repo, repo)
	if head.Repo, err = c.currentName(ctx, head.Repo); err != nil {
		return 0, err
	}
	if found, err := c.find(ctx, repo, head); err != nil || found.GetState() == "open" {
		return found.GetNumber(), err
	}

	request := gh.CreatePullRequest{Title: &proposal.Title, Body: &proposal.Body, Head: label(head), Base: proposal.Base, Draft: &proposal.Draft}
	if fromFork && strings.EqualFold(label(head), owner+":"+head.Name) {
		request.HeadRepo = &head.Repo // an organisation's fork of its own repository
	}
	opened, _, err := c.rest.PullRequests.Create(ctx, owner, name, request)
	if err == nil {
		return opened.GetNumber(), nil
	}
	if inDoubt(err) || status(err) == http.StatusUnprocessableEntity {
		if found, _ := c.find(ctx, repo, head); found.GetState() == "open" {
			return found.GetNumber(), nil
		}
	}
	return 0, c.explainOpen(err, repo, proposal)
}

func (c *client) explainOpen(err error, repo string, proposal forge.Proposal) error {
	switch said := strings.ToLower(c.said(err)); {
	case status(err) != http.StatusUnprocessableEntity:
	case strings.Contains(said, "draft pull requests are not supported"):
		return api.Errorf(api.CodeRefused, "%s cannot have drafts on its GitHub plan. Open the pull request as ready instead.", repo)
	case strings.Contains(said, "head: invalid"):
		return api.Errorf(api.CodeBranchDeleted, "%s has no branch %s. Push it, then try again.", cmp.Or(proposal.Head.Repo, repo), proposal.Head.Name)
	case strings.Contains(said, "base: invalid"):
		return api.Errorf(api.CodeBranchDeleted, "%s has no branch %s to merge into. Push that branch, or choose another base.", repo, proposal.Base)
	case strings.Contains(said, "no commits between"):
		return api.Errorf(api.CodeRefused, "%s has no commits that %s lacks, so there is nothing to propose. Commit and push first.", proposal.Head.Name, proposal.Base)
	case strings.Contains(said, "must be a collaborator"):
		return api.Errorf(api.CodeForgeScope, "Only those who may write to %s can open a pull request from one of its branches. Open it from a fork.", repo)
	case strings.Contains(said, "already exists"):
		return api.Errorf(api.CodeBusy, "%s has a pull request from %s that it does not list yet. Try again in a moment.", repo, proposal.Head.Name)
	}
	return c.explain(err, "open a pull request in %s", repo)
}

func (c *client) SetBody(ctx context.Context, pull forge.Pull, body string) error {
	t, err := aim(pull)
	if err != nil {
		return err
	}
	_, _, err = c.rest.PullRequests.Edit(ctx, t.owner, t.name, t.Number, &gh.PullRequest{Body: &body})
	return c.explain(err, "change the text of %s#%d", t.Repo, t.Number)
}
