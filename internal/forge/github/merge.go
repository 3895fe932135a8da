package github

import (
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// Merge succeeds if the pull request is already merged at that commit.
func (c *client) Merge(ctx context.Context, pull forge.Pull, method api.LandMethod, headCommit string) error {
	t, err := aim(pull)
	if err != nil {
		return err
	}
	if headCommit == "" {
		return api.Errorf(api.CodeInvalid, "Say which commit of %s#%d is to be merged.", t.Repo, t.Number)
	}
	_, _, err = c.rest.PullRequests.Merge(ctx, t.owner, t.name, t.Number, "", &gh.PullRequestOptions{SHA: headCommit, MergeMethod: string(method)})
	if err == nil {
		return nil
	}
	// GitHub refuses in the same way for many causes, so the pull request is asked which it was.
	_, now, readErr := c.get(ctx, pull)
	switch code, said := status(err), c.said(err); {
	case readErr == nil && now.GetMerged() && now.GetHead().GetSHA() == headCommit:
		return nil
	case code == http.StatusConflict, readErr == nil && now.GetHead().GetSHA() != headCommit:
		return api.Errorf(api.CodeChangedMeanwhile, "The branch of %s#%d has changed since you saw it, so this merged nothing. Look at its new commits, then try again.", t.Repo, t.Number)
	case code == http.StatusNotFound && readErr == nil && api.HasCode(c.explain(err, "merge"), api.CodeNotFound):
		return api.Errorf(api.CodeForgeScope, "You may not merge into %s. Ask someone who may write there.", t.Repo)
	case code != http.StatusMethodNotAllowed:
		return c.explain(err, "merge %s#%d", t.Repo, t.Number)
	case readErr == nil && now.GetState() != "open":
		return api.Errorf(api.CodeRefused, "%s#%d is closed. Reopen it, or open another.", t.Repo, t.Number)
	case now.GetDraft():
		return api.Errorf(api.CodeRefused, "%s#%d is a draft. Mark it ready, then merge.", t.Repo, t.Number)
	case readErr == nil && mergeability(now) == api.MergeConflict:
		return api.Errorf(api.CodeConflict, "%s#%d conflicts with %s. Update it from there and push, then merge.", t.Repo, t.Number, now.GetBase().GetRef())
	case strings.Contains(said, "not allowed"), strings.Contains(said, "rebased"):
		return api.Errorf(api.CodeRefused, "%s refused to merge %s#%d: %s Choose another way to merge.", c.host, t.Repo, t.Number, said)
	case strings.Contains(said, "was modified"), strings.Contains(said, "not mergeable"):
		return api.Errorf(api.CodeBusy, "%s has not yet worked out whether %s#%d can be merged. Try again in a moment.", c.host, t.Repo, t.Number)
	default:
		return api.Errorf(api.CodeBranchProtected, "The branch that %s#%d merges into is protected: %s Merge once its rules are met.", t.Repo, t.Number, said)
	}
}
