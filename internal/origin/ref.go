package origin

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/pullrequest"
)

var nouns = map[api.OriginKind]string{api.OriginPullRequest: "pull request", api.OriginBranch: "branch", api.OriginIssue: "issue"}

var (
	topicPath  = lexical.Lazy(`^(.*?/[^/]+/[^/]+)/(pulls?|issues)/(\d+)(?:[/.].*)?$`)
	branchPath = lexical.Lazy(`^(.*?/[^/]+/[^/]+)/(?:tree|src/branch)/(.+?)/?$`)
)

// ref is what the user named. page is its repository's, without the scheme, if they gave a link.
type ref struct {
	number       int
	branch, page string
}

func parseRef(kind api.OriginKind, text string) (r ref, err error) {
	noun, known := nouns[kind]
	if !known {
		return r, api.Errorf(api.CodeInvalid, "An agent starts from a pull_request, a branch or an issue, and not from %q.", kind)
	}
	if text = strings.TrimSpace(text); strings.Contains(text, "://") {
		return parseLink(kind, text)
	}
	if kind == api.OriginBranch {
		return ref{branch: strings.TrimPrefix(text, "refs/heads/")}, nil
	}
	if r.number = parseNumber(strings.TrimPrefix(text, "#")); r.number == 0 {
		return r, api.Errorf(api.CodeInvalid, "%q names no %s. Give its number or its link.", api.Clip(text, 200), noun)
	}
	return r, nil
}

func parseNumber(text string) int {
	number, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(number)
}

func parseLink(wanted api.OriginKind, text string) (r ref, err error) {
	var kind api.OriginKind
	if link, err := url.Parse(text); err == nil && (link.Scheme == "https" || link.Scheme == "http") {
		topic, branch := topicPath().FindStringSubmatch(link.Path), branchPath().FindStringSubmatch(link.Path)
		switch {
		case branch != nil && (topic == nil || len(branch[1]) < len(topic[1])):
			kind, r = api.OriginBranch, ref{branch: branch[2], page: link.Host + branch[1]}
		case topic != nil && parseNumber(topic[3]) > 0:
			if kind, r = api.OriginPullRequest, (ref{number: parseNumber(topic[3]), page: link.Host + topic[1]}); topic[2] == "issues" {
				kind = api.OriginIssue
			}
		}
	}
	switch kind {
	case wanted:
		return r, nil
	case "":
		return ref{}, api.Errorf(api.CodeInvalid, "That link leads to no %s. Copy the address of its own page.", nouns[wanted])
	default:
		return ref{}, api.Errorf(api.CodeInvalid, "That link leads to no %s: it is the %[2]s's. Start from the %[2]s instead.", nouns[wanted], nouns[kind])
	}
}

// among finds the repository that a link is about. Anything else is the first's.
func (r ref) among(sources []source) (source, error) {
	if r.page == "" {
		return sources[0], nil
	}
	var pages []string
	for _, one := range sources {
		page := pageOf(one.Base)
		if strings.EqualFold(page, r.page) || r.branch != "" && strings.EqualFold(pageOf(one.Push), r.page) {
			return one, nil
		}
		pages = append(pages, page)
	}
	return source{}, api.Errorf(api.CodeInvalid, "The link is about %s, and this workspace's pull requests go to %s. Start the agent in a clone of that repository.",
		api.OneLine(r.page, 200), strings.Join(pages, " and "))
}

func pageOf(remote pullrequest.Remote) string {
	page := strings.TrimSuffix(remote.Address, ".git")
	if repo := remote.Repository; repo != nil {
		page = repo.Forge + "/" + repo.Name
	}
	return strings.TrimPrefix(strings.TrimPrefix(page, "https://"), "http://")
}
