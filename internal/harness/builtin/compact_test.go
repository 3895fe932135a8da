package builtin

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

// counted makes a step report how full the context is.
func counted(tokens int, then step) step {
	return func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
		reply, err := then(ctx, request, piece)
		reply.Usage.InputTokens = tokens
		return reply, err
	}
}

func (f *fixture) compactions() int { return len(harnesstest.All[harness.Compacted](f.sink)) }

func TestTheConversationIsSummarisedNearTheLimit(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "fresh result\n")
	f.turn("An old request.", says("An old reply."))
	f.turn("The task, word for word.", replies(use("todo", "items", []api.PlanEntry{{Text: "Finish", Status: "pending"}})), replies(use("list")),
		counted(190_000, replies(thought("Hm."), use("read", "path", "a"))), says("THE SUMMARY"), says("Done."))

	asked := f.provider.requests[len(f.provider.requests)-2]
	assert.True(t, asked.NoToolCalls)
	assert.Equal(t, f.lastRequest().Tools, asked.Tools, "the cache is kept")
	assert.Equal(t, 1, f.compactions())
	assert.Equal(t, "Done.", f.sink.Reply(), "the summary is not shown as a reply")
	assert.Len(t, harnesstest.All[harness.Usage](f.sink), 5)

	f.restart()
	f.turn("Later.", says("Yes."))
	for _, kept := range []string{"THE SUMMARY", "The task, word for word.", "fresh result", "[pending] Finish", f.Dir, "agent mode", "Later."} {
		assert.Contains(t, f.heard(), kept)
	}
	assert.NotContains(t, f.heard(), "An old")
	assert.Contains(t, f.refused("write", "path", "a", "content", "x"), "have not read it")
}

func TestANewPromptSurvivesASummaryWithItsImage(t *testing.T) {
	f := newFixture(t)
	f.turn("Old.", counted(190_000, says("Full.")))
	_, err := f.try(t.Context(), harness.Message{Text: "New.", Images: []harness.Image{picture()}}, says("THE SUMMARY"), says("Done."))
	require.NoError(t, err)
	assert.True(t, hasImage(f.lastRequest()))
	assert.Equal(t, 1, strings.Count(f.heard(), "New."))
}

func TestAnOverflowIsSummarisedEvenIfThatOverflowsToo(t *testing.T) {
	f := newFixture(t)
	f.Write("big", strings.Repeat("a line of the big file\n", 5000))
	f.turn("The first request.", replies(use("read", "path", "big")), replies(use("read", "path", "big", "offset", 2000)), says("Read."))
	overflow := failsWith(model.Error{Fault: model.FaultOverflow, ContextTokens: 16_000})
	f.provider.requests = nil
	f.turn("Next.", overflow, overflow, overflow, says("THE SUMMARY"), says("Done."))

	for i, request := range f.provider.requests[1:4] {
		assert.Less(t, len(wording(request)), len(wording(f.provider.requests[i])))
		assert.Contains(t, wording(request), "The first request.")
	}
	assert.Regexp(t, `(?s)THE SUMMARY.*Next\.`, f.heard())
	assert.Equal(t, 16_000, harnesstest.All[harness.Context](f.sink)[0].Size, "the limit that the provider named is kept")
}

func TestWithNoSummaryTheConversationIsCutDown(t *testing.T) {
	f := newFixture(t)
	f.turn("The first request.", counted(190_000, says("Full.")))
	f.turn("Next.", replies(text("I will go on."), use("write", "path", "a", "content", "x")), says(" "), says("Done."))
	assert.False(t, f.Exists("a"))
	assert.Contains(t, f.notices(), "gave no summary")
	assert.Regexp(t, `(?s)The first request.*Next\.`, f.heard())
}

func TestASummaryThatFailsChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.turn("The first request.", says("Yes."))
	_, err := f.try(t.Context(), harness.Message{Text: "/compact"}, fails(model.FaultAuth))
	assert.True(t, api.HasCode(err, api.CodeHarnessLogin))
	f.turn("Next.", says("Done."))
	assert.Len(t, f.lastRequest().Messages, 3)
}

func TestAMessageThatCanNeverFitDoesNotSinkLaterTurns(t *testing.T) {
	f := newFixture(t)
	f.provider.info.ContextTokens = 8000
	f.turn("Keep this.", says("Yes."))
	f.provider.otherwise = withContext(8000, says("Fine."))
	_, err := f.try(t.Context(), harness.Message{Text: strings.Repeat("a pasted log\n", 10_000)})
	assert.ErrorContains(t, err, "does not fit the model's context")

	f.restart()
	f.turn("Never mind.")
	assert.Regexp(t, `(?s)Keep this.*Never mind`, f.heard())
}

// withContext is a model that overflows as a real one does, without naming its limit.
func withContext(tokens int, then step) step {
	return func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
		used := (len(request.System) + len(wording(request)) + 500*len(request.Tools)) / 3
		if used > tokens {
			return fails(model.FaultOverflow)(ctx, request, piece)
		}
		return counted(used, then)(ctx, request, piece)
	}
}

func TestALongTaskFinishesInASmallContext(t *testing.T) {
	for _, known := range []int{0, 8000, 200_000} {
		t.Run(fmt.Sprintf("believed to be %d", known), func(t *testing.T) {
			f, reads := newFixture(t), 0
			f.Write("big", strings.Repeat("a line of the big file\n", 5000))
			f.provider.info.ContextTokens = known
			f.provider.otherwise = withContext(8000, func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
				if request.NoToolCalls {
					return says(strings.Repeat("A wordy summary. ", 1000))(ctx, request, piece)
				}
				assert.Contains(t, wording(request), "Read it all.")
				if reads++; reads > 12 {
					return says("Done.")(ctx, request, piece)
				}
				return replies(use("read", "path", "big", "offset", reads))(ctx, request, piece)
			})
			assert.Equal(t, harness.Outcome{}, f.turn("Read it all."))
			assert.Equal(t, "Done.", f.sink.Reply())
			assert.Positive(t, f.compactions())
		})
	}
}

func TestCompactByHand(t *testing.T) {
	f := newFixture(t)
	f.turn("/compact")
	assert.Contains(t, f.notices(), "nothing to summarise")

	f.turn("/compaction is only a word.", first(func() {
		assert.False(t, f.session.Steer(harness.Message{ID: "1", Text: "/compact"}), "it waits for a turn of its own")
	}, says("Yes.")))
	_, err := f.try(t.Context(), harness.Message{Text: "You were moved.\n/compact the API", Typed: "/compact the API"}, says("THE SUMMARY"))
	require.NoError(t, err)
	assert.Contains(t, f.heard(), "in particular: the API")
	assert.Equal(t, 1, f.compactions())

	f.turn("Next.", says("Done."))
	assert.Regexp(t, `(?s)THE SUMMARY.*You were moved.*Next\.`, f.heard())
	assert.NotContains(t, f.heard(), "/compact")
}
