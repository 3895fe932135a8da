package autopilot

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// news is what an agent has yet to be told of one pull request. All its comments are by people with write access.
type news struct {
	root    root
	checks  []failure
	remarks []remark
}

type failure struct {
	api.CICheck
	log string
}

// remark is a thread, a review or a comment on the whole. Each gets one reply.
type remark struct {
	// thread is nil unless it is one. Only comments may be quoted, and not its own.
	thread   *api.Thread
	verdict  api.ReviewVerdict
	comments []comment
	// withheld counts the thread's comments by others. placeWithheld is set if its path could be their text.
	withheld      int
	placeWithheld bool
}

type comment struct {
	api.ForgeComment
	isNew bool
}

func (n news) isEmpty() bool { return len(n.checks)+len(n.remarks) == 0 }

// calls reports whether a comment would call for an answer, if its author has write access.
func (p progress) calls(c api.ForgeComment) bool {
	return !isBlank(c.Body) && !isSpinneys(c.Body) && !p.has(commentEvent(c))
}

// standingReviews are those whose text still asks for something. An approval puts an end to its author's earlier ones.
func standingReviews(pr api.PullRequest) (standing []api.ForgeReview) {
	for _, review := range pr.Reviews {
		switch review.Verdict {
		case api.ReviewApproved:
			standing = slices.DeleteFunc(standing, func(earlier api.ForgeReview) bool { return earlier.Author == review.Author })
		case api.ReviewChangesRequested, api.ReviewCommented:
			standing = append(standing, review)
		case api.ReviewDismissed:
		}
	}
	return standing
}

// newsOf picks the events that are not handled.
func newsOf(r root, p progress) news {
	n := news{root: r}
	for _, check := range r.pr.CI {
		if check.State == api.CIFailed && !r.lags() && !p.has(checkEvent(r.pr, check)) {
			n.checks = append(n.checks, failure{CICheck: check})
		}
	}
	alone := func(c api.ForgeComment, verdict api.ReviewVerdict) {
		if p.calls(c) && r.writers[c.Author] {
			n.remarks = append(n.remarks, remark{verdict: verdict, comments: []comment{{c, true}}})
		}
	}
	for _, review := range standingReviews(r.pr) {
		alone(review.ForgeComment, review.Verdict)
	}
	for _, thread := range r.pr.Threads {
		about := remark{thread: &thread}
		for i, c := range thread.Comments {
			if r.writers[c.Author] {
				about.comments = append(about.comments, comment{c, p.calls(c)})
			} else {
				about.withheld, about.placeWithheld = about.withheld+1, about.placeWithheld || i == 0
			}
		}
		if !thread.Resolved && slices.ContainsFunc(about.comments, func(c comment) bool { return c.isNew }) {
			n.remarks = append(n.remarks, about)
		}
	}
	for _, c := range r.pr.Comments {
		alone(c, "")
	}
	return n
}

// authorsOf lists those whose access must be known before anything is decided on a pull request.
func authorsOf(pr api.PullRequest, p progress) (authors []string) {
	for _, review := range standingReviews(pr) {
		if p.calls(review.ForgeComment) || review.Verdict == api.ReviewChangesRequested {
			authors = append(authors, review.Author)
		}
	}
	for _, thread := range pr.Threads {
		if !thread.Resolved && slices.ContainsFunc(thread.Comments, p.calls) {
			for _, c := range thread.Comments {
				authors = append(authors, c.Author)
			}
		}
	}
	for _, c := range pr.Comments {
		if p.calls(c) {
			authors = append(authors, c.Author)
		}
	}
	slices.Sort(authors)
	return slices.DeleteFunc(slices.Compact(authors), isBlank)
}

func (r remark) events() (events []string) {
	for _, c := range r.comments {
		if c.isNew {
			events = append(events, commentEvent(c.ForgeComment))
		}
	}
	return events
}
