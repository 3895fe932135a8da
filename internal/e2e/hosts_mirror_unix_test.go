//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
)

// numberedEvents sums up those of an agent's events that have a sequence number above some other.
func (w *world) numberedEvents(c *client.Client, id string, above int64) (summaries []api.Event) {
	for event, err := range c.Events(w.Ctx, client.EventQuery{Agent: id}) {
		require.NoError(w.t, err)
		if event.Seq > above {
			summaries = append(summaries, api.Event{Seq: event.Seq, Kind: event.Kind, Appended: event.Appended})
		}
	}
	return summaries
}

func (w *world) untilLink(id string, state api.LinkState) api.Agent {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return a.Remote != nil && a.Remote.Link == state })
}

func TestAWorkspaceOnAHostIsWorkedInAsIfItWereHere(t *testing.T) {
	w := newWorld(t)
	h, repo := w.addSSHHost("box"), gitrepo.New(t)
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Host: h.Name, Roots: []string{repo.Dir}, Trust: true}))(t)
	assert.NotEmpty(t, must(w.c.Bases(w.Ctx, w.workspace.ID))(t).Current)
	_, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say no", Host: api.HostLocal})
	requireCode(t, api.CodeInvalid, err)

	agent := w.finish("write a.txt one", "say written")
	assert.Equal(t, h.Name, agent.Host)
	assert.True(t, strings.HasPrefix(agent.Checkouts[0].Path, h.Dir), agent.Checkouts[0].Path)
	assert.Contains(t, w.Run("diff", agent.ID[:6]), "+one")

	applied := must(w.c.Apply(w.Ctx, agent.ID, api.Apply{}))(t)
	assert.Equal(t, h.Name, applied.Operation.Host)
	assert.FileExists(t, filepath.Join(repo.Dir, "a.txt"))
	assert.True(t, must(w.c.Agent(w.Ctx, agent.ID))(t).Agent.Settled)
	assert.Equal(t, applied.Operation.ID, must(w.c.Undo(w.Ctx, "latest"))(t).Undoes)
	assert.NoFileExists(t, filepath.Join(repo.Dir, "a.txt"))

	rival := w.finish("write a.txt other")
	conflicts := must(w.c.Forecast(w.Ctx))(t).Conflicts
	require.Len(t, conflicts, 1)
	assert.Equal(t, []string{agent.ID, rival.ID}, conflicts[0].Agents)
	spec := api.DefinitionSpec{Name: "far", Description: "Lives on the host", Prompt: "say far"}
	saved := must(w.c.SaveDefinition(w.Ctx, api.SaveDefinition{DefinitionSpec: spec, Workspace: w.workspace.ID}))(t)
	assert.Contains(t, must(w.c.Definitions(w.Ctx, "", w.workspace.ID))(t).Definitions, saved)
	assert.NotEmpty(t, must(w.c.Definitions(w.Ctx, agent.ID, ""))(t).Definitions)

	child := must(w.c.StartSubagent(w.Ctx, agent.ID, api.StartSubagent{Prompt: "write b.txt two"}))(t).Agent
	assert.Equal(t, h.Name, w.expect(child.ID, api.StatusDone).Host)
	w.expect(agent.ID, api.StatusDone)
	must(w.c.Merge(w.Ctx, child.ID))(t)

	w.Run("land", agent.ID)
	assert.Equal(t, api.LandingLanded, must(w.c.Landings(w.Ctx))(t).Landings[0].State)
	assert.Equal(t, "two\n", string(must(os.ReadFile(filepath.Join(repo.Dir, "b.txt")))(t)))
	assert.NotNil(t, must(w.c.Discard(w.Ctx, agent.ID))(t).Agent.Discarded)
	assert.Nil(t, must(w.c.Restore(w.Ctx, agent.ID))(t).Agent.Discarded)
}

func TestARemoteAgentIsControlledFromHereAndNothingIsLostOrRepeated(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	id := w.startWith(api.StartAgent{Host: h.Name, Permissions: api.PermissionsAsk, Prompt: script("run echo one > a.txt", "question Which?|This|That", "huge-output 100000", "cost 0.5")}).ID

	// Approvals, questions and settings reach it.
	agent := w.expect(id, api.StatusNeedsYou)
	require.Equal(t, h.Name, agent.Host)
	group := must(w.c.AllApprovals(w.Ctx))(t).Groups[0]
	answer := api.AnswerApprovals{Requests: group.Requests, AnswerApproval: api.AnswerApproval{Decision: api.DecisionApproved, Always: []string{"Shell(echo *)"}}}
	assert.Len(t, group.Approval.Always, 2, "the rules that its host offers are those that this daemon would")
	assert.Len(t, must(w.c.AnswerAll(w.Ctx, answer))(t).Answered, 1)
	assert.Len(t, must(w.c.Rules(w.Ctx))(t).Rules, 1)
	w.until(id, func(a api.Agent) bool { return a.Asking })
	must(w.c.AnswerQuestion(w.Ctx, id, must(w.c.Questions(w.Ctx, id))(t).Items[0].Number, api.AnswerQuestion{State: api.QuestionSkipped}))(t)
	assert.True(t, w.expect(id, api.StatusDone).Unread)
	long := w.items(id, api.ItemTool)[1].Number
	require.NoError(t, w.c.Output(w.Ctx, id, long, io.Discard))
	assert.InDelta(t, 0.5, must(w.c.Usage(w.Ctx, 1))(t).Days[0].Usage.Dollars(), 1e-9)
	agent = must(w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Permissions: new(api.PermissionsEdits), Budget: &api.Budget{USD: 50}, Model: new("large"), Title: new("Far away")}))(t).Agent
	there := must(h.client().Agent(w.Ctx, id))(t).Agent
	assert.Equal(t, []any{api.PermissionsEdits, "large", api.PermissionsEdits, "large"}, []any{agent.Permissions, agent.Model, there.Permissions, there.Model})
	agent = must(w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Budget: &api.Budget{USD: 60}}))(t).Agent
	assert.Equal(t, []float64{50, 60, 60}, []float64{there.Budget.USD, agent.Budget.USD, must(h.client().Agent(w.Ctx, id))(t).Agent.Budget.USD})

	// Its files and terminals are its host's, under the user's names for its roots.
	root := agent.Checkouts[0].Root
	assert.Equal(t, root, must(w.c.FileRoots(w.Ctx, id))(t).Roots[0].Root)
	assert.Equal(t, "one\n", must(w.c.ReadFile(w.Ctx, id, root, "a.txt"))(t).Text)
	deleted := must(w.c.DeleteFile(w.Ctx, id, api.DeleteFile{Root: root, Path: "a.txt"}))(t)
	assert.Equal(t, []string{h.Name, h.Name, root}, []string{deleted.Agent.Host, deleted.Operation.Host, deleted.Operation.Files[0].Root})
	must(w.c.Undo(w.Ctx, deleted.Operation.ID))(t)
	assert.FileExists(t, filepath.Join(there.Checkouts[0].Path, "a.txt"))
	shell := must(w.c.OpenTerminal(w.Ctx, id, api.OpenTerminal{Root: root}))(t)
	viewer := must(w.c.AttachTerminal(w.Ctx, shell.ID))(t)
	defer viewer.Close()
	require.NoError(t, viewer.Type(w.Ctx, []byte("echo \"in $PWD.\"\r")))
	for shown := ""; !strings.Contains(shown, "in "+there.Checkouts[0].Path+"."); {
		output, _, err := viewer.Next(w.Ctx)
		require.NoError(t, err, shown)
		shown += string(output)
	}
	assert.Equal(t, root, must(w.c.Terminals(w.Ctx, ""))(t).Terminals[0].Root)
	must(w.c.CloseTerminal(w.Ctx, shell.ID[:6]))(t)

	assert.NotEmpty(t, must(w.c.AskAside(w.Ctx, id, "Why?"))(t).Answer)
	must(w.c.Commit(w.Ctx, id, "Add a"))(t)
	assert.True(t, must(w.c.Agent(w.Ctx, id))(t).Agent.Settled)

	// Its queue, and pausing everything.
	w.expect(w.send(id, "say told of the files").ID, api.StatusDone)
	wait, open := w.gate()
	w.send(id, wait, "chunks 300")
	w.until(id, func(a api.Agent) bool { return a.Status == api.StatusWorking })
	queued := w.send(id, "say unwanted").Queue[0]
	assert.Equal(t, "say unwanted", must(w.c.Message(w.Ctx, id, queued.ID))(t).Text)
	assert.Empty(t, must(w.c.Unqueue(w.Ctx, id, queued.ID))(t).Agent.Queue)
	assert.NotNil(t, must(w.c.PauseAll(w.Ctx))(t).Agents[0].Pause)
	assert.True(t, must(w.c.ContinueAll(w.Ctx))(t).Agents[0].Status.Busy())

	// It finishes unheard, while messages wait here through a restart and its history can still be read.
	h.cut()
	assert.NotNil(t, w.untilLink(id, api.LinkUnreachable).Remote.HeardAt)
	open()
	w.Expect(h.client(), id, api.StatusDone)
	image := []byte("\x89PNG\r\n\x1a\n")
	must(w.c.Send(w.Ctx, id, api.SendMessage{Text: "images", Attachments: []api.Upload{{Name: "a.png", Data: image}}}))(t)
	w.send(id, "say withdrawn")
	waiting := w.send(id, "say mistaken").Queue
	require.Len(t, waiting, 3)
	assert.True(t, waiting[0].Undelivered)
	must(w.c.Unqueue(w.Ctx, id, waiting[1].ID))(t)
	must(w.c.UpdateMessage(w.Ctx, id, waiting[2].ID, api.UpdateMessage{Text: new("say last")}))(t)
	_, err := w.c.ReadFile(w.Ctx, id, root, "a.txt")
	requireCode(t, api.CodeHostUnreachable, err)
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	h.killDaemon()
	var output bytes.Buffer
	require.NoError(t, w.c.Output(w.Ctx, id, long, &output))
	assert.Equal(t, 100000, output.Len())
	require.NoError(t, w.c.Attachment(w.Ctx, id, waiting[0].Attachments[0].ID, io.Discard))
	assert.NotEmpty(t, must(w.c.Search(w.Ctx, api.HistorySearch{Text: "Skipped", Limit: 1}))(t).Matches)

	h.mend()
	w.untilSaid(id, "last")
	agent = w.expect(id, api.StatusDone)
	assert.Empty(t, agent.Queue)
	said := w.texts(id, api.ItemMessage)
	assert.Equal(t, []string{"Images: image/png of 8 bytes", "last"}, said[len(said)-2:])
	assert.Equal(t, []string{"Continue.", "images", "say last"}, w.texts(id, api.ItemPrompt)[3:])
	assert.True(t, strings.HasSuffix(said[len(said)-3], " 299 300 "), said)
	here := w.numberedEvents(w.c, id, 10)
	assert.Equal(t, w.numberedEvents(h.client(), id, 10)[:len(here)], here)

	// A stop that cannot arrive says so, and arrives later.
	wait, open = w.gate()
	w.send(id, wait)
	w.until(id, func(a api.Agent) bool { return a.Status == api.StatusWorking })
	h.cut()
	w.untilLink(id, api.LinkUnreachable)
	_, err = w.c.Stop(w.Ctx, id)
	assert.Contains(t, requireCode(t, api.CodeHostUnreachable, err).Message, "has not stopped yet")
	h.mend()
	w.expect(id, api.StatusStopped)
	open()

	// What is spent here counts against it there.
	w.finish("cost 2")
	must(w.c.UpdateSettings(w.Ctx, api.UpdateSettings{DailyBudget: &api.Budget{USD: 2}}))(t)
	w.send(id, "say within the budget")
	assert.Equal(t, api.PauseDailyBudget, w.expect(id, api.StatusNeedsYou).Pause.Reason)
	must(w.c.UpdateSettings(w.Ctx, api.UpdateSettings{DailyBudget: &api.Budget{}}))(t)
	must(w.c.Continue(w.Ctx, id))(t)
	w.untilSaid(id, "within the budget")

	// Only the user takes it out of plan mode: not its host, but a verdict on its plan, or a request that needs subagents to work.
	modes := func() []string {
		return []string{w.expect(id, api.StatusDone).Mode, w.Expect(h.client(), id, api.StatusDone).Mode}
	}
	w.expect(id, api.StatusDone)
	must(w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Harness: new("planner"), Mode: new(api.ModePlan)}))(t)
	must(h.client().UpdateAgent(w.Ctx, id, api.UpdateAgent{Mode: new(api.ModeAgent)}))(t)
	w.Until(h.client(), id, func(a api.Agent) bool { return a.Mode == api.ModePlan })
	_, err = w.c.StartPlan(w.Ctx, id)
	requireCode(t, api.CodeNotFound, err)
	assert.Equal(t, api.ModePlan, w.expect(id, api.StatusDone).Mode, "a request that is refused changes nothing")
	w.send(id, "propose Write it")
	w.until(id, func(a api.Agent) bool { return a.Asking })
	must(w.c.AnswerQuestion(w.Ctx, id, must(w.c.Questions(w.Ctx, id))(t).Items[0].Number, api.AnswerQuestion{State: api.QuestionAccepted}))(t)
	assert.Equal(t, []string{"", ""}, modes())
	must(w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Mode: new(api.ModePlan)}))(t)
	must(w.c.Multitask(w.Ctx, id, api.Multitask{Text: "say split"}))(t)
	assert.Equal(t, []string{"", ""}, modes())
}

func TestATerminalAgentOnAHostIsWatchedFromHere(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	id := w.startWith(api.StartAgent{Host: h.Name, Harness: api.HarnessTerminal, Prompt: `echo "in $PWD."`}).ID
	agent := w.expect(id, api.StatusDone)
	output := must(w.c.TerminalOutput(w.Ctx, id, false))(t)
	defer func() { _ = output.Close() }()
	assert.Contains(t, strings.ReplaceAll(string(must(io.ReadAll(output))(t)), "\n", ""), "in "+agent.Checkouts[0].Path+".")
	must(w.c.RestartTerminal(w.Ctx, id))(t)
	assert.Equal(t, 2, w.expect(id, api.StatusDone).Turns)

	// A move waits for its program to end, and its next command runs where it has gone.
	gate := filepath.Join(t.TempDir(), "gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	for _, to := range []string{api.HostLocal, h.Name} {
		w.send(id, "cat '"+gate+"' >> log.txt")
		w.until(id, func(a api.Agent) bool { return a.Status == api.StatusWorking })
		moved := w.moveInBackground(id, to)
		w.until(id, func(a api.Agent) bool { return a.Moving != nil && strings.Contains(a.Moving.Activity, "safe point") })
		require.NoError(t, os.WriteFile(gate, []byte("left for "+to+"\n"), 0o600))
		require.NoError(t, <-moved)
		agent = w.anotherTurn(id, "pwd >> log.txt")
		assert.Equal(t, to, agent.Host)
		assert.Contains(t, w.checkout(agent).Read("log.txt"), "left for "+to+"\n"+agent.Checkouts[0].Path+"\n")
	}

	// A viewer retries by itself, and must not knock at a host that has refused the key.
	allowed := must(os.ReadFile(h.Path(sshd.AuthorizedKeys)))(t)
	h.Write(sshd.AuthorizedKeys, "")
	h.Drop()
	w.until(id, func(a api.Agent) bool { return a.Remote.Error != nil && a.Remote.Error.Code == api.CodeHostRefused })
	knocks := h.Accepted()
	_, err := w.c.Terminal(w.Ctx, id)
	requireCode(t, api.CodeHostRefused, err)
	_, err = w.c.AttachTerminal(w.Ctx, id)
	requireCode(t, api.CodeHostRefused, err)
	assert.Equal(t, knocks, h.Accepted())
	h.Write(sshd.AuthorizedKeys, string(allowed))
	must(w.c.FileRoots(w.Ctx, id))(t)
	w.untilLink(id, api.LinkConnected)

	h.cut()
	w.untilLink(id, api.LinkUnreachable)
	send := w.Command("send", id, "echo never")
	notes := bufio.NewScanner(must(send.StderrPipe())(t))
	var printed bytes.Buffer
	send.Stdout = &printed
	require.NoError(t, send.Start())
	for !strings.Contains(notes.Text(), "The message waits for box") {
		require.True(t, notes.Scan())
	}
	must(w.c.Unqueue(w.Ctx, id, must(w.c.Agent(w.Ctx, id))(t).Agent.Queue[0].ID))(t)
	require.NoError(t, send.Wait())
	assert.True(t, strings.HasPrefix(printed.String(), "Agent "), "the last turn is not printed again: %s", &printed)

	// A host whose folder is wiped says so on the agent, which can still be put away.
	h.killDaemon()
	for _, name := range must(filepath.Glob(filepath.Join(h.Dir, "spinney.db*")))(t) {
		require.NoError(t, os.Remove(name))
	}
	h.mend()
	w.until(id, func(a api.Agent) bool {
		return a.Remote.Error != nil && strings.Contains(a.Remote.Error.Message, "no longer has this agent")
	})
	assert.True(t, must(w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Archived: new(true)}))(t).Agent.Archived)
}
