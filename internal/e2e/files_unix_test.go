//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestFilesAreSavedWhereTheAgentIsEvenDuringATurn(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	agent := w.start("write notes.txt first", "say written", wait, "write notes.txt second")
	w.untilSaid(agent.ID, "written")
	first := must(w.c.ReadFile(w.Ctx, agent.ID, "", "notes.txt"))(t)
	saved := must(w.c.SaveFile(w.Ctx, agent.ID, api.SaveFile{Path: "notes.txt", Text: "mine\n", Version: first.Version}))(t)
	assert.Equal(t, "mine\n", w.checkout(agent).Read("notes.txt"))

	open()
	w.expect(agent.ID, api.StatusDone)
	_, err := w.c.SaveFile(w.Ctx, agent.ID, api.SaveFile{Path: "notes.txt", Text: "late\n", Version: saved.Version})
	requireCode(t, api.CodeChangedMeanwhile, err)
	must(w.c.SaveFile(w.Ctx, agent.ID, api.SaveFile{Path: "docs/new.md", Text: "a.b\n"}))(t)
	assert.Equal(t, 2, must(w.c.Agent(w.Ctx, agent.ID))(t).Agent.Checkouts[0].Changes.Files)
	assert.False(t, w.repo.Exists("docs"))

	assert.Equal(t, "docs", must(w.c.Folder(w.Ctx, agent.ID, "", ""))(t).Entries[0].Name)
	assert.Equal(t, "docs/new.md", must(w.c.FindFiles(w.Ctx, agent.ID, "dnew"))(t).Files[0].Path)
	assert.Len(t, must(w.c.SearchFiles(w.Ctx, agent.ID, api.FileSearch{Text: "a.b"}))(t).Files, 1)
	_, err = w.c.ReadFile(w.Ctx, agent.ID, "", w.repo.Path("README.md"))
	requireCode(t, api.CodeInvalid, err)

	renamed := must(w.c.RenameFile(w.Ctx, agent.ID, api.RenameFile{Path: "docs", To: "guide"}))(t)
	deleted := must(w.c.DeleteFile(w.Ctx, agent.ID, api.DeleteFile{Path: "guide/new.md"}))(t)
	assert.Equal(t, 1, deleted.Agent.Checkouts[0].Changes.Files)
	w.undo(deleted.Operation.ID)
	w.undo(renamed.Operation.ID)
	assert.Equal(t, "a.b\n", w.checkout(agent).Read("docs/new.md"))

	second := must(w.c.ReadFile(w.Ctx, agent.ID, "", "notes.txt"))(t)
	must(w.c.Promote(w.Ctx, agent.ID))(t)
	must(w.c.SaveFile(w.Ctx, agent.ID, api.SaveFile{Path: "notes.txt", Text: "at home\n", Version: second.Version}))(t)
	assert.Equal(t, "at home\n", w.repo.Read("notes.txt"))
}

func TestTheIDEOpensAtALineAndOutlivesTheDaemon(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write src/a.go package a")
	record, running := filepath.Join(t.TempDir(), "record"), newPause(t)
	standIn := []string{"sh", "-c", `echo "$*" > "$0"; ` + running.command, record, "{folder}", "{file}:{line}"}
	must(w.c.UpdateSettings(w.Ctx, api.UpdateSettings{IDE: new("command"), IDECommand: &standIn}))(t)

	output, err := w.Command("ide", agent.ID, "../outside.go").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "is not in the agent's checkouts")

	w.Run("ide", agent.ID, "src/a.go:12:3")
	running.reached()
	top := agent.Checkouts[0].Path
	assert.Equal(t, top+" "+filepath.Join(top, "src/a.go:12")+"\n", string(must(os.ReadFile(record))(t)))

	w.killDaemon()
	w.c = w.Connect()
	require.True(t, alive(t, running.pidFile), "the next daemon took it for a leftover")
	running.release()
}
