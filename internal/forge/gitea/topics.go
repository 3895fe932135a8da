package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

const (
	// maxClosed is how far back a branch's last pull request is looked for, since the API cannot search by branch.
	maxClosed = 200
	// maxIssues is how many of the newest issues are put in order of change, which the API cannot do.
	maxIssues = 200
)

func (s *server) pulls(ctx context.Context, repo string, state sdk.StateType, enough func([]*sdk.PullRequest) bool) ([]*sdk.PullRequest, error) {
	owner, name := split(repo)
	pulls, err := pages(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return s.api(ctx).ListRepoPullRequests(owner, name, sdk.ListPullRequestsOptions{ListOptions: page, State: state, Sort: "recentupdate"})
	}, func(pr *sdk.PullRequest) int64 { return pr.Index }, enough)
	return pulls, s.explain(ctx, err, "list the pull requests of "+repo)
}

func (s *server) List(ctx context.Context, repo string, kind api.OriginKind, limit int) (topics []forge.Topic, err error) {
	if kind == api.OriginPullRequest {
		var pulls []*sdk.PullRequest
		pulls, err = s.pulls(ctx, repo, sdk.StateOpen, func(pulls []*sdk.PullRequest) bool { return len(pulls) >= limit })
		for _, pr := range pulls {
			title, draft := titleOf(pr)
			topics = append(topics, forge.Topic{
				Number: int(pr.Index), Title: title, Body: pr.Body, Author: nameOf(pr.Poster), URL: s.link(pr.HTMLURL), Draft: draft, UpdatedAt: when(pr.Updated),
			})
		}
	} else {
		topics, err = s.issues(ctx, repo, max(limit, maxIssues))
	}
	slices.SortStableFunc(topics, func(a, b forge.Topic) int { return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), b.Number-a.Number) })
	return topics[:min(len(topics), max(limit, 0))], err
}

func (s *server) issues(ctx context.Context, repo string, limit int) (topics []forge.Topic, err error) {
	owner, name := split(repo)
	issues, err := pages(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return s.api(ctx).ListRepoIssues(owner, name, sdk.ListIssueOption{ListOptions: page, State: sdk.StateOpen, Type: sdk.IssueTypeIssue})
	}, func(issue *sdk.Issue) int64 { return issue.Index }, func(issues []*sdk.Issue) bool { return len(issues) >= limit })
	for _, issue := range issues {
		topics = append(topics, s.topic(issue))
	}
	return topics, s.explain(ctx, err, "list the issues of "+repo)
}

func (s *server) topic(issue *sdk.Issue) forge.Topic {
	return forge.Topic{Number: int(issue.Index), Title: issue.Title, Body: issue.Body, Author: nameOf(issue.Poster), URL: s.link(issue.HTMLURL), UpdatedAt: issue.Updated.UTC()}
}

func (s *server) Issue(ctx context.Context, repo string, number int) (forge.Topic, error) {
	owner, name := split(repo)
	issue, _, err := s.api(ctx).GetIssue(owner, name, int64(number))
	var topic forge.Topic
	if err == nil {
		topic = s.topic(issue)
		topic.Comments, err = s.comments(ctx, forge.Pull{Repo: repo, Number: number})
	}
	return topic, s.explain(ctx, err, fmt.Sprintf("show %s#%d", repo, number))
}

// comments returns those on the whole of an issue or a pull request.
func (s *server) comments(ctx context.Context, pull forge.Pull) ([]api.ForgeComment, error) {
	owner, name := split(pull.Repo)
	found, err := pages(func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
		return s.api(ctx).ListIssueComments(owner, name, int64(pull.Number), sdk.ListIssueCommentOptions{ListOptions: page})
	}, func(c *sdk.Comment) int64 { return c.ID }, nil)
	slices.SortFunc(found, func(a, b *sdk.Comment) int { return cmp.Compare(a.ID, b.ID) })
	comments := []api.ForgeComment{}
	for _, c := range found {
		comments = append(comments, api.ForgeComment{ID: commentID(c.ID), Author: nameOf(c.Poster), Body: c.Body, URL: s.link(c.HTMLURL), CreatedAt: c.Created.UTC()})
	}
	return comments, err
}

// commentID serves comments on lines too, which the server counts with the others.
func commentID(id int64) string { return fmt.Sprint("comment-", id) }

func (s *server) Find(ctx context.Context, repo string, head forge.Branch) (int, error) {
	if number, err := s.findIn(ctx, repo, head, sdk.StateOpen); number != 0 || err != nil {
		return number, err
	}
	return s.findIn(ctx, repo, head, sdk.StateClosed)
}

func (s *server) findIn(ctx context.Context, repo string, head forge.Branch, state sdk.StateType) (number int, err error) {
	from := func(pr *sdk.PullRequest) bool {
		return pr.Head != nil && pr.Head.Name == head.Name && pr.Head.Repository != nil && strings.EqualFold(pr.Head.Repository.FullName, cmp.Or(head.Repo, repo))
	}
	pulls, err := s.pulls(ctx, repo, state, func(pulls []*sdk.PullRequest) bool {
		return slices.ContainsFunc(pulls, from) || state == sdk.StateClosed && len(pulls) >= maxClosed
	})
	for _, pr := range pulls {
		if from(pr) {
			number = max(number, int(pr.Index))
		}
	}
	return number, err
}
