package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Issue is one, or the part of a pull request that is like one.
type Issue struct {
	Number int
	URL    string

	repo                     *Repo
	pull                     *Pull
	id                       int64
	author, title, body      string
	created, updated, closed time.Time
	touched                  int64 // orders changes within a second
	comments                 []comment
}

// Comment is one on an issue, on a pull request or in a thread.
type Comment struct{ Author, Body string }

type comment struct {
	Comment
	id int64
	at time.Time
}

// OpenIssue adds one as a user.
func (r *Repo) OpenIssue(user, title, body string) *Issue {
	defer r.s.change()()
	return r.openIssue("issues", user, title, body)
}

func (r *Repo) openIssue(kind, user, title, body string) *Issue {
	i := &Issue{Number: len(r.issues) + 1, repo: r, id: r.s.nextID(), author: user, title: title, body: body, created: time.Now()}
	i.URL = fmt.Sprintf("%s/%s/%d", r.webURL(), kind, i.Number)
	i.touch()
	r.issues = append(r.issues, i)
	return i
}

// Comment adds one on the whole.
func (i *Issue) Comment(user, body string) {
	defer i.repo.s.change()()
	i.comments = append(i.comments, i.newComment(user, body))
}

// Close closes it. A pull request is not merged.
func (i *Issue) Close() {
	defer i.repo.s.change()()
	i.close()
}

func (i *Issue) close() {
	i.closed = time.Now()
	i.touch()
}

func (i *Issue) newComment(user, body string) comment {
	i.touch()
	return comment{Comment{user, body}, i.repo.s.nextID(), time.Now()}
}

// touch always moves the time on, as if a test were as slow as people are.
func (i *Issue) touch() {
	i.updated, i.touched = time.Unix(max(time.Now().Unix(), i.updated.Unix()+1), 0), i.repo.s.nextID()
}

func (i *Issue) open() bool { return i.closed.IsZero() }

func (i *Issue) state() string {
	if i.open() {
		return "open"
	}
	return "closed"
}

func (i *Issue) apiURL() string { return fmt.Sprint(i.repo.apiURL(), "/issues/", i.Number) }

// sharedJSON has the fields of both an issue and a pull request.
func (i *Issue) sharedJSON() object {
	return with(all(nil, "assignee milestone"), object{
		"id": i.id, "number": i.Number, "html_url": i.URL, "comments_url": i.apiURL() + "/comments", "state": i.state(), "locked": false,
		"title": i.title, "body": orNull(i.body), "labels": []object{}, "user": i.repo.s.userJSON(i.author),
		"author_association": i.repo.association(i.author),
		"created_at":         stamp(i.created), "updated_at": stamp(i.updated), "closed_at": stamp(i.closed),
	})
}

func (i *Issue) json() object {
	issue := with(i.sharedJSON(), links(i.apiURL(), "events labels repository"),
		object{"node_id": fmt.Sprint("I_", i.id), "url": i.apiURL(), "comments": len(i.comments)})
	if i.pull != nil {
		issue["draft"], issue["pull_request"] = i.pull.draft, with(links(i.URL, "diff patch"), object{"url": i.pull.apiURL(), "html_url": i.URL})
	}
	return issue
}

func (i *Issue) commentJSON(c comment) object {
	return object{
		"id": c.id, "node_id": fmt.Sprint("IC_", c.id), "body": c.Body, "user": i.repo.s.userJSON(c.Author),
		"author_association": i.repo.association(c.Author), "created_at": stamp(c.at), "updated_at": stamp(c.at),
		"url": fmt.Sprint(i.repo.apiURL(), "/issues/comments/", c.id), "html_url": fmt.Sprint(i.URL, "#issuecomment-", c.id), "issue_url": i.apiURL(),
	}
}

func onIssue(answer func(*call, *Issue) reply) func(*call) reply {
	return func(c *call) reply {
		if number := int(c.number("issue_number")); number >= 1 && number <= len(c.repo.issues) {
			return answer(c, c.repo.issues[number-1])
		}
		return notFound()
	}
}

// listed returns the issues and pull requests in the state and the order that a request asks for.
func (c *call) listed() []*Issue {
	state := c.query("state", "open")
	found := slices.DeleteFunc(slices.Clone(c.repo.issues), func(i *Issue) bool { return state != "all" && state != i.state() })
	if c.query("sort", "created") == "updated" {
		slices.SortFunc(found, func(a, b *Issue) int { return cmp.Compare(a.touched, b.touched) })
	}
	if c.query("direction", "desc") == "desc" {
		slices.Reverse(found)
	}
	return found
}

func listIssues(c *call) reply { return ok(each(page(c, c.listed()), (*Issue).json)) }

func getIssue(_ *call, i *Issue) reply { return ok(i.json()) }

func listComments(c *call, i *Issue) reply { return ok(each(page(c, i.comments), i.commentJSON)) }

func createComment(c *call, i *Issue) reply {
	if strings.TrimSpace(c.text("body")) == "" {
		return invalid(object{"resource": "IssueComment", "code": "unprocessable", "field": "data", "message": "Body cannot be blank"})
	}
	added := i.newComment(c.user, c.text("body"))
	i.comments = append(i.comments, added)
	return reply{http.StatusCreated, i.commentJSON(added)}
}
