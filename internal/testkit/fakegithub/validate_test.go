package fakegithub

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// witness keeps the failures that a server would give its test.
type witness struct {
	*testing.T
	mu       sync.Mutex
	failures []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func (w *witness) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	failures := strings.Join(w.failures, "\n")
	w.failures = nil
	return failures
}

func send(t *testing.T, s *Server, request, body string) int {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(t.Context(), method, s.URL+"/api"+path, strings.NewReader(body))
	require.NoError(t, err)
	r.Header.Set("Authorization", "Bearer "+s.Token(Owner))
	r.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	_, _ = io.Copy(io.Discard, resp.Body)
	require.NoError(t, resp.Body.Close())
	return resp.StatusCode
}

func withPull(t TB) (*Server, *Pull) {
	s := Start(t)
	repo := s.Create("owner/app", nil)
	repo.Commit(Owner, "change", "Add a", map[string]string{"a.txt": "a\n"})
	return s, repo.OpenPull(Owner, "change", "main", "Add a", "")
}

func TestARequestThatDepartsFromTheDescriptionFailsTheTest(t *testing.T) {
	t.Parallel()
	w := &witness{T: t}
	s, _ := withPull(w)
	const repo, graph = " /v3/repos/owner/app", "POST /graphql"
	query := func(selection string) string {
		return fmt.Sprintf(`{"query": %q}`, `{repository(owner: "owner", name: "app") {pullRequest(number: 1) {`+selection+`}}}`)
	}
	for _, c := range []struct{ request, body, failure string }{
		{"GET" + repo + "/pulls?state=all", "", ""},
		{"GET" + repo + "/pulls?state=merged", "", "not one of the allowed values"},
		{"GET" + repo + "/pulls?status=open", "", `no parameter "status"`},
		{"GET" + repo + "/pulls?per_page=many", "", "per_page"},
		{"GET" + repo + "/pulls/first", "", "pull_number"},
		{"GET" + repo + "/pulls/1", "{}", "takes no body"},
		{"GET" + repo + "/pull/1", "", "no operation"},
		{"PATCH" + repo + "/pulls/1", `{"body": "Why."}`, ""},
		{"PATCH" + repo + "/pulls/1", `{"draft": false}`, `"draft" is unsupported`},
		{"POST" + repo + "/pulls", `{"title": "Add a", "head": "change"}`, `"base" is missing`},
		{"POST" + repo + "/pulls", `{"head": "change", "base": "main", "draft": "yes"}`, "must be a boolean"},
		{"PUT" + repo + "/pulls/1/merge", `{"merge_method": "fast-forward"}`, "not one of the allowed values"},
		{graph, query("isDraft"), ""},
		{graph, query("isWIP"), `Cannot query field "isWIP"`},
		{graph, query(`reviewThreads(first: "all") {totalCount}`), "Int cannot represent"},
		{graph, query("reviewThreads {totalCount}"), "needs `first`"},
		{graph, `{"query": "mutation($id: ID!) {markPullRequestReadyForReview(input: {pullRequestId: $id}) {clientMutationId}}"}`, "must be defined"},
	} {
		status := send(t, s, c.request, c.body)
		if failures := w.take(); c.failure == "" {
			assert.Equal(t, []any{http.StatusOK, ""}, []any{status, failures}, c.request)
		} else {
			assert.Contains(t, failures, c.failure, "%s %s", c.request, c.body)
		}
	}
}

func TestAReplyThatDepartsFromTheDescriptionFailsTheTest(t *testing.T) {
	t.Parallel()
	w := &witness{T: t}
	s, pull := withPull(w)
	pull.Check(Check{Name: "test", State: "green"})
	send(t, s, "GET /v3/repos/owner/app/commits/"+pull.View().HeadCommit+"/check-runs", "")
	assert.Regexp(t, "its reply to GET .* departs .*conclusion", w.take(), "the server checks what it sends")

	op := operations[slices.IndexFunc(operations, func(op operation) bool { return op.id == "pulls/get" })]
	for failure, spoil := range map[string]func(*reply, object){
		"":                              func(*reply, object) {},
		`"mergeable" is missing`:        func(_ *reply, body object) { delete(body, "mergeable") },
		"must be an integer":            func(_ *reply, body object) { body["number"] = "1" },
		"not one of the allowed values": func(_ *reply, body object) { body["state"] = "merged" },
		"not nullable":                  func(_ *reply, body object) { body["title"] = nil },
		"date-time":                     func(_ *reply, body object) { body["updated_at"] = "yesterday" },
		`"is_draft" is unsupported`:     func(_ *reply, body object) { body["is_draft"] = true },
		`"login" is missing`:            func(_ *reply, body object) { delete(body["head"].(object)["repo"].(object)["owner"].(object), "login") },
		"status is not supported":       func(r *reply, _ object) { r.status = http.StatusCreated },
		"must be a string":              func(r *reply, _ object) { *r = reply{http.StatusForbidden, object{"message": 403}} },
	} {
		answer := ok(pull.json())
		spoil(&answer, answer.body.(object))
		body, err := json.Marshal(answer.body)
		require.NoError(t, err)
		err = s.described.checkReply(op, httptest.NewRequest(http.MethodGet, "/", nil), answer.status, http.Header{"Content-Type": {"application/json"}}, body)
		if failure == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, failure)
		}
	}
}

func TestAGraphReplyIsHeldToTheSchema(t *testing.T) {
	t.Parallel()
	request, err := parseGraph([]byte(`{"query": "{viewer {login createdAt isHireable status {message} organizations(first: 1) {totalCount}}}"}`))
	require.NoError(t, err)
	for failure, change := range map[string]object{
		"":                             {},
		"<nil> is no String!":          {"login": nil},
		`"yes" is no Boolean!`:         {"isHireable": "yes"},
		"7 is no DateTime!":            {"createdAt": 7},
		`"away" is no UserStatus`:      {"status": "away"},
		"is no OrganizationConnection": {"organizations": []object{}},
	} {
		viewer := with(object{"login": Owner, "createdAt": founded, "isHireable": false, "status": nil, "organizations": object{"totalCount": 0}}, change)
		if _, err := request.pick(object{"viewer": viewer}, request.operation.SelectionSet); failure == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, failure)
		}
	}
}
