package builtin

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func TestASessionResumesInAnotherFolder(t *testing.T) {
	f := newFixture(t)
	f.turn("Remember the word plum.", says("Plum."))
	assert.False(t, f.session.Resumed())
	moved := f.folder("moved")
	f.spec.Dirs, f.spec.Briefing = []string{moved.Dir}, "Leave the old one alone."
	f.restart()

	assert.True(t, f.session.Resumed())
	f.ok("write", "path", "a", "content", "x")
	assert.True(t, moved.Exists("a"))
	assert.Regexp(t, `(?s)plum.*working folder is \S+moved.*Leave the old one alone`, f.heard())
}

func TestASessionThatCannotBeReadStartsAfreshAndIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	sessions := f.folder("sessions")
	sessions.Write("newer.jsonl", `{"spinneyHistory":2}`+"\n")
	sessions.Write("junk.jsonl", "junk")
	f.Write("outside.jsonl", `{"spinneyHistory":1}`+"\n")
	for id, notice := range map[string]string{"missing": "^$", "../work/outside": "^$", "newer": "newer Spinney", "junk": "does not hold a conversation"} {
		f.sink.Reset()
		f.spec.Resume = id
		f.session = f.start(f.spec)
		assert.False(t, f.session.Resumed())
		assert.Regexp(t, notice, f.notices())
		f.turn("Hello.", says("Hello."))
	}
	assert.Equal(t, `{"spinneyHistory":2}`+"\n", sessions.Read("newer.jsonl"))
}

func TestNoToolRunsUnlessItsCallWasSaved(t *testing.T) {
	f := newFixture(t)
	breakDisk := func() {
		require.NoError(t, os.Remove(f.logPath()))
		require.NoError(t, os.Mkdir(f.logPath(), 0o700))
	}
	_, err := f.try(t.Context(), harness.Message{Text: "Go."}, first(breakDisk, replies(use("write", "path", "a", "content", "x"))))
	assert.ErrorContains(t, err, "cannot save the conversation")
	assert.False(t, f.Exists("a"))
}

func TestAForkSeesATurnUnderWayAndLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "content\n")
	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision {
		before, rest := f.saved(), f.provider.script
		side := *f
		side.sink = &harnesstest.Sink{}
		side.session = f.start(harness.Spec{Dirs: f.spec.Dirs, Resume: f.session.ID(), Fork: true, Sink: side.sink})
		assert.True(t, side.session.Resumed())

		results := side.run(use("read", "path", "a"), use("write", "path", "b", "content", "x"), use("shell", "command", "echo >b"))
		assert.Equal(t, []bool{false, true, true}, []bool{results[0].Failed, results[1].Failed, results[2].Failed})
		assert.Equal(t, []string{"read", "list", "search"}, toolNames(f.lastRequest()))
		assert.Regexp(t, `(?s)The task.*`+history.NoResult+`.*side question`, f.heard())
		side.session.Close()

		assert.Equal(t, before, f.saved())
		f.provider.script = rest
		return api.DecisionApproved
	}
	f.turn("The task.", replies(thought("Hm."), use("write", "path", "c", "content", "x")), says("Done."))

	assert.NotContains(t, f.heard(), "side question")
	assert.False(t, f.Exists("b"))
	kept, err := filepath.Glob(filepath.Join(f.harness.opts.Dir, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{f.logPath()}, kept)
}

// idleBytes is the heap that each of fifty sessions holds after a turn that read about 100 KB.
func idleBytes(tb testing.TB) float64 {
	const sessions = 50
	heap := func() float64 {
		runtime.GC()
		runtime.GC() // the first only ages what pools hold
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	f := newFixture(tb)
	f.Write("big", strings.Repeat(strings.Repeat("x", 199)+"\n", 500))
	before := heap()
	for range sessions {
		f.session = f.start(f.spec) // and held by the test's clean-up
		f.run(use("read", "path", "big"), use("read", "path", "big", "offset", 250))
		require.Greater(tb, len(f.heard()), 90_000)
	}
	f.sink.Reset()
	f.provider.requests = nil
	return (heap() - before) / sessions
}

func TestIdleSessionsHoldNoConversation(t *testing.T) {
	perSession := idleBytes(t)
	assert.Less(t, perSession, float64(10<<10))
}

func BenchmarkFiftyIdleSessions(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(idleBytes(b), "B/session")
	}
}
