package catalog

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

// registry stands in for npm's. Its adapter for Codex runs the scripted agent.
type registry struct {
	down, noNative atomic.Bool
	// open holds back downloads until it is closed.
	open chan struct{}
}

func (reg *registry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, tarball := strings.CutSuffix(r.URL.Path[1:], ".tgz")
	codex := presets[1]
	manifest := object{"name": name, "version": codex.npm.version, "dist": object{"tarball": "http://" + r.Host + "/" + name + ".tgz"}}
	if name == codex.npm.name {
		manifest["optionalDependencies"] = object{"@openai/codex-here": "*"}
		manifest["scripts"] = object{"postinstall": "exit 1"} // must not run
	}
	switch {
	case reg.down.Load(), name != codex.npm.name && reg.noNative.Load():
		http.NotFound(w, r)
	case !tarball:
		_ = json.NewEncoder(w).Encode(object{"name": name, "dist-tags": object{"latest": codex.npm.version}, "versions": object{codex.npm.version: manifest}})
	default:
		select {
		case <-reg.open:
			writePackage(w, manifest)
		case <-r.Context().Done():
		}
	}
}

func writePackage(w http.ResponseWriter, manifest object) {
	description, _ := json.Marshal(manifest)
	command := scriptedagent.Command()
	zipped := gzip.NewWriter(w)
	archive := tar.NewWriter(zipped)
	for path, text := range map[string]string{
		"package/package.json":  string(description),
		"package/dist/index.js": fmt.Sprintf(`require("child_process").spawnSync(%q, [%q], {stdio: "inherit"})`, command[0], command[1]),
	} {
		_ = archive.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), zipped.Close()
}

// withNPM is a fixture with the real node and npm, and nothing else that is installed beside them.
func withNPM(t *testing.T) (*fixture, *registry) {
	printed, err := exec.Command("node", "--print", "process.execPath").Output()
	require.NoError(t, err, "this test needs Node.js")
	node := strings.TrimSpace(string(printed))
	npm, err := exec.LookPath(filepath.Join(filepath.Dir(node), "npm"))
	if err != nil {
		npm, err = exec.LookPath("npm")
	}
	require.NoError(t, err, "this test needs npm")

	reg := &registry{open: make(chan struct{})}
	server := httptest.NewServer(reg)
	t.Cleanup(server.Close)
	f := newFixture(t)
	f.program("node", `exec "`+node+`" "$@"`)
	f.program("npm", `PATH="$PATH:/usr/bin:/bin" exec "`+npm+`" "$@"`)
	t.Setenv("npm_config_registry", server.URL)
	t.Setenv("npm_config_globalconfig", f.path("no-npmrc"))
	return f, reg
}

func (f *fixture) await(wanted func(api.Harness) bool) api.Harness {
	for {
		if change := <-f.changes; wanted(change) {
			return change
		}
	}
}

func ended(h api.Harness) bool { return h.State != api.HarnessInstalling }

func (f *fixture) beginInstall() {
	begun, err := f.Install("codex")
	require.NoError(f, err)
	require.Equal(f, api.HarnessInstalling, begun.State)
}

func (f *fixture) installed() []string {
	found, err := filepath.Glob(f.path("harnesses/*"))
	require.NoError(f, err)
	return found
}

func TestInstallShowsProgressAndThenWorks(t *testing.T) {
	f, reg := withNPM(t)
	f.beginInstall()
	f.await(func(h api.Harness) bool { return strings.Contains(h.Detail, "Downloading") })
	f.beginInstall() // a second click joins the first
	assert.Equal(t, api.HarnessInstalling, f.get("codex").State)
	assert.True(t, api.HasCode(f.Check(t.Context(), "codex"), api.CodeHarnessMissing))

	close(reg.open)
	done := f.await(ended)
	require.Nil(t, done.Error)
	assert.Equal(t, api.HarnessNeedsLogin, done.State)
	list, err := f.Models(t.Context(), "codex")
	require.NoError(t, err)
	assert.Len(t, list.Models, 2)
	assert.Equal(t, []string{f.packageDir(&presets[1])}, f.installed())
}

func TestFailedInstallLeavesNothingAndCanBeRepeated(t *testing.T) {
	f, reg := withNPM(t)
	close(reg.open)
	failure := func() *api.Error {
		f.beginInstall()
		done := f.await(ended)
		assert.Equal(t, api.HarnessNeedsInstall, done.State)
		assert.Empty(t, f.installed())
		require.NotNil(t, done.Error)
		return done.Error
	}
	reg.down.Store(true)
	assert.Contains(t, failure().Output, "404")
	reg.down.Store(false)
	reg.noNative.Store(true)
	assert.Contains(t, failure().Message, "for this platform")
	reg.noNative.Store(false)
	f.beginInstall()
	assert.Nil(t, f.await(ended).Error)
}

func TestCloseEndsAnInstall(t *testing.T) {
	f, _ := withNPM(t)
	f.beginInstall()
	f.await(func(h api.Harness) bool { return strings.Contains(h.Detail, "Downloading") })
	f.Close()
	assert.Empty(t, f.installed())
	children, err := os.ReadDir(f.path("children"))
	require.NoError(t, err)
	assert.Empty(t, children)
}

func TestInstallIsRefusedWithTheReason(t *testing.T) {
	f := newFixture(t)
	for name, code := range map[string]api.Code{"claude": api.CodeHarnessMissing, "demo": api.CodeInvalid, "typo": api.CodeInvalid} {
		_, err := f.Install(name)
		assert.True(t, api.HasCode(err, code), "%s: %v", name, err)
	}
}
