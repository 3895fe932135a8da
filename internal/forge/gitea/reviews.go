package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

var verdictOf = map[sdk.ReviewStateType]api.ReviewVerdict{
	sdk.ReviewStateApproved: api.ReviewApproved, sdk.ReviewStateRequestChanges: api.ReviewChangesRequested, sdk.ReviewStateComment: api.ReviewCommented,
}

// reviews has requests for one too, and the user's own that is not yet submitted.
func (s *server) reviews(ctx context.Context, pull forge.Pull) ([]*sdk.PullReview, error) {
	owner, name := split(pull.Repo)
	reviews, err := pages(func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return s.api(ctx).ListPullReviews(owner, name, int64(pull.Number), sdk.ListPullReviewsOptions{ListOptions: page})
	}, func(r *sdk.PullReview) int64 { return r.ID }, nil)
	slices.SortFunc(reviews, func(a, b *sdk.PullReview) int { return cmp.Compare(a.ID, b.ID) })
	return reviews, err
}

// verdicts leaves out the reviews that only carry comments on lines.
func (s *server) verdicts(reviews []*sdk.PullReview) []api.ForgeReview {
	verdicts := []api.ForgeReview{}
	for _, r := range reviews {
		verdict := verdictOf[r.State]
		if verdict == "" || verdict == api.ReviewCommented && r.Body == "" {
			continue
		} else if r.Dismissed {
			verdict = api.ReviewDismissed
		}
		verdicts = append(verdicts, api.ForgeReview{Verdict: verdict, ForgeComment: api.ForgeComment{
			ID: fmt.Sprint("review-", r.ID), Author: nameOf(r.Reviewer), Body: r.Body, URL: s.link(r.HTMLURL), CreatedAt: r.Submitted.UTC(),
		}})
	}
	return verdicts
}

// remark is a comment on a line, with the commit that its review was of.
type remark struct {
	*sdk.PullReviewComment
	reviewed string
}

func (s *server) threads(ctx context.Context, pull forge.Pull, reviews []*sdk.PullReview, author string) ([]api.Thread, error) {
	owner, name := split(pull.Repo)
	var remarks []remark
	for _, review := range reviews {
		if review.CodeCommentsCount == 0 || verdictOf[review.State] == "" {
			continue
		}
		comments, _, err := s.api(ctx).ListPullReviewComments(owner, name, int64(pull.Number), review.ID)
		if err != nil && !notFound(err) { // it was deleted just now
			return nil, err
		}
		for _, c := range comments {
			if c != nil {
				remarks = append(remarks, remark{c, cmp.Or(review.CommitID, c.CommitID)})
			}
		}
	}
	return s.gather(remarks, author), nil
}

// gather makes a thread of the remarks on each line. A remark's own commit is the one that last changed its line,
// so one on a line that has been rewritten starts another thread.
func (s *server) gather(remarks []remark, author string) []api.Thread {
	type place struct {
		path, commit  string
		line, oldLine uint64
	}
	slices.SortFunc(remarks, func(a, b remark) int { return cmp.Compare(a.ID, b.ID) })
	threads, index, lastReview := []api.Thread{}, map[place]int{}, map[place]int64{}
	for _, r := range remarks {
		at, side := place{path: r.Path, commit: r.CommitID, line: r.LineNum}, "new"
		if r.OldLineNum > 0 && r.LineNum == 0 {
			at, side = place{path: r.Path, oldLine: r.OldLineNum}, "old"
		}
		if _, begun := index[at]; !begun {
			index[at] = len(threads)
			threads = append(threads, api.Thread{ID: fmt.Sprint(r.ID), Path: r.Path, Side: side, Line: int(at.line + at.oldLine), Commit: r.reviewed, Hunk: r.DiffHunk})
		}
		thread := &threads[index[at]]
		thread.Comments = append(thread.Comments, api.ForgeComment{
			ID: commentID(r.ID), Author: nameOf(r.Reviewer), Body: r.Body, URL: s.link(r.HTMLURL), CreatedAt: r.Created.UTC(),
		})
		// Each review's part of a thread is resolved by itself. A later review opens it again, unless that is the author's reply.
		if r.Resolver != nil {
			thread.Resolved = true
		} else if r.ReviewID > lastReview[at] && nameOf(r.Reviewer) != author {
			thread.Resolved = false
		}
		lastReview[at] = max(lastReview[at], r.ReviewID)
	}
	return threads
}
