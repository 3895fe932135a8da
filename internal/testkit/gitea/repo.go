package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// Repo is a public repository of Owner's. It fails its test on any error.
type Repo struct {
	// Name is OWNER/NAME, and URL is for git.
	Name, URL string

	server *Server
	t      testing.TB
}

// NewRepo makes one with a checkout's branches, or with a README.md on main if that is nil. It adds no remote.
func (s *Server) NewRepo(t testing.TB, from *gitrepo.Repo) *Repo {
	t.Helper()
	name := fmt.Sprint("app", s.made.Add(1))
	s.Call(t, Owner, "POST /user/repos", Fields{"name": name, "default_branch": "main", "auto_init": from == nil, "readme": "Default"}, nil)
	r := &Repo{Name: Owner + "/" + name, URL: s.URL + "/" + Owner + "/" + name + ".git", server: s, t: t}
	r.Call(Owner, "PUT /collaborators/"+Reviewer, Fields{"permission": "write"}, nil)
	if from != nil {
		r.Git(Owner, from, "push", "--quiet", "--all", r.URL)
		Await(t, "the push to be taken in", func() bool {
			var repo struct{ Empty bool }
			r.Call(Owner, "GET ", nil, &repo)
			return !repo.Empty
		})
	}
	return r
}

// Call is Server.Call below this repository.
func (r *Repo) Call(user, route string, body, answer any) {
	r.t.Helper()
	r.server.Call(r.t, user, strings.Replace(route, " ", " /repos/"+r.Name, 1), body, answer)
}

// Git runs git in a checkout, signed in as a user.
func (r *Repo) Git(user string, in *gitrepo.Repo, args ...string) string {
	r.t.Helper()
	return in.Git(append([]string{"-c", "http." + r.server.URL + ".extraHeader=Authorization: token " + r.server.Token(user)}, args...)...)
}

// Tip is the commit of a branch.
func (r *Repo) Tip(branch string) string {
	r.t.Helper()
	var found struct{ Commit struct{ ID string } }
	r.Call(Owner, "GET /branches/"+branch, nil, &found)
	return found.Commit.ID
}

// File returns what a branch has at a path, or nothing.
func (r *Repo) File(branch, path string) string {
	r.t.Helper()
	content, _ := r.file(branch, path)
	return content
}

func (r *Repo) file(branch, path string) (content, id string) {
	var found struct {
		Content []byte
		SHA     string
	}
	if status, text := r.server.send(r.t, "GET /api/v1/repos/"+r.Name+"/contents/"+path+"?ref="+branch, r.server.as(Owner), nil); status == http.StatusOK {
		_ = json.Unmarshal(text, &found) // a folder has no content
	}
	return string(found.Content), found.SHA
}

// Branch makes one from main.
func (r *Repo) Branch(name string) {
	r.t.Helper()
	r.Call(Owner, "POST /branches", Fields{"new_branch_name": name}, nil)
}

// Commit writes one file on a branch, and returns the commit.
func (r *Repo) Commit(user, branch, path, content string) string {
	r.t.Helper()
	_, old := r.file(branch, path)
	method := map[bool]string{true: "POST", false: "PUT"}[old == ""]
	var made struct{ Commit struct{ SHA string } }
	r.Call(user, method+" /contents/"+path, Fields{"branch": branch, "message": "Change " + path, "content": []byte(content), "sha": old}, &made)
	return made.Commit.SHA
}

// Status reports a check of a commit, as an outside CI would.
func (r *Repo) Status(commit, name string, state api.CIState, summary string) {
	r.t.Helper()
	states := map[api.CIState]string{api.CIPending: "pending", api.CIPassed: "success", api.CIFailed: "failure", api.CISkipped: "skipped"}
	r.Call(Owner, "POST /statuses/"+commit, Fields{"context": name, "state": states[state], "description": summary}, nil)
}

// Protect adds a rule for a branch, in the API's own fields, such as required_approvals.
func (r *Repo) Protect(branch string, rule Fields) {
	r.t.Helper()
	rule["rule_name"] = branch
	r.Call(Owner, "POST /branch_protections", rule, nil)
}

// OpenIssue returns its number.
func (r *Repo) OpenIssue(user, title, body string) int {
	r.t.Helper()
	var made struct{ Number int }
	r.Call(user, "POST /issues", Fields{"title": title, "body": body}, &made)
	return made.Number
}

// Comment adds to the whole of an issue or a pull request.
func (r *Repo) Comment(number int, user, body string) {
	r.t.Helper()
	r.Call(user, fmt.Sprintf("POST /issues/%d/comments", number), Fields{"body": body}, nil)
}

// Review submits one with no comments on lines.
func (r *Repo) Review(number int, user string, verdict api.ReviewVerdict, body string) {
	r.t.Helper()
	events := map[api.ReviewVerdict]string{api.ReviewApproved: "APPROVED", api.ReviewChangesRequested: "REQUEST_CHANGES", api.ReviewCommented: "COMMENT"}
	r.Call(user, fmt.Sprintf("POST /pulls/%d/reviews", number), Fields{"event": events[verdict], "body": body}, nil)
}

// Thread comments on a line of the head commit, or on one of the base if it is negative.
func (r *Repo) Thread(number int, user, path string, line int, body string) {
	r.t.Helper()
	comment := Fields{"path": path, "body": body, "new_position": max(line, 0), "old_position": max(-line, 0)}
	r.Call(user, fmt.Sprintf("POST /pulls/%d/reviews", number), Fields{"event": "COMMENT", "commit_id": r.Pull(number).Head.SHA, "comments": []Fields{comment}}, nil)
}

// Resolve marks a comment on a line as resolved. It signs in to the web pages, since the API cannot.
func (r *Repo) Resolve(user, commentID string) {
	r.t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(r.t, err)
	browser := &http.Client{Jar: jar, Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	post := func(path string, form url.Values) {
		page, err := browser.Get(r.server.URL + "/user/login")
		require.NoError(r.t, err)
		require.NoError(r.t, page.Body.Close())
		for _, cookie := range jar.Cookies(page.Request.URL) {
			if cookie.Name == "_csrf" {
				form.Set("_csrf", cookie.Value)
			}
		}
		answer, err := browser.PostForm(r.server.URL+path, form)
		require.NoError(r.t, err)
		require.NoError(r.t, answer.Body.Close())
		require.Equal(r.t, http.StatusOK, answer.StatusCode, path)
	}
	post("/user/login", url.Values{"user_name": {user}, "password": {password}})
	post("/"+r.Name+"/issues/resolve_conversation", url.Values{"action": {"Resolve"}, "comment_id": {commentID}, "origin": {"timeline"}})
}

// Close closes an issue or a pull request.
func (r *Repo) Close(number int) {
	r.t.Helper()
	r.Call(Owner, fmt.Sprintf("PATCH /issues/%d", number), Fields{"state": "closed"}, nil)
}

// Pull is a pull request as Gitea itself shows it.
type Pull struct {
	Title, Body, State       string
	Draft, Merged, Mergeable bool
	Head, Base               struct{ Ref, SHA string }
}

// Pull reads one.
func (r *Repo) Pull(number int) (pull Pull) {
	r.t.Helper()
	r.Call(Owner, fmt.Sprintf("GET /pulls/%d", number), nil, &pull)
	return pull
}

// Said returns the text of a user's comments on a pull request: those on the whole, and then those on lines.
func (r *Repo) Said(number int, user string) (bodies []string) {
	r.t.Helper()
	type entry struct {
		ID   int
		Body string
		User struct{ Login string }
	}
	add := func(route string) {
		var comments []entry
		r.Call(Owner, route, nil, &comments)
		for _, c := range comments {
			if c.User.Login == user {
				bodies = append(bodies, c.Body)
			}
		}
	}
	add(fmt.Sprintf("GET /issues/%d/comments", number))
	for page := 1; ; page++ {
		var reviews []entry
		if r.Call(Owner, fmt.Sprintf("GET /pulls/%d/reviews?page=%d", number, page), nil, &reviews); len(reviews) == 0 {
			return bodies
		}
		for _, review := range reviews {
			add(fmt.Sprintf("GET /pulls/%d/reviews/%d/comments", number, review.ID))
		}
	}
}

// FinishJob takes the repository's next job of Actions that runs on "linux", as a runner would, and reports a log and a result without running it.
func (r *Repo) FinishJob(passed bool, log ...string) {
	r.t.Helper()
	var registration struct{ Token string }
	r.Call(Owner, "POST /actions/runners/registration-token", nil, &registration)
	header := http.Header{}
	call := func(method string, body, answer any) {
		r.server.demand(r.t, "POST /api/actions/runner.v1.RunnerService/"+method, header, body, answer)
	}
	var registered struct{ Runner struct{ UUID, Token string } }
	call("Register", Fields{"name": "runner", "token": registration.Token, "labels": []string{"linux"}}, &registered)
	header.Set("X-Runner-Uuid", registered.Runner.UUID)
	header.Set("X-Runner-Token", registered.Runner.Token)
	var fetched struct{ Task struct{ ID string } }
	Await(r.t, "a job", func() bool {
		call("FetchTask", Fields{}, &fetched)
		return fetched.Task.ID != ""
	})
	now := time.Now().UTC()
	var rows []Fields
	for _, line := range log {
		rows = append(rows, Fields{"time": now, "content": line})
	}
	call("UpdateLog", Fields{"taskId": fetched.Task.ID, "rows": rows, "noMore": true}, nil)
	result := map[bool]string{true: "RESULT_SUCCESS", false: "RESULT_FAILURE"}[passed]
	call("UpdateTask", Fields{"state": Fields{"id": fetched.Task.ID, "result": result, "startedAt": now, "stoppedAt": now}}, nil)
}
