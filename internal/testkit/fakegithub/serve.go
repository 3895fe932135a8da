package fakegithub

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// operation is one of the description's, with the path as that has it.
type operation struct {
	id, method, path string
	answer           func(*call) reply
}

const inRepo = "/repos/{owner}/{repo}"

var operations = []operation{
	{"meta/get", "GET", "/meta", getMeta},
	{"users/get-authenticated", "GET", "/user", getUser},
	{"repos/get", "GET", inRepo, getRepo},
	{"repos/create-fork", "POST", inRepo + "/forks", createFork},
	{"repos/get-collaborator-permission-level", "GET", inRepo + "/collaborators/{username}/permission", getPermission},
	{"git/get-ref", "GET", inRepo + "/git/ref/{ref}", getRef},
	{"issues/list-for-repo", "GET", inRepo + "/issues", listIssues},
	{"issues/get", "GET", inRepo + "/issues/{issue_number}", onIssue(getIssue)},
	{"issues/list-comments", "GET", inRepo + "/issues/{issue_number}/comments", onIssue(listComments)},
	{"issues/create-comment", "POST", inRepo + "/issues/{issue_number}/comments", onIssue(createComment)},
	{"pulls/list", "GET", inRepo + "/pulls", listPulls},
	{"pulls/create", "POST", inRepo + "/pulls", createPull},
	{"pulls/get", "GET", inRepo + "/pulls/{pull_number}", onPull(getPull)},
	{"pulls/update", "PATCH", inRepo + "/pulls/{pull_number}", onPull(updatePull)},
	{"pulls/merge", "PUT", inRepo + "/pulls/{pull_number}/merge", onPull(mergePull)},
	{"pulls/list-reviews", "GET", inRepo + "/pulls/{pull_number}/reviews", onPull(listReviews)},
	{"pulls/list-review-comments", "GET", inRepo + "/pulls/{pull_number}/comments", onPull(listLineComments)},
	{"pulls/create-reply-for-review-comment", "POST", inRepo + "/pulls/{pull_number}/comments/{comment_id}/replies", onPull(createReply)},
	{"checks/list-for-ref", "GET", inRepo + "/commits/{ref}/check-runs", listRuns},
	{"checks/get", "GET", inRepo + "/check-runs/{check_run_id}", onRun("check_run_id", getRun)},
	{"checks/list-annotations", "GET", inRepo + "/check-runs/{check_run_id}/annotations", onRun("check_run_id", listAnnotations)},
	{"repos/get-combined-status-for-ref", "GET", inRepo + "/commits/{ref}/status", getStatuses},
	{"actions/list-workflow-runs-for-repo", "GET", inRepo + "/actions/runs", listWorkflowRuns},
	{"actions/list-jobs-for-workflow-run", "GET", inRepo + "/actions/runs/{run_id}/jobs", listJobs},
	{"actions/download-job-logs-for-workflow-run", "GET", inRepo + "/actions/jobs/{job_id}/logs", onRun("job_id", getLog)},
}

var graphQL = operation{id: "graphql", answer: answerGraph}

func (op operation) pattern() string {
	return op.method + " /api/v3" + strings.Replace(op.path, "/git/ref/{ref}", "/git/ref/{ref...}", 1)
}

// call is a request that is being answered, with the server locked.
type call struct {
	*token
	s      *Server
	op     operation
	r      *http.Request
	at     time.Time
	body   object
	repo   *Repo
	header http.Header // the reply's
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply { return reply{http.StatusOK, body} }

func failure(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": "https://docs.example.com/rest"}}
}

func notFound() reply { return failure(http.StatusNotFound, "Not Found") }

// invalid is the refusal of a request that is well formed.
func invalid(problem object) reply {
	refusal := failure(http.StatusUnprocessableEntity, "Validation Failed")
	refusal.body.(object)["errors"] = []object{problem}
	return refusal
}

func (c *call) text(field string) string {
	value, _ := c.body[field].(string)
	return value
}

func (c *call) query(name, otherwise string) string {
	return cmp.Or(c.r.URL.Query().Get(name), otherwise)
}

func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.r.PathValue(name), 10, 64)
	return n
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request, op operation) {
	sent, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	status, body := s.exchange(&call{s: s, op: op, r: r, at: time.Now(), header: w.Header()}, sent)
	if status == 0 {
		hangUp(w)
		return
	}
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// exchange answers a request, and holds both to the description. A status of 0 is a reply that is lost.
func (s *Server) exchange(c *call, sent []byte) (status int, body []byte) {
	defer s.change()()
	var known bool
	c.token, known = s.signIn(c.r)
	defer func() { s.requests = append(s.requests, Request{c.r.Method, c.r.URL.Path, c.op.id, c.user, status}) }()
	if err := s.described.checkRequest(c.op, c.r, sent); err != nil {
		s.t.Errorf("fakegithub: %s %s departs from GitHub's description: %v", c.r.Method, c.r.URL, err)
		return http.StatusBadRequest, nil
	}
	_ = json.Unmarshal(sent, &c.body) // it is empty, or has been checked

	c.setHeaders()
	fault := s.nextFault(c.op.id)
	answer, refused := fault.refusal(c)
	switch {
	case refused:
	case !known:
		answer = failure(http.StatusUnauthorized, "Bad credentials")
	default:
		answer = c.admit()
	}
	if answer.body != nil {
		body, _ = json.Marshal(answer.body) // it holds only plain values
	}
	if err := s.described.checkReply(c.op, c.r, answer.status, c.header, body); err != nil {
		s.t.Errorf("fakegithub: its reply to %s %s departs from GitHub's description: %v", c.r.Method, c.r.URL, err)
	}

	if fault.Kind == LostReply {
		return 0, nil
	}
	if c.r.Method == http.MethodGet && answer.status == http.StatusOK {
		c.header.Set("Etag", fmt.Sprintf(`W/"%x"`, sha256.Sum256(body)))
		if c.r.Header.Get("If-None-Match") == c.header.Get("Etag") {
			return http.StatusNotModified, nil // which costs nothing of the limit
		}
	}
	c.used++
	return answer.status, body
}

func (c *call) setHeaders() {
	const limit = 5000
	for name, value := range (object{
		"Content-Type": "application/json; charset=utf-8", "Date": c.at.UTC().Format(http.TimeFormat),
		"X-Github-Request-Id": len(c.s.requests), "X-Github-Enterprise-Version": "3.19.0",
		"X-Ratelimit-Limit": limit, "X-Ratelimit-Used": c.used, "X-Ratelimit-Remaining": max(limit-c.used, 1),
		"X-Ratelimit-Reset": c.at.Add(time.Hour).Unix(), "X-Ratelimit-Resource": "core",
	}) {
		c.header.Set(name, fmt.Sprint(value))
	}
	if c.op.id == graphQL.id {
		c.header.Set("X-Ratelimit-Resource", "graphql")
	}
	if c.user != "" {
		c.header.Set("X-Oauth-Scopes", strings.Join(c.scopes, ", "))
	}
}

// admit answers a request if its token may make it.
func (c *call) admit() reply {
	changes := c.r.Method != http.MethodGet
	if changes && c.user == "" {
		return failure(http.StatusUnauthorized, "Requires authentication")
	}
	if !strings.HasPrefix(c.op.path, inRepo) {
		return c.op.answer(c)
	}
	name := c.r.PathValue("owner") + "/" + c.r.PathValue("repo")
	c.header.Set("X-Accepted-Oauth-Scopes", "repo")
	switch c.repo = c.s.repo(name); {
	case c.repo == nil || !c.sees(c.repo):
		return notFound()
	case c.needsSSO:
		c.header.Set("X-Github-Sso", "required; url="+c.s.URL+"/orgs/"+c.repo.owner()+"/sso")
		return failure(http.StatusForbidden, "Resource protected by organization SAML enforcement.")
	case !strings.EqualFold(name, c.repo.Name):
		c.header.Set("Location", c.s.URL+strings.Replace(c.r.URL.RequestURI(), name, c.repo.Name, 1))
		if changes {
			return failure(http.StatusTemporaryRedirect, "Moved Permanently")
		}
		return failure(http.StatusMovedPermanently, "Moved Permanently")
	case changes && !c.changes(c.repo):
		return notFound() // GitHub does not say that it is the scope, except in the headers
	}
	return c.op.answer(c)
}

// page returns the page of a list that was asked for, and links the next.
func page[T any](c *call, items []T) []T {
	size, _ := strconv.Atoi(c.query("per_page", "30"))
	number, _ := strconv.Atoi(c.query("page", "1"))
	size, number = max(min(size, c.s.pageSize), 1), max(number, 1)
	link := func(number int) string {
		query := c.r.URL.Query()
		query.Set("page", strconv.Itoa(number))
		return c.s.URL + c.r.URL.EscapedPath() + "?" + query.Encode()
	}
	if last := (len(items) + size - 1) / size; number < last {
		c.header.Set("Link", fmt.Sprintf(`<%s>; rel="next", <%s>; rel="last"`, link(number+1), link(last)))
	}
	return items[min((number-1)*size, len(items)):min(number*size, len(items))]
}
