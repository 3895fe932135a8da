package acp

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

func TestMain(m *testing.M) {
	scriptedagent.RunIfAsked()
	goleak.VerifyTestMain(m)
}

// fixture is a session with the scripted agent.
type fixture struct {
	*testing.T
	config  Config
	dir     string
	sink    *harnesstest.Sink
	session harness.Session
}

func newFixture(t *testing.T, flags ...string) *fixture {
	t.Parallel()
	return &fixture{T: t, dir: t.TempDir(), sink: &harnesstest.Sink{}, config: Config{
		Label:    "Scripted",
		Command:  scriptedagent.Command(append(flags, "-state", t.TempDir())...),
		Env:      []string{"PATH=" + os.Getenv("PATH")},
		Tracker:  proc.NewTracker(t.TempDir()),
		LoginFix: "Run scripted login.",
		CostDir:  t.TempDir(),
		limits:   defaultLimits,
	}}
}

func started(t *testing.T, flags ...string) *fixture { return newFixture(t, flags...).start("") }

func (f *fixture) tryStart(resume string) (err error) {
	if f.session, err = Start(f.Context(), f.config, harness.Spec{Dirs: []string{f.dir}, Resume: resume, Sink: f.sink}); err == nil {
		f.Cleanup(f.session.Close)
	}
	return err
}

func (f *fixture) start(resume string) *fixture {
	f.Helper()
	require.NoError(f, f.tryStart(resume))
	return f
}

func (f *fixture) restart() {
	f.session.Close()
	f.start(f.session.ID())
}

func (f *fixture) tryPlay(ctx context.Context, steps ...string) (harness.Outcome, error) {
	f.sink.Reset()
	return f.session.Prompt(ctx, harness.Message{Text: strings.Join(steps, "\n")})
}

func (f *fixture) play(steps ...string) harness.Outcome {
	f.Helper()
	outcome, err := f.tryPlay(f.Context(), steps...)
	require.NoError(f, err)
	return outcome
}

func (f *fixture) spend(steps ...string) harness.Usage {
	f.Helper()
	f.play(steps...)
	return f.sink.Spent()
}

// stopAfter plays steps, and cancels the turn once they are done.
func (f *fixture) stopAfter(steps ...string) {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	f.sink.Seen = func(update harness.Update) {
		if text, ok := update.(harness.Text); ok && text.Text == "waiting" {
			cancel()
		}
	}
	outcome, err := f.tryPlay(ctx, append(steps, "say waiting", "wait")...)
	require.NoError(f, err)
	require.True(f, outcome.Cancelled)
}

func (f *fixture) notices() (texts []string) {
	for _, notice := range harnesstest.All[harness.Notice](f.sink) {
		texts = append(texts, notice.Text)
	}
	return texts
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) failure(err error, code api.Code) *api.Error {
	f.Helper()
	require.True(f, api.HasCode(err, code), "want %s, got %v", code, err)
	return api.AsError(err)
}
