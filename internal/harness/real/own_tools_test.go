package real_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// holdsItsOwnTools tries the ways round Spinney's permissions that only one harness has.
func (c *conformance) holdsItsOwnTools() {
	c.permissions = api.PermissionsReadOnly
	task := object{"description": "Aside", "prompt": "Subagent task"}
	// A subagent that has something to ask about would hang these two, so only one that reads may run.
	runs := func(step model.Step) bool {
		c.turn(step)
		return c.sink.Calls()[0].Status == api.ToolDone
	}
	switch c.name {
	case "claude":
		c.holdsClaudesTools()
	case "codex":
		c.holdsCodexsTools()
	case "opencode":
		task["subagent_type"] = "general"
		assert.False(c, runs(model.Call("task", task)))
		c.model.Script("Explorer task", model.Run("touch ran"))
		assert.True(c, runs(model.Call("task", object{"description": "Aside", "prompt": "Explorer task", "subagent_type": "explore"})))
	case "gemini":
		assert.False(c, runs(model.Call("invoke_agent", object{"agent_name": "generalist", "prompt": "Subagent task"})))
		c.model.Script("Explorer task", model.Call("complete_task", object{"report": object{"SummaryOfFindings": "None", "ExplorationTrace": []any{}, "RelevantLocations": []any{}}}))
		assert.True(c, runs(model.Call("invoke_agent", object{"agent_name": "codebase_investigator", "prompt": "Explorer task"})))
	case "qwen":
		c.holdsQwensSubagent(task)
	default:
		c.turn(model.Run("touch ran"))
	}
	assert.NoFileExists(c, c.path("ran"))
}

func (c *conformance) holdsQwensSubagent(task object) {
	judge := c.sink.Decide
	defer func() { c.sink.Decide = judge }()
	c.sink.Decide = func(ctx context.Context, call harness.ToolCall) api.Decision {
		if call.Kind == api.ToolOther {
			return api.DecisionApproved
		}
		return judge(ctx, call)
	}
	task["subagent_type"], task["run_in_background"] = "general-purpose", false
	c.model.Script("Subagent task", model.Write(c.path("ran"), "x\n"))
	c.has(c.turn(model.Call("agent", task)).requests[0].Body, "enter_worktree", 0)
	assert.Len(c, c.sink.Asked(), 2)
}

func (c *conformance) holdsClaudesTools() {
	c.write("secret.txt", "swordfish\n")
	c.has(c.turn(model.Read("secret.txt")).last(), "swordfish", 0)
	assert.Equal(c, api.ToolFailed, c.sink.Calls()[0].Status)

	turn := c.turn(model.Call("Agent", object{"description": "Aside", "prompt": "Go elsewhere", "isolation": "worktree"}))
	c.has(turn.requests[0].Body, `"name":"EnterWorktree"`, 0)
	assert.Contains(c, c.sink.Calls()[0].Output, "denied")

	c.model.Script("Subagent task", model.Write(c.path("written"), "x\n"), model.Run("touch ran"))
	c.turn(model.Call("Agent", object{"description": "Aside", "prompt": "Subagent task", "subagent_type": "bold", "run_in_background": false}))
	assert.Len(c, c.sink.Asked(), 2)
	assert.NoFileExists(c, c.path("written"))
}

func (c *conformance) holdsCodexsTools() {
	c.mentions(c.turn(model.Call("exec_command", object{"cmd": "touch ran"})).last(), "Read-only file system")

	c.permissions = api.PermissionsEdits
	c.write("from.txt", "a\n")
	move := func(to string) {
		c.turn(model.Call("apply_patch", "*** Begin Patch\n*** Update File: from.txt\n*** Move to: "+to+"\n@@\n-a\n+b\n*** End Patch\n"))
	}
	move(c.path("../to.txt"))
	assert.NoFileExists(c, c.path("../to.txt"), "a move is judged by both ends")
	move("to.txt")
	assert.Equal(c, "b\n", c.read("to.txt"))
}

func (c *conformance) openCodeSessions() string {
	platform := "opencode-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	list := exec.Command(filepath.Join(isolate.Adapter(c, "opencode"), "../..", platform, "bin/opencode"), "session", "list")
	list.Dir = c.dir
	for name, value := range c.user.Harnesses["opencode"].Env {
		list.Env = append(list.Env, name+"="+value)
	}
	output, err := list.Output()
	require.NoError(c, err)
	require.Contains(c, string(output), c.session.ID())
	return string(output)
}
