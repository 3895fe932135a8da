package cloud

import (
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

const keyVariable, key = "LAB_KEY", "made-up-key-for-the-scripted-model"

// world is a user whose host "cloud" is the cluster, with the built-in harness and a model that wants a key.
type world struct {
	*testhome.Home
	t         *testing.T
	c         *client.Client
	model     *scriptedmodel.Server
	modelURL  string
	repo      *gitrepo.Repo
	workspace string
	hosts     map[string]api.HostSpec
	// more holds further settings.
	more map[string]any
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func program(t *testing.T) string {
	path := must(filepath.Abs(top + "build/bin/spinney"))(t)
	require.FileExists(t, path, "run make cli")
	return path
}

// newWorld takes the changes to the cluster's settings.
func newWorld(t *testing.T, changes string) *world {
	t.Parallel()
	w := &world{t: t, model: scriptedmodel.Start(t), repo: gitrepo.New(t), Home: testhome.New(t, program(t)), hosts: map[string]api.HostSpec{}}
	w.model.RequireKey(key)
	w.modelURL = forPods(t, w.model.URL)
	w.Env = append(w.Env, "KUBECONFIG="+os.Getenv("KUBECONFIG"), "KUBECACHEDIR="+os.Getenv("KUBECACHEDIR"), keyVariable+"="+key)
	require.NoError(t, os.Symlink(must(exec.LookPath("kubectl"))(t), filepath.Join(w.Dir, "../bin/kubectl")))
	w.setCloud(changes)
	w.c = w.Connect()
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true}))(t).ID
	t.Cleanup(w.tidy)
	return w
}

// forPods serves a loopback server where pods can reach it.
func forPods(t *testing.T, loopback string) string {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(loopback))(t))
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) } // a pod was killed
	server := &httptest.Server{Listener: must(net.Listen("tcp", net.JoinHostPort(podsReach, "0")))(t), Config: &http.Server{Handler: proxy}}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// tidy makes room for the other tests, and shows the pods' logs after a failure.
func (w *world) tidy() {
	testhome.Stop(w.t, w.Dir)
	records, _ := filepath.Glob(filepath.Join(w.Dir, "pods", "*.json"))
	for _, record := range records {
		name := filepath.Base(record[:len(record)-len(".json")])
		if w.t.Failed() {
			log, err := tryAdmin("", "logs", name+"-0")
			w.t.Logf("the log of %s: %v\n%s", name, err, log)
		}
		admin(w.t, "delete", "statefulset", name, "--ignore-not-found", "--wait=false")
	}
}

func (w *world) setCloud(changes string) {
	w.setHost("cloud", api.HostSpec{Kubernetes: new(spec(w.t, changes))})
}

func (w *world) setHost(name string, definition api.HostSpec) {
	definition.Secrets = []string{keyVariable}
	w.hosts[name] = definition
	w.writeSettings()
}

func (w *world) writeSettings() {
	all := map[string]any{
		"defaultHarness": "builtin", "hosts": w.hosts,
		"providers": map[string]any{"lab": map[string]any{"api": "openai-chat", "baseUrl": w.modelURL + "/v1", "apiKeyEnv": keyVariable}},
	}
	maps.Copy(all, w.more)
	w.WriteSettings(all)
}

func (w *world) start(where, prompt string) api.Agent {
	w.t.Helper()
	return must(w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace, Host: where, Model: "lab/m1", Prompt: prompt, Permissions: api.PermissionsAuto}))(w.t).Agent
}

func (w *world) agent(id string) api.Agent { return must(w.c.Agent(w.Ctx, id))(w.t).Agent }

func (w *world) done(id string) api.Agent {
	w.t.Helper()
	return w.Expect(w.c, id, api.StatusDone)
}

// reach also ends if the agent fails, or never leaves this machine.
func (w *world) reach(id string, gate *scriptedmodel.Gate) {
	w.t.Helper()
	failed := make(chan api.Agent, 1)
	go func() {
		for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
			if err != nil {
				return
			}
			if a := event.Agent; a != nil && (a.Status == api.StatusFailed || a.MoveError != nil) {
				failed <- *a
				return
			}
		}
	}()
	select {
	case <-gate.Reached:
	case a := <-failed:
		w.t.Fatalf("the agent failed: %+v, %+v", a.Error, a.MoveError)
	case <-w.Ctx.Done():
		w.t.Fatal("the harness never asked the model for that step")
	}
}

// untilItem waits for the first of an agent's items that meets a condition.
func (w *world) untilItem(id string, met func(api.Item) bool) api.Item {
	w.t.Helper()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
		require.NoError(w.t, err)
		if event.Item != nil && met(*event.Item) {
			return *event.Item
		}
	}
	return api.Item{}
}

// requireWhole checks that an agent's events are numbered from 1 with no gap and no repeat, and that it never showed as interrupted.
func (w *world) requireWhole(id string) {
	w.t.Helper()
	var last int64
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id}) {
		require.NoError(w.t, err)
		if event.Agent != nil {
			require.NotEqual(w.t, api.StatusInterrupted, event.Agent.Status)
		}
		if event.Seq != 0 {
			last++
			require.Equal(w.t, last, event.Seq)
		}
	}
	require.Positive(w.t, last)
}

func podOf(a api.Agent) string { return host.PodName("cloud", a.ID) }

func (w *world) untilGone(name string, kinds ...string) {
	w.t.Helper()
	for _, kind := range kinds {
		thing := kind + "/" + name
		if kind == "pod" {
			thing += "-0"
		}
		admin(w.t, "wait", "--for=delete", thing, "--timeout=3m")
	}
}
