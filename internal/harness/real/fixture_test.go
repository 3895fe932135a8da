package real_test

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// patience ends a turn that would otherwise hang the test.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	mcpserver.MainIfAsked()
	isolate.Main(m)
}

// fixture is one agent, with a user who denies whatever its permissions leave open.
type fixture struct {
	*testing.T
	// whole is the test that owns the sessions, while T may be one of its steps.
	whole     *testing.T
	name, dir string
	others    []string // more roots
	model     *scriptedmodel.Server
	user      isolate.User
	catalog   *catalog.Catalog
	sink      *harnesstest.Sink
	session   harness.Session

	// spec is what each start adds to.
	spec            harness.Spec
	modelName, mode string
	images          []harness.Image
	permissions     api.Permissions
}

// forBoth is for the two harnesses that have adapters.
func forBoth(t *testing.T, test func(*fixture)) { forEach(t, []string{"claude", "codex"}, test) }

func forEach(t *testing.T, names []string, test func(*fixture)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(newFixture(t, name)) })
	}
}

func newFixture(t *testing.T, name string) *fixture {
	t.Parallel()
	f := &fixture{T: t, whole: t, name: name, model: scriptedmodel.Start(t), permissions: api.PermissionsAuto}
	f.user = isolate.NewUser(t, f.model.URL)
	f.dir = filepath.Join(f.user.Home, "my project")
	require.NoError(t, exec.Command("git", "init", "--quiet", f.dir).Run())
	isolate.Install(t, filepath.Join(f.spinneyHome(), "harnesses"))
	tracker := proc.NewTracker(t.TempDir())
	f.catalog = catalog.New(catalog.Options{
		Dir:     filepath.Join(f.spinneyHome(), "harnesses"),
		Tracker: tracker,
		Builtin: f.builtin(tracker),
		Custom:  func() map[string]settings.Harness { return f.user.Harnesses },
	})
	t.Cleanup(f.catalog.Close)
	f.sink = &harnesstest.Sink{Decide: func(_ context.Context, call harness.ToolCall) api.Decision {
		if decision := (permit.Judge{Permissions: f.permissions, Dirs: f.dirs()}).Decide(call).Decision; decision == api.DecisionApproved {
			return decision
		}
		return api.DecisionDenied
	}}
	return f
}

func (f *fixture) dirs() []string { return append([]string{f.dir}, f.others...) }

func (f *fixture) tryStart(resume string) (err error) {
	spec := f.spec
	spec.Dirs, spec.Resume, spec.Sink = f.dirs(), resume, f.sink
	if f.session, err = f.catalog.Start(f.Context(), f.name, spec); err == nil {
		f.whole.Cleanup(f.session.Close)
	}
	return err
}

func (f *fixture) start(resume string) {
	f.Helper()
	err := f.tryStart(resume)
	require.NoError(f, err, outputOf(err))
}

func outputOf(err error) string {
	if err == nil {
		return ""
	}
	return api.AsError(err).Output
}

// played is a turn that has been run.
type played struct {
	harness.Outcome
	harness.Usage
	prompt   string
	requests []scriptedmodel.Request
}

func (f *fixture) tryTurn(ctx context.Context, steps ...scriptedmodel.Step) (played, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	turn := played{prompt: "Do task " + rand.Text()}
	script := f.model.Script(turn.prompt, steps...)
	f.sink.Reset()
	err := f.session.Configure(ctx, harness.Choices{Model: f.modelName, Mode: f.mode, Permissions: f.permissions})
	if err == nil {
		turn.Outcome, err = f.session.Prompt(ctx, harness.Message{Text: turn.prompt, Images: f.images})
	}
	turn.requests, turn.Usage = script.Requests(), f.sink.Spent()
	return turn, err
}

func (f *fixture) turn(steps ...scriptedmodel.Step) played {
	f.Helper()
	turn, err := f.tryTurn(f.Context(), steps...)
	require.NoError(f, err, outputOf(err))
	require.False(f, turn.Cancelled)
	require.NotEmpty(f, turn.requests)
	return turn
}

func (p played) last() string { return p.requests[len(p.requests)-1].Body }

// has keeps a request's long body out of the report.
func (f *fixture) has(body, text string, times int) {
	f.Helper()
	assert.Equal(f, times, strings.Count(body, text), "times that the model is sent %q", text)
}

func (f *fixture) mentions(body, text string) {
	f.Helper()
	assert.True(f, strings.Contains(body, text), "the model is sent %q", text)
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) write(name, text string) {
	f.user.WriteFile(f, filepath.Join("my project", name), text)
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(f.path(name))
	return string(data)
}

// processes lists what runs with this user's home.
func (f *fixture) processes() []string {
	files, err := filepath.Glob("/proc/*/environ")
	require.NoError(f, err)
	var pids []string
	for _, file := range files {
		if env, _ := os.ReadFile(file); strings.Contains(string(env), "HOME="+f.user.Home+"\x00") {
			pids = append(pids, filepath.Base(filepath.Dir(file)))
		}
	}
	return pids
}
