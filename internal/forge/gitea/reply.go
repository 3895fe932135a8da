package gitea

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

type reply struct {
	pull         forge.Pull
	thread, body string
}

func (s *server) Reply(ctx context.Context, pull forge.Pull, threadID, body string) error {
	r := reply{pull, threadID, strings.TrimSpace(body)}
	if r.body == "" {
		return api.Errorf(api.CodeInvalid, "A reply needs some text.")
	}
	me, err := s.me(ctx)
	if err != nil {
		return err
	}
	prepare := s.prepareComment
	if threadID != "" {
		prepare = s.prepareInThread
	}
	earlier, post, err := prepare(ctx, r, me)
	if err != nil {
		return s.explain(ctx, err, "take a reply to "+named(pull))
	}
	alike := len(slices.DeleteFunc(earlier, func(c api.ForgeComment) bool { return c.Author != me || strings.TrimSpace(c.Body) != r.body }))
	s.mu.Lock()
	before, doubted := s.doubtful[r]
	delete(s.doubtful, r)
	s.mu.Unlock()
	if doubted && alike > before { // only the answer was lost
		return nil
	}
	if err = post(); err != nil {
		s.mu.Lock()
		if len(s.doubtful) >= maxRemembered {
			clear(s.doubtful)
		}
		s.doubtful[r] = alike
		s.mu.Unlock()
	}
	return s.explain(ctx, err, "take a reply to "+named(pull))
}

func (s *server) prepareComment(ctx context.Context, r reply, _ string) (earlier []api.ForgeComment, post func() error, err error) {
	earlier, err = s.comments(ctx, r.pull)
	return earlier, func() error {
		owner, name := split(r.pull.Repo)
		_, _, err := s.api(ctx).CreateIssueComment(owner, name, int64(r.pull.Number), sdk.CreateIssueCommentOption{Body: r.body})
		return err
	}, err
}

func (s *server) prepareInThread(ctx context.Context, r reply, me string) (earlier []api.ForgeComment, post func() error, err error) {
	reviews, err := s.reviews(ctx, r.pull)
	if err != nil {
		return nil, nil, err
	}
	threads, err := s.threads(ctx, r.pull, reviews, me)
	if err != nil {
		return nil, nil, err
	}
	at := slices.IndexFunc(threads, func(t api.Thread) bool { return t.ID == r.thread })
	if at < 0 {
		return nil, nil, api.Errorf(api.CodeNotFound, "That thread is no longer on %s. Reply to the whole pull request instead.", named(r.pull))
	}
	drafting := slices.ContainsFunc(reviews, func(review *sdk.PullReview) bool {
		return review.State == sdk.ReviewStatePending && nameOf(review.Reviewer) == me
	})
	return threads[at].Comments, func() error { return s.postInThread(ctx, r, threads[at], drafting) }, nil
}

// postInThread falls back, on a server with no route for replies, to a review of the same line of the same commit, which it shows in that thread.
func (s *server) postInThread(ctx context.Context, r reply, thread api.Thread, drafting bool) error {
	owner, name := split(r.pull.Repo)
	first, _ := strconv.ParseInt(thread.ID, 10, 64) // gather wrote it
	_, _, err := s.api(ctx).CreatePullReviewCommentReply(owner, name, int64(r.pull.Number), first, sdk.CreatePullReviewCommentReplyOptions{Body: r.body})
	if _, noRoute := refusedWith(err, http.StatusNotFound, http.StatusMethodNotAllowed); !noRoute {
		return err
	}
	if drafting {
		return api.Errorf(api.CodeRefused, "You have begun a review of %s, and %s would publish it with this reply. Submit or delete it there first.", named(r.pull), s.url)
	}
	comment := sdk.CreatePullReviewComment{Path: thread.Path, Body: r.body, NewLineNum: int64(thread.Line)}
	if thread.Side == "old" {
		comment.OldLineNum, comment.NewLineNum = comment.NewLineNum, 0
	}
	_, _, err = s.api(ctx).CreatePullReview(owner, name, int64(r.pull.Number), sdk.CreatePullReviewOptions{
		State: sdk.ReviewStateComment, CommitID: thread.Commit, Comments: []sdk.CreatePullReviewComment{comment},
	})
	return err
}
