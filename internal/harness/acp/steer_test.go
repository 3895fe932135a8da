package acp

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

// steerAt offers messages, whose IDs are their texts, at the first update of this type.
func steerAt[T harness.Update](f *fixture, then func(), texts ...string) {
	steer := sync.OnceFunc(func() {
		for _, text := range texts {
			assert.True(f, f.session.Steer(harness.Message{ID: text, Text: text}))
		}
		then()
	})
	f.sink.Seen = func(update harness.Update) {
		if _, ok := update.(T); ok {
			steer()
		}
	}
}

func (f *fixture) steered() (ids []string) {
	for _, steered := range harnesstest.All[harness.Steered](f.sink) {
		ids = append(ids, steered.ID)
	}
	return ids
}

func (f *fixture) touch(name string) func() {
	return func() { assert.NoError(f, os.WriteFile(f.path(name), nil, 0o600)) }
}

func TestSteeringWaitsForAToolCallAndKeepsItsOrder(t *testing.T) {
	f := started(t)
	assert.False(t, f.session.Steer(harness.Message{Text: "Too early"}))
	steerAt[harness.Text](f, f.touch("spoken"), "First one", "pid done")
	seen := f.sink.Seen
	f.sink.Seen = func(update harness.Update) {
		seen(update)
		if text, ok := update.(harness.Text); ok && text.Text == "Steered with: First one" {
			assert.Contains(t, f.steered(), "First one", "it is reported before the answer to it")
		}
	}
	f.play("say Thinking.", "wait spoken", "say Still thinking.", "busy spoken", "wait done")
	assert.Equal(t, "Thinking.Still thinking.Steered with: First oneSteered with: pid done", f.sink.Reply())
	assert.Equal(t, []string{"First one", "pid done"}, f.steered())
}

func TestSteeringThatIsNotTakenIsForgotten(t *testing.T) {
	f := started(t)
	steerAt[harness.Text](f, f.touch("spoken"), "No tool call comes")
	f.play("say Thinking.", "wait spoken")
	assert.Empty(t, f.steered())

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steerAt[harness.ToolCall](f, cancel, "Stopped first")
	outcome, err := f.tryPlay(ctx, "busy")
	require.NoError(t, err)
	assert.True(t, outcome.Cancelled)
	assert.Empty(t, f.steered())

	f.sink.Seen = nil
	f.play("busy spoken", "recall")
	assert.NotRegexp(t, "No tool call|Stopped first", f.sink.Reply())
}

// However the turn's end and the message race, the message is reported exactly when the program has it.
func TestSteeringIsNeverLostOrDoubled(t *testing.T) {
	f := started(t)
	f.touch("there")()
	for range 30 {
		steerAt[harness.ToolCall](f, func() {}, "Racing")
		f.play("read there")
		assert.Len(t, f.steered(), strings.Count(f.sink.Reply(), "Steered with: Racing"))
	}
}

func TestSteeringByDrainTakesTenAtATime(t *testing.T) {
	f := newFixture(t, "-no-steer")
	f.config.Traits = func(string) Traits { return Traits{Steering: SteerByDrain} }
	f.start("")
	texts := strings.Split("a b c d e f g h i j k", " ")
	steerAt[harness.Text](f, f.touch("spoken"), texts...)
	f.play("say Thinking.", "wait spoken", "request craft/drainMidTurnQueue")
	assert.Equal(t, texts[:10], f.steered())
	assert.Contains(t, f.sink.Reply(), `"displayText":"j"`)
}

func TestCapabilitiesFollowTheGreetingAndWhatIsSeen(t *testing.T) {
	f := started(t, "-no-steer", "-no-fork", "-no-images", "-one-folder")
	assert.Equal(t, api.Capabilities{Resume: true, MCP: true}, f.session.Capabilities())
	f.sink.Seen = func(harness.Update) { assert.False(t, f.session.Steer(harness.Message{Text: "No way in"})) }
	f.play("cost 1")
	assert.Equal(t, api.Capabilities{Resume: true, MCP: true, Cost: true, Tokens: true, Context: true}, f.session.Capabilities())
}
