package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

type answer struct {
	status int
	header http.Header
	body   string
}

// call sends "METHOD /path" to the loopback port, with the owner's token unless a header replaces it.
func (w *world) call(request, body string, headers ...string) answer {
	w.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequestWithContext(w.Ctx, method, must(w.c.Daemon(w.Ctx))(w.t).URL+path, strings.NewReader(body)))(w.t)
	r.Header.Set("Authorization", "Bearer "+w.c.Token())
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(w.t, err)
	defer func() { assert.NoError(w.t, response.Body.Close()) }()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body))(w.t))}
}

func parse[T any](t *testing.T, a answer) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(a.body), &value), a.body)
	return value
}

func refused(t *testing.T, a answer, status int, code api.Code, mentions string) {
	t.Helper()
	assert.Equal(t, status, a.status, a.body)
	assert.Equal(t, code, parse[api.Error](t, a).Code)
	assert.Contains(t, parse[api.Error](t, a).Message, mentions)
}

func TestEveryRouteNeedsTheTokenAndAKnownHostAndOrigin(t *testing.T) {
	w := newWorld(t)
	spec := parse[struct{ Paths map[string]map[string]any }](t, answer{body: w.Run("openapi")})
	require.Greater(t, len(spec.Paths), 20)
	for path, methods := range spec.Paths {
		for method := range methods {
			request := strings.ToUpper(method) + " " + strings.NewReplacer("{", "", "}", "").Replace(path)
			refused(t, w.call(request, "", "Host: rebound.example"), 403, api.CodeForbidden, "rebound.example")
			refused(t, w.call(request, "", "Origin: https://page.example"), 403, api.CodeForbidden, "page.example")
			if path != "/v1/login" {
				refused(t, w.call(request, "", "Authorization: "), 401, api.CodeUnauthorized, "spinney daemon token")
				refused(t, w.call(request, "", "Authorization: Bearer wrong"), 401, api.CodeUnauthorized, "does not know")
			}
		}
	}
	for _, origin := range []string{"null", "http://127.0.0.1:1", "wails://wails.example", "http://wails.localhost.example"} {
		assert.Equal(t, 403, w.call("GET /v1/agents", "", "Origin: "+origin).status, origin)
	}
	assert.Equal(t, 403, w.call("GET /", "", "Host: rebound.example").status)
	assert.Equal(t, 200, w.call("GET /v1/agents", "", "Origin: "+must(w.c.Daemon(w.Ctx))(t).URL).status)

	preflight := w.call("OPTIONS /v1/agents", "", "Origin: wails://wails", "Authorization: ")
	assert.Equal(t, 204, preflight.status)
	assert.Equal(t, "wails://wails", preflight.header.Get("Access-Control-Allow-Origin"))
}

func TestALoginLinkWorksOnceAndGivesALesserToken(t *testing.T) {
	w := newWorld(t)
	link := strings.TrimSpace(w.Run("open"))
	assert.NotContains(t, link, w.c.Token())
	_, code, _ := strings.Cut(link, "#login=")
	login := func() answer { return w.call("POST /v1/login", `{"code":"`+code+`"}`, "Authorization: ") }

	device := "Authorization: Bearer " + parse[api.Token](t, login()).Token
	refused(t, login(), 401, api.CodeUnauthorized, "spinney open")
	refused(t, w.call("POST /v1/daemon/stop", "", device), 403, api.CodeForbidden, "owner")
	refused(t, w.call("POST /v1/login-links", "", device), 403, api.CodeForbidden, "owner")

	w.Run("daemon", "stop")
	w.c = w.Connect()
	assert.Equal(t, 200, w.call("GET /v1/agents", "", device).status)
}

func TestARepeatedRequestStartsOneAgent(t *testing.T) {
	w := newWorld(t)
	request := `{"workspace":"` + w.workspace.ID + `","prompt":"say hi"}`
	answers := make([]answer, 4)
	var all sync.WaitGroup
	for i := range answers {
		all.Go(func() { answers[i] = w.call("POST /v1/agents", request, "Idempotency-Key: k") })
	}
	all.Wait()
	w.Run("daemon", "stop")
	w.c = w.Connect()
	for _, a := range append(answers, w.call("POST /v1/agents", request, "Idempotency-Key: k")) {
		assert.Equal(t, 200, a.status)
		assert.Equal(t, answers[0].body, a.body)
	}
	assert.Len(t, must(w.c.Agents(w.Ctx, true))(t), 1)
	refused(t, w.call("POST /v1/agents", request+" ", "Idempotency-Key: k"), 400, api.CodeInvalid, "different request")
}

func TestBadRequestsAreExplained(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("say hi")
	refused(t, w.call("POST /v1/agents", `{"workspace":"x","prompt":"x","harnes":"y"}`), 400, api.CodeInvalid, "harnes")
	refused(t, w.call("POST /v1/agents", `{"workspace":"x","prompt":"x","permissions":"all"}`), 400, api.CodeInvalid, "read-only")
	refused(t, w.call("POST /v1/agents", `{`), 400, api.CodeInvalid, "not valid")
	refused(t, w.call("POST /v1/agents", strings.Repeat(" ", api.MaxRequestBytes+1)), 413, api.CodeTooLarge, "32 MiB")
	refused(t, w.call("PATCH /v1/agents/"+agent.ID, `{"title":" "}`), 400, api.CodeInvalid, "empty")
	refused(t, w.call("GET /v1/agents/%25", ""), 404, api.CodeNotFound, "No agent")
	refused(t, w.call("GET /v1/nothing", ""), 404, api.CodeNotFound, "no route")
	refused(t, w.call("GET /v1/events?after=99999", ""), 400, api.CodeInvalid, "past the end")
	refused(t, w.call("POST /v1/workspaces", `{"roots":["relative"]}`), 400, api.CodeInvalid, "full path")
	patch := w.call("GET /v1/agents/"+agent.ID+"/patch?from=--output=x&to=HEAD&root="+w.repo.Dir, "")
	assert.Equal(t, 400, patch.status, patch.body)
}

func TestListsArePaged(t *testing.T) {
	w := newWorld(t)
	oldest, middle, newest := w.finish("say 1", "say 2", "say 3"), w.finish("say hi"), w.finish("say hi")

	page := parse[api.AgentList](t, w.call("GET /v1/agents?limit=2", ""))
	assert.Equal(t, []api.Agent{newest, middle}, page.Agents)
	page = parse[api.AgentList](t, w.call("GET /v1/agents?limit=2&before="+page.Next, ""))
	assert.Equal(t, []api.Agent{oldest}, page.Agents)
	assert.Empty(t, page.Next)

	for query, want := range map[string][]int{"limit=2": {4, 5}, "limit=2&before=4": {2, 3}, "limit=2&before=2": {1}, "limit=2&after=2": {3, 4}, "after=5": nil} {
		var numbers []int
		for _, item := range parse[api.ItemList](t, w.call("GET /v1/agents/"+oldest.ID+"/items?"+query, "")).Items {
			numbers = append(numbers, item.Number)
		}
		assert.Equal(t, want, numbers, query)
	}
}
