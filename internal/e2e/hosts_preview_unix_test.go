//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
)

// pageVariable makes the test binary a development server, whose every page names the folder that it runs in.
const pageVariable = "SPINNEY_TEST_PAGE"

func init() {
	if os.Getenv(pageVariable) == "" {
		return
	}
	dir, _ := os.Getwd()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		fmt.Printf("Ready at http://%s/app?x=1\n", listener.Addr())
		err = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI+" in "+dir) }))
	}
	fmt.Println(err)
	os.Exit(1)
}

func TestARemoteAgentsPageComesThroughATunnel(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	project := must(json.Marshal(map[string]any{"run": map[string]string{"dev": pageVariable + "=1 " + host.Quote(program(t, "spinney"))}}))(t)
	agent := w.finish("say ready")
	w.checkout(agent).Write(".spinney/project.json", string(project))
	w.Run("move", agent.ID, "--to", "box")
	agent = w.expect(agent.ID, api.StatusDone)
	only := func() api.RunScript { return must(w.c.Scripts(w.Ctx, agent.ID))(t).Scripts[0] }
	assert.Equal(t, w.repo.Dir, only().Root)
	_, err := w.c.StartScript(w.Ctx, agent.ID, api.StartScript{})
	requireCode(t, api.CodeUntrusted, err)

	w.Run("script", "start", "--approve", agent.ID)
	page := only().Run.URL
	assert.NotEqual(t, must(h.client().Scripts(w.Ctx, agent.ID))(t).Scripts[0].Run.URL, page)
	browser := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	read := func() string {
		response := must(browser.Get(page))(t) //nolint:bodyclose // closed on the next line
		defer func() { _ = response.Body.Close() }()
		return string(must(io.ReadAll(response.Body))(t))
	}
	assert.Equal(t, "/app?x=1 in "+agent.Checkouts[0].Path, read())

	h.cut()
	w.until(agent.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkUnreachable })
	offline := must(w.c.Scripts(w.Ctx, agent.ID))(t)
	assert.Contains(t, offline.Warnings[0], "box cannot be reached")
	assert.True(t, offline.Scripts[0].Approved, "the approval was kept here too")
	h.mend()
	w.until(agent.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkConnected })
	assert.Equal(t, page, only().Run.URL)
	assert.Contains(t, read(), "/app")

	held := must(net.Dial("tcp", must(url.Parse(page))(t).Host))(t)
	defer func() { _ = held.Close() }()
	assert.Equal(t, api.RunStopped, must(w.c.StopScript(w.Ctx, agent.ID, api.ScriptRef{}))(t).Run.State)
	_, err = held.Read(make([]byte, 1))
	require.Error(t, err)
}
