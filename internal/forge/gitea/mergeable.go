package gitea

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/lexical"
)

// checkTime is how long a server is given to try a merge. It says "not mergeable" both meanwhile and of a conflict.
const checkTime = 8 * time.Second

// sighting is since when a pull request has been unmergeable with these commits.
type sighting struct {
	head, base string
	since      time.Time
}

// staysUnmergeable notes what the server says, and reports whether it has had its time.
func (s *server) staysUnmergeable(pull forge.Pull, pr *sdk.PullRequest, draft bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if pr.Mergeable || draft {
		delete(s.unmergeable, pull)
		return false
	}
	seen := s.unmergeable[pull]
	if seen.head != pr.Head.Sha || seen.base != pr.Base.Sha {
		if len(s.unmergeable) >= maxRemembered {
			clear(s.unmergeable)
		}
		seen = sighting{head: pr.Head.Sha, base: pr.Base.Sha, since: time.Now()}
		s.unmergeable[pull] = seen
	}
	return time.Since(seen.since) >= checkTime
}

func (s *server) mergeability(ctx context.Context, pull forge.Pull, pr *sdk.PullRequest, reviews []*sdk.PullReview, checks []api.CICheck) (api.Mergeability, string, error) {
	_, draft := titleOf(pr)
	stays, behind := s.staysUnmergeable(pull, pr, draft), pr.MergeBase != pr.Base.Sha
	switch {
	case draft && behind:
		return api.MergeBlocked, "It is a draft, and the forge does not say whether a draft conflicts.", nil
	case stays && behind: // a branch that holds all of its base cannot conflict with it
		return api.MergeConflict, "", nil
	case !pr.Mergeable && !draft:
		return api.MergeUnknown, "", nil
	}
	rule, err := s.ruleOf(ctx, pull, pr)
	switch {
	case err != nil || rule == nil:
		return api.MergeClean, "", err
	case rule.BlockOnOutdatedBranch && behind:
		return api.MergeBehind, "", nil
	}
	if why := blockedBy(rule, reviews, checks); why != "" {
		return api.MergeBlocked, why, nil
	}
	return api.MergeClean, "", nil
}

// ruleOf returns what protects the base, or nil. Only an administrator is shown all of it.
func (s *server) ruleOf(ctx context.Context, pull forge.Pull, pr *sdk.PullRequest) (*sdk.BranchProtection, error) {
	owner, name := split(pull.Repo)
	branch, _, err := s.api(ctx).GetRepoBranch(owner, name, pr.Base.Ref)
	if notFound(err) || err == nil && (branch == nil || !branch.Protected) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if branch.EffectiveBranchProtectionName != "" {
		if whole, _, err := s.api(ctx).GetBranchProtection(owner, name, branch.EffectiveBranchProtectionName); err == nil {
			return whole, nil
		}
	}
	return &sdk.BranchProtection{RequiredApprovals: branch.RequiredApprovals, EnableStatusCheck: branch.EnableStatusCheck, StatusCheckContexts: branch.StatusCheckContexts}, nil
}

// blockedBy says what a rule still wants, or nothing.
func blockedBy(rule *sdk.BranchProtection, reviews []*sdk.PullReview, checks []api.CICheck) string {
	var wants []string
	standing := func(state sdk.ReviewStateType) (n int) {
		for _, r := range reviews {
			if r.State == state && r.Official && !r.Dismissed {
				n++
			}
		}
		return n
	}
	if lacking := int(rule.RequiredApprovals) - standing(sdk.ReviewStateApproved); lacking > 0 {
		wants = append(wants, fmt.Sprintf("It needs %s.", lexical.Count(lacking, "more approval")))
	}
	if rule.BlockOnRejectedReviews && standing(sdk.ReviewStateRequestChanges) > 0 {
		wants = append(wants, "A reviewer has asked for changes.")
	}
	if rule.BlockOnOfficialReviewRequests && standing(sdk.ReviewStateRequestReview) > 0 {
		wants = append(wants, "A review that was asked for has not been given.")
	}
	if unmet := unmetChecks(rule.StatusCheckContexts, checks); rule.EnableStatusCheck && len(unmet) > 0 {
		wants = append(wants, "These checks must pass: "+forge.Quote(strings.Join(unmet, ", "))+".")
	}
	return strings.Join(wants, " ")
}

// unmetChecks takes patterns, in which a star also matches a slash. With none, every check is required.
func unmetChecks(patterns []string, checks []api.CICheck) (unmet []string) {
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	flat := strings.NewReplacer("/", "\x00")
	for _, pattern := range patterns {
		matched := false
		for _, check := range checks {
			if ok, _ := doublestar.Match(flat.Replace(pattern), flat.Replace(check.Name)); !ok && pattern != check.Name {
				continue
			}
			if matched = true; check.State != api.CIPassed && check.State != api.CISkipped {
				unmet = append(unmet, check.Name)
			}
		}
		if !matched {
			unmet = append(unmet, pattern)
		}
	}
	slices.Sort(unmet)
	return slices.Compact(unmet)
}
