package gitea

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/lexical"
)

const draftPrefix = "WIP: "

// draftMarks are those that a server knows unless it is set up otherwise.
var draftMarks = lexical.Lazy(`(?i)^((WIP:|\[WIP\]:?)\s*)+`)

// titleOf returns a title without the mark of a draft.
func titleOf(pr *sdk.PullRequest) (title string, draft bool) {
	title = draftMarks().ReplaceAllString(pr.Title, "")
	return cmp.Or(title, pr.Title), pr.Draft || title != pr.Title
}

func named(pull forge.Pull) string { return fmt.Sprintf("%s#%d", pull.Repo, pull.Number) }

func (s *server) pull(ctx context.Context, pull forge.Pull) (*sdk.PullRequest, error) {
	owner, name := split(pull.Repo)
	pr, _, err := s.api(ctx).GetPullRequest(owner, name, int64(pull.Number))
	if err == nil && (pr == nil || pr.Base == nil || pr.Base.Repository == nil || pr.Head == nil) {
		err = errNoAnswer
	}
	return pr, s.explain(ctx, err, "show "+named(pull))
}

func (s *server) Read(ctx context.Context, pull forge.Pull) (api.PullRequest, error) {
	pr, err := s.pull(ctx, pull)
	if err != nil {
		return api.PullRequest{}, err
	}
	read := s.summary(pull, pr)
	reviews, err := s.reviews(ctx, pull)
	if err == nil {
		read.Reviews = s.verdicts(reviews)
		read.Threads, err = s.threads(ctx, pull, reviews, read.Author)
	}
	if err == nil {
		s.markOutdated(ctx, pull.Repo, read.HeadCommit, read.Threads)
		read.Comments, err = s.comments(ctx, pull)
	}
	if err == nil {
		read.CI, err = s.checks(ctx, pull, read.HeadCommit)
	}
	if err == nil && read.State == api.PullRequestOpen {
		read.Mergeable, read.Blocked, err = s.mergeability(ctx, pull, pr, reviews, read.CI)
	}
	if err != nil {
		return api.PullRequest{}, s.explain(ctx, err, "show "+named(pull))
	}
	return read, nil
}

func (s *server) summary(pull forge.Pull, pr *sdk.PullRequest) api.PullRequest {
	read := api.PullRequest{
		Repository: api.Repository{Forge: s.url, Name: pull.Repo}, Number: pull.Number, URL: s.link(pr.HTMLURL), Body: pr.Body, Author: nameOf(pr.Poster),
		State: api.PullRequestOpen, Base: pr.Base.Ref, BaseCommit: pr.Base.Sha, Head: pr.Head.Name, HeadCommit: pr.Head.Sha,
		// Once the branch has gone, the server names its own ref for the pull request.
		HeadDeleted: strings.HasPrefix(pr.Head.Ref, "refs/pull/"),
		Mergeable:   api.MergeUnknown, UpdatedAt: when(pr.Updated),
	}
	read.Title, read.Draft = titleOf(pr)
	if pr.Head.Repository != nil {
		read.HeadRepository = pr.Head.Repository.FullName
	}
	if pr.HasMerged {
		read.State, read.MergeCommit = api.PullRequestMerged, *cmp.Or(pr.MergedCommitID, new(""))
	} else if pr.State == sdk.StateClosed {
		read.State = api.PullRequestClosed
	}
	return read
}
