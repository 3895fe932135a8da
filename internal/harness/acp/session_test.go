package acp

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func TestTextThoughtsPlansAndNotices(t *testing.T) {
	f := started(t)
	outcome := f.play("think Hmm", "chunks 2", "say Next", "plan a|b|c",
		`update {"sessionUpdate":"from_the_future"}`,
		`update {"sessionUpdate":"agent_message_chunk","messageId":7,"content":{"type":"image","data":""}}`,
		`update {"sessionUpdate":"notice","severity":"warning","title":"Slow","description":"Very."}`)
	assert.Equal(t, harness.Outcome{}, outcome)
	assert.Equal(t, []harness.Text{
		{Text: "Hmm", Thought: true, Fresh: true}, {Text: "1 ", Fresh: true}, {Text: "2 "}, {Text: "Next", Fresh: true}, {Text: "[image not shown]"},
	}, harnesstest.All[harness.Text](f.sink))
	assert.Equal(t, []harness.Plan{{Entries: []api.PlanEntry{
		{Text: "a", Status: "completed"}, {Text: "b", Status: "in_progress"}, {Text: "c", Status: "pending"},
	}}}, harnesstest.All[harness.Plan](f.sink))
	assert.Equal(t, []harness.Notice{{Level: api.LevelWarning, Text: "Slow\nVery."}}, harnesstest.All[harness.Notice](f.sink))
}

func TestEarlyEndsAreExplained(t *testing.T) {
	f := started(t)
	for reason, want := range map[string]string{"max_tokens": "token limit", "refusal": "refused", "max_turn_requests": "limit of model requests", "cancelled": "by itself"} {
		outcome := f.play("end " + reason)
		assert.Contains(t, outcome.Warning, want)
		assert.False(t, outcome.Cancelled)
	}
}

func TestModels(t *testing.T) {
	for _, flag := range []string{"-legacy-models=false", "-legacy-models"} {
		t.Run(flag, func(t *testing.T) {
			f := started(t, flag)
			assert.Equal(t, api.ModelList{Default: "small", Models: []api.Model{{ID: "small", Name: "Small"}, {ID: "large", Name: "Large"}}}, f.session.Models())
			require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Model: "large", Permissions: api.PermissionsAsk}))
			refused := f.failure(f.session.Configure(t.Context(), harness.Choices{Model: "giant", Permissions: api.PermissionsAsk}), api.CodeInvalid)
			assert.Contains(t, refused.Message, "small, large")
			require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Model: "", Permissions: api.PermissionsAsk}))
			f.play("model")
			assert.Equal(t, "large", f.sink.Reply())
			assert.Equal(t, "large", f.session.Models().Default)
		})
	}
}

func TestResumeReplaysNothingAndChargesOnce(t *testing.T) {
	f := started(t)
	assert.Equal(t, harness.Usage{CostUSD: new(0.75), InputTokens: 200, OutputTokens: 20}, f.spend("cost 0.5", "cost 0.25"))
	assert.Equal(t, new(0.5), f.spend("cost 0.5").CostUSD)
	assert.Nil(t, f.spend("say free").CostUSD)

	f.sink.Reset()
	f.restart()
	assert.True(t, f.session.Resumed())
	assert.Empty(t, f.sink.Reply())
	assert.Equal(t, new(2.0), f.spend("recall", "cost 2").CostUSD)
	assert.Equal(t, "I remember: cost 0.5\ncost 0.25 | cost 0.5 | say free", f.sink.Reply())
}

func TestCostThatCannotBeToldIsUnknown(t *testing.T) {
	f := newFixture(t)
	f.config.Traits = func(string) Traits { return Traits{ResumedCost: func(string) (float64, bool) { return 0, false }} }
	f.start("").play("cost 1")
	f.restart()
	assert.Nil(t, f.spend("cost 1").CostUSD)
	assert.Equal(t, new(1.0), f.spend("cost 1").CostUSD)
}

func TestFailedResumeStartsAfresh(t *testing.T) {
	for _, flag := range []string{"-no-resume=false", "-no-resume"} {
		t.Run(flag, func(t *testing.T) {
			f := newFixture(t, flag).start("forgotten")
			assert.False(t, f.session.Resumed())
			assert.NotEqual(t, "forgotten", f.session.ID())
			f.play("Hello there")
			assert.Equal(t, "You said: Hello there", f.sink.Reply())
		})
	}
}

func TestEveryRequestIsAnswered(t *testing.T) {
	f := started(t)
	for request, code := range map[string]string{"fs/write_text_file": "-32601", "vendor/question": "-32601", "session/request_permission": "-32602"} {
		f.play("request " + request)
		assert.Contains(t, f.sink.Reply(), code)
	}
}

func TestEveryHarnessLearnsOfEveryRoot(t *testing.T) {
	other, gone := t.TempDir(), filepath.Join(t.TempDir(), "gone")
	start := func(t *testing.T, flags ...string) *fixture {
		f := newFixture(t, flags...)
		var err error
		f.session, err = Start(t.Context(), f.config, harness.Spec{Dirs: []string{f.dir, gone, other}, Briefing: "Mind the gap.", Sink: f.sink})
		require.NoError(t, err)
		t.Cleanup(f.session.Close)
		return f
	}
	t.Run("given", func(t *testing.T) {
		f := start(t)
		f.play("folders")
		assert.Equal(t, f.dir+" | "+other, f.sink.Reply())
		assert.Regexp(t, "gone is missing", f.notices())
	})
	t.Run("told", func(t *testing.T) {
		f := start(t, "-one-folder")
		f.play("briefing")
		assert.Contains(t, f.sink.Reply(), strconv.Quote(other)+"\nMind the gap.")
		assert.Regexp(t, "only one folder", f.notices())
		f.play("briefing")
		assert.Equal(t, "I was told: ", f.sink.Reply())
	})
}
