//go:build unix

package terminal

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/terminal"
)

type fixture struct {
	harness.Sink
	t       *testing.T
	dir     string
	updates chan harness.Update
	session harness.Session
	viewer  *terminal.Viewer
}

func (f *fixture) Update(update harness.Update) { f.updates <- update }

func newFixture(t *testing.T, resume string, command ...string) *fixture {
	t.Parallel()
	f := &fixture{t: t, dir: t.TempDir(), updates: make(chan harness.Update, 1000)}
	pool := terminal.NewPool(terminal.Options{Tracker: proc.NewTracker(t.TempDir()), Dir: t.TempDir()})
	t.Cleanup(pool.Close)
	screen, err := pool.OfAgent("a")
	require.NoError(t, err)
	f.viewer, err = screen.Attach()
	require.NoError(t, err)
	config := Config{Command: command, Env: []string{"HOME=" + f.dir}, Terminal: screen, Quiet: 100 * time.Millisecond, State: func(string) []string { return nil }}
	f.session = Start(config, harness.Spec{Dirs: []string{f.dir}, Resume: resume, Sink: f})
	t.Cleanup(f.session.Close)
	return f
}

// prompt returns a function that waits for the turn's end.
func (f *fixture) prompt(ctx context.Context, text string) func() (harness.Outcome, error) {
	var outcome harness.Outcome
	ended := make(chan error, 1)
	go func() {
		var err error
		outcome, err = f.session.Prompt(ctx, harness.Message{Text: text})
		ended <- err
	}()
	return func() (harness.Outcome, error) {
		err := <-ended
		return outcome, err
	}
}

func (f *fixture) finish(text string) {
	outcome, err := f.session.Prompt(f.t.Context(), harness.Message{Text: text})
	require.NoError(f.t, err)
	require.Zero(f.t, outcome)
}

func next[T harness.Update](f *fixture) T {
	f.t.Helper()
	for {
		select {
		case update := <-f.updates:
			if wanted, ok := update.(T); ok {
				return wanted
			}
		case <-time.After(time.Minute):
			require.FailNow(f.t, "the update did not come")
		}
	}
}

func (f *fixture) expectFile(name, want string) {
	f.t.Helper()
	require.EventuallyWithT(f.t, func(t *assert.CollectT) {
		text, _ := os.ReadFile(filepath.Join(f.dir, name))
		assert.Equal(t, want, string(text))
	}, time.Minute, 5*time.Millisecond)
}

func TestAScriptsTurnIsItsRunHoweverQuiet(t *testing.T) {
	f := newFixture(t, "")
	_, err := f.prompt(t.Context(), `printf 'Testing: '; sleep 0.4; echo broken; exit 7`)()
	assert.Equal(t, "The command exited with code 7. Its terminal shows what it printed.", api.AsError(err).Message)
	assert.Equal(t, "Testing: broken", api.AsError(err).Output)
	for len(f.updates) > 0 {
		assert.IsNotType(t, harness.Awaiting{}, <-f.updates)
	}

	f.finish("echo mended")
	assert.Equal(t, "mended\n", next[harness.ToolCall](f).Output)
}

func TestAPromptReachesACommandOnlyAsText(t *testing.T) {
	f := newFixture(t, "", "/bin/sh", "-c", `printf '%s|%s|%s' "$1" "$2" "$SPINNEY_PROMPT" > got`, "sh", "{prompt}", "--task={prompt}")
	const prompt = "$(touch ran) `touch ran`; 'it\"\n{prompt}"
	f.finish(prompt)
	f.expectFile("got", prompt+"|--task="+prompt+"|"+prompt)
	assert.NoFileExists(t, filepath.Join(f.dir, "ran"))

	for _, inside := range []string{"agent {prompt}", "agent --task={prompt}", "{prompt}; ls"} {
		_, err := WithPrompt([]string{"sh", "-c", inside}, "x")
		assert.True(t, api.HasCode(err, api.CodeBadSettings), inside)
	}
	_, err := f.prompt(t.Context(), string(make([]byte, maxPromptBytes+1)))()
	assert.True(t, api.HasCode(err, api.CodeTooLarge))
}

func TestAScriptThatAsksNeedsTheUser(t *testing.T) {
	f := newFixture(t, "")
	wait := f.prompt(t.Context(), `printf 'Go on? '; stty -icanon; head -c 1 > answer`)
	assert.Equal(t, "Go on?", next[harness.Awaiting](f).What)
	require.NoError(t, f.viewer.Type([]byte("y")))
	_, err := wait()
	require.NoError(t, err)
	f.expectFile("answer", "y")
}

func TestANoticeNeedsTheUserAndStoppingEndsTheProgram(t *testing.T) {
	f := newFixture(t, "")
	ctx, stop := context.WithCancel(t.Context())
	wait := f.prompt(ctx, `printf '\033]9;Approve the edit\007'; exec sleep 600`)
	assert.Equal(t, "Approve the edit", next[harness.Awaiting](f).What)
	stop()
	outcome, err := wait()
	require.NoError(t, err)
	assert.True(t, outcome.Cancelled)
	assert.Equal(t, 129, *next[harness.ToolCall](f).ExitCode)
}

// interactive asks for bracketed paste, and keeps what is typed.
const interactive = `printf '\033[?2004h> '; exec cat > typed`

func TestAnInteractiveProgramStaysBetweenTurns(t *testing.T) {
	f := newFixture(t, "")
	wait := f.prompt(t.Context(), interactive)
	assert.Equal(t, interactive, next[harness.Interactive](f).Program)
	_, err := wait()
	require.NoError(t, err)
	f.finish("one\ntwo")
	f.expectFile("typed", "\x1b[200~one\ntwo\x1b[201~\n")

	typed := make(chan error)
	go func() { typed <- f.viewer.Type([]byte("three\r")) }()
	stirred := next[harness.Stirred](f)
	assert.True(t, stirred.Typed && stirred.Pending())
	f.finish("")
	assert.False(t, stirred.Pending())
	require.NoError(t, <-typed)
	f.expectFile("typed", "\x1b[200~one\ntwo\x1b[201~\nthree\n")
}

func TestAnInteractiveProgramThatAsksWithoutTheBellNeedsTheUser(t *testing.T) {
	f := newFixture(t, "")
	require.NoError(t, syscall.Mkfifo(filepath.Join(f.dir, "gate"), 0o600))
	wait := f.prompt(t.Context(), `printf '\033[?2004hEdit\033[1Cit?\033[2;1H❯ 1. Yes\033[3;1H  2. No'; read a; read b < gate; printf 'Push? [y/N] '; read c; exec cat`)
	assert.Equal(t, "Edit it?", next[harness.Awaiting](f).What)
	require.NoError(t, f.viewer.Type([]byte("1\r")))
	_, err := wait()
	require.NoError(t, err)

	// It thought in silence, so its turn is over by the time that it asks again.
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "gate"), []byte("\n"), 0o600))
	assert.False(t, next[harness.Stirred](f).Typed)
	wait = f.prompt(t.Context(), "")
	assert.Equal(t, "Push? [y/N]", next[harness.Awaiting](f).What)
	require.NoError(t, f.viewer.Type([]byte("y\r")))
	_, err = wait()
	require.NoError(t, err)
}

func TestAMessageForAProgramThatHasEndedIsNotRunAsACommand(t *testing.T) {
	f := newFixture(t, interactive)
	f.finish("touch ran")
	f.expectFile("typed", "\x1b[200~touch ran\x1b[201~\n")
	assert.NoFileExists(t, filepath.Join(f.dir, "ran"))
}
