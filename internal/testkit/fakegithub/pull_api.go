package fakegithub

import (
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"
)

// maxBody is the most characters that GitHub takes in a body.
const maxBody = 65536

func (p *Pull) nodeID() string { return fmt.Sprint("PR_", p.id) }

func (p *Pull) apiURL() string { return fmt.Sprint(p.repo.apiURL(), "/pulls/", p.Number) }

func (r *Repo) branchJSON(branch, commit string) object {
	return object{"label": r.owner() + ":" + branch, "ref": branch, "sha": commit, "repo": r.json(), "user": r.s.userJSON(r.owner())}
}

// simpleJSON is a pull request in a list.
func (p *Pull) simpleJSON() object {
	pull := with(p.sharedJSON(), links(p.apiURL(), "commits diff patch review_comment review_comments statuses"), object{
		"node_id": p.nodeID(), "url": p.apiURL(), "issue_url": p.Issue.apiURL(), "draft": p.draft, "auto_merge": nil,
		"head": p.headRepo.branchJSON(p.head, p.headCommit), "base": p.repo.branchJSON(p.base, p.baseCommit),
		"merge_commit_sha": orNull(p.mergeCommit), "merged_at": nil,
		"_links": hrefs(p.apiURL(), "comments commits statuses html issue review_comments review_comment self"),
	})
	if p.mergeCommit != "" {
		pull["merged_at"] = stamp(p.closed)
	}
	return pull
}

func (p *Pull) json() object {
	pull := with(p.simpleJSON(), all(0, "additions deletions changed_files commits"), object{
		"comments": len(p.comments), "review_comments": len(p.lineComments()), "maintainer_can_modify": p.headRepo != p.repo && p.open(),
		"merged": p.mergeCommit != "", "merged_by": nil, "mergeable": nil, "mergeable_state": "unknown",
	})
	if p.mergeCommit != "" {
		pull["merged_by"] = p.repo.s.userJSON(p.mergedBy)
	}
	if p.open() && !p.repo.settings.Undecided {
		state, _ := p.mergeState()
		pull["mergeable"], pull["mergeable_state"] = state != "dirty", state
		// Until it is merged, this is GitHub's trial of the merge.
		pull["merge_commit_sha"] = orNull(p.tryMerge().tree)
	}
	return pull
}

func onPull(answer func(*call, *Pull) reply) func(*call) reply {
	return func(c *call) reply {
		if p := c.repo.pull(int(c.number("pull_number"))); p != nil {
			return answer(c, p)
		}
		return notFound()
	}
}

// listPulls ignores a head that names no owner, as GitHub does.
func listPulls(c *call) reply {
	owner, head, filtered := strings.Cut(c.query("head", ""), ":")
	var found []*Pull
	for _, issue := range c.listed() {
		p := issue.pull
		if p != nil && c.query("base", p.base) == p.base && (!filtered || p.head == head && strings.EqualFold(p.headRepo.owner(), owner)) {
			found = append(found, p)
		}
	}
	return ok(each(page(c, found), (*Pull).simpleJSON))
}

func getPull(_ *call, p *Pull) reply { return ok(p.json()) }

func invalidPull(problem object) reply {
	return invalid(with(problem, object{"resource": "PullRequest"}))
}

func tooLong() reply {
	return invalidPull(object{"code": "custom", "field": "body", "message": fmt.Sprintf("body is too long (maximum is %d characters)", maxBody)})
}

func createPull(c *call) reply {
	draft := c.body["draft"] == true
	if draft && c.repo.settings.NoDrafts {
		return invalidPull(object{"code": "custom", "message": "Draft pull requests are not supported in this repository."})
	}
	if utf8.RuneCountInString(c.text("body")) > maxBody {
		return tooLong()
	}
	p, problem := c.repo.openPull(c.user, c.text("head"), c.text("base"), c.text("title"), c.text("body"))
	if p == nil {
		return invalidPull(problem)
	}
	p.draft = draft
	return reply{http.StatusCreated, p.json()}
}

func updatePull(c *call, p *Pull) reply {
	if !p.editableBy(c.user) {
		return failure(http.StatusForbidden, "Must have write access to edit this pull request.")
	}
	if utf8.RuneCountInString(c.text("body")) > maxBody {
		return tooLong()
	}
	for field := range c.body {
		switch field {
		case "title":
			p.title = c.text(field)
		case "body":
			p.body = c.text(field)
		default:
			c.s.t.Errorf("fakegithub: it does not change a pull request's %s", field)
		}
	}
	p.touch()
	return ok(p.json())
}
