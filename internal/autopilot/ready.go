package autopilot

import (
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/pullrequest"
)

const (
	// firstCheckPolls is how long CI gets to begin, where it is not known what will run.
	firstCheckPolls = 4
	// checkPatience is how long a check that ran on the last commit is awaited on this one.
	checkPatience = 15 * time.Minute
	namedChecks   = 3
	maxNameRunes  = 80
)

// decideRest is for pull requests that leave autopilot nothing to do.
func decideRest(s situation, open []root) decision {
	var waits []decision
	for _, r := range open {
		if d, held := awaited(s, r); held {
			waits = append(waits, d)
		}
	}
	if len(waits) > 0 {
		first := waits[0]
		for _, other := range waits {
			if other.again > 0 && (first.again == 0 || other.again < first.again) {
				first.again = other.again
			}
		}
		return first
	}
	var names []string
	for _, r := range open {
		names = append(names, r.name())
	}
	if slices.ContainsFunc(open, func(r root) bool { return r.pr.Draft }) {
		return decision{action: doReady, detail: "Nothing is left to fix in " + lexical.Joined(names) + ". Mark the draft ready, and merge."}
	}
	return decision{action: doReady, detail: lexical.Joined(names) + " can be merged."}
}

// awaited says what keeps one pull request from being ready, if anything does.
func awaited(s situation, r root) (d decision, held bool) {
	pending := checksIn(r.pr, api.CIPending)
	unreported, left := s.unreported(r)
	objections := slices.DeleteFunc(pullrequest.ChangesRequested(r.pr), func(review api.ForgeReview) bool { return !r.writers[review.Author] })
	switch {
	case r.lags():
		d = wait("Waiting for the forge to catch up with %s.", r.name())
	case r.pr.Mergeable == api.MergeConflict, r.pr.Mergeable == api.MergeBehind:
		d = s.bring(r, pullrequest.FromBase, "")
	case len(pending) > 0:
		d = wait("Waiting for %s on %s.", nameChecks(pending), r.name())
	case left > 0:
		d = wait("Waiting for %s to report on %s.", unreported, r.name())
		d.again = left
	case len(objections) > 0:
		d = wait("Waiting for %s to review %s again.", api.OneLine(objections[0].Author, maxNameRunes), r.name())
	case r.pr.Draft: // which some forges count as blocked, or do not judge
		return d, false
	case r.pr.Mergeable == api.MergeBlocked:
		d = wait("%s", strings.TrimSpace("Waiting for the rules of "+r.pr.Base+" to be met by "+r.name()+". "+api.OneLine(r.pr.Blocked, 2*maxNameRunes)))
	case r.pr.Mergeable == api.MergeUnknown && s.agent.Autopilot.State != api.AutopilotReady: // it is unknown for a moment each time that the base moves
		d = wait("Waiting for the forge to say whether %s can be merged.", r.name())
	default:
		return d, false
	}
	return d, true
}

// unreported names the CI that may yet begin on a pull request's commit, and says for how much longer.
func (s situation) unreported(r root) (names string, left time.Duration) {
	p := s.progressOf(r)
	age := s.now.Sub(p.HeadAt)
	if len(p.Expected) == 0 {
		return "CI", firstCheckPolls*s.poll - age
	}
	missing := slices.DeleteFunc(slices.Clone(p.Expected), func(name string) bool { return slices.Contains(p.Checks, name) })
	if len(missing) == 0 {
		return "", 0
	}
	return nameChecks(missing), checkPatience - age
}

func checksIn(pr api.PullRequest, state api.CIState) (names []string) {
	for _, check := range pr.CI {
		if check.State == state {
			names = append(names, check.Name)
		}
	}
	return names
}

func nameChecks(names []string) string {
	if len(names) > namedChecks {
		return "CI"
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = `"` + api.OneLine(name, maxNameRunes) + `"`
	}
	return lexical.Joined(quoted)
}
