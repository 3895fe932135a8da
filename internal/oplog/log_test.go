package oplog_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
)

const (
	done   = api.OperationDone
	undone = api.OperationUndone
	failed = api.OperationFailed
)

func TestUndoAndUndoOfUndo(t *testing.T) {
	f := newFixture(t)
	before := f.Files()
	first := f.mustRun()
	after := f.Files()
	assert.Equal(t, "-rw------- changed\n"+lines, after["edited"])
	assert.False(t, f.Exists("gone"))

	undo := f.undo(first.ID[:6])
	assert.Equal(t, []string{"Undo: Apply", first.ID, "agent"}, []string{undo.Summary, undo.Undoes, undo.Agent})
	assert.Equal(t, before, f.Files())
	assert.False(t, f.baseMoved())
	_, err := f.log.Undo(t.Context(), first.ID)
	assert.True(t, api.HasCode(err, api.CodeRefused), err)

	assert.Equal(t, "Redo: Apply", f.undo(oplog.Latest).Summary)
	assert.Equal(t, after, f.Files())
	assert.True(t, f.baseMoved())
	assert.Equal(t, []api.OperationState{done, undone, done}, f.states())

	assert.Equal(t, "Undo: Apply", f.undo(oplog.Latest).Summary)
	assert.Equal(t, before, f.Files())
	assert.Equal(t, []api.OperationState{done, undone, done, undone}, f.states())
}

func TestUndoKeepsLaterEdits(t *testing.T) {
	f := newFixture(t)
	f.mustRun()
	f.Write("edited", "changed\n"+lines+"later\r\n")
	f.Chmod("edited", 0o700)
	f.Write("unrelated", "later\n")
	f.undo(oplog.Latest)
	assert.Equal(t, "-rwx------ edited\n"+lines+"later\r\n", f.Files()["edited"])
	assert.Equal(t, "later\n", f.Read("unrelated"))
}

func TestUndoNeverTakesALaterEdit(t *testing.T) {
	for path, c := range map[string]struct {
		content string
		code    api.Code
	}{
		"edited":         {"changed again\n" + lines, api.CodeConflict},
		"z-last":         {"\x00now binary", api.CodeConflict},
		"was-file/added": {"added, then edited\n", api.CodeConflict},
		"gone/deleted":   {"deleted, then made again\n", api.CodeConflict},
		"was-file/mine":  {"in a folder that must go\n", api.CodeRefused},
		"gone":           {"where a folder must come\n", api.CodeRefused},
	} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.mustRun()
			f.Write(path, c.content)
			before := f.Files()
			_, err := f.log.Undo(t.Context(), oplog.Latest)
			require.True(t, api.HasCode(err, c.code), err)
			assert.Equal(t, []string{path}, api.AsError(err).Paths)
			assert.Equal(t, before, f.Files())
			assert.Equal(t, []api.OperationState{done}, f.states())
		})
	}
}

func TestUndoRefusesADamagedJournal(t *testing.T) {
	f := newFixture(t)
	saved, err := filepath.Glob(filepath.Join(f.home, "journal", f.mustRun().ID, "*"))
	require.NoError(t, err)
	for _, file := range saved {
		require.NoError(t, os.Truncate(file, 1))
	}
	before := f.Files()
	_, err = f.log.Undo(t.Context(), oplog.Latest)
	assert.ErrorContains(t, err, "damaged")
	assert.Equal(t, before, f.Files())
}

func TestNoWriteFollowsALink(t *testing.T) {
	f, outside := newFixture(t), t.TempDir()
	victim := filepath.Join(outside, "deleted")
	require.NoError(t, os.WriteFile(victim, []byte(f.Read("gone/deleted")), 0o666))
	f.at("intent recorded", 1, func() {
		f.Remove("gone")
		f.Link("gone", outside)
	})
	f.mustRun()
	assert.FileExists(t, victim)

	require.NoError(t, os.Remove(victim))
	_, err := f.log.Undo(t.Context(), oplog.Latest)
	assert.True(t, api.HasCode(err, api.CodeRefused), err)
	assert.NoFileExists(t, victim)
}

func TestAnEditDuringAnOperationIsNeverOverwritten(t *testing.T) {
	for _, point := range []string{"snapshot taken", "journalled", "step done", "file staged"} {
		t.Run(point, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			want := f.Files()
			save := func() {
				f.Write("z-last", "saved by an editor\n")
				want["z-last"] = f.Files()["z-last"]
			}
			f.at(point, 1, save)
			_, err := f.run(func() { f.log.Observe("snapshot taken") })
			require.True(t, api.HasCode(err, api.CodeRefused), err)
			assert.Equal(t, []string{"z-last"}, api.AsError(err).Paths)
			assert.Equal(t, want, f.Files())
			assert.NotContains(t, f.states(), done)
			assert.False(t, f.baseMoved())
		})
	}
}

func TestAnEditStraightAfterAWriteIsReported(t *testing.T) {
	f := newFixture(t)
	f.at("file staged", 2, func() { f.Write("edited", "formatted\n") })
	assert.Contains(t, f.mustRun().Warnings[0], `"edited" was edited during the operation`)
	assert.Equal(t, "formatted\n", f.Read("edited"))
}

func TestNoJournalNoOperation(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, os.WriteFile(filepath.Join(f.home, "journal"), nil, 0o600))
	before := f.Files()
	_, err := f.run()
	assert.True(t, api.HasCode(err, api.CodeRefused), err)
	assert.Equal(t, before, f.Files())
}

func TestTheGateIsHeldThroughout(t *testing.T) {
	f := newFixture(t)
	f.gate.refusal = api.Errorf(api.CodeBusy, "busy")
	_, err := f.run()
	assert.True(t, api.HasCode(err, api.CodeBusy), err)
	assert.Empty(t, f.operations())

	f.gate.refusal = nil
	f.log.Observe = func(string) { assert.Equal(t, []string{f.Dir}, f.gate.held) }
	f.mustRun()
	assert.Nil(t, f.gate.held)
}

func TestListFindAndEvents(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{oplog.Latest, "nope", ""} {
		_, err := f.log.Undo(t.Context(), id)
		assert.True(t, api.HasCode(err, api.CodeNotFound), err)
	}
	first := f.mustRun()
	second := f.undo(oplog.Latest)

	page, err := f.log.List(t.Context(), "", 1)
	require.NoError(t, err)
	assert.Equal(t, api.OperationList{Operations: []api.Operation{second}, Next: second.ID, Cursor: 5}, page)
	page, err = f.log.List(t.Context(), page.Next, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{first.ID, ""}, []string{page.Operations[0].ID, page.Next})
	_, err = f.log.List(t.Context(), "nope", 1)
	assert.True(t, api.HasCode(err, api.CodeInvalid), err)

	rows, err := f.store.Events(t.Context(), 0, "")
	var states []api.OperationState
	for _, row := range rows {
		var event api.Event
		err = errors.Join(err, json.Unmarshal([]byte(row.Doc), &event))
		states = append(states, event.Operation.State)
	}
	require.NoError(t, err)
	assert.Equal(t, []api.OperationState{api.OperationOpen, done, api.OperationOpen, undone, done}, states)
}
