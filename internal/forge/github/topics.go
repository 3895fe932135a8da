package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// maxSkipped bounds the pull requests that are passed over in a list of issues, where GitHub has them too.
const maxSkipped = 1000

func (c *client) List(ctx context.Context, repo string, kind api.OriginKind, limit int) ([]forge.Topic, error) {
	owner, name, err := split(repo)
	if err != nil {
		return nil, err
	}
	topics := []forge.Topic{}
	switch {
	case limit <= 0:
	case kind == api.OriginPullRequest:
		options := &gh.PullRequestListOptions{State: "open", Sort: "updated", Direction: "desc", ListOptions: gh.ListOptions{PerPage: min(limit, 100)}}
		for pull, err := range c.rest.PullRequests.ListIter(ctx, owner, name, options) {
			if err != nil {
				return nil, c.explain(err, "list the pull requests of %s", repo)
			}
			topics = append(topics, forge.Topic{
				Number: pull.GetNumber(), Title: pull.GetTitle(), Body: pull.GetBody(), Author: login(pull.GetUser()),
				URL: forge.WebLink(pull.GetHTMLURL()), Draft: pull.GetDraft(), UpdatedAt: pull.GetUpdatedAt().Time,
			})
			if len(topics) == limit {
				break
			}
		}
	case kind == api.OriginIssue:
		options, skipped := &gh.IssueListByRepoOptions{State: "open", Sort: "updated", Direction: "desc", ListOptions: fullPages}, 0
		for issue, err := range c.rest.Issues.ListByRepoIter(ctx, owner, name, options) {
			if err != nil {
				return nil, c.explain(err, "list the issues of %s", repo)
			}
			if issue.IsPullRequest() {
				skipped++
			} else {
				topics = append(topics, topic(issue))
			}
			if len(topics) == limit || skipped == maxSkipped {
				break
			}
		}
	default:
		return nil, api.Errorf(api.CodeInvalid, "A forge lists pull requests and issues, and not %q.", kind)
	}
	return topics, nil
}

func topic(issue *gh.Issue) forge.Topic {
	return forge.Topic{
		Number: issue.GetNumber(), Title: issue.GetTitle(), Body: issue.GetBody(), Author: login(issue.GetUser()),
		URL: forge.WebLink(issue.GetHTMLURL()), Draft: issue.GetDraft(), UpdatedAt: issue.GetUpdatedAt().Time,
	}
}

func (c *client) Issue(ctx context.Context, repo string, number int) (forge.Topic, error) {
	owner, name, err := split(repo)
	if err != nil {
		return forge.Topic{}, err
	}
	issue, _, err := c.rest.Issues.Get(ctx, owner, name, number)
	if err != nil {
		return forge.Topic{}, c.explain(err, "read issue %s#%d", repo, number)
	}
	found := topic(issue)
	found.Comments, err = c.comments(ctx, owner, name, number)
	return found, c.explain(err, "read the comments on %s#%d", repo, number)
}

// comments returns those on the whole of an issue or a pull request.
func (c *client) comments(ctx context.Context, owner, name string, number int) ([]api.ForgeComment, error) {
	listed, err := collect(c.rest.Issues.ListCommentsIter(ctx, owner, name, number, &gh.IssueListCommentsOptions{ListOptions: fullPages}))
	comments := make([]api.ForgeComment, len(listed))
	for i, comment := range listed {
		comments[i] = api.ForgeComment{
			ID: fmt.Sprint("comment-", comment.GetID()), Author: login(comment.GetUser()), Body: comment.GetBody(),
			URL: forge.WebLink(comment.GetHTMLURL()), CreatedAt: comment.GetCreatedAt().Time,
		}
	}
	return comments, err
}
