package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

const reviewerQuery = `query($owner: String!, $name: String!, $number: Int!, $author: String!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { reviews(first: 1, author: $author) { nodes { authorCanPushToRepository } } }
  }
}`

type repoUser struct{ repo, user string }

// CanWrite says no unless GitHub says yes.
func (c *client) CanWrite(ctx context.Context, repo, user string) (bool, error) {
	owner, name, err := split(repo)
	if err != nil || user == "" {
		return false, err
	}
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, owner, name, url.PathEscape(user))
	if isMissing(err) || status(err) == http.StatusForbidden {
		// The first is said of a bot or an account that has gone, and both of a repository that the token is kept out of.
		current, readErr := c.Repository(ctx, repo)
		if readErr != nil || isMissing(err) {
			return false, readErr
		}
		if strings.EqualFold(current.Name, user+"/"+name) {
			return true, nil
		}
		return c.reviewerCanWrite(ctx, owner, name, user)
	}
	if err != nil {
		return false, c.explain(err, "see who may write to %s", repo)
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", nil // a maintainer's is write too
}

// reviewerCanWrite is for a user who works from a fork. GitHub shows permissions only to those who may write,
// but tells anyone whether the author of a review may.
func (c *client) reviewerCanWrite(ctx context.Context, owner, name, user string) (bool, error) {
	number, reviewed := c.reviewers.Get(repoUser{owner + "/" + name, user})
	if !reviewed {
		return false, nil
	}
	var data struct {
		Repository struct {
			PullRequest struct {
				Reviews struct {
					Nodes []struct{ AuthorCanPushToRepository bool }
				}
			}
		}
	}
	variables := map[string]any{"owner": owner, "name": name, "number": number, "author": user}
	err := c.graph(ctx, "see who may write to "+owner+"/"+name, reviewerQuery, variables, &data)
	reviews := data.Repository.PullRequest.Reviews.Nodes
	return err == nil && len(reviews) > 0 && reviews[0].AuthorCanPushToRepository, err
}
