//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

var tinyImage = api.Upload{Name: "shot.png", Data: []byte("\x89PNG\r\n\x1a\n")}

func TestAnAgentGoesToAHostAndComesBackWithEverything(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".gitignore", ".env\ncache/\n")
	w.repo.Commit("Ignore some")
	library := w.repositoryBeside("library")
	w.workOn(w.repo.Dir, library.Dir)
	box, other := w.addSSHHost("box"), w.addSSHHost("other")
	a := w.finishWith(api.StartAgent{Prompt: script("say the first answer", "huge-output 70000"), Permissions: api.PermissionsAsk})
	local := w.checkout(a)
	makeAwkward(local)
	gitrepo.At(t, a.Checkouts[1].Path).Write("new.txt", "in the second root\n")
	local.Write(".env", "SECRET=1\n")
	want := []gitrepo.State{travelling(t, a.Checkouts[0]), travelling(t, a.Checkouts[1])}
	requireSame := func(now api.Agent) {
		t.Helper()
		require.Equal(t, want, []gitrepo.State{travelling(t, now.Checkouts[0]), travelling(t, now.Checkouts[1])})
		require.Equal(t, 1, ownersOf(t, a.ID, w.Dir, box.Dir, other.Dir))
	}
	local.Write("cache/big", "stays\n")

	gitrepo.At(t, filepath.Join(filepath.Dir(w.Dir), "user")).Write(".claude/settings.json", `{"permissions": {"deny": ["WebFetch"]}}`)
	preview := must(w.c.PreviewMove(w.Ctx, a.ID, "box", api.PermissionsAuto))(t)
	assert.Contains(t, strings.Join(preview.Warnings, " "), "~/.claude/settings.json stay on this machine")
	require.Nil(t, preview.Refusal)
	assert.Equal(t, []api.IgnoredFile{{Path: ".env"}, {Path: "cache/"}}, preview.Roots[0].Ignored)
	assert.Contains(t, preview.Unattended[0], "without asking")
	assert.Zero(t, box.Accepted(), "a preview connects to nothing")

	// It leaves in the middle of a turn, with a message queued.
	gate, open := w.toolGate()
	w.send(a.ID, gate, "wait")
	w.untilInTool(a.ID)
	must(w.c.Send(w.Ctx, a.ID, api.SendMessage{Text: script("images", "cwd"), Attachments: []api.Upload{tinyImage}}))(t)
	moved := w.beginMove(a.ID, api.Move{To: "box", Permissions: api.PermissionsAuto, Include: []api.FileRef{{Root: w.repo.Dir, Path: ".env"}}}, a.ID)
	_, err := w.c.Move(w.Ctx, a.ID, api.Move{To: "other"})
	requireCode(t, api.CodeBusy, err)
	w.send(a.ID, "say sent on the way")
	open()
	require.NoError(t, <-moved)

	there := w.expect(a.ID, api.StatusDone)
	requireSame(there)
	assert.Equal(t, []any{"box", 2, api.PermissionsAuto, local.Dir, a.Checkouts[0].Branch},
		[]any{there.Host, there.Epoch, there.Permissions, there.Checkouts[0].Copy, there.Checkouts[0].Branch})
	assert.True(t, strings.HasPrefix(there.Checkouts[0].Path, box.Dir), there.Checkouts[0].Path)
	said := w.texts(a.ID, api.ItemMessage)
	assert.Contains(t, said[len(said)-4], "the first answer", "the harness there is given the earlier turns")
	assert.Equal(t, []string{"Images: image/png of 8 bytes", there.Checkouts[0].Path, "sent on the way"}, said[len(said)-3:])
	for _, tool := range w.items(a.ID, api.ItemTool) {
		assert.Equal(t, api.ToolDone, tool.Tool.Status, "no tool call is cut off")
	}
	var output bytes.Buffer
	require.NoError(t, box.client().Output(w.Ctx, a.ID, w.items(a.ID, api.ItemTool)[0].Number, &output))
	assert.Equal(t, 70000, output.Len())
	assert.Nil(t, w.moveTo(a.ID, "box").Operation, "it is there already")

	local.Remove("cache")
	w.anotherTurn(a.ID, "write made-there.txt on box", "huge-output 80000")
	want[0] = travelling(t, there.Checkouts[0])
	onward := w.moveTo(a.ID, "other")
	assert.Equal(t, api.PermissionsAuto, onward.Agent.Permissions)
	w.undo(onward.Operation.ID)
	assert.Equal(t, "box", w.untilSettled(a.ID).Host)

	back := w.moveTo(a.ID, api.HostLocal).Agent
	requireSame(back)
	assert.Equal(t, []any{local.Dir, "", a.Checkouts[0].Port, api.PermissionsAsk},
		[]any{back.Checkouts[0].Path, back.Checkouts[0].Copy, back.Checkouts[0].Port, back.Permissions})
	assert.Empty(t, must(box.client().Agents(w.Ctx, false))(t))
	assert.Zero(t, countIn(t, box.Dir, "SELECT count(*) FROM items"), "the host keeps none of the conversation")
	_, err = w.c.Undo(w.Ctx, must(w.c.Operations(w.Ctx))(t)[3].ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "has moved again")

	box.cut()
	other.cut()
	w.anotherTurn(a.ID, "briefing")
	assert.Contains(t, w.lastSaid(a.ID), "sent on the way")
	assert.Contains(t, w.lastSaid(a.ID), "Work in \""+local.Dir)
	output.Reset()
	tools := w.items(a.ID, api.ItemTool)
	require.NoError(t, w.c.Output(w.Ctx, a.ID, tools[len(tools)-1].Number, &output))
	assert.Equal(t, 80000, output.Len())
	w.rewound(a.ID, api.Rewind{Turn: there.Turns})
	assert.False(t, local.Exists("made-there.txt"), "the checkpoints came too")
	w.requireWholeSequence(a.ID)
}

// exits runs the command, and returns the agent that it prints and what else it says.
func (w *world) exits(status int, args ...string) (a api.Agent, said string) {
	w.t.Helper()
	cmd := w.Command(append([]string{"--json"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	if status != 0 {
		require.ErrorAs(w.t, err, new(*exec.ExitError))
	}
	require.Equal(w.t, status, cmd.ProcessState.ExitCode(), stderr.String())
	if len(printed) > 0 {
		require.NoError(w.t, json.Unmarshal(printed, &a))
	}
	return a, stderr.String()
}

func TestAnAgentStartsOnAHostOrNowhere(t *testing.T) {
	o := newObserved(t)
	o.repo.Write(".gitignore", ".env\n")
	o.repo.Write(".worktreeinclude", ".env\n")
	marker := filepath.Join(t.TempDir(), "set up in")
	o.commitSetup("pwd >> '" + marker + "'")
	o.repo.Write(".env", "listed\n")
	box := o.addHost("box")
	run := []string{"run", "--workspace", o.repo.Dir, "--trust"}

	a, _ := o.exits(0, append(run, "& cwd")...)
	assert.Equal(t, "box", a.Host)
	assert.Equal(t, a.Checkouts[0].Path, o.lastSaid(a.ID))
	assert.Equal(t, "listed\n", o.checkout(a).Read(".env"))
	assert.Equal(t, a.Checkouts[0].Path+"\n", string(must(os.ReadFile(marker))(t)), "its setup runs there, and only there")
	assert.Empty(t, must(o.c.Operations(o.Ctx))(t))
	assert.Regexp(t, `scripted +box +`, o.Run("list"))
	assert.Contains(t, o.Run("show", a.ID), "box, connected")
	assert.Contains(t, o.Run("move", a.ID, "--to", "local", "--dry-run"), "From box to local")
	o.once("compared", func() { o.checkout(a).Write("late.txt", "from a terminal\n") })
	a, _ = o.exits(0, "--resume", a.ID, "--host", "local", "cwd")
	assert.Equal(t, "from a terminal\n", o.checkout(a).Read("late.txt"))
	assert.Equal(t, []string{api.HostLocal, a.Checkouts[0].Path}, []string{a.Host, o.lastSaid(a.ID)})
	assert.Equal(t, api.SetupDone, o.lastSetup(a.ID).State)
	assert.Contains(t, string(must(os.ReadFile(marker))(t)), a.Checkouts[0].Path, "the worktree here had never been set up")
	o.exits(2, append(run, "--host", "moon", "say no")...)
	o.exits(2, "move", a.ID, "--to", "box", "--include", "../outside")

	o.once("files sent", func() {
		_, err := o.c.Send(o.Ctx, must(o.c.Agents(o.Ctx, false))(t)[0].ID, api.SendMessage{Text: "say and this"})
		assert.NoError(t, err)
		box.cut()
	})
	stuck, said := o.exits(1, append(run, "--host", "box", "--detach", "cwd")...)
	assert.Contains(t, said, "The agent has not run. Try again with `spinney move "+stuck.ID+" --to box`")
	stuck = o.expect(stuck.ID, api.StatusFailed)
	assert.Equal(t, []any{api.HostLocal, api.CodeHostUnreachable, 1}, []any{stuck.Host, stuck.MoveError.Code, len(stuck.Queue)})
	assert.Empty(t, o.texts(stuck.ID, api.ItemMessage), "nothing runs here unasked")

	box.mend()
	o.exits(0, "move", stuck.ID, "--to", "cloud")
	stuck, _ = o.exits(0, "wait", stuck.ID)
	assert.Nil(t, stuck.MoveError)
	assert.Equal(t, []string{stuck.Checkouts[0].Path, "and this"}, o.texts(stuck.ID, api.ItemMessage))
}

func TestAMoveThatFailsOrIsCalledOffLeavesTheAgentWhereItWas(t *testing.T) {
	o := newObserved(t)
	box, other := o.addHost("box"), o.addHost("other")
	o.repo.Write("mine.txt", "the user's\n")
	a := o.finishInMain("write agents.txt the agent's")
	inMain := o.repo.State()

	o.once("files sent", box.cut)
	_, err := o.c.Move(o.Ctx, a.ID, api.Move{To: "box"})
	requireCode(t, api.CodeHostUnreachable, err)
	assert.Equal(t, inMain, o.repo.State())
	assert.Equal(t, o.repo.Dir, o.untilSettled(a.ID).Checkouts[0].Path)
	assert.Nil(t, must(o.c.CancelMove(o.Ctx, a.ID))(t).Agent.MoveError)
	box.mend()

	o.once("conversation sent", func() { // too late for this copy
		_, err := o.c.AllowSubagentHosts(o.Ctx, a.ID, "other")
		assert.NoError(t, err)
	})
	there := o.moveTo(a.ID, "box").Agent
	assert.Equal(t, []string{"other"}, must(box.client().Agent(o.Ctx, a.ID))(t).Agent.SubagentHosts)
	assert.Equal(t, []bool{true, false, true}, []bool{o.repo.Exists("mine.txt"), o.repo.Exists("agents.txt"), o.checkout(there).Exists("agents.txt")})

	gate, open := o.toolGate()
	o.send(a.ID, gate, "say finished")
	o.untilInTool(a.ID)
	moved := o.beginMove(a.ID, api.Move{To: api.HostLocal}, a.ID)
	calledOff, _ := o.exits(0, "move", a.ID, "--cancel")
	requireCode(t, api.CodeInterrupted, <-moved)
	assert.Equal(t, []any{"box", (*api.Moving)(nil), (*api.Error)(nil)}, []any{calledOff.Host, calledOff.Moving, calledOff.MoveError})
	open()
	o.expect(a.ID, api.StatusDone)
	assert.Equal(t, "finished", o.lastSaid(a.ID))

	o.once("taken over", other.cut)
	_, err = o.c.Move(o.Ctx, a.ID, api.Move{To: "other"})
	requireCode(t, api.CodeHostUnreachable, err)
	returned := o.untilSettled(a.ID)
	assert.Equal(t, []string{"box", there.Checkouts[0].Path}, []string{returned.Host, returned.Checkouts[0].Path})

	// Its host goes for good in the middle of a turn.
	require.NotNil(t, returned.MoveError)
	assert.Nil(t, o.anotherTurn(a.ID, "write late.txt from box").MoveError, "a good turn clears it")
	assert.Contains(t, o.texts(a.ID, api.ItemNotice), "The move to other failed. "+returned.MoveError.Message)
	o.exits(3, "move", a.ID, "--take-over")
	assert.Contains(t, o.changed(a.ID, api.ScopeAll), "late.txt")
	o.send(a.ID, "busy")
	o.untilInTool(a.ID)
	box.cut()
	o.until(a.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkUnreachable })
	_, said := o.exits(1, "move", a.ID, "--to", "local")
	assert.Contains(t, said, "--take-over")
	fork, _ := o.exits(0, "move", a.ID, "--take-over")
	assert.NotEqual(t, a.ID, fork.ID)
	assert.Equal(t, []any{api.HostLocal, api.StatusInterrupted}, []any{fork.Host, fork.Status})
	assert.Equal(t, o.checkout(returned).Files(), o.checkout(fork).Files())
	o.anotherTurn(fork.ID, "briefing")
	assert.Contains(t, o.lastSaid(fork.ID), "late.txt")
	assert.Equal(t, "box", o.untilSettled(a.ID).Host)
}

func TestARunningPlanAndItsSubagentsMoveWithTheirParent(t *testing.T) {
	w := newWorld(t)
	box := w.addSSHHost("box")
	first, openFirst := w.toolGate()
	second, openSecond := w.toolGate()
	p := w.runPlan(planOf(
		stepOwning("a", "", "write a/file.txt here"),
		stepOwning("b", "a", "write b/file.txt here", first),
		stepOwning("c", "b", "write c/file.txt there", second),
		stepOwning("d", "c", "write d/file.txt here again"),
	))
	// moveDuring lets a step's tool call end only once the move waits for it.
	moveDuring := func(step, host string, open func()) {
		t.Helper()
		id := p.untilStep(step, api.StepIsWorking).Agent
		w.untilInSecondTool(id)
		moved := w.beginMove(p.id, api.Move{To: host}, id)
		open()
		require.NoError(t, <-moved)
		folders := map[string]bool{}
		for _, a := range must(w.c.Agents(w.Ctx, true))(t) {
			require.False(t, folders[a.Checkouts[0].Here().Path], "%s has a worktree of its own here", a.Title)
			folders[a.Checkouts[0].Here().Path] = true
			require.Equal(t, host, a.Host, a.Title)
			require.Equal(t, 1, ownersOf(t, a.ID, w.Dir, box.Dir))
		}
	}
	moveDuring("b", "box", openFirst)
	moveDuring("c", api.HostLocal, openSecond)

	p.rests(api.PlanDone, api.StatusDone)
	assert.ElementsMatch(t, []string{"a/file.txt", "b/file.txt", "c/file.txt", "d/file.txt"}, w.changed(p.id, api.ScopeAll))
	all := must(w.c.Agents(w.Ctx, true))(t)
	assert.Len(t, all, 5, "no step is started twice")
	for _, a := range all {
		w.requireWholeSequence(a.ID)
	}
	assert.Empty(t, must(filepath.Glob(filepath.Join(box.Dir, "worktrees", "*", "*")))(t))
}

func TestAParentTakesItsSubagentsFromWhereverTheyAre(t *testing.T) {
	w := newWorld(t)
	box, other := w.addSSHHost("box"), w.addSSHHost("other")
	parent := w.finish("write parent.txt one")
	apart, discarded := w.finishUnder(parent, "write apart.txt two"), w.finishUnder(parent, "write discarded.txt three")
	shared := w.expect(w.startUnder(parent, api.StartSubagent{Prompt: "say shared", Shared: new(true)}).ID, api.StatusDone)
	w.discardAgent(discarded.ID)
	_, err := w.c.Move(w.Ctx, shared.ID, api.Move{To: "box"})
	requireCode(t, api.CodeRefused, err)
	w.moveTo(apart.ID, "other")
	w.anotherTurn(apart.ID, "write apart.txt changed on other")
	hosts := func() (all []string) {
		for _, a := range []api.Agent{parent, apart, shared, discarded} {
			all = append(all, w.untilSettled(a.ID).Host)
			require.Equal(t, 1, ownersOf(t, a.ID, w.Dir, box.Dir, other.Dir))
		}
		return all
	}

	other.cut()
	_, err = w.c.Move(w.Ctx, parent.ID, api.Move{To: "box"})
	assert.Contains(t, requireCode(t, api.CodeHostUnreachable, err).Message, "its subagent on other")
	require.Equal(t, []string{"local", "other", "local", "local"}, hosts())
	require.NotNil(t, w.untilSettled(parent.ID).MoveError)
	assert.Nil(t, w.moveTo(parent.ID, api.HostLocal).Agent.MoveError)
	other.mend()

	there := w.moveTo(parent.ID, "box").Agent
	require.Equal(t, []string{"box", "box", "box", "local"}, hosts())
	w.anotherTurn(shared.ID, "cwd")
	assert.Equal(t, there.Checkouts[0].Path, w.lastSaid(shared.ID))
	assert.Equal(t, "changed on other\n", w.checkout(w.untilSettled(apart.ID)).Read("apart.txt"))

	w.moveTo(parent.ID, api.HostLocal)
	require.Equal(t, []string{"local", "local", "local", "local"}, hosts())
	assert.Equal(t, parent.Checkouts[0].Path, w.untilSettled(shared.ID).Checkouts[0].Path)
	assert.Zero(t, countIn(t, box.Dir, "SELECT count(*) FROM items"))
	assert.Equal(t, "three\n", w.checkout(w.restoreAgent(discarded.ID).Agent).Read("discarded.txt"))
}

// untilInSecondTool waits for an agent's second tool call to be running.
func (w *world) untilInSecondTool(id string) {
	w.t.Helper()
	w.until(id, func(api.Agent) bool {
		tools := w.items(id, api.ItemTool)
		return len(tools) == 2 && tools[1].Unsettled()
	})
}

func TestTheBuiltInHarnessKeepsItsOwnHistoryOnAnotherHost(t *testing.T) {
	w := newWorld(t)
	server := scriptedmodel.Start(t)
	w.setSettings(map[string]any{"providers": map[string]any{"lab": map[string]any{"api": "openai-chat", "baseUrl": server.URL + "/v1"}}})
	w.addSSHHost("box")
	server.Script("The first task", scriptedmodel.Read("README.md"), scriptedmodel.Say("Answer one."))
	a := w.finishWith(api.StartAgent{Harness: api.HarnessBuiltin, Model: "lab/m1", Prompt: "The first task"})

	for _, host := range []string{"box", api.HostLocal} {
		assert.Empty(t, w.moveTo(a.ID, host).Operation.Warnings)
		script := server.Script("A task on "+host, scriptedmodel.Say("Answer on "+host+"."))
		w.anotherTurn(a.ID, "A task on "+host)
		sent := script.Requests()[0].Body
		assert.Contains(t, sent, `"role":"tool"`)
		assert.NotContains(t, sent, "no longer remember")
		assert.Equal(t, host == api.HostLocal, strings.Contains(sent, "Answer on box."))
	}
}
