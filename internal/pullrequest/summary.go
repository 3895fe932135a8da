package pullrequest

import (
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// LinkOf sums up a pull request, as its agent keeps it.
func LinkOf(root string, pr api.PullRequest) api.PullRequestLink {
	return api.PullRequestLink{
		Root: root, Repository: pr.Repository, Number: pr.Number, URL: pr.URL, Base: pr.Base, Head: pr.Head, HeadRepository: pr.HeadRepository,
		State: pr.State, Draft: pr.Draft, CI: CIOf(pr.CI), Mergeable: pr.Mergeable, OpenThreads: len(OpenThreads(pr)),
	}
}

// CIOf says how some checks stand together. It is empty if none has run.
func CIOf(checks []api.CICheck) api.CIState {
	for _, state := range []api.CIState{api.CIFailed, api.CIPending, api.CIPassed} {
		if len(namesOf(checks, state)) > 0 {
			return state
		}
	}
	return ""
}

func namesOf(checks []api.CICheck, state api.CIState) (names []string) {
	for _, check := range checks {
		if check.State == state {
			names = append(names, api.OneLine(check.Name, 60))
		}
	}
	return names
}

// OpenThreads returns those that are not resolved.
func OpenThreads(pr api.PullRequest) []api.Thread {
	return slices.DeleteFunc(slices.Clone(pr.Threads), func(thread api.Thread) bool { return thread.Resolved })
}

// unanswered counts the open threads in which the pull request's author has not had the last word. A note of their own that nobody has answered counts.
func unanswered(pr api.PullRequest) (n int) {
	for _, thread := range OpenThreads(pr) {
		if last := len(thread.Comments) - 1; last <= 0 || thread.Comments[last].Author != pr.Author {
			n++
		}
	}
	return n
}

// ChangesRequested returns the reviews that ask for changes, unless their author has since approved or been dismissed.
func ChangesRequested(pr api.PullRequest) (standing []api.ForgeReview) {
	for _, review := range pr.Reviews {
		if review.Verdict == api.ReviewCommented {
			continue
		}
		standing = slices.DeleteFunc(standing, func(earlier api.ForgeReview) bool { return earlier.Author == review.Author })
		if review.Verdict == api.ReviewChangesRequested {
			standing = append(standing, review)
		}
	}
	return standing
}

// sameRepository ignores case, as forges do.
func sameRepository(a, b api.Repository) bool {
	return strings.EqualFold(a.Forge, b.Forge) && strings.EqualFold(a.Name, b.Name)
}
