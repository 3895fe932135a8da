package github

import (
	"context"
	"errors"
	"net/http"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// forkPatience is how long a request waits for GitHub to copy a repository.
const forkPatience = 45 * time.Second

func (c *client) Repository(ctx context.Context, repo string) (forge.Repository, error) {
	owner, name, err := split(repo)
	if err != nil {
		return forge.Repository{}, err
	}
	found, resp, err := c.rest.Repositories.Get(ctx, owner, name)
	if err != nil {
		return forge.Repository{}, c.explain(err, "read %s", repo)
	}
	if found.GetFullName() == "" {
		return forge.Repository{}, c.notGitHub()
	}
	read := repository(found)
	if c.lacksScope(resp.Header, !found.GetPrivate()) {
		read.TokenFault = c.needsScope("change anything in " + repo)
	}
	return read, nil
}

func repository(from *gh.Repository) forge.Repository {
	repo := forge.Repository{
		Name: from.GetFullName(), DefaultBranch: from.GetDefaultBranch(), HTTPURL: from.GetCloneURL(), SSHURL: from.GetSSHURL(),
		Parent: from.GetParent().GetFullName(), CanPush: from.GetPermissions().GetPush(),
	}
	// GitHub names no default, and tells only those who may merge which ways are allowed.
	allowed := []*bool{from.AllowMergeCommit, from.AllowSquashMerge, from.AllowRebaseMerge}
	for i, method := range []api.LandMethod{api.LandMerge, api.LandSquash, api.LandRebase} {
		if allowed[i] == nil || *allowed[i] {
			repo.MergeMethods = append(repo.MergeMethods, method)
		}
	}
	return repo
}

// Fork relies on GitHub to answer with the fork that the user already has, whatever its name.
func (c *client) Fork(ctx context.Context, repo string) (forge.Repository, error) {
	owner, name, err := split(repo)
	if err != nil {
		return forge.Repository{}, err
	}
	made, _, err := c.rest.Repositories.CreateFork(ctx, owner, name, gh.CreateForkRequest{})
	if _, accepted := errors.AsType[*gh.AcceptedError](err); err != nil && !accepted {
		return forge.Repository{}, c.explain(err, "fork %s", repo)
	}
	fork := repository(made)
	fork.CanPush = true
	for wait, deadline := 200*time.Millisecond, time.Now().Add(forkPatience); time.Now().Before(deadline); wait = min(2*wait, 3*time.Second) {
		if tip, err := c.tip(ctx, fork.Name, fork.DefaultBranch); err != nil || tip != "" {
			return fork, c.explain(err, "read %s", fork.Name)
		}
		select {
		case <-ctx.Done():
			return forge.Repository{}, c.explain(ctx.Err(), "fork %s", repo)
		case <-time.After(wait):
		}
	}
	return forge.Repository{}, api.Errorf(api.CodeBusy, "%s is still copying %s to %s. Try again in a few minutes.", c.host, repo, fork.Name)
}

// tip returns a branch's commit, or nothing if there is no such branch.
func (c *client) tip(ctx context.Context, repo, branch string) (string, error) {
	owner, name, err := split(repo)
	if err != nil {
		return "", err
	}
	ref, _, err := c.rest.Git.GetRef(ctx, owner, name, "heads/"+branch)
	if isMissing(err) || status(err) == http.StatusConflict { // the second is an empty repository
		return "", nil
	}
	return ref.GetObject().GetSHA(), err
}
