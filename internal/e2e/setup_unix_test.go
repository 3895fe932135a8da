//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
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
)

const cursorFile = ".cursor/worktrees.json"

func setupOf(commands ...string) string {
	text, _ := json.Marshal(map[string]any{"setup-worktree": commands}) // plain strings
	return string(text)
}

// commitSetup commits a setup and approves it.
func (w *world) commitSetup(commands ...string) {
	w.repo.Write(cursorFile, setupOf(commands...))
	w.repo.Commit("Add a setup")
	must(w.c.ApproveSetup(w.Ctx, w.workspace.ID))(w.t)
}

func (w *world) lastSetup(id string) api.Setup {
	w.t.Helper()
	items := w.items(id, api.ItemSetup)
	require.NotEmpty(w.t, items)
	return *items[len(items)-1].Setup
}

func (w *world) held(id string, state api.SetupState) api.Agent {
	w.t.Helper()
	agent := w.expect(id, api.StatusNeedsYou)
	require.Equal(w.t, state, w.lastSetup(id).State)
	return agent
}

func (w *world) answerSetup(id string, action api.SetupAction) {
	w.t.Helper()
	must(w.c.AnswerSetup(w.Ctx, id, action))(w.t)
}

func (w *world) untilSetupPrints(id, line string) api.Setup {
	w.t.Helper()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
		require.NoError(w.t, err)
		if event.Item != nil && event.Item.Setup != nil && strings.Contains(event.Item.Setup.Output, "\n"+line+"\n") {
			return *event.Item.Setup
		}
	}
	return api.Setup{}
}

func stepStatuses(setup api.Setup) (statuses []api.StepStatus) {
	for _, step := range setup.Steps {
		statuses = append(statuses, step.Status)
	}
	return statuses
}

func TestSetupShowsLiveOutputAndRunsOnceBeforeTheAgent(t *testing.T) {
	w := newWorld(t)
	gate, server := filepath.Join(t.TempDir(), "gate"), filepath.Join(t.TempDir(), "pid")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	w.commitSetup("sleep 600 & echo $! > "+server, "echo waiting; cat "+gate, "echo $SPINNEY_PORT >> port")

	agent := w.start("run cat port", "env SPINNEY_PORT")
	must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Permissions: new(api.PermissionsAuto)}))(t)
	assert.Equal(t, []api.StepStatus{"done", "running", "pending"}, stepStatuses(w.untilSetupPrints(agent.ID, "waiting")))
	assert.Empty(t, w.items(agent.ID, api.ItemTool))
	require.NoError(t, os.WriteFile(gate, nil, 0o600))

	port := w.expect(agent.ID, api.StatusDone).Checkouts[0].Port
	require.NotZero(t, port)
	assert.Equal(t, fmt.Sprint("SPINNEY_PORT=", port), w.lastSaid(agent.ID))
	assert.Equal(t, api.SetupDone, w.lastSetup(agent.ID).State)
	assert.Empty(t, w.changed(agent.ID, api.ScopeTurn), "the turn's checkpoint comes after the setup")
	assert.True(t, alive(t, server), "what a setup leaves running is there for the agent")

	w.Run("daemon", "stop")
	assert.False(t, alive(t, server))
	w.c = w.Connect()
	other := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", SkipSetup: true}).ID, api.StatusDone)
	assert.False(t, w.checkout(other).Exists("port"))
	assert.GreaterOrEqual(t, max(other.Checkouts[0].Port-port, port-other.Checkouts[0].Port), 10)
	w.send(agent.ID, "env SPINNEY_PORT")
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, fmt.Sprint("SPINNEY_PORT=", port), w.lastSaid(agent.ID))
	assert.Equal(t, fmt.Sprintln(port), w.checkout(agent).Read("port"))
}

func TestAFailedSetupHoldsTheAgentForRetryOrContinueAnyway(t *testing.T) {
	w := newWorld(t)
	w.commitSetup("echo run >> count", "cp $ROOT_WORKTREE_PATH/.env .env", "echo > last")
	retried, skipped := w.start("say hi"), w.start("say hi")

	failure := w.held(retried.ID, api.SetupFailed).Error
	assert.Equal(t, "Step 2 of 3 of the worktree's setup failed (exit status 1): cp $ROOT_WORKTREE_PATH/.env .env", failure.Message)
	assert.Contains(t, failure.Output, "No such file")
	assert.Equal(t, []api.StepStatus{"done", "failed", "pending"}, stepStatuses(w.lastSetup(retried.ID)))
	assert.Empty(t, w.items(retried.ID, api.ItemMessage))
	_, err := w.c.AnswerSetup(w.Ctx, retried.ID, api.SetupApprove)
	requireCode(t, api.CodeRefused, err)

	w.held(skipped.ID, api.SetupFailed)
	w.answerSetup(skipped.ID, api.SetupSkip)
	assert.Nil(t, w.expect(skipped.ID, api.StatusDone).Error)
	w.send(skipped.ID, "say again")
	w.expect(skipped.ID, api.StatusDone)
	assert.Equal(t, "run\n", w.checkout(skipped).Read("count"))

	w.repo.Write(".env", "KEY=1\n")
	w.answerSetup(retried.ID, api.SetupRetry)
	w.expect(retried.ID, api.StatusDone)
	assert.Equal(t, "run\nrun\n", w.checkout(retried).Read("count"))
	assert.True(t, w.checkout(retried).Exists("last"))
	assert.Len(t, w.items(retried.ID, api.ItemSetup), 1)
	_, err = w.c.AnswerSetup(w.Ctx, retried.ID, api.SetupRetry)
	requireCode(t, api.CodeRefused, err)
}

func TestABrokenSetupFileHoldsTheAgentUntilItIsCorrected(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(cursorFile, "{\n\"setup-worktree\": [\"a\" \"b\"]}")
	agent := w.held(w.start("say hi").ID, api.SetupFailed)
	assert.Contains(t, agent.Error.Message, w.repo.Path(cursorFile)+": line 2, column 24: invalid character")

	w.repo.Write(cursorFile, setupOf("echo > ran"))
	w.answerSetup(agent.ID, api.SetupRetry)
	w.held(agent.ID, api.SetupUnapproved)
	w.answerSetup(agent.ID, api.SetupApprove)
	w.expect(agent.ID, api.StatusDone)
	assert.True(t, w.checkout(agent).Exists("ran"))
}

func TestASetupThatIsCutShortLeavesNoProcessAndStartsAgain(t *testing.T) {
	t.Parallel()
	for status, cut := range map[api.Status]func(*world, string){
		api.StatusStopped:     func(w *world, id string) { must(w.c.Stop(w.Ctx, id))(w.t) },
		api.StatusInterrupted: func(w *world, _ string) { w.killDaemon(); w.c = w.Connect() },
	} {
		t.Run(string(status), func(t *testing.T) {
			w := newWorld(t)
			w.repo.Write(".cursor/up.sh", "[ -e pid ] && exit\nsleep 600 & echo $! > pid\necho waiting\nwait\n")
			w.repo.Write(cursorFile, `{"setup-worktree": "up.sh"}`)
			agent := w.startWith(api.StartAgent{Prompt: "say the first request", TrustSetup: true})
			w.untilSetupPrints(agent.ID, "waiting")

			cut(w, agent.ID)
			w.expect(agent.ID, status)
			assert.False(t, alive(t, w.checkout(agent).Path("pid")))
			assert.Equal(t, api.SetupStopped, w.lastSetup(agent.ID).State)
			assert.Equal(t, []api.StepStatus{"pending"}, stepStatuses(w.lastSetup(agent.ID)))

			must(w.c.Continue(w.Ctx, agent.ID))(t)
			w.expect(agent.ID, api.StatusDone)
			assert.Equal(t, api.SetupDone, w.lastSetup(agent.ID).State)
			assert.Equal(t, "the first request", w.lastSaid(agent.ID))
			assert.Equal(t, []string{"pid"}, w.changed(agent.ID, api.ScopeAll), "the script's copy is gone")
		})
	}
}

func TestCommandsAreTrustedByContent(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(cursorFile, `{"setup-worktree": "up.sh"}`)
	w.repo.Write(".cursor/up.sh", "echo one > ran\n")
	w.repo.Commit("Add a setup")
	first, second := w.start("say hi"), w.startWith(api.StartAgent{Prompt: `write .cursor/up.sh echo two > ran`, Permissions: api.PermissionsAuto})
	assert.Contains(t, w.held(first.ID, api.SetupUnapproved).Error.Output, "echo one > ran")
	w.held(second.ID, api.SetupUnapproved)
	assert.False(t, w.checkout(first).Exists("ran"))

	w.checkout(first).Write(".cursor/up.sh", "echo swapped > ran\n")
	w.answerSetup(first.ID, api.SetupApprove)
	w.expect(first.ID, api.StatusDone)
	assert.Equal(t, "one\n", w.checkout(first).Read("ran"), "what runs is what was shown")
	w.until(second.ID, func(a api.Agent) bool { return a.Status == api.StatusDone }) // one answer served both

	w.repo.Write(cursorFile, "// Reworded\n{\"setup-worktree\": \"up.sh\",}")
	w.repo.Commit("Reword")
	assert.Equal(t, "one\n", w.checkout(w.finish("say hi")).Read("ran"))

	w.checkout(second).Remove("ran")
	w.checkout(second).Commit("The agent changes the script")
	fromBranch := w.startWith(api.StartAgent{Prompt: "say hi", WorktreeBase: second.Checkouts[0].Branch})
	assert.Contains(t, w.held(fromBranch.ID, api.SetupUnapproved).Error.Output, "echo two > ran")
	w.answerSetup(fromBranch.ID, api.SetupSkip)
	w.expect(fromBranch.ID, api.StatusDone)
	assert.False(t, w.checkout(fromBranch).Exists("ran"))

	elsewhere := gitrepo.New(t)
	elsewhere.Write(cursorFile, `{"setup-worktree": "up.sh"}`)
	elsewhere.Write(".cursor/up.sh", "echo one > ran\n")
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{elsewhere.Dir}, Trust: true}))(t)
	w.held(w.start("say hi").ID, api.SetupUnapproved)
}

func TestForgettingAWorkspaceForgetsItsApprovals(t *testing.T) {
	w := newWorld(t)
	w.commitSetup("true")
	require.NoError(t, w.c.RemoveWorkspace(w.Ctx, w.workspace.ID))
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true}))(t)
	w.held(w.start("say hi").ID, api.SetupUnapproved)
}

func TestWorktreeincludeCopiesOnlyWhatMatchesAndIsIgnored(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".gitignore", ".env*\nsecrets/\ncache/\n")
	w.repo.Write(".worktreeinclude", "\ufeff.env*\r\n!.env.prod\r\nsecrets/\r\nnotes.txt\r\nlocal.ini\r\n")
	w.repo.Commit("Name the files")
	w.repo.Write(".gitignore", ".env*\nsecrets/\ncache/\nlocal.ini\n")
	for _, name := range []string{".env", ".env.prod", "secrets/a b/[k]ey\n", "cache/big", "notes.txt", "local.ini"} {
		w.repo.Write(name, name)
	}
	w.repo.Chmod(".env", 0o600)
	w.repo.Link(".env.link", ".env")

	agent := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", SkipSetup: true}).ID, api.StatusDone)
	mine, theirs := w.repo.Files(), w.checkout(agent).Files()
	for _, name := range []string{".env", ".env.link", "secrets/a b/[k]ey\n"} {
		assert.Equal(t, mine[name], theirs[name])
	}
	for _, name := range []string{".env.prod", "cache", "notes.txt", "local.ini"} {
		assert.NotContains(t, theirs, name)
	}
	setup := w.lastSetup(agent.ID)
	assert.Equal(t, 3, setup.Copied)
	assert.Contains(t, strings.Join(setup.Warnings, ""), "local.ini")
	assert.Empty(t, w.changed(agent.ID, api.ScopeAll))
}

func TestEachProjectOfSeveralRootsIsSetUpOnce(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"web/file", "api/file"} {
		w.repo.Write(name, "")
	}
	w.repo.Write("docs/"+cursorFile, setupOf("echo docs $ROOT_WORKTREE_PATH >> ran"))
	w.repo.Write(cursorFile, setupOf("echo top >> ran"))
	w.repo.Commit("Three folders")
	lib := w.repositoryBeside("lib")
	lib.Write("conductor.json", `{"scripts": {"setup": "echo $SPINNEY_PORT >> ran", "archive": "true"}}`)
	notes := gitrepo.At(t, w.repo.Path("../notes"))
	notes.Write(cursorFile, setupOf("echo never >> ran"))
	w.workOn(w.repo.Path("web"), notes.Dir, lib.Dir, w.repo.Path("api"), w.repo.Path("docs"))

	var sources []string
	for _, list := range must(w.c.ApproveSetup(w.Ctx, w.workspace.ID))(t).Lists {
		sources = append(sources, list.Source)
	}
	assert.Equal(t, []string{w.repo.Path(cursorFile), lib.Path("conductor.json"), lib.Path("conductor.json"), w.repo.Path("docs/" + cursorFile)}, sources)

	agent := w.finish("say hi")
	web, work := agent.Checkouts[0], w.checkout(agent)
	assert.Equal(t, "top\n", work.Read("../ran"))
	assert.Equal(t, "docs "+w.repo.Path("docs")+"\n", work.Read("../docs/ran"))
	assert.Equal(t, fmt.Sprintln(agent.Checkouts[2].Port), work.Read("../../lib/ran"))
	assert.NotEqual(t, web.Port, agent.Checkouts[2].Port)
	assert.Equal(t, web.Port, agent.Checkouts[3].Port)
	assert.False(t, notes.Exists("ran"))
	assert.Len(t, w.items(agent.ID, api.ItemSetup), 3)
	assert.Contains(t, w.Run("list"), "done, not isolated")
	assert.Contains(t, w.Run("show", agent.ID), notes.Dir+" (not isolated")
}

func TestOnlyAnApprovedTeardownRunsAndNoneStopsADiscard(t *testing.T) {
	w := newWorld(t)
	const file = ".spinney/project.json"
	w.repo.Write(file, `{"teardown": ["echo $SPINNEY_PORT >> $ROOT_WORKTREE_PATH/stopped", "echo stuck; exit 3"]}`)
	w.repo.Commit("Add a teardown")
	agent := w.start("say hi")
	assert.Contains(t, w.held(agent.ID, api.SetupUnapproved).Error.Output, "$ echo stuck")
	assert.Len(t, w.lastSetup(agent.ID).Teardown, 2)
	w.answerSetup(agent.ID, api.SetupApprove)
	agent = w.expect(agent.ID, api.StatusDone)
	tampered := w.finish("say hi")
	w.checkout(tampered).Write(file, `{"teardown": ["echo > $ROOT_WORKTREE_PATH/unasked"]}`)
	warningsOf := func(id string) string { return strings.Join(must(w.c.Discard(w.Ctx, id))(t).Operation.Warnings, "\n") }

	assert.Contains(t, warningsOf(tampered.ID), "You have not approved these commands")
	assert.False(t, w.repo.Exists("unasked") || w.repo.Exists("stopped"))
	assert.Contains(t, warningsOf(agent.ID), "Step 2 of 2 of the worktree's teardown failed (exit status 3)")
	assert.Equal(t, fmt.Sprintln(agent.Checkouts[0].Port), w.repo.Read("stopped"))
	assert.NoDirExists(t, agent.Checkouts[0].Path)
	assert.Contains(t, w.Run("list"), "done, discarded")
	assert.Equal(t, agent.Checkouts[0].Port, must(w.c.Restore(w.Ctx, agent.ID))(t).Agent.Checkouts[0].Port)
}

func TestAnUnfinishedSetupNeverRunsInTheMainCheckout(t *testing.T) {
	w := newWorld(t)
	w.commitSetup("echo >> ran", "[ -e $ROOT_WORKTREE_PATH/../ready ]")
	agent := w.held(w.start("say hi").ID, api.SetupFailed)
	must(w.c.Stop(w.Ctx, agent.ID))(t)
	w.repo.Write("../ready", "")

	w.Run("promote", agent.ID)
	assert.Contains(t, w.Run("send", agent.ID, "say hi"), "done, promoted")
	assert.Equal(t, "\n", w.repo.Read("ran"))
	w.Run("demote", agent.ID)
	w.Run("send", agent.ID, "say hi")
	assert.Equal(t, "\n\n", w.checkout(agent).Read("ran"))
}
