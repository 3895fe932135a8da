package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func TestAFailingHarnessIsNamedWithItsOutput(t *testing.T) {
	w := newWorld(t)
	w.setSettings(map[string]any{"maxRestarts": 0})
	crashed := w.expect(w.start("say before", "write a.txt x", "crash").ID, api.StatusFailed)
	assert.Equal(t, api.CodeHarnessFailed, crashed.Error.Code)
	assert.Contains(t, crashed.Error.Output, "scripted crash")
	assert.Equal(t, []string{"before"}, w.texts(crashed.ID, api.ItemMessage))
	assert.Equal(t, 1, crashed.Checkouts[0].Changes.Files)

	w.send(crashed.ID, "say after")
	assert.Nil(t, w.expect(crashed.ID, api.StatusDone).Error)

	quit := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", Harness: "quitter"}).ID, api.StatusFailed)
	assert.Contains(t, quit.Error.Output, "scripted exit")
	loggedOut := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", Harness: "logged-out"}).ID, api.StatusFailed)
	assert.Equal(t, api.CodeHarnessLogin, loggedOut.Error.Code)
	noisy := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", Harness: "noisy"}).ID, api.StatusDone)
	assert.Len(t, w.items(noisy.ID, api.ItemNotice), 1)
}

func TestStopEndsAHarnessThatDoesNotListen(t *testing.T) {
	w := newWorld(t)
	mute := w.startWith(api.StartAgent{Prompt: "say hi", Harness: "mute"})
	deaf := w.start("ignore-cancel", "say deaf", "wait")
	w.untilSaid(deaf.ID, "deaf")
	for _, id := range []string{mute.ID, deaf.ID} {
		assert.Equal(t, api.StatusStopped, must(w.c.Stop(w.Ctx, id))(t).Agent.Status)
	}
	w.send(deaf.ID, "say again")
	w.expect(deaf.ID, api.StatusDone)
}

func TestARefusedStartLeavesNoAgentAndNoWorktree(t *testing.T) {
	w := newWorld(t)
	refuse := func(code api.Code, request api.StartAgent) string {
		t.Helper()
		request.Workspace = w.workspace.ID
		_, err := w.c.StartAgent(w.Ctx, request)
		return requireCode(t, code, err).Message
	}
	assert.Contains(t, refuse(api.CodeHarnessMissing, api.StartAgent{Prompt: "x", Harness: "absent"}), "no-such-program")
	assert.Contains(t, refuse(api.CodeInvalid, api.StartAgent{Prompt: "x", Harness: "unheard-of"}), "scripted")
	assert.Contains(t, refuse(api.CodeTooLarge, api.StartAgent{Prompt: strings.Repeat("x", api.MaxPromptBytes+1)}), "1 MiB")
	refuse(api.CodeInvalid, api.StartAgent{Prompt: " \n"})
	refuse(api.CodeInvalid, api.StartAgent{Prompt: "x", WorktreeName: "../outside"})

	w.repo.Write(".gitattributes", "*.md filter=broken\n")
	w.repo.Commit("Filter Markdown")
	for key, value := range map[string]string{"smudge": "exit 1", "clean": "cat", "required": "true"} {
		w.repo.Git("config", "filter.broken."+key, value)
	}
	refuse(api.CodeWorktreeFailed, api.StartAgent{Prompt: "write made.txt x"})

	assert.Empty(t, must(w.c.Agents(w.Ctx, true))(t))
	assert.Equal(t, "* main", w.repo.Git("branch"))
	assert.NotContains(t, w.repo.Git("worktree", "list"), "\n")
	assert.False(t, w.repo.Exists("made.txt"))
}

func TestAnAgentWhoseWorktreeIsGoneNeverFallsBack(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("say hi")
	require.NoError(t, os.RemoveAll(agent.Checkouts[0].Path))
	files := w.repo.Files()

	w.send(agent.ID, "write made.txt x")
	assert.Equal(t, api.CodeNeedsRepair, w.expect(agent.ID, api.StatusFailed).Error.Code)
	assert.Equal(t, files, w.repo.Files())
	assert.NoDirExists(t, agent.Checkouts[0].Path)
	assert.True(t, must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Archived: new(true)}))(t).Agent.Archived)
}

func TestBrokenSettingsAreAnnouncedAndStopNoRunningAgent(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	running := w.start("say begun", wait)
	w.untilSaid(running.ID, "begun")

	cursor := must(w.c.Workspaces(w.Ctx))(t).Cursor
	require.NoError(t, os.WriteFile(filepath.Join(w.Dir, "settings.json"), []byte("{\n  \"a\": 1\n  \"b\": 2\n}"), 0o600))
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{After: cursor, Follow: true}) {
		require.NoError(t, err)
		if event.Settings != nil && event.Settings.Error != nil {
			assert.Contains(t, event.Settings.Error.Message, "line 3, column 3")
			break
		}
	}
	_, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say hi"})
	requireCode(t, api.CodeBadSettings, err)
	open()
	w.expect(running.ID, api.StatusDone)

	w.WriteSettings(scriptedSettings(t))
	w.finish("say mended")
}

func TestWhatCannotBeSavedIsRefusedOrKeptForLater(t *testing.T) {
	w := newWorld(t)
	idle := w.finish("say hi")
	wait, open := w.gate()
	busy := w.start("say begun", wait, "say unsaved", "wait")
	w.untilSaid(busy.ID, "begun")

	database := must(sql.Open("sqlite3", filepath.Join(w.Dir, "spinney.db")+"?_busy_timeout=10000"))(t)
	defer func() { assert.NoError(t, database.Close()) }()
	must(database.Exec(`CREATE TRIGGER full BEFORE INSERT ON items WHEN NEW.text IN ('say refused', 'unsaved')
		BEGIN SELECT RAISE(ABORT, 'the disk is full'); END`))(t)

	_, err := w.c.Send(w.Ctx, idle.ID, api.SendMessage{Text: "say refused"})
	require.ErrorContains(t, err, "the disk is full")
	assert.Equal(t, idle, w.expect(idle.ID, api.StatusDone))

	open()
	w.untilLogged("cannot save an agent")
	must(database.Exec(`DROP TRIGGER full`))(t)
	assert.Contains(t, w.expect(busy.ID, api.StatusFailed).Error.Message, "could not be saved")
	assert.Equal(t, []string{"begun", "unsaved"}, w.texts(busy.ID, api.ItemMessage))

	w.send(idle.ID, "say accepted")
	assert.Equal(t, 2, w.expect(idle.ID, api.StatusDone).Turns)
}

func (w *world) untilLogged(text string) {
	w.t.Helper()
	path := filepath.Join(w.Dir, client.LogFile)
	watcher := must(fsnotify.NewWatcher())(w.t)
	defer func() { assert.NoError(w.t, watcher.Close()) }()
	require.NoError(w.t, watcher.Add(path))
	for !strings.Contains(string(must(os.ReadFile(path))(w.t)), text) {
		select {
		case <-watcher.Events:
		case <-w.Ctx.Done():
			w.t.Fatalf("the daemon never logged %q", text)
		}
	}
}
