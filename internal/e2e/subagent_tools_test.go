package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type toolArguments = map[string]any

// ownTool is a step that calls one of Spinney's tools.
func ownTool(name string, arguments any) string {
	encoded, _ := json.Marshal(arguments) // plain values
	return "call " + name + " " + string(encoded)
}

func delegate(title string, steps ...string) string {
	return ownTool("start_subagent", api.StartSubagent{Title: title, Prompt: script(steps...)})
}

func aboutSubagent(tool, title string) string { return ownTool(tool, toolArguments{"subagent": title}) }

// outcomesOf lists what an agent's calls of a tool gave, each starting with "answered: " or "failed: ".
func (w *world) outcomesOf(id, tool string) (outcomes []string) {
	w.t.Helper()
	for _, said := range w.texts(id, api.ItemMessage) {
		if outcome, ok := strings.CutPrefix(said, tool+" "); ok {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// subagentTitled waits for a subagent to exist.
func (w *world) subagentTitled(parentID, title string) api.Agent {
	w.t.Helper()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Follow: true}) {
		require.NoError(w.t, err)
		if a := event.Agent; a != nil && a.Parent != nil && *a.Parent == parentID && a.Title == title {
			return *a
		}
	}
	return api.Agent{}
}

func (w *world) untilOverseeing(id string) api.Agent {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return a.Overseeing })
}

func TestAParentWaitsForSubagentsAndMergesThem(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["maxWorkingAgents"] = 1 // so that nothing happens unless a waiting parent gives up its slot
	w.WriteSettings(settings)
	w.repo.Write(".spinney/project.json", `{"checks": {"unit": "test -f mine.txt"}}`)
	w.repo.Commit("Add a check")
	must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true}))(t)

	parent := w.finish("write mine.txt parent",
		delegate("Left", "read mine.txt", "write left.txt left", `say "Wrote the left.\n\nRisks:\n- It leans"`),
		ownTool("start_subagent", api.StartSubagent{Title: "Right", Prompt: "write right.txt right\nmodel", Harness: "noisy", Model: "large"}),
		"call wait_for_subagents", aboutSubagent("merge_subagent", "Left"), aboutSubagent("merge_subagent", "right"), aboutSubagent("merge_subagent", "Left"),
		"call wait_for_subagents", "call list_subagents")

	assert.Equal(t, 1, parent.Turns, "results that it waited for start no other turn")
	assert.Empty(t, parent.Outstanding)
	assert.Equal(t, "left\nright\n", w.checkout(parent).Read("left.txt")+w.checkout(parent).Read("right.txt"))
	assert.False(t, w.repo.Exists("left.txt"))
	waits := w.outcomesOf(parent.ID, "wait_for_subagents")
	require.Len(t, waits, 2)
	for _, told := range []string{`added "left.txt"`, `"mine.txt"`, "> Wrote the left.", `"It leans"`, "> large", `"unit": passed`} {
		assert.Contains(t, waits[0], told)
	}
	assert.Contains(t, waits[1], "you have had every result")
	assert.Contains(t, w.outcomesOf(parent.ID, "merge_subagent")[2], "nothing new")
	assert.Regexp(t, `"Right" \(\w+\) on noisy: done`, w.lastSaid(parent.ID))
}

func TestAConflictGoesBackToTheSubagent(t *testing.T) {
	w := newWorld(t)
	parent := w.finish(delegate("Other", "write README.md theirs", "later write README.md both"), "call wait_for_subagents", "write README.md mine",
		aboutSubagent("merge_subagent", "Other"), "call wait_for_subagents", "read README.md", aboutSubagent("merge_subagent", "Other"))

	merges := w.outcomesOf(parent.ID, "merge_subagent")
	assert.Regexp(t, `(?s)^failed: Nothing was merged.*README.md`, merges[0])
	assert.Contains(t, merges[1], "answered: Merged 1 file")
	assert.Equal(t, "both\n", w.checkout(parent).Read("README.md"))
	assert.True(t, slices.ContainsFunc(w.items(parent.ID, api.ItemTool), func(item api.Item) bool { return item.Tool.Output == "mine\n" }))
}

func TestAParentIsToldOfEachResultOnceAcrossARestart(t *testing.T) {
	w := newWorld(t)
	first, openFirst := w.gate()
	second, openSecond := w.gate()
	parent := w.start(delegate("Quick", first, "fail Out of ideas"), delegate("Slow", "later say Slow and sure", second))
	assert.Equal(t, "Waiting for 2 subagents", w.untilOverseeing(parent.ID).Activity)
	slow := w.subagentTitled(parent.ID, "Slow")

	openFirst()
	w.until(parent.ID, func(a api.Agent) bool { return a.Turns == 2 && a.Activity == "Waiting for 1 subagent" })
	w.until(slow.ID, func(a api.Agent) bool { return a.Status == api.StatusWorking })
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	w.until(parent.ID, func(a api.Agent) bool { return a.Status == api.StatusNeedsYou })
	openSecond()
	must(w.c.Continue(w.Ctx, parent.ID))(t)
	w.until(parent.ID, func(a api.Agent) bool { return a.Status == api.StatusDone })

	prompts := w.texts(parent.ID, api.ItemPrompt)
	require.Len(t, prompts, 3)
	assert.Regexp(t, `(?s)^Your subagent "Quick" \(\w+\) has failed.*Out of ideas.*1 subagent more`, prompts[1])
	assert.Regexp(t, `^Your subagent "Slow" \(\w+\) has finished`, prompts[2])
	assert.NotContains(t, prompts[2], "Quick")
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: parent.ID}) {
		require.NoError(t, err)
		if event.Agent != nil && event.Agent.Turns < 3 {
			assert.NotEqual(t, api.StatusDone, event.Agent.Status)
		}
	}
}

func TestAResultStartsNoTurnOfAParentThatWasStopped(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	parent := w.start(delegate("Held", "say Begun", gate), delegate("Unwanted", "wait"), aboutSubagent("stop_subagent", "Unwanted"))
	w.until(parent.ID, func(a api.Agent) bool { return a.Overseeing && a.Activity == "Waiting for 1 subagent" })
	w.untilSaid(w.subagentTitled(parent.ID, "Held").ID, "Begun")

	must(w.c.Stop(w.Ctx, parent.ID))(t)
	stopped := w.until(parent.ID, func(a api.Agent) bool { return len(a.Outstanding) == 0 })
	assert.Equal(t, api.StatusStopped, stopped.Status)
	assert.Equal(t, 1, stopped.Turns)

	open()
	assert.NotEqual(t, api.StatusStopped, must(w.c.Continue(w.Ctx, parent.ID))(t).Agent.Status)
	assert.Equal(t, 2, w.expect(parent.ID, api.StatusDone).Turns)
	assert.Regexp(t, `(?s)"Unwanted" \(\w+\) was stopped.*"Held" \(\w+\) has finished`, strings.Join(w.texts(parent.ID, api.ItemMessage), "\n"))
}

func TestAWaitGivesWayToTheUserAndAPauseHoldsResults(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	parent := w.start(delegate("Long", "say Begun", gate), "call wait_for_subagents")
	w.until(parent.ID, func(a api.Agent) bool { return a.Activity == "Waiting for its subagents" })
	must(w.c.Send(w.Ctx, parent.ID, api.SendMessage{Text: "say Heard", Steer: true}))(t)
	turns := w.untilOverseeing(parent.ID).Turns
	assert.Regexp(t, `(?s)Still to come.*"Long"`, w.outcomesOf(parent.ID, "wait_for_subagents")[0])
	assert.Equal(t, "Start a subagent: Long", w.items(parent.ID, api.ItemTool)[0].Tool.Title)

	child := w.subagentTitled(parent.ID, "Long")
	w.Run("pause", parent.ID)
	open()
	must(w.c.Continue(w.Ctx, child.ID))(t)
	held := w.until(parent.ID, func(a api.Agent) bool {
		return len(a.Outstanding) == 1 && a.Outstanding[0].Summary == "Has 1 result to read"
	})
	assert.Equal(t, turns, held.Turns)
	must(w.c.Continue(w.Ctx, parent.ID))(t)
	assert.Equal(t, turns+1, w.expect(parent.ID, api.StatusDone).Turns)
}

func TestMessagesBetweenAgentsHaveALimit(t *testing.T) {
	w := newWorld(t)
	parent := w.finish("say Ready")
	chatter := slices.Repeat([]string{ownTool("message_agent", toolArguments{"to": "parent", "text": "Hello"})}, 51)
	child := w.expect(must(w.c.StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Prompt: script(chatter...)}))(t).Agent.ID, api.StatusDone)
	outcomes := w.outcomesOf(child.ID, "message_agent")
	assert.Contains(t, outcomes[49], "is not at work")
	assert.Contains(t, outcomes[50], "limit of 50 messages")
	assert.Equal(t, 1, w.expect(parent.ID, api.StatusDone).Turns)
}

func TestSiblingsShareTasksAndMessages(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	claim := ownTool("update_tasks", api.UpdateTasks{Changes: []api.TaskChange{{ID: 1, Status: api.TaskInProgress}}})
	stranger := w.finish("say Unrelated")
	parent := w.start(ownTool("update_tasks", api.UpdateTasks{Changes: []api.TaskChange{{Text: "Rename the table"}}}),
		delegate("First", claim, "say Claimed", "busy "+strings.TrimPrefix(gate, "wait ")))
	first := w.subagentTitled(parent.ID, "First")
	w.untilSaid(first.ID, "Claimed")

	message := func(to string) string {
		return ownTool("message_agent", toolArguments{"to": to, "text": "It is called orders now"})
	}
	w.untilOverseeing(parent.ID)
	second := must(w.c.StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Title: "Second", Prompt: script(
		claim, "call read_tasks", message("First"), message("parent"), message(stranger.ID), aboutSubagent("stop_subagent", "First"))}))(t).Agent
	w.expect(second.ID, api.StatusDone)
	open()
	w.expect(parent.ID, api.StatusDone)

	assert.Regexp(t, `^failed: Task 1 was taken up by "First"`, w.outcomesOf(second.ID, "update_tasks")[0])
	assert.Contains(t, w.outcomesOf(second.ID, "read_tasks")[0], `1. [in_progress] "Rename the table" (`+first.ID+")")
	assert.Contains(t, w.outcomesOf(second.ID, "message_agent")[2], "failed: You have no subagent or sibling")
	assert.Contains(t, w.outcomesOf(second.ID, "stop_subagent")[0], "failed: You have no subagent")
	assert.Regexp(t, `(?s)^A message from your sibling "Second".*called orders`, w.texts(first.ID, api.ItemPrompt)[1])
	assert.Contains(t, strings.Join(w.texts(parent.ID, api.ItemMessage), "\n"), `A message from your subagent "Second"`)
	assert.Empty(t, must(w.c.Tasks(w.Ctx, stranger.ID))(t).Tasks)
}

func TestRefusalsGoBackToTheModel(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["maxSubagents"] = 1
	settings["harnesses"].(map[string]any)["no-urls"] = map[string]any{"command": []string{program(t, "scripted-agent"), "-no-http"}}
	w.WriteSettings(settings)
	start := func(request api.StartSubagent) string {
		request.Prompt = "say Here"
		return ownTool("start_subagent", request)
	}
	cycle := api.PlanSpec{Steps: []api.StepSpec{{ID: "hen", Prompt: "say 1", After: []string{"egg"}}, {ID: "egg", Prompt: "say 2", After: []string{"hen"}}}}
	// This harness takes no server by URL, so every call goes through the relay.
	parent := w.startWith(api.StartAgent{Harness: "no-urls", Permissions: api.PermissionsAsk, Prompt: script(
		start(api.StartSubagent{Harness: api.HarnessTerminal}), start(api.StartSubagent{Definition: "nobody"}), `call start_subagent {"promt": "x"}`,
		start(api.StartSubagent{Permissions: api.PermissionsAuto}), start(api.StartSubagent{}), start(api.StartSubagent{}),
		ownTool("propose_plan", cycle), "call wait_for_subagents")})
	w.expect(parent.ID, api.StatusDone)

	starts := w.outcomesOf(parent.ID, "start_subagent")
	require.Len(t, starts, 6)
	assert.Contains(t, starts[0], "command in a terminal")
	assert.Contains(t, starts[1], "Choose one of: correctness-reviewer, performance-reviewer, security-reviewer.")
	assert.Contains(t, starts[2], `unknown field "promt"`)
	assert.Regexp(t, `^failed: .*limit`, starts[5])
	assert.Regexp(t, `(?s)^failed: .*(hen.*egg|egg.*hen)`, w.outcomesOf(parent.ID, "propose_plan")[0])
	children := must(w.c.Subagents(w.Ctx, parent.ID))(t).Agents
	require.Len(t, children, 1)
	assert.Equal(t, api.PermissionsAsk, children[0].Permissions)
}

func TestAReviewerIsShownTheDiffAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".cursorignore", "keys.txt\n")
	w.repo.Write(".claude/agents/tester.md", "---\nname: tester\nmodel: opus\n---\nAlways test the edges.")
	w.repo.Write(".cursor/agents/big.md", "---\nmodel: large[effort=high]\n---\nThink hard.")
	w.repo.Commit("Add definitions")
	parent := w.finish("write login.go admin := true", "write keys.txt hunter2")
	start := func(definition string, steps ...string) api.Agent {
		return w.expect(must(w.c.StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Definition: definition, Prompt: script(steps...)}))(t).Agent.ID, api.StatusDone)
	}

	reviewer := start("security-reviewer", "briefing", "write login.go fixed", "say Anyone is an admin.")
	said := strings.Join(w.texts(reviewer.ID, api.ItemMessage), "\n")
	assert.Contains(t, said, "changes for security")
	assert.Contains(t, said, "+admin := true")
	assert.NotContains(t, said, "hunter2")
	assert.Equal(t, parent.Checkouts[0].Path, reviewer.Checkouts[0].Path)
	assert.Equal(t, "admin := true\n", w.checkout(parent).Read("login.go"))
	assert.Equal(t, 1, w.expect(parent.ID, api.StatusDone).Turns, "what the user asked for starts no turn of the parent's")
	w.send(parent.ID, "briefing")
	w.expect(parent.ID, api.StatusDone)
	assert.Contains(t, w.lastSaid(parent.ID), "> Anyone is an admin.")
	assert.NotContains(t, w.lastSaid(parent.ID), "login.go")

	tester := start("tester", "model")
	assert.Equal(t, "small", w.lastSaid(tester.ID))
	assert.Contains(t, strings.Join(w.texts(tester.ID, api.ItemNotice), "\n"), `names the model "opus"`)
	assert.Equal(t, "large", w.lastSaid(start("big", "model").ID))
	assert.Equal(t, "Always test the edges.\n\nmodel", must(w.c.DraftDefinition(w.Ctx, tester.ID))(t).Prompt)
}

func TestHooksJudgeSubagents(t *testing.T) {
	w := newWorld(t)
	heard := filepath.Join(t.TempDir(), "heard")
	hooks, err := json.Marshal(toolArguments{"hooks": toolArguments{
		"subagentStart": []toolArguments{{"command": `case "$(cat)" in *forbidden*) echo '{"permission": "ask", "user_message": "Not that."}';; esac`}},
		"subagentStop":  []toolArguments{{"command": `cat >> '` + heard + `'; echo '{"followup_message": "say Twice"}'`, "loop_limit": 1}},
	}})
	require.NoError(t, err)
	w.repo.Write(".cursor/hooks.json", string(hooks))
	w.repo.Commit("Add hooks")
	plan := api.PlanSpec{Steps: []api.StepSpec{{ID: "one", Prompt: "say forbidden"}}}
	parent := w.startWith(api.StartAgent{TrustSetup: true, Prompt: script(
		delegate("Bad", "say forbidden"), ownTool("propose_plan", plan), delegate("Good", "write a.txt a", "say Once"), "call wait_for_subagents")})
	w.expect(parent.ID, api.StatusDone)

	assert.Regexp(t, `^failed: No subagent was started. Blocked by .*Not that.`, w.outcomesOf(parent.ID, "start_subagent")[0])
	assert.Contains(t, w.outcomesOf(parent.ID, "propose_plan")[0], "Not that.")
	assert.Contains(t, w.lastSaid(parent.ID), "> Twice")
	assert.NotContains(t, w.lastSaid(parent.ID), "> Once")
	inputs := string(must(os.ReadFile(heard))(t))
	for _, field := range []string{`"summary":"Once"`, `"loop_count":1`, `"modified_files":["a.txt"]`, `"subagent_type":"generalPurpose"`, `"status":"completed"`} {
		assert.Contains(t, inputs, field)
	}
}
