package builtin

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
)

func TestMain(m *testing.M) {
	mcpserver.MainIfAsked()
	goleak.VerifyTestMain(m)
}

// fixture is a session in a folder of its own, with a scripted model.
type fixture struct {
	t testing.TB
	*gitrepo.Repo
	base     string
	provider *provider
	harness  *Harness
	sink     *harnesstest.Sink
	spec     harness.Spec
	choices  harness.Choices
	session  harness.Session
}

func newFixture(t testing.TB) *fixture {
	base := gitrepo.TempDir(t)
	f := &fixture{t: t, base: base, provider: newProvider(t), sink: &harnesstest.Sink{}}
	f.Repo = f.folder("work")
	f.harness = New(Options{Dir: filepath.Join(base, "sessions"), Models: f.provider, Tracker: proc.NewTracker(filepath.Join(base, "children")), FirstRetry: time.Microsecond})
	f.spec = harness.Spec{Dirs: []string{f.Dir}, Sink: f.sink}
	return f
}

func (f *fixture) folder(name string) *gitrepo.Repo {
	dir := filepath.Join(f.base, name)
	require.NoError(f.t, os.MkdirAll(dir, 0o755))
	return gitrepo.At(f.t, dir)
}

func (f *fixture) start(spec harness.Spec) harness.Session {
	session, err := f.harness.Start(f.t.Context(), spec)
	require.NoError(f.t, err)
	f.t.Cleanup(session.Close)
	return session
}

// restart is what a new daemon does.
func (f *fixture) restart() {
	f.session.Close()
	f.spec.Resume = f.session.ID()
	f.session = f.start(f.spec)
}

// try runs a turn, which must use up its steps.
func (f *fixture) try(ctx context.Context, message harness.Message, steps ...step) (harness.Outcome, error) {
	f.t.Helper()
	if f.session == nil {
		f.session = f.start(f.spec)
	}
	f.sink.Reset()
	f.provider.script = steps
	require.NoError(f.t, f.session.Configure(f.t.Context(), f.choices))
	outcome, err := f.session.Prompt(ctx, message)
	require.Empty(f.t, f.provider.script, "steps that no request came for; the turn gave %+v, %v", outcome, err)
	return outcome, err
}

func (f *fixture) turn(prompt string, steps ...step) harness.Outcome {
	f.t.Helper()
	outcome, err := f.try(f.t.Context(), harness.Message{Text: prompt}, steps...)
	require.NoError(f.t, err)
	return outcome
}

// run makes the calls in one reply, and returns their results.
func (f *fixture) run(calls ...model.Block) []model.Block {
	f.t.Helper()
	require.Equal(f.t, harness.Outcome{}, f.turn("Go.", replies(calls...), says("Done.")))
	messages := f.lastRequest().Messages
	return messages[len(messages)-1].Blocks[:len(calls)]
}

// ok makes a call that must work, and refused one that must not. Both return the result's text.
func (f *fixture) ok(name string, pairs ...any) string {
	f.t.Helper()
	result := f.run(use(name, pairs...))[0]
	require.False(f.t, result.Failed, result.Text)
	return result.Text
}

func (f *fixture) refused(name string, pairs ...any) string {
	f.t.Helper()
	result := f.run(use(name, pairs...))[0]
	require.True(f.t, result.Failed, result.Text)
	return result.Text
}

func (f *fixture) lastRequest() model.Request { return f.provider.requests[len(f.provider.requests)-1] }

// heard is all the text in the latest request's messages.
func (f *fixture) heard() string { return wording(f.lastRequest()) }

func wording(request model.Request) string {
	var all strings.Builder
	for _, message := range request.Messages {
		for _, block := range message.Blocks {
			all.WriteString(block.Text + block.Arguments + "\n")
		}
	}
	return all.String()
}

func (f *fixture) notices() string {
	var all strings.Builder
	for _, notice := range harnesstest.All[harness.Notice](f.sink) {
		all.WriteString(notice.Text + "\n")
	}
	return all.String()
}

func (f *fixture) logPath() string { return filepath.Join(f.harness.opts.Dir, f.session.ID()+".jsonl") }

func (f *fixture) saved() string {
	data, err := os.ReadFile(f.logPath())
	require.NoError(f.t, err)
	return string(data)
}

func toolNames(request model.Request) (names []string) {
	for _, tool := range request.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func picture() harness.Image {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 2, 2)))
	return harness.Image{MediaType: "image/png", Data: data.Bytes()}
}

func hasImage(request model.Request) bool {
	return anyBlock(request.Messages, func(b model.Block) bool { return len(b.Images) > 0 })
}
