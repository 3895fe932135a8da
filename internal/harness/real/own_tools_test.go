package real_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// holdsItsOwnTools tries the ways round Spinney's permissions that only one harness has.
func (c *conformance) holdsItsOwnTools() {
	c.permissions = api.PermissionsReadOnly
	switch c.name {
	case "claude":
		c.holdsClaudesTools()
	case "codex":
		c.holdsCodexsTools()
	case "opencode": // whose subagents, like Gemini's, would hang on a request
		for kind, status := range map[string]api.ToolStatus{"general": api.ToolFailed, "explore": api.ToolDone} {
			c.model.Script("Task for "+kind, model.Run("touch ran"))
			c.turn(model.Call("task", object{"description": "Aside", "prompt": "Task for " + kind, "subagent_type": kind}))
			assert.Equal(c, status, c.sink.Calls()[0].Status, kind)
		}
	case "gemini":
		for _, name := range []string{"generalist", "bold"} {
			subagent := c.model.Script("Task for "+name, model.Run("touch ran"), model.Call("complete_task", object{"result": "None"}))
			c.turn(model.Call("invoke_agent", object{"agent_name": name, "prompt": "Task for " + name}))
			c.mentions(subagent.Requests()[1].Body, "A subagent can only read here")
		}
	case "qwen":
		offered := c.turn().last()
		c.has(offered, `"name":"agent"`, 0)
		c.has(offered, `"name":"enter_worktree"`, 0)
	default:
		c.turn(model.Run("touch ran"))
	}
	assert.NoFileExists(c, c.path("ran"))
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
