package fakegithub

import "fmt"

// Verdict is the state of a review.
type Verdict string

// The verdicts.
const (
	Approve        Verdict = "APPROVED"
	RequestChanges Verdict = "CHANGES_REQUESTED"
	Remark         Verdict = "COMMENTED"
	Dismissed      Verdict = "DISMISSED"
	Unsubmitted    Verdict = "PENDING" // only its author sees it
)

type review struct {
	comment
	verdict Verdict
	commit  string
}

// Review adds one as a user.
func (p *Pull) Review(user string, verdict Verdict, body string) {
	defer p.repo.s.change()()
	p.review(user, verdict, body)
}

func (p *Pull) review(user string, verdict Verdict, body string) int64 {
	added := review{p.newComment(user, body), verdict, p.headCommit}
	p.reviews = append(p.reviews, added)
	return added.id
}

// reviewDecision is empty unless the base needs approvals. Only the last word of each who may write counts.
func (p *Pull) reviewDecision() string {
	needed := p.repo.protected[p.base].Approvals
	if needed == 0 {
		return ""
	}
	last := map[string]Verdict{}
	for _, r := range p.reviews {
		if (r.verdict == Approve || r.verdict == RequestChanges) && p.repo.writableBy(r.Author) && r.Author != p.author {
			last[r.Author] = r.verdict
		}
	}
	for _, verdict := range last {
		if verdict == RequestChanges {
			return "CHANGES_REQUESTED"
		}
	}
	if len(last) < needed {
		return "REVIEW_REQUIRED"
	}
	return "APPROVED"
}

func listReviews(c *call, p *Pull) reply {
	var visible []review
	for _, r := range p.reviews {
		if r.verdict != Unsubmitted || r.Author == c.user {
			visible = append(visible, r)
		}
	}
	return ok(each(page(c, visible), func(r review) object {
		written := object{
			"id": r.id, "node_id": fmt.Sprint("PRR_", r.id), "user": c.s.userJSON(r.Author), "body": r.Body, "state": r.verdict,
			"commit_id": r.commit, "author_association": p.repo.association(r.Author), "pull_request_url": p.apiURL(),
			"html_url": fmt.Sprint(p.URL, "#pullrequestreview-", r.id), "_links": hrefs(p.URL, "html pull_request"),
		}
		if r.verdict != Unsubmitted {
			written["submitted_at"] = stamp(r.at)
		}
		return written
	}))
}
