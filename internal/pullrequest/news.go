package pullrequest

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

type noNews struct{}

// withoutNews is for the reading that follows the user's own click.
func withoutNews(ctx context.Context) context.Context { return context.WithValue(ctx, noNews{}, true) }

// news is the one thing that is most worth telling of a change.
type news struct {
	kind             api.NotificationKind
	headline, detail string
}

func newsOf(before, after api.PullRequest) (news, bool) {
	if after.State != api.PullRequestOpen {
		return news{api.NotifyDone, fmt.Sprintf("#%d was %s", after.Number, after.State), after.Title}, before.State != after.State
	}
	failed := slices.DeleteFunc(slices.Clone(after.CI), func(check api.CICheck) bool {
		return check.State != api.CIFailed || slices.ContainsFunc(before.CI, func(old api.CICheck) bool { return old.ID == check.ID && old.State == api.CIFailed })
	})
	if len(failed) > 0 {
		return news{api.NotifyFailed, fmt.Sprintf("CI failed on #%d", after.Number), listed(namesOf(failed, api.CIFailed))}, true
	}
	known := map[string]bool{}
	for _, remark := range remarksOn(before) {
		known[remark.ID] = true
	}
	for _, remark := range remarksOn(after) {
		if !known[remark.ID] && remark.Author != after.Author {
			verb := map[api.ReviewVerdict]string{api.ReviewApproved: "approved", api.ReviewChangesRequested: "asked for changes to", api.ReviewCommented: "commented on"}[remark.Verdict]
			return news{api.NotifyNeedsYou, fmt.Sprintf("%s %s #%d", remark.Author, verb, after.Number), remark.Body}, true
		}
	}
	return news{api.NotifyNeedsYou, fmt.Sprintf("#%d conflicts with %s", after.Number, after.Base), after.Title},
		after.Mergeable == api.MergeConflict && before.Mergeable != api.MergeConflict
}

// replace takes a new reading.
func (r *record) replace(pr api.PullRequest) {
	if pr.Mergeable != api.MergeUnknown {
		r.Conflicted = ""
	} else if r.PullRequest.Mergeable == api.MergeConflict {
		r.Conflicted = r.PullRequest.HeadCommit
	}
	r.PullRequest, r.ReadAt = &pr, time.Now().UTC()
}

// known is the reading that news is measured from. A forge judges afresh each time that the base moves, which makes no conflict new.
func (r record) known() api.PullRequest {
	pr := *r.PullRequest
	if pr.Mergeable == api.MergeUnknown && r.Conflicted == pr.HeadCommit {
		pr.Mergeable = api.MergeConflict
	}
	return pr
}

// remarksOn lists reviews, and then comments on lines. Those on the whole are left out, since most come from bots.
func remarksOn(pr api.PullRequest) []api.ForgeReview {
	remarks := slices.DeleteFunc(slices.Clone(pr.Reviews), func(review api.ForgeReview) bool {
		return review.Verdict == api.ReviewDismissed || review.Verdict == api.ReviewCommented && review.Body == ""
	})
	for _, thread := range pr.Threads {
		for _, comment := range thread.Comments {
			remarks = append(remarks, api.ForgeReview{ForgeComment: comment, Verdict: api.ReviewCommented})
		}
	}
	return remarks
}

// tellNews notifies the user, and brings the agent back to their inbox if it needs them. What autopilot will deal with is no news.
func (s *Service) tellNews(ctx context.Context, agentID string, before, after api.PullRequest) {
	about, isNews := newsOf(before, after)
	if !isNews || ctx.Value(noNews{}) != nil {
		return
	}
	ctx = context.WithoutCancel(ctx)
	state, err := s.opts.Agents.Get(ctx, agentID)
	if a := state.Agent; err == nil && about.kind != api.NotifyDone {
		if a.Autopilot.On() || a.Archived {
			return
		} else if !a.InTurn() {
			_, err = s.opts.Agents.Update(ctx, agentID, api.UpdateAgent{Settled: new(false), Unread: new(true)})
		}
	}
	if err != nil {
		slog.Warn("cannot tell of a pull request", "agent", agentID, "error", err)
		return
	}
	s.opts.Notifier.Tell(state.Agent, about.kind, about.headline, about.detail)
}
