package builtin

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func TestATurnStreamsCallsToolsAndReportsUsage(t *testing.T) {
	f := newFixture(t)
	outcome := f.turn("Add a file.", replies(thought("Easy."), text("Writing. "), use("write", "path", "a/b.txt", "content", "hi\n")), says("Done."))

	assert.Equal(t, harness.Outcome{}, outcome)
	assert.Equal(t, "hi\n", f.Read("a/b.txt"))
	assert.Equal(t, []harness.Text{{Text: "Easy.", Thought: true, Fresh: true}, {Text: "Writing. "}, {Text: "Done.", Fresh: true}}, harnesstest.All[harness.Text](f.sink))
	require.Len(t, f.sink.Asked(), 1)
	assert.Equal(t, []api.Edit{{Path: "a/b.txt", Created: true, Added: 1, Hunks: "@@ -0,0 +1,1 @@\n+hi\n"}}, f.sink.Asked()[0].Edits)
	assert.Equal(t, api.ToolDone, f.sink.Calls()[0].Status)
	spent := harness.Usage{CostUSD: new(0.01), InputTokens: 1000, OutputTokens: 50}
	assert.Equal(t, []harness.Usage{spent, spent}, harnesstest.All[harness.Usage](f.sink))

	use, sum := harnesstest.All[harness.Context](f.sink)[1], 0
	for _, part := range use.Parts {
		sum += part.Tokens
	}
	assert.Equal(t, []int{1050, 1050, 200_000}, []int{use.Used, sum, use.Size})
	assert.Len(t, use.Parts, 3)
}

func TestEachRequestExtendsTheLastSoThatItIsCached(t *testing.T) {
	f := newFixture(t)
	f.turn("One.", replies(thought("Hm."), use("list")), says("Listed."))
	f.choices.Mode = api.ModeAsk
	f.turn("Two.", says("Asked."))
	f.spec.Dirs = []string{f.folder("elsewhere").Dir}
	f.restart()
	f.turn("Three.", says("Moved."))

	for i, request := range f.provider.requests[1:] {
		before := f.provider.requests[i]
		request.Messages = request.Messages[:len(before.Messages)]
		assert.Equal(t, before, request)
	}
}

func TestReadsRunAtOnceAndChangesInOrder(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "A\n")
	f.Write("b", "B\n")
	var together sync.WaitGroup
	together.Add(2)
	f.sink.Decide = func(_ context.Context, call harness.ToolCall) api.Decision {
		if call.Kind == api.ToolRead && call.Paths[0] != "c" {
			together.Done()
			together.Wait() // for ever, unless both are open at once
		}
		return api.DecisionApproved
	}
	results := f.run(use("read", "path", "a"), use("read", "path", "b"),
		use("write", "path", "c", "content", "1\n"), use("edit", "path", "c", "old_text", "1", "new_text", "2"), use("read", "path", "c"))

	assert.Equal(t, []string{"1\tA\n", "1\tB\n", "1\t2\n"}, []string{results[0].Text, results[1].Text, results[4].Text})
}

func TestADeniedCallChangesNothingAndTheModelIsTold(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "private\n")
	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision { return api.DecisionDenied }
	results := f.run(use("write", "path", "b", "content", "x"), use("edit", "path", "a", "old_text", "private", "new_text", "x"),
		use("read", "path", "a"), use("list"), use("search", "pattern", "priv"), use("shell", "command", "echo >c"))

	for _, result := range results {
		assert.Contains(t, result.Text, "denied. The user said no.")
	}
	assert.Len(t, f.sink.Asked(), len(results))
	assert.Equal(t, "private\n", f.Read("a"))
	assert.False(t, f.Exists("b") || f.Exists("c"))
}

func TestSteeringJoinsAfterTheCallsAndBeforeTheEnd(t *testing.T) {
	f := newFixture(t)
	steer := func(id string) func() {
		return func() { assert.True(t, f.session.Steer(harness.Message{ID: id, Text: "Steer " + id})) }
	}
	f.turn("Go.", first(steer("1"), replies(use("write", "path", "a", "content", "x"))), first(steer("2"), says("Done.")), says("Also done."))

	assert.True(t, f.Exists("a"), "the work under way was not cut off")
	assert.Equal(t, []harness.Steered{{ID: "1"}, {ID: "2"}}, harnesstest.All[harness.Steered](f.sink))
	messages := f.lastRequest().Messages
	assert.Equal(t, text("Steer 1"), messages[2].Blocks[1])
	assert.Equal(t, []model.Block{text("Steer 2")}, messages[4].Blocks)
	assert.False(t, f.session.Steer(harness.Message{ID: "3", Text: "Too late"}))
}

func TestCancelKeepsWhatWasSeenAndForgetsSteering(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	outcome, err := f.try(ctx, harness.Message{Text: "Go."}, hangs("I will first", func() {
		f.session.Steer(harness.Message{ID: "1", Text: "Never taken"})
		cancel()
	}))
	require.NoError(t, err)
	assert.True(t, outcome.Cancelled)

	f.turn("Again.", says("Yes."))
	assert.Contains(t, f.heard(), "I will first")
	assert.NotContains(t, f.heard(), "Never taken")
}

func TestCancelWhileAnApprovalWaitsRunsNothingMore(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision {
		cancel()
		return api.DecisionApproved // an answer that crossed the stop
	}
	outcome, err := f.try(ctx, harness.Message{Text: "Go."}, replies(use("write", "path", "a", "content", "x"), use("write", "path", "b", "content", "x")))
	require.NoError(t, err)
	assert.True(t, outcome.Cancelled)
	assert.False(t, f.Exists("a") || f.Exists("b"))

	f.turn("Again.", says("Yes."))
	assert.Equal(t, 2, strings.Count(f.heard(), "not run, because the turn was stopped"))
}

func TestNoRequestIsMadeUnlessTheSinkLetsIt(t *testing.T) {
	f := newFixture(t)
	f.sink.Pause = func() bool { return len(harnesstest.All[harness.Usage](f.sink)) > 0 }
	assert.True(t, f.turn("Go.", replies(use("write", "path", "a", "content", "x"))).Cancelled)

	f.turn("Continue.", says("Done."))
	assert.Contains(t, f.heard(), "Created a.")
}

func TestCloseEndsATurn(t *testing.T) {
	f := newFixture(t)
	outcome := f.turn("Go.", hangs("", func() { go f.session.Close() }))
	<-f.session.Done()
	assert.True(t, outcome.Cancelled)
	_, err := f.session.Prompt(t.Context(), harness.Message{Text: "More."})
	assert.True(t, api.HasCode(err, api.CodeHarnessFailed))
}

func TestPlanModeChangesNothingUntilThePlanIsAccepted(t *testing.T) {
	f := newFixture(t)
	f.choices.Mode = api.ModePlan
	f.sink.Answer = func(_ context.Context, question api.Question) api.Question {
		if question.State = api.QuestionAccepted; question.Plan == "First" {
			question.State, question.Feedback = api.QuestionRejected, "Smaller, please"
		}
		return question
	}
	f.turn("Plan it.", replies(use("write", "path", "early", "content", "x")),
		replies(use("propose_plan", "plan", "First"), use("write", "path", "rejected", "content", "x")),
		replies(use("propose_plan", "plan", "Second")), replies(use("write", "path", "late", "content", "x")), says("Done."))

	assert.False(t, f.Exists("early") || f.Exists("rejected"))
	assert.True(t, f.Exists("late"))
	assert.Regexp(t, `(?s)in plan mode.*Smaller, please.*accepted the plan.*in agent mode`, f.heard())
}

func TestAskModeChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.choices.Mode = api.ModeAsk
	assert.Equal(t, "Files cannot be changed in ask mode.", f.refused("write", "path", "a", "content", "x"))
	assert.Contains(t, f.refused("propose_plan", "plan", "Let me"), "not in plan mode")
	assert.True(t, api.HasCode(f.session.Configure(t.Context(), harness.Choices{Mode: "yolo"}), api.CodeInvalid))
}

func TestQuestionsAndTheToDoList(t *testing.T) {
	f := newFixture(t)
	questions := []map[string]any{{"text": "Which?", "options": []string{"Red", "Blue"}, "multiple": true}, {"text": "Why?"}}
	assert.Contains(t, f.ok("ask_user", "questions", questions), "gave no answer")
	f.sink.Answer = func(_ context.Context, question api.Question) api.Question {
		assert.True(t, question.Asks[0].Multiple && question.Asks[0].FreeText)
		question.State, question.Answers = api.QuestionAnswered, []api.Answer{{Ask: question.Asks[0].ID, Options: []string{question.Asks[0].Options[1].ID}, Text: "or green"}}
		return question
	}
	assert.Equal(t, "Which?\nThe user's answer: Blue; or green\n\nWhy?\nThe user's answer: (none)", f.ok("ask_user", "questions", questions))

	items := []api.PlanEntry{{Text: "Look", Status: "completed"}, {Text: "Leap", Status: "in_progress"}}
	assert.Equal(t, "1 of 2 are done.", f.ok("todo", "items", items))
	assert.Equal(t, []harness.Plan{{Entries: items}}, harnesstest.All[harness.Plan](f.sink))
	assert.Contains(t, f.refused("todo", "items", []api.PlanEntry{{Text: "Look", Status: "maybe"}}), "item 1 needs")
}

func TestMalformedCallsAreExplainedToTheModel(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "one\ntwo\n")
	for _, c := range []struct{ name, arguments, want string }{
		{"read", `{"path": "a`, "not valid JSON"},
		{"read", `["a"]`, "must be a JSON object"},
		{"read", `null`, "must be a JSON object"},
		{"read", ``, `needs the argument "path"`},
		{"read", `{"file_path":"a"}`, `no argument "file_path". It takes path, offset, limit`},
		{"read", `{"path":7}`, `"path" must be of type string`},
		{"read", `{"path":"a","offset":1e99}`, `"offset" must be of type integer`},
		{"read", `{"path":"a\u0000"}`, "NUL"},
		{"write", `{"path":"a","content":null}`, `needs the argument "content"`},
		{"shell", `{"command":" "}`, "empty"},
		{"ask_user", `{"questions":["Why?"]}`, "at least one object"},
		{"Bash", `{}`, `no tool "Bash". The tools are ask_user, edit,`},
		{"read", `{"path":"a","offset":"2","limit":null,"description":"Quoted numbers are taken"}`, "2\ttwo"},
	} {
		assert.Contains(t, f.run(model.Block{Kind: model.ToolCall, Name: c.name, Arguments: c.arguments})[0].Text, c.want)
	}
	assert.Equal(t, "one\ntwo\n", f.Read("a"))
}

func TestACallIDThatComesTwiceIsMadeUnique(t *testing.T) {
	f := newFixture(t)
	call := use("list")
	call.CallID = "call_0"
	f.turn("Go.", replies(call, call), replies(call), says("Done."))
	assert.Equal(t, 3, strings.Count(f.heard(), "Nothing was found."))
}

func TestAReplyCutAtTheLengthLimit(t *testing.T) {
	f := newFixture(t)
	whole, cut := use("write", "path", "whole", "content", "x"), use("write", "path", "cut", "content", "only the sta")
	outcome := f.turn("Go.", stops(model.StopLength, whole, cut), stops(model.StopLength, text("It began")), says(" and ended."))
	assert.Empty(t, outcome.Warning)
	assert.True(t, f.Exists("whole"))
	assert.False(t, f.Exists("cut"))
	assert.Regexp(t, `(?s)smaller pieces.*Go on from where it stopped`, f.heard())

	assert.Contains(t, f.turn("Think.", times(3, stops(model.StopLength, thought("And on")))...).Warning, "length limit")
	assert.Contains(t, f.turn("Hello?", replies(text(" "))).Warning, "empty")
	assert.Contains(t, f.turn("Bad.", stops(model.StopRefusal, cut)).Warning, "declined")
	assert.False(t, f.Exists("cut"))
	f.turn("", says("Still here."))
}

func TestALoopIsPointedOutAndThenEnded(t *testing.T) {
	a, b := replies(use("read", "path", "a")), replies(use("list"))
	for name, steps := range map[string][]step{"one step": times(5, a), "two in turn": {a, b, a, b, a, b, a, b, a, b}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			assert.Contains(t, f.turn("Go.", steps...).Warning, "same calls 5 times")
			assert.Contains(t, f.heard(), "same calls 3 times")
		})
	}
	t.Run("the same call with new results is no loop", func(t *testing.T) {
		f, content := newFixture(t), ""
		grow := first(func() { content += "x"; f.Write("a", content) }, a)
		assert.Empty(t, f.turn("Go.", append(times(8, grow), says("Done."))...).Warning)
		assert.NotContains(t, f.heard(), "same calls")
	})
	t.Run("ever new nonsense", func(t *testing.T) {
		var steps []step
		for _, name := range "abcdef" {
			steps = append(steps, replies(use(string(name))))
		}
		assert.Contains(t, newFixture(t).turn("Go.", steps...).Warning, "cannot be run")
	})
}

func TestImages(t *testing.T) {
	f := newFixture(t)
	f.Write("shot.png", string(picture().Data))
	assert.Len(t, f.run(use("read", "path", "shot.png"))[0].Images, 1)
	_, err := f.try(t.Context(), harness.Message{Images: []harness.Image{picture(), {MediaType: "image/png", Data: []byte("not one")}}}, says("I see."))
	require.NoError(t, err)
	assert.Equal(t, picture().Data, f.lastRequest().Messages[4].Blocks[0].Images[0].Data)
	assert.Contains(t, f.notices(), "Image 2 was left out")

	f.provider.info.Images = false
	assert.Contains(t, f.refused("read", "path", "shot.png"), "takes none")
	assert.False(t, f.session.Capabilities().Images)

	f.provider.info.Images = true
	f.turn("And now?", says("I see again."))
	assert.True(t, hasImage(f.lastRequest()))
	f.turn("And now?", fails(model.FaultImage), says("No more."))
	assert.Contains(t, f.notices(), "without its images")
	f.restart()
	f.turn("Later.", says("Fine."))
	assert.False(t, hasImage(f.lastRequest()))
}

func TestTheUserIsToldOfAModelThatCannotCallTools(t *testing.T) {
	f := newFixture(t)
	f.provider.info.NoTools = true
	f.turn("Fix it.", says("I have fixed it."))
	assert.Contains(t, f.notices(), "fake/main cannot call tools")
}

func TestTheHarnessDescribesItselfAndKeepsTheChosenModel(t *testing.T) {
	f := newFixture(t)
	described := f.harness.Describe(t.Context())
	assert.Equal(t, api.HarnessReady, described.State)
	assert.Equal(t, "Fake key …6789", described.Account)
	list, err := f.harness.Models(t.Context())
	require.NoError(t, err)
	assert.Len(t, list.Modes, 3)

	f.choices.Model = spareModel
	f.turn("One.", says("1"))
	f.choices.Model = ""
	f.turn("Two.", says("2"))
	assert.Equal(t, []string{spareModel, spareModel}, f.provider.askedOf)
	assert.Equal(t, api.ModelList{Models: list.Models, Default: spareModel, Modes: list.Modes}, f.session.Models())

	f.provider.info = model.Info{}
	assert.Equal(t, api.HarnessNeedsLogin, f.harness.Describe(t.Context()).State)
}
