package real_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestIsolationLeavesOnlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, found := range interfaces {
		assert.Equal(t, found.Name == "lo", found.Flags&net.FlagUp != 0, found.Name)
	}
	assert.Equal(t, 1, os.Getppid())
	assert.Len(t, os.Environ(), 5)
}

func TestTurnWithEditsAndCommands(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.write("old.txt", "one\ntwo\nthree\n")
		f.start("")
		turn := f.turn(
			model.Write("new.txt", "hello\n"), model.Read("old.txt"), model.Edit("old.txt", "two", "2"),
			model.Run("touch ran; echo printed; exit 3"), model.Say("All done."),
		)
		assert.Equal(f, "hello\n", f.read("new.txt"))
		assert.Equal(f, "one\n2\nthree\n", f.read("old.txt"))
		assert.Equal(f, "All done.", f.sink.Reply())
		assert.Empty(f, harnesstest.All[harness.Notice](f.sink))
		assert.Equal(f, 5*model.InputTokens, turn.InputTokens)
		assert.Equal(f, 5*model.OutputTokens, turn.OutputTokens)
		assert.Equal(f, f.name == "claude", turn.CostUSD != nil)

		created := []api.Edit{{Path: "new.txt", Created: true, Added: 1, Hunks: "@@ -0,0 +1,1 @@\n+hello\n"}}
		asked, calls := f.sink.Asked(), f.sink.Calls()
		require.Len(f, asked, 3)
		require.Len(f, calls, 4)
		assert.Equal(f, created, asked[0].Edits, "the request shows its diff")
		assert.Equal(f, created, calls[0].Edits)
		assert.Equal(f, api.ToolDone, calls[0].Status)
		assert.Equal(f, api.ToolRead, calls[1].Kind)
		assert.Equal(f, []string{"old.txt"}, calls[1].Paths)
		assert.Contains(f, calls[1].Output, "three")
		require.Len(f, calls[2].Edits, 1)
		assert.Contains(f, calls[2].Edits[0].Hunks, "-two\n+2\n")
		assert.Equal(f, "touch ran; echo printed; exit 3", asked[2].Command)
		assert.Contains(f, calls[3].Output, "printed")
		assert.Equal(f, new(3), calls[3].ExitCode)
		assert.Equal(f, api.ToolFailed, calls[3].Status)

		f.turn(model.Read("new.txt"), model.Write("new.txt", "bye\n"))
		require.Len(f, f.sink.Asked(), 1)
		assert.Equal(f, []api.Edit{{Path: "new.txt", Added: 1, Removed: 1, Hunks: "@@ -1,1 +1,1 @@\n-hello\n+bye\n"}}, f.sink.Asked()[0].Edits)

		f.session.Close()
		assert.Empty(f, f.processes())
		for _, side := range f.model.SideRequests() {
			assert.False(f, strings.Contains(side.Body, "SUGGESTION MODE"), "prompt suggestions are off")
		}
	})
}

func TestLongReplyArrivesWhole(t *testing.T) {
	const count = 6000
	var want strings.Builder
	for i := range count {
		fmt.Fprint(&want, i+1, " ")
	}
	forBoth(t, func(f *fixture) {
		f.start("")
		f.turn(model.Chunks(count))
		assert.Equal(f, want.String(), f.sink.Reply())
		assert.Greater(f, len(harnesstest.All[harness.Text](f.sink)), 5000)
	})
}

func TestModelsCanBeListedAndSwitched(t *testing.T) {
	forBoth(t, func(f *fixture) {
		list, err := f.catalog.Models(f.Context(), f.name)
		require.NoError(f, err)
		assert.Empty(f, f.processes())
		require.Greater(f, len(list.Models), 1)
		require.NotEmpty(f, list.Default)
		other := list.Models[len(list.Models)-1].ID
		if other == list.Default {
			other = list.Models[0].ID
		}

		f.start("")
		before := f.turn().requests[0].Model
		f.modelName = other
		after := f.turn().requests[0].Model
		assert.NotEqual(f, before, after)
		assert.Contains(f, after, other)
		assert.Equal(f, other, f.session.Models().Default)

		err = f.session.Configure(f.Context(), harness.Choices{Model: "no-such-model", Permissions: f.permissions})
		assert.True(f, api.HasCode(err, api.CodeInvalid), "%v", err)
		assert.ErrorContains(f, err, other)
	})
}

func TestProviderErrorFailsOnlyItsTurn(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.start("")
		_, err := f.tryTurn(f.Context(), model.Fail(http.StatusBadRequest, "the scripted model objects"))
		assert.True(f, api.HasCode(err, api.CodeHarnessFailed), "%v; said %q", err, f.sink.Reply())
		assert.ErrorContains(f, err, "the scripted model objects")
		f.turn(model.Say("Better."))
		assert.Equal(f, "Better.", f.sink.Reply())
	})
}

func TestPlanArrives(t *testing.T) {
	forBoth(t, func(f *fixture) {
		step := model.Call("update_plan", map[string]any{"plan": []any{map[string]any{"step": "Look around", "status": "pending"}}})
		if f.name == "claude" {
			step = model.Call("TaskCreate", map[string]any{"subject": "Look around", "description": "First."})
		}
		f.user.Harnesses["claude"].Env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
		f.user.Harnesses["codex"].Env["CODEX_CONFIG"] = `{"tools": {"update_plan": {"enabled": true}}}`
		f.start("")
		f.turn(step)
		assert.Contains(f, harnesstest.All[harness.Plan](f.sink), harness.Plan{Entries: []api.PlanEntry{{Text: "Look around", Status: "pending"}}}, "%+v", f.sink.Calls())
	})
}

func TestUsersConfigIsLeftAlone(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.user.WriteFile(f, ".claude/settings.json", "{}")
		config := func() string { return f.read("../.claude/settings.json") + f.read("../.codex/config.toml") }
		before := config()
		f.start("")
		models := f.session.Models().Models
		f.modelName = models[len(models)-1].ID
		f.turn(model.Write("a.txt", "a\n"), model.Run("touch ran"))
		f.session.Close()
		assert.Equal(f, before, config())
		assert.NoDirExists(f, f.path(".claude"))
	})
}
