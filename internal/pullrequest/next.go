package pullrequest

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// situation is all that decides the next step.
type situation struct {
	api.Publication
	// cleared means that autopilot is ready, so any thread without an answer is by people without write access.
	cleared bool
	// refusal is why it cannot be pushed.
	refusal string
	// hasWork means that it has changes which no earlier pull request had.
	hasWork bool
	// readOnly means that the user may not write to the base repository.
	readOnly bool
	working  bool
	lagging  bool
	pushedAt time.Time
}

// next returns the one step that leads on, and why.
func (s situation) next() (api.NextStep, string) {
	pr := s.PullRequest
	if pr != nil && pr.State == api.PullRequestOpen {
		return s.nextWhileOpen(*pr)
	}
	switch {
	case pr != nil && !s.hasWork && pr.State == api.PullRequestMerged:
		return api.NextDone, fmt.Sprintf("#%d was merged into %s.", pr.Number, pr.Base)
	case pr != nil && !s.hasWork:
		return api.NextDone, fmt.Sprintf("#%d was closed without a merge.", pr.Number)
	case s.refusal != "":
		return api.NextNothing, s.refusal
	case s.working:
		return api.NextWait, "The agent is working."
	case !s.hasWork:
		return api.NextNothing, "The agent has no changes to push."
	case s.Unpulled > 0:
		return api.NextPull, s.whyPull()
	case s.Repository == nil && s.isPending():
		return api.NextPush, s.whyPush()
	case s.Repository == nil && s.Link != "":
		return api.NextDone, "The branch is pushed. Open its pull request at the link that git printed."
	case s.Repository == nil:
		return api.NextDone, "The branch is pushed. Spinney does not know this forge, so open its pull request there."
	case s.needsLogin():
		return api.NextSignIn, s.Error.Message
	case pr != nil:
		return api.NextOpen, fmt.Sprintf("The agent has done more since #%d was %s.", pr.Number, pr.State)
	case s.NeedsFork:
		return api.NextOpen, fmt.Sprintf("You may not push to %s, so the branch goes to your fork.", s.Repository.Name)
	}
	return api.NextOpen, fmt.Sprintf("The changes can be proposed for %s in %s.", cmp.Or(s.Base, "the default branch"), s.Repository.Name)
}

func (s situation) nextWhileOpen(pr api.PullRequest) (api.NextStep, string) {
	failed, running, requests := namesOf(pr.CI, api.CIFailed), namesOf(pr.CI, api.CIPending), ChangesRequested(pr)
	switch {
	case s.needsLogin():
		return api.NextSignIn, s.Error.Message
	case pr.HeadDeleted:
		return api.NextNothing, errHeadDeleted(pr.Head, pr.Number).Error()
	case s.working:
		return api.NextWait, "The agent is working."
	case s.refusal != "" && (s.isPending() || s.Unpulled > 0):
		return api.NextNothing, s.refusal
	case s.Unpulled > 0:
		return api.NextPull, s.whyPull()
	case s.isPending():
		return api.NextPush, s.whyPush()
	case s.lagging:
		return api.NextWait, "The forge has yet to show the last push."
	case pr.Mergeable == api.MergeConflict:
		return api.NextResolveConflict, fmt.Sprintf("The branch conflicts with %s.", pr.Base)
	case len(failed) > 0:
		return api.NextFixCI, listed(failed) + " failed."
	case unanswered(pr) > 0 && !s.cleared:
		return api.NextAddressComments, lexical.Count(unanswered(pr), "thread") + " to answer."
	case len(requests) > 0 && !requests[len(requests)-1].CreatedAt.Before(s.pushedAt.Truncate(time.Second)):
		return api.NextAddressComments, requests[len(requests)-1].Author + " asked for changes."
	case pr.Mergeable == api.MergeBehind:
		return api.NextUpdate, fmt.Sprintf("The branch must have the latest of %s before it can be merged.", pr.Base)
	case pr.Draft:
		return api.NextMarkReady, "It is still a draft."
	case len(running) > 0:
		return api.NextWait, "Waiting for " + listed(running) + "."
	case len(requests) > 0:
		return api.NextWait, fmt.Sprintf("Waiting for %s to review it again.", requests[0].Author)
	case pr.Mergeable == api.MergeBlocked && pr.Blocked != "":
		return api.NextWait, api.OneLine(pr.Blocked, 200)
	case pr.Mergeable == api.MergeBlocked:
		return api.NextWait, fmt.Sprintf("A rule of %s holds it, such as a review that is required.", pr.Base)
	case s.Error != nil:
		return api.NextWait, "The forge cannot be read now, so this is how it last stood."
	case pr.Mergeable != api.MergeClean:
		return api.NextWait, "The forge is working out whether it can be merged."
	case s.readOnly:
		return api.NextWait, fmt.Sprintf("Waiting for someone who may merge into %s.", pr.Repository.Name)
	case CIOf(pr.CI) == api.CIPassed:
		return api.NextMerge, fmt.Sprintf("CI has passed, and it merges cleanly into %s.", pr.Base)
	}
	return api.NextMerge, fmt.Sprintf("It merges cleanly into %s. No CI has reported on it.", pr.Base)
}

func (s situation) isPending() bool { return s.Uncommitted > 0 || s.Unpushed > 0 }

func (s situation) needsLogin() bool { return s.Error != nil && s.Error.Code == api.CodeForgeLogin }

func (s situation) whyPull() string {
	return fmt.Sprintf("The remote's branch has %s that the agent lacks.", lexical.Count(s.Unpulled, "commit"))
}

func (s situation) whyPush() string { return pendingWork(s.Unpushed, s.Uncommitted) + " to push." }

func pendingWork(commits, files int) string {
	var parts []string
	if commits > 0 {
		parts = append(parts, lexical.Count(commits, "commit"))
	}
	if files > 0 {
		parts = append(parts, lexical.Count(files, "uncommitted file"))
	}
	return strings.Join(parts, " and ")
}

// listed names the first few.
func listed(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return lexical.Joined(names)
}

func errHeadDeleted(branch string, number int) error {
	return api.Errorf(api.CodeBranchDeleted, "The branch %s of #%d was deleted, and Spinney does not put it back unasked. Restore it on the forge, or close #%[2]d there and open another.", branch, number)
}
