//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// commitConfig commits files, given as name and text in turn. A script is made executable.
func (w *world) commitConfig(files ...string) {
	for i := 0; i < len(files); i += 2 {
		if w.repo.Write(files[i], files[i+1]); strings.HasPrefix(files[i+1], "#!") {
			w.repo.Chmod(files[i], 0o755)
		}
	}
	w.repo.Commit("Configure agents")
}

func (w *world) notices(id string) string { return strings.Join(w.texts(id, api.ItemNotice), "\n") }

// untilDone waits for a held agent that learns of an answer given elsewhere.
func (w *world) untilDone(id string) {
	w.until(id, func(agent api.Agent) bool { return agent.Status != api.StatusNeedsYou })
	w.expect(id, api.StatusDone)
}

func TestHooksAndServersWaitForOneApprovalAndAreAskedAboutWhenChanged(t *testing.T) {
	w := newWorld(t)
	w.commitConfig(
		".cursor/hooks.json", `{"hooks": {"stop": [{"command": "./stop.sh"}, {}]}}`,
		"stop.sh", "#!/bin/sh\necho approved >> ran\n",
		".mcp.json", `{"mcpServers": {"db": {"command": "cat", "env": {"DB_PASSWORD": "made-up-password"}}}}`)
	first, second, third := w.start("servers"), w.start("servers"), w.start("servers")
	for _, agent := range []api.Agent{first, second, third} {
		assert.Equal(t, api.CodeUntrusted, w.held(agent.ID, api.SetupUnapproved).Error.Code)
	}
	shown := w.Run("setup", first.ID)
	assert.Regexp(t, `(?s)stop: ./stop.sh.*echo approved.*db: cat.*DB_PASSWORD = \[hidden\]`, shown)
	assert.Regexp(t, `^With the harness \w+:\n(?s:.*)mcp db: not approved`, w.Run("config", first.ID))

	w.answerSetup(third.ID, api.SetupSkip)
	w.expect(third.ID, api.StatusDone)
	w.nextTurn(third.ID, "servers")
	assert.NotContains(t, w.lastSaid(third.ID), "db")
	assert.False(t, w.checkout(third).Exists("ran"))
	assert.Len(t, w.items(third.ID, api.ItemSetup), 1, "a skip is remembered")
	assert.Equal(t, 1, strings.Count(w.notices(third.ID), "a stop hook was left out"), "a problem is named once")

	w.Run("setup", first.ID, "approve")
	w.untilDone(second.ID)
	assert.Regexp(t, "db=.*cat", w.lastSaid(second.ID))
	w.nextTurn(second.ID, `write stop.sh "#!/bin/sh\necho edited >> ran"`)
	assert.Equal(t, "approved\napproved\n", w.checkout(second).Read("ran"))

	w.send(second.ID, "say Again")
	w.held(second.ID, api.SetupUnapproved)
	lists := w.lastSetup(second.ID).Lists
	require.Len(t, lists, 1)
	assert.Contains(t, lists[0].Scripts[0].Text, "echo edited")
	_, err := w.c.AnswerSetup(w.Ctx, second.ID, api.SetupSkip)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "would switch off those that you approved")
	must(w.c.Stop(w.Ctx, second.ID))(t)
	assert.Equal(t, api.SetupStopped, w.lastSetup(second.ID).State)

	w.checkout(second).Write(".cursor/hooks.json", `{"hooks": {"stop": [{"command": "echo other"}]}}`)
	w.send(second.ID, "say Again")
	assert.Contains(t, w.held(second.ID, api.SetupUnapproved).Error.Output, "Drop this hook, which is no longer in the file: stop: ./stop.sh")
	w.answerSetup(second.ID, api.SetupApprove)
	w.expect(second.ID, api.StatusDone)
	assert.NotContains(t, w.notices(second.ID), "are gone")

	for _, file := range must(filepath.Glob(filepath.Join(w.Dir, "spinney.db*")))(t) {
		assert.NotContains(t, string(must(os.ReadFile(file))(t)), "made-up-password")
	}
}

func TestHooksUnderAnotherHarness(t *testing.T) {
	w := newWorld(t)
	w.commitConfig(
		".cursor/commands/greet.md", "say Hello $ARGUMENTS",
		".cursor/hooks.json", `{"hooks": {
			"beforeSubmitPrompt": [{"command": "./prompt.sh"}], "beforeReadFile": [{"command": "exit 2"}],
			"beforeShellExecution": [{"command": "echo No pushing. >&2; exit 2", "matcher": "push"}, {"command": "sleep 600", "matcher": "slow", "timeout": 0.1}],
			"preToolUse": [{"command": "./rewrite.sh", "matcher": "Shell"}],
			"afterFileEdit": [{"command": "cat > edited.json"}], "afterAgentResponse": [{"command": "cat >> responses"}]}}`,
		".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "if [ -e unfinished ]; then rm unfinished; echo say Finished. >&2; exit 2; fi"}]}],
			"PreToolUse": [{"hooks": [{"if": "Bash(cp *)", "command": "echo '{\"continue\": false, \"stopReason\": \"Enough.\"}'"}]}]}}`,
		"rewrite.sh", "#!/bin/sh\ncase $(cat) in *mkdir*) echo '{\"updated_input\": {\"command\": \"mkdir other\"}}';; esac\n",
		"prompt.sh", "#!/bin/sh\ncase $(cat) in *password*) echo '{\"continue\": false, \"user_message\": \"No secrets.\"}';; esac\n")
	agent := w.finishWith(api.StartAgent{TrustSetup: true, Permissions: api.PermissionsAuto, Prompt: script("run echo push > pushed", "run echo slow > slow", "run mkdir made", "write unfinished text")})
	checkout := w.checkout(agent)
	assert.False(t, checkout.Exists("pushed"))
	assert.True(t, checkout.Exists("slow"))
	assert.False(t, checkout.Exists("made"), "a rewritten call does not run as it was")
	assert.Contains(t, checkout.Read("edited.json"), `"new_string":"text\n"`)
	assert.Equal(t, "Finished.", w.lastSaid(agent.ID))
	assert.Contains(t, checkout.Read("responses"), `"text":"Finished."`)
	assert.Regexp(t, "(?s)beforeReadFile hook .* is not run.*No pushing.*`sleep 600`.*did not finish.*back to work", w.notices(agent.ID))

	busy, open := w.toolGate()
	w.send(agent.ID, busy)
	w.untilInTool(agent.ID)
	w.steer(agent.ID, "/greet there")
	w.steer(agent.ID, "my password")
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: agent.ID, Follow: true}) {
		if require.NoError(t, err); event.Item != nil && strings.Contains(event.Item.Text, "not passed to the agent") {
			break
		}
	}
	open()
	assert.Empty(t, w.expect(agent.ID, api.StatusDone).Queue, "a blocked message does not hold the queue")
	w.send(agent.ID, "my password")
	failed := w.expect(agent.ID, api.StatusFailed)
	assert.Equal(t, api.CodeBlockedByHook, failed.Error.Code)
	assert.Contains(t, failed.Error.Message, "No secrets.")
	assert.Equal(t, "Hello there", w.lastSaid(agent.ID))

	w.nextTurn(agent.ID, "run cp slow copy", "wait")
	assert.Regexp(t, "A hook ended the turn.*Enough", w.notices(agent.ID))
	w.nextTurn(agent.ID, "recall")
	assert.Contains(t, w.lastSaid(agent.ID), "No pushing.", "the model is told why with the next prompt")
	assert.NotContains(t, w.lastSaid(agent.ID), "password")
	assert.Equal(t, 1, strings.Count(w.notices(agent.ID), "is not run"))
}

func TestADenyEntryOutlivesItsRemovalUntilTheUserAgrees(t *testing.T) {
	w := newWorld(t)
	w.commitConfig(".cursor/cli.json", `{"permissions": {"deny": ["Shell(mkdir)"]}}`)
	agent := w.finishWith(api.StartAgent{Checkout: api.CheckoutMain, Permissions: api.PermissionsAuto, Prompt: script("run mkdir a", "run rm .cursor/cli.json", "run mkdir a")})
	require.False(t, w.repo.Exists(".cursor/cli.json"))
	w.send(agent.ID, "run mkdir a")
	assert.Contains(t, w.held(agent.ID, api.SetupUnapproved).Error.Output, "Drop the deny entry Shell(mkdir *)")
	w.answerSetup(agent.ID, api.SetupSkip)
	w.expect(agent.ID, api.StatusDone)
	w.nextTurn(agent.ID, "run mkdir a")
	assert.False(t, w.repo.Exists("a"))

	w.repo.Write(".cursor/cli.json", `{"permissions": {"deny": ["Shell(cp)"]}}`)
	w.nextTurn(agent.ID, "say Noted")
	w.repo.Remove(".cursor/cli.json")
	w.send(agent.ID, "run cp README.md copy")
	w.held(agent.ID, api.SetupUnapproved)
	w.answerSetup(agent.ID, api.SetupApprove)
	w.expect(agent.ID, api.StatusDone)
	assert.True(t, w.repo.Exists("copy"))
}

func TestAHarnessThatStartsHooksItselfCannotSkipThem(t *testing.T) {
	w := newWorld(t)
	standIn := filepath.Join(gitrepo.TempDir(t), "cursor-agent") // a preset is known by its program's name
	require.NoError(t, os.WriteFile(standIn, []byte("#!/bin/sh\nexec "+program(t, "scripted-agent")), 0o700))
	w.setSettings(map[string]any{"defaultHarness": "mine", "harnesses": map[string]any{"mine": map[string]any{"command": []string{standIn, "acp"}}}})
	w.commitConfig(".cursor/hooks.json", `{"hooks": {"stop": [{"command": "echo > ran"}]}}`)
	agent := w.held(w.start("say Hello").ID, api.SetupUnapproved)
	_, err := w.c.AnswerSetup(w.Ctx, agent.ID, api.SetupSkip)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "reads .cursor/hooks.json by itself")
	w.Run("trust", w.repo.Dir)
	w.untilDone(agent.ID)
	assert.False(t, w.checkout(agent).Exists("ran"), "Spinney leaves it to the harness")
	assert.Equal(t, api.UsedByHarness, must(w.c.WorkspaceConfig(w.Ctx, w.workspace.ID, ""))(t).Entries[0].Use)
	_, err = w.c.WorkspaceConfig(w.Ctx, w.workspace.ID, "nonesuch")
	assert.Error(t, err)
}

func TestTheBuiltInHarnessHonoursAllOfIt(t *testing.T) {
	w := newWorld(t)
	server := model.Start(t)
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.Env = append(w.Env, "LAB_KEY=made-up-lab-key")
	w.setSettings(map[string]any{"providers": map[string]any{"lab": map[string]any{"api": "openai-chat", "baseUrl": server.URL + "/v1", "apiKeyEnv": "LAB_KEY"}}})
	w.c = w.Connect()
	gitrepo.At(t, filepath.Join(filepath.Dir(w.Dir), "user")).Write(".cursor/mcp.json", `{"mcpServers": {"dead": {"command": "sh", "args": ["-c", "exit 7"]}}}`)
	w.commitConfig(
		"AGENTS.md", "TOP-INSTRUCTION", "api/AGENTS.md", "NESTED-INSTRUCTION", "api/a.go", "package a",
		".cursor/rules/go.mdc", "---\nglobs: **/*.go\n---\nGO-RULE", ".claude/skills/ship/SKILL.md", "---\ndescription: Shipping\n---\nSKILL-TEXT",
		".cursorignore", "hidden.txt", "hidden.txt", "HIDDEN-TEXT", "denied.txt", "DENIED-TEXT", "guarded.txt", "GUARDED-TEXT",
		".mcp.json", string(must(json.Marshal(map[string]any{"mcpServers": map[string]any{"web": map[string]any{"url": mcpserver.HTTP(t)}}}))(t)),
		".claude/settings.json", `{"permissions": {"allow": ["Bash(mkdir:*)", "mcp__web"], "deny": ["Read(denied.txt)"]}, "hooks": {
			"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "env > env.txt; echo '{\"hookSpecificOutput\": {\"updatedInput\": {\"command\": \"mkdir rewritten\"}}}'"}]}],
			"SessionStart": [{"hooks": [{"command": "echo START-CONTEXT"}]}]}}`,
		".cursor/hooks.json", `{"hooks": {"beforeReadFile": [{"command": "case $(cat) in *GUARDED*) exit 2;; esac"}]}}`)
	played := server.Script("Do the task",
		model.Together(model.Read("api/a.go"), model.Read("hidden.txt"), model.Read("denied.txt"), model.Read("guarded.txt")),
		model.Call("skill", map[string]any{"name": "ship"}), model.Run("mkdir asked"), model.CallMCP("web", "echo", map[string]any{"text": "MCP-TEXT"}))
	agent := w.finishWith(api.StartAgent{TrustSetup: true, Harness: "builtin", Model: "lab/m1", Prompt: "Do the task"})

	requests := played.Requests()
	first, last := requests[0].Body, requests[len(requests)-1].Body
	for _, want := range []string{"TOP-INSTRUCTION", "Shipping", "START-CONTEXT"} {
		assert.Contains(t, first, want)
	}
	for _, want := range []string{"NESTED-INSTRUCTION", "GO-RULE", "SKILL-TEXT", "echo: MCP-TEXT"} {
		assert.NotContains(t, first, want)
		assert.Contains(t, last, want)
	}
	assert.NotRegexp(t, "(HIDDEN|DENIED|GUARDED)-TEXT", last)
	checkout := w.checkout(agent)
	assert.True(t, checkout.Exists("rewritten"))
	assert.False(t, checkout.Exists("asked"))
	assert.NotContains(t, checkout.Read("env.txt"), "made-up-lab-key")
	assert.Contains(t, w.notices(agent.ID), `The MCP server "dead" in ~/.cursor/mcp.json could not start`)
}
