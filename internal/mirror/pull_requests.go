package mirror

import (
	"net/url"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

var (
	pullStates      = []api.PullRequestState{api.PullRequestOpen, api.PullRequestMerged, api.PullRequestClosed}
	ciStates        = []api.CIState{"", api.CIPending, api.CIPassed, api.CIFailed}
	mergeabilities  = []api.Mergeability{api.MergeUnknown, api.MergeClean, api.MergeConflict, api.MergeBehind, api.MergeBlocked}
	repositoryShape = lexical.Lazy(`^[\w.-]{1,200}/[\w.-]{1,200}$`)
)

// checkPublishing is checkAgent for what an agent has on a forge.
func checkPublishing(a api.Agent) error {
	var linked []string
	for _, l := range a.PullRequests {
		if !isPullRequest(l) || !slices.Contains(rootsOf(a), l.Root) || slices.Contains(linked, l.Root) {
			return invalid("a malformed pull request")
		}
		linked = append(linked, l.Root)
	}
	if u := a.Upstream; a.Issue != "" && !isWebLink(a.Issue) || u != nil && (!isRemoteBranch(u.Branch) || !slices.Contains(rootsOf(a), u.Root)) {
		return invalid("a malformed issue or upstream")
	}
	return nil
}

func isPullRequest(l api.PullRequestLink) bool {
	return l.Number > 0 && l.Number < 1<<31 && l.OpenThreads >= 0 && isWebLink(l.Repository.Forge) && isWebLink(l.URL) &&
		isRepository(l.Repository.Name) && (l.HeadRepository == "" || isRepository(l.HeadRepository)) &&
		isRemoteBranch(l.Base) && (l.Head == "" || isRemoteBranch(l.Head)) &&
		slices.Contains(pullStates, l.State) && slices.Contains(ciStates, l.CI) && slices.Contains(mergeabilities, l.Mergeable)
}

// isRemoteBranch allows a dash at the start, since git is given only the full name of such a branch.
func isRemoteBranch(name string) bool { return isBranch(git.BranchPrefix + name) }

func isRepository(name string) bool {
	return repositoryShape().MatchString(name) && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.Trim(part, ".") == "" })
}

func isWebLink(text string) bool {
	address, err := url.Parse(text)
	return err == nil && len(text) <= maxPathBytes && (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" && address.User == nil
}

// linkedIn returns the number of each checkout's pull request, or 0.
func linkedIn(a api.Agent) (numbers []int) {
	for _, l := range a.PullRequests {
		if numbers == nil {
			numbers = make([]int, len(a.Checkouts))
		}
		numbers[slices.Index(rootsOf(a), l.Root)] = l.Number
	}
	return numbers
}

// mergeLinks keeps this daemon's links, since it reads the forge for itself. It takes one that the site has made since it was last heard.
func mergeLinks(mine, theirs api.Agent, said []int) []api.PullRequestLink {
	links := slices.Clone(mine.PullRequests)
	for _, l := range theirs.PullRequests {
		i := slices.Index(rootsOf(theirs), l.Root)
		l.Root = mine.Checkouts[i].Root
		switch at := slices.IndexFunc(links, func(own api.PullRequestLink) bool { return own.Root == l.Root }); {
		case at < 0:
			links = append(links, l)
		case links[at].Number != l.Number && (i >= len(said) || said[i] != l.Number):
			links[at] = l
		}
	}
	return links
}
