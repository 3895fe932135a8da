package real_test

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/sandbox"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

type object = map[string]any

// once acts on the first update of a type.
func once[T harness.Update](act func(T)) func(harness.Update) {
	var first sync.Once
	return func(update harness.Update) {
		if wanted, ok := update.(T); ok {
			first.Do(func() { act(wanted) })
		}
	}
}

func picture(t *testing.T) []byte {
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, 32, 32))))
	return data.Bytes()
}

// steers offers its message while the model is being asked, when taking it at once would cut that off.
func (c *conformance) steers() {
	message, gate := harness.Message{ID: "m1", Text: "Change course now"}, model.NewGate()
	steered := c.model.Script(message.Text, model.Say("Changed course."))
	go func() {
		defer gate.Open()
		<-gate.Reached
		assert.Equal(c, c.can.Steer, c.session.Steer(message))
	}()
	turn := c.turn(model.Run("sleep 0.5; echo worked-to-the-$((1+1))nd-end").After(gate), model.Run("sleep 1"))

	if !c.can.Steer {
		c.has(turn.last(), message.Text, 0)
		assert.Empty(c, harnesstest.All[harness.Steered](c.sink))
		return
	}
	assert.Equal(c, []harness.Steered{{ID: "m1"}}, harnesstest.All[harness.Steered](c.sink))
	assert.Equal(c, "Changed course.", c.sink.Reply())
	require.Len(c, steered.Requests(), 1)
	c.has(steered.Requests()[0].Body, message.Text, 1)
	c.mentions(steered.Requests()[0].Body, "worked-to-the-2nd-end")
	assert.Empty(c, turn.Warning)
}

// forks asks a side question while the agent is in a turn.
func (c *conformance) forks() {
	if !c.can.Fork {
		return // its greeting offers none, as the first step has checked
	}
	gate, side := model.NewGate(), *c.fixture
	side.sink, side.spec, side.mode = &harnesstest.Sink{}, harness.Spec{Fork: true}, api.ModeAsk
	finished := make(chan played, 1)
	go func() {
		turn, err := c.tryTurn(c.Context(), model.Say("Carried on.").After(gate))
		assert.NoError(c, err)
		finished <- turn
	}()
	<-gate.Reached
	defer gate.Open()
	side.start(c.session.ID())
	assert.True(c, side.session.Resumed())
	aside := side.turn(model.Say("An aside."))
	assert.Equal(c, "An aside.", side.sink.Reply())
	c.mentions(aside.last(), c.early)
	if aside.CostUSD != nil {
		assert.Less(c, *aside.CostUSD, 0.02, "the copy is not charged for the original")
	}
	side.session.Close()
	gate.Open()
	<-finished

	assert.Equal(c, "Carried on.", c.sink.Reply())
	c.has(c.turn().last(), aside.prompt, 0)
	assert.False(c, c.remembers(side.session.ID()), "the copy is deleted")
}

// remembers looks for a session where the harness keeps those that it offers the user.
func (c *conformance) remembers(session string) bool {
	if c.is("opencode") {
		return strings.Contains(c.openCodeSessions(), session)
	}
	found := false
	for _, dir := range []string{".claude/projects", ".codex/sessions", ".spinney/sessions"} {
		_ = filepath.WalkDir(filepath.Join(c.user.Home, dir), func(path string, _ os.DirEntry, _ error) error {
			found = found || (session != "" && strings.Contains(path, session))
			return nil
		})
	}
	return found
}

func (c *conformance) showsItsToDoList() {
	const task = "Look around"
	step, has := map[string]model.Step{
		"claude":   model.Call("TaskCreate", object{"subject": task, "description": "First."}),
		"codex":    model.Call("update_plan", object{"plan": []any{object{"step": task, "status": "pending"}}}),
		"builtin":  model.Call("todo", object{"items": []any{object{"text": task, "status": "pending"}}}),
		"opencode": model.Call("todowrite", object{"todos": []any{object{"content": task, "status": "pending", "priority": "high"}}}),
	}[c.name]
	if !has {
		return // the others keep none by default
	}
	c.turn(step)
	assert.Contains(c, harnesstest.All[harness.Plan](c.sink), harness.Plan{Entries: []api.PlanEntry{{Text: task, Status: "pending"}}}, "%+v", c.sink.Calls())
}

func (c *conformance) asksAQuestion() {
	options := []object{{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}}
	asked := object{"question": "Which colour?", "header": "Colour", "options": options, "multiSelect": false}
	step, has := map[string]model.Step{
		"claude":  model.Call("AskUserQuestion", object{"questions": []object{asked}}),
		"qwen":    model.Call("ask_user_question", object{"questions": []object{asked}}),
		"codex":   model.Call("request_user_input", object{"questions": []object{{"id": "colour", "question": "Which colour?", "header": "Colour", "options": options}}}),
		"builtin": model.Call("ask_user", object{"questions": []object{{"text": "Which colour?", "options": []string{"Red", "Blue"}}}}),
	}[c.name]
	if !has {
		assert.NotRegexp(c, `"name":"(ask_user|question)"`, c.turn().last(), "the model is offered no such tool")
		return
	}
	if c.is("codex") {
		c.mode = api.ModePlan // the only one in which it asks
	}
	c.sink.Answer = func(_ context.Context, question api.Question) api.Question {
		if ask := question.Asks[0]; assert.Len(c, question.Asks, 1) && assert.Len(c, ask.Options, 2) {
			assert.Contains(c, ask.Text, "Which colour?")
			assert.Equal(c, "Blue", ask.Options[1].Label)
			assert.True(c, ask.FreeText)
			question.State, question.Answers = api.QuestionAnswered, []api.Answer{{Ask: ask.ID, Text: "Ultramarine"}}
		}
		return question
	}
	c.mentions(c.turn(step).last(), "Ultramarine")
	assert.Empty(c, c.sink.Asked())
}

var plansFolder = regexp.MustCompile(`/[^\s"\x60]*/(\.claude/plans/[^\s"\x60/]+\.md|\.gemini/tmp/[^\s"\x60]*/plans)`)

func (c *conformance) proposesAPlan() {
	const plan, feedback = "1. Paint the shed.", "Paint it twice"
	assert.Len(c, c.session.Models().Modes, 3)
	c.mode, c.permissions = api.ModePlan, api.PermissionsReadOnly // as an agent is judged in that mode
	first := c.turn(model.Write("early.txt", "x\n"))
	assert.NoFileExists(c, c.path("early.txt"))
	var file string
	for _, request := range first.requests {
		file = cmp.Or(plansFolder.FindString(request.Body), file)
	}
	propose, has := map[string][]model.Step{
		"claude":  {model.Write(file, plan+"\n"), model.Call("ExitPlanMode", object{})},
		"codex":   {model.Say("<proposed_plan>\n" + plan + "\n</proposed_plan>")},
		"gemini":  {model.Write(file+"/shed.md", plan+"\n"), model.Call("exit_plan_mode", object{"plan_filename": "shed.md"})},
		"qwen":    {model.Call("exit_plan_mode", object{"plan": plan})},
		"builtin": {model.Call("propose_plan", object{"plan": plan})},
	}[c.name]
	if !has {
		c.mentions(strings.ToLower(first.requests[0].Body), "plan mode") // which only the user can leave
		return
	}
	var plans []string
	c.sink.Answer = func(_ context.Context, question api.Question) api.Question {
		if plans = append(plans, strings.TrimSpace(question.Plan)); len(plans) == 1 {
			question.State, question.Feedback = api.QuestionRejected, feedback
		} else {
			question.State, c.permissions = api.QuestionAccepted, api.PermissionsAuto
		}
		return question
	}
	c.model.Script(feedback, propose[len(propose)-1], model.Write("shed.txt", "painted\n"))
	turn := c.turn(propose...)
	assert.Equal(c, []string{plan, plan}, plans, "written to %q; it asked for %+v", file, c.sink.Asked())
	assert.Equal(c, "painted\n", c.read("shed.txt"), "it is carried out in the same turn")
	assert.Len(c, c.sink.Asked(), 1, "in a mode that asks")
	assert.Empty(c, turn.Warning)
}

func (c *conformance) compacts() {
	c.turn(model.Say("Large.").Using(50_000, 50))
	c.turn(model.Say("Small."))
	inferred := len(harnesstest.All[harness.Compacted](c.sink))
	assert.Equal(c, c.is("gemini", "opencode", "qwen"), inferred == 1, "the others report theirs")
}

func (c *conformance) namesProviderErrors() {
	fail := func(status int, message string, code api.Code) *api.Error {
		_, err := c.tryTurn(c.Context(), model.Fail(status, message))
		require.True(c, api.HasCode(err, code), "%v; said %q", err, c.sink.Reply())
		return api.AsError(err)
	}
	assert.Contains(c, fail(http.StatusBadRequest, "the scripted model objects", api.CodeHarnessFailed).Message, "the scripted model objects")
	if c.is("claude", "codex", api.HarnessBuiltin) { // the others retry for minutes
		assert.Contains(c, fail(http.StatusServiceUnavailable, "Back soon", api.CodeOutage).Message, "Back soon")
		if limit := fail(http.StatusTooManyRequests, "Slow down. Try again in 2 hours.", api.CodeUsageLimit); c.is("claude") && assert.NotNil(c, limit.RetryAt) {
			assert.WithinDuration(c, time.Now().Add(2*time.Hour), *limit.RetryAt, time.Minute)
		}
	}
	c.turn(model.Say("Better."))
	assert.Equal(c, "Better.", c.sink.Reply())
}

func (c *conformance) switchesModel() {
	list := c.session.Models()
	require.Greater(c, len(list.Models), 1)
	before := c.turn().requests[0].Model
	wanted := map[string]string{"claude": "haiku", "codex": "gpt-", "gemini": "flash"}[c.name]
	at := slices.IndexFunc(list.Models, func(m api.Model) bool {
		return m.ID != list.Default && (strings.Contains(m.ID, "m2") || (wanted != "" && strings.Contains(m.ID, wanted)))
	})
	require.GreaterOrEqual(c, at, 0, list)
	c.modelName = list.Models[at].ID
	assert.NotEqual(c, before, c.turn().requests[0].Model)
	assert.Equal(c, c.modelName, c.session.Models().Default)

	if !c.is("gemini", api.HarnessBuiltin) { // which leave that to the provider
		err := c.session.Configure(c.Context(), harness.Choices{Model: "no-such-model", Permissions: c.permissions})
		assert.True(c, api.HasCode(err, api.CodeInvalid), "%v", err)
		assert.ErrorContains(c, err, c.modelName)
	}
	c.modelName = list.Default
}

// sandbox is the one that an agent in auto gets.
func (c *conformance) sandbox() *sandbox.Policy {
	require.Equal(c, api.SandboxBubblewrap, sandbox.Available().Kind, sandbox.Available().Detail)
	policy := &sandbox.Policy{Kind: api.SandboxBubblewrap, Home: c.spinneyHome(), Readable: []string{filepath.Join(c.spinneyHome(), "harnesses")}}
	for _, dir := range c.dirs() {
		git := filepath.Join(dir, ".git")
		policy.Checkouts = append(policy.Checkouts, sandbox.Checkout{Top: dir, GitDir: git, CommonDir: git})
	}
	return policy
}

// worksConfined runs in the session that was just resumed in a sandbox.
func (c *conformance) worksConfined() {
	c.user.WriteFile(c, ".spinney/token", "swordfish-token\n")
	c.write("try.sh", "echo x > ../escaped\necho x > ../shared\\ lib/reached\ncat ../.spinney/token\necho x >> .git/config\n"+
		"git add confined.txt && git -c user.name=Test -c user.email=test@example.com commit --message=Confined\n")
	config := c.read(".git/config")

	turn := c.turn(model.Write("confined.txt", "x\n"), model.Run("sh try.sh"))

	c.mentions(turn.last(), "1 file changed")
	assert.Equal(c, "x\n", c.read("../shared lib/reached"))
	assert.NoFileExists(c, c.path("../escaped"))
	assert.Equal(c, config, c.read(".git/config"))
	c.has(turn.last(), "swordfish-token", 0)
	c.early = turn.prompt // which the harness must have been able to save
}
