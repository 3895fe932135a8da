package github

import (
	"context"
	"fmt"
	"strconv"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

var verdicts = map[string]api.ReviewVerdict{
	"APPROVED": api.ReviewApproved, "CHANGES_REQUESTED": api.ReviewChangesRequested, "COMMENTED": api.ReviewCommented, "DISMISSED": api.ReviewDismissed,
}

// readReviews leaves out those that are not yet submitted, and the empty ones that GitHub wraps comments on lines in.
func (c *client) readReviews(ctx context.Context, t target, pull *api.PullRequest) error {
	reviews, err := collect(c.rest.PullRequests.ListReviewsIter(ctx, t.owner, t.name, t.Number, &fullPages))
	pull.Reviews = []api.ForgeReview{}
	for _, review := range reviews {
		c.reviewers.Put(repoUser{t.Repo, login(review.GetUser())}, t.Number)
		verdict, submitted := verdicts[review.GetState()]
		if submitted && (verdict != api.ReviewCommented || review.GetBody() != "") {
			pull.Reviews = append(pull.Reviews, api.ForgeReview{Verdict: verdict, ForgeComment: api.ForgeComment{
				ID: fmt.Sprint("review-", review.GetID()), Author: login(review.GetUser()), Body: review.GetBody(),
				URL: forge.WebLink(review.GetHTMLURL()), CreatedAt: review.GetSubmittedAt().Time,
			}})
		}
	}
	return err
}

func (c *client) readThreads(ctx context.Context, t target, pull *api.PullRequest) (err error) {
	if pull.Threads, err = c.threads(ctx, t); err != nil {
		return err
	}
	return c.readReviewState(ctx, t, pull)
}

// threads groups the comments on lines. A thread's ID is its first comment's, which is what a reply is addressed to.
func (c *client) threads(ctx context.Context, t target) ([]api.Thread, error) {
	options := &gh.PullRequestListCommentsOptions{Sort: "created", Direction: "asc", ListOptions: fullPages}
	comments, err := collect(c.rest.PullRequests.ListCommentsIter(ctx, t.owner, t.name, t.Number, options))
	threads, places := []api.Thread{}, map[int64]int{}
	for _, comment := range comments {
		place, known := places[comment.GetInReplyTo()]
		if !known {
			place, threads = len(threads), append(threads, thread(comment))
		}
		places[comment.GetID()] = place
		if comment.InReplyTo != nil {
			places[*comment.InReplyTo] = place // the first comment may have been deleted
		}
		threads[place].Comments = append(threads[place].Comments, api.ForgeComment{
			ID: fmt.Sprint("line-", comment.GetID()), Author: login(comment.GetUser()), Body: comment.GetBody(),
			URL: forge.WebLink(comment.GetHTMLURL()), CreatedAt: comment.GetCreatedAt().Time,
		})
	}
	return threads, err
}

func thread(first *gh.PullRequestComment) api.Thread {
	t := api.Thread{
		ID: strconv.FormatInt(first.GetID(), 10), Path: first.GetPath(), Side: "new", Line: first.GetLine(), Commit: first.GetCommitID(), Hunk: first.GetDiffHunk(),
	}
	if first.GetSide() == "LEFT" {
		t.Side = "old"
	}
	switch {
	case first.GetSubjectType() == "file":
		t.Line = 0
	case first.Line == nil:
		t.Line, t.Commit, t.Outdated = first.GetOriginalLine(), first.GetOriginalCommitID(), true
	}
	return t
}
