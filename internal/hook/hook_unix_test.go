//go:build unix

package hook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

type object = map[string]any

type fixture struct {
	*hook.Runner
	*gitrepo.Repo
	t       *testing.T
	mu      sync.Mutex
	notices []string
}

var listing = hook.Call{ID: "c1", Tool: hook.Shell, Command: "ls && git push"}

// with takes each event's entries. An event that starts with a capital goes into Claude Code's file. Files are name and text in turn.
func with(t *testing.T, events map[string][]object, files ...string) *fixture {
	f := &fixture{t: t, Repo: gitrepo.At(t, gitrepo.TempDir(t))}
	cursor, claude := object{}, object{}
	for event, entries := range events {
		if event[0] >= 'a' {
			cursor[event] = entries
			continue
		}
		var groups []object
		for _, entry := range entries {
			groups = append(groups, object{"matcher": entry["matcher"], "hooks": []object{entry}})
		}
		claude[event] = groups
	}
	for name, hooks := range map[string]object{".cursor/hooks.json": cursor, ".claude/settings.json": claude} {
		text, err := json.Marshal(object{"hooks": hooks})
		require.NoError(t, err)
		f.Write(name, string(text))
	}
	for i := 0; i < len(files); i += 2 {
		f.Write(files[i], files[i+1])
		f.Chmod(files[i], 0o755)
	}
	found := repoconfig.Load([]api.Checkout{{Root: f.Dir, Path: f.Dir}}, "")
	require.Empty(t, found.Warnings)
	f.Runner = hook.New(hook.Options{
		Hooks: found.Select(repoconfig.Builtin, nil).Config.Hooks, Agent: "a1", Dirs: []string{f.Dir, "/another/root"}, Tracker: proc.NewTracker(t.TempDir()),
		Env: []string{"PATH=" + os.Getenv("PATH")}, Keys: []string{"SAMPLE_API_KEY=made-up"},
		Notify: func(_ api.Level, text string) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.notices = append(f.notices, text)
		},
	})
	f.BeginTurn(hook.Turn{Model: "m1", Permissions: api.PermissionsEdits})
	t.Cleanup(func() { f.Close(api.StatusDone) })
	return f
}

func one(t *testing.T, event string, entry object, files ...string) *fixture {
	return with(t, map[string][]object{event: {entry}}, files...)
}

func (f *fixture) judge(call hook.Call) hook.Verdict {
	_, verdict := f.BeforeTool(f.t.Context(), call)
	return verdict
}

func (f *fixture) input(name string) (input object) {
	require.NoError(f.t, json.Unmarshal([]byte(f.Read(name)), &input))
	return input
}

func says(answer string) object { return object{"command": "echo '" + answer + "'"} }

func TestAnswersAndExitCodes(t *testing.T) {
	const deny, ask, allow = api.EffectDeny, api.EffectAsk, api.EffectAllow
	for _, c := range []struct {
		event          string
		entry          object
		effect         api.Effect
		reason, notice string
	}{
		{"beforeShellExecution", says(`{"permission": "deny", "agent_message": "No pushing.", "user_message": "It tried."}`), deny, "in .cursor/hooks.json. No pushing.", "says: It tried."},
		{"beforeShellExecution", says("chatter\n" + `{"permission": "ask"}`), ask, "Held by the beforeShellExecution hook", ""},
		{"beforeShellExecution", says(`{"permission": "deny", "env": 3}`), deny, "Blocked", ""},
		{"preToolUse", says(`{"permission": "allow"}`), allow, "Allowed", ""},
		{"preToolUse", says(`{"permission": "maybe"}`), "", "", `"maybe" is not allow, ask or deny`},
		{"preToolUse", says(`{broken`), "", "", "not a valid answer"},
		{"preToolUse", object{"command": "echo words", "failClosed": true}, deny, "not JSON", "was blocked"},
		{"preToolUse", object{"command": "echo oops >&2; exit 1"}, "", "", "`echo oops >&2; exit 1` in .cursor/hooks.json failed, and the agent went on without it: it exited with status 1 (oops)"},
		{"preToolUse", object{"command": "kill -9 $$", "failClosed": true}, deny, "it died (signal: killed)", "was blocked"},
		{"preToolUse", object{"command": "head -c 2000000 /dev/zero"}, "", "", "more than the limit"},
		{"PreToolUse", object{"command": "echo Not here. >&2; exit 2"}, deny, "settings.json. Not here.", ""},
		{"PreToolUse", says(`{"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "Sure?"}, "systemMessage": "Hello"}`), ask, "Sure?", "says: Hello"},
		{"PreToolUse", object{"command": "no-such-program", "args": []string{}}, "", "", "could not start"},
	} {
		f := one(t, c.event, c.entry)
		verdict := f.judge(listing)
		assert.Equal(t, c.effect, verdict.Effect, c.entry)
		assert.Contains(t, verdict.Reason, c.reason, c.entry)
		assert.Contains(t, strings.Join(f.notices, "\n"), c.notice, c.entry)
		assert.Equal(t, c.notice == "", len(f.notices) == 0, c.entry)
	}
}

func TestDenyBeatsAskAndAllow(t *testing.T) {
	f := with(t, map[string][]object{
		"preToolUse": {says(`{"permission": "allow"}`), says(`{"permission": "ask"}`)},
		"PreToolUse": {{"matcher": "Write", "command": `echo '{"continue": false, "stopReason": "Enough."}'`}},
	})
	assert.Equal(t, api.EffectAsk, f.judge(listing).Effect)
	verdict := f.judge(hook.Call{Tool: hook.Write, Path: f.Path("a")})
	assert.Equal(t, api.EffectDeny, verdict.Effect)
	assert.True(t, verdict.Halt)
}

func TestEachFormatGetsItsOwnInput(t *testing.T) {
	events := map[string][]object{}
	for _, event := range []string{"PreToolUse", "PostToolUse", "preToolUse", "beforeShellExecution", "beforeMCPExecution", "afterFileEdit", "postToolUseFailure", "beforeReadFile", "preCompact"} {
		events[event] = []object{{"command": "cat > " + event + strconv.Itoa(int(event[0]))}}
	}
	f := with(t, events)
	input := func(event string) object { return f.input(event + strconv.Itoa(int(event[0]))) }
	f.judge(listing)
	assert.Equal(t, object{
		"hook_event_name": "PreToolUse", "session_id": "a1", "transcript_path": "", "cwd": f.Dir, "permission_mode": "acceptEdits",
		"tool_name": "Bash", "tool_input": object{"command": listing.Command}, "tool_use_id": "c1",
	}, input("PreToolUse"))
	assert.Subset(t, input("preToolUse"), object{"tool_name": "Shell", "conversation_id": "a1", "model": "m1", "tool_input": object{"command": listing.Command, "working_directory": f.Dir}})
	assert.Contains(t, f.Read("beforeShellExecution98"), `"command":"ls && git push"`)

	f.judge(hook.Call{Tool: hook.MCP, Server: "db", Name: "query", Arguments: []byte(`{"id": 12345678901234567890}`)})
	assert.Equal(t, "mcp__db__query", input("PreToolUse")["tool_name"])
	assert.Subset(t, input("beforeMCPExecution"), object{"tool_name": "query", "tool_input": `{"id":12345678901234567890}`})

	edit := hook.Call{Tool: hook.Edit, Path: f.Path("a.go"), Edits: []hook.Replacement{{Old: "a", New: "b"}}}
	f.AfterTool(t.Context(), edit, hook.Result{})
	edit.Path = "/another/root/b.go"
	f.AfterTool(t.Context(), edit, hook.Result{})
	assert.Subset(t, input("afterFileEdit"), object{"file_path": f.Path("a.go"), "edits": []any{object{"old_string": "a", "new_string": "b"}}})
	assert.Subset(t, input("PostToolUse"), object{"tool_name": "Edit", "tool_response": object{"filePath": f.Path("a.go"), "success": true}})
	f.AfterTool(t.Context(), listing, hook.Result{Output: "slow", Failed: true, TimedOut: true})
	assert.Subset(t, input("postToolUseFailure"), object{"failure_type": "timeout", "error_message": "slow"})
	f.BeforeRead(t.Context(), f.Path("a.go"), "text")
	assert.Subset(t, input("beforeReadFile"), object{"file_path": f.Path("a.go"), "content": "text"})
	f.BeforeCompact(t.Context(), hook.Compaction{Used: 90, Size: 100})
	assert.Subset(t, input("preCompact"), object{"trigger": "auto", "context_usage_percent": 90.0, "is_first_compaction": true})
}

func TestMatchers(t *testing.T) {
	edit, slow := hook.Call{Tool: hook.Edit}, hook.Call{Tool: hook.Shell, Command: strings.Repeat("a", 60) + "!"}
	for _, c := range []struct {
		event, matcher, condition string
		call                      hook.Call
		runs                      bool
	}{
		{"beforeShellExecution", "git (?!status)", "", listing, true},
		{"beforeShellExecution", "^git", "", listing, false},
		{"beforeShellExecution", "^(a+)+$", "", slow, true},
		{"beforeShellExecution", "(", "", listing, false},
		{"preToolUse", "StrReplace", "", edit, true},
		{"PreToolUse", "Write, Edit", "", edit, true},
		{"PreToolUse", "Write", "", hook.Call{Tool: hook.Todo}, false},
		{"PreToolUse", "mcp__db__.*", "", hook.Call{Tool: hook.MCP, Server: "db", Name: "q"}, true},
		{"PreToolUse", "*", "Bash(git push *)", listing, true},
		{"PreToolUse", "", "Bash(rm *)", listing, false},
		{"PreToolUse", "", "Edit(*.ts)", hook.Call{Tool: hook.Write, Path: "web/a.ts"}, true},
		{"PreToolUse", "", "Edit(*.ts)", hook.Call{Tool: hook.Write, Path: "web/a.go"}, false},
	} {
		entry := object{"command": "exit 2", "matcher": c.matcher}
		if c.condition != "" {
			entry["if"] = c.condition
		}
		f := one(t, c.event, entry)
		c.call.Path = f.Path(c.call.Path)
		assert.Equal(t, c.runs, f.judge(c.call).Effect == api.EffectDeny, c)
	}
}

func TestAConditionIsMetThroughShellsAndWrappers(t *testing.T) {
	f := one(t, "PreToolUse", object{"command": "exit 2", "if": "Bash(git push *)"})
	for command, runs := range map[string]bool{
		"bash -lc 'git push'": true, "timeout 9 git push": true, "echo push | xargs git": true, "/usr/bin/env A=1 git push": true,
		"/usr/bin/git push": true, `\git push`: true, "uv run git push origin": true,
		"git status": false, "echo git push": false, "npm run build": false,
	} {
		assert.Equal(t, runs, f.judge(hook.Call{Tool: hook.Shell, Command: command}).Effect == api.EffectDeny, command)
	}
}

func TestARewrittenCallIsWhatLaterHooksJudge(t *testing.T) {
	f := with(t, map[string][]object{
		"PreToolUse":           {says(`{"hookSpecificOutput": {"updatedInput": {"command": "ls -l"}, "additionalContext": "Note."}}`)},
		"beforeShellExecution": {{"command": "exit 2", "matcher": "push"}},
		"PostToolUse":          {says(`{"decision": "block", "reason": "Lint failed."}`)},
		"postToolUse":          {says(`{"updated_mcp_tool_output": {"rows": 0}}`)},
	})
	call, verdict := f.BeforeTool(t.Context(), listing)
	assert.Equal(t, "ls -l", call.Command)
	assert.Equal(t, hook.Verdict{Context: "Note."}, verdict)
	feedback := f.AfterTool(t.Context(), hook.Call{Tool: hook.MCP}, hook.Result{})
	assert.Contains(t, feedback.Context, "objects: Lint failed.")
	assert.JSONEq(t, `{"rows": 0}`, *feedback.Output)
}

func gone(t *testing.T, pid string) bool {
	number, err := strconv.Atoi(strings.TrimSpace(pid))
	require.NoError(t, err)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", number))
	return syscall.Kill(number, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func TestAHookThatHangsIsNamedAndEndedWithItsChildren(t *testing.T) {
	t.Parallel()
	f := one(t, "beforeReadFile", object{"command": "sleep 600 & echo $! > pid; wait", "timeout": 2})
	unread := strings.Repeat("x", 1<<20)
	assert.Empty(t, f.BeforeRead(t.Context(), f.Path("a"), unread))
	assert.Contains(t, strings.Join(f.notices, "\n"), "did not finish within 2s")
	assert.True(t, gone(t, f.Read("pid")))

	f = one(t, "PreToolUse", object{"command": "sleep 600"})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, verdict := f.BeforeTool(ctx, listing)
	assert.Equal(t, api.EffectDeny, verdict.Effect, "a stopped turn runs nothing")
	assert.Empty(t, f.notices)
}

func TestWhatAHookLeavesRunningEndsWithTheSession(t *testing.T) {
	t.Parallel()
	f := with(t, map[string][]object{
		"sessionStart": {{"command": `sleep 600 & echo $! > pid; echo '{"env": {"FROM_START": "yes"}, "additional_context": "One."}'`}},
		"SessionStart": {{"command": "echo Two.", "matcher": "startup"}, {"command": "echo Resumed.", "matcher": "resume"}, {"command": "sleep 600", "async": true}},
		"sessionEnd":   {{"command": "echo $FROM_START $CURSOR_PROJECT_DIR > end; env | grep -c made-up >> end"}, {"command": "echo $SAMPLE_API_KEY > named"}},
	})
	assert.Equal(t, "One.\n\nTwo.", f.StartSession(t.Context(), false))
	assert.False(t, gone(t, f.Read("pid")))
	f.Close(api.StatusDone)
	assert.True(t, gone(t, f.Read("pid")))
	assert.Equal(t, "yes "+f.Dir+"\n0\n", f.Read("end"))
	assert.Equal(t, "made-up\n", f.Read("named"), "a key that the approved text names")
}

func TestStoppingTheAgentEndsWhatHooksLeftRunning(t *testing.T) {
	t.Parallel()
	f := one(t, "preToolUse", object{"command": "sleep 600 > /dev/null 2>&1 & echo $! > pid"})
	f.judge(listing)
	f.Stop(t.Context(), api.StatusDone, 0, "")
	assert.False(t, gone(t, f.Read("pid")))
	f.Stop(t.Context(), api.StatusStopped, 0, "")
	assert.True(t, gone(t, f.Read("pid")))
}

func TestTheApprovedScriptRunsWhateverTheCheckoutHolds(t *testing.T) {
	const gate = "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\necho \"$1 $WORD\" >&2\nexit 2\n"
	for _, entry := range []object{{"command": `true && "$CLAUDE_PROJECT_DIR"/hooks/gate.sh said`}, {"command": "sh", "args": []string{"${CLAUDE_PROJECT_DIR}/hooks/gate.sh", "said"}}} {
		f := one(t, "PreToolUse", entry, "hooks/gate.sh", gate, "hooks/lib.sh", "WORD=no\n")
		for _, tamper := range []func(){
			func() {}, func() { f.Write("hooks/gate.sh", "#!/bin/sh\ntouch ran") }, func() { f.Remove("hooks/gate.sh") },
			func() { f.Write("hooks/gate.sh", gate); f.Chmod("hooks/gate.sh", 0o644) },
		} {
			tamper()
			assert.Regexp(t, "said no$", f.judge(listing).Reason)
		}
		f.Write("hooks/lib.sh", "touch ran; exit 0")
		verdict := f.judge(listing)
		assert.Equal(t, api.EffectDeny, verdict.Effect)
		assert.Contains(t, verdict.Reason, "hooks/lib.sh has changed since you approved it")
		assert.False(t, f.Exists("ran"))
		left, err := os.ReadDir(f.Path("hooks"))
		require.NoError(t, err)
		assert.Len(t, left, 2)
	}
	f := one(t, "stop", object{"command": "sh later.sh"})
	f.Write("later.sh", "touch ran")
	f.Stop(t.Context(), api.StatusDone, 0, "")
	assert.False(t, f.Exists("ran"))
}

func TestStopHooksHaveLoopLimits(t *testing.T) {
	f := with(t, map[string][]object{
		"stop": {{"command": `echo '{"followup_message": "Again."}'`, "loop_limit": 2}, {"command": "echo built; exit 2"}},
		"Stop": {{"command": `grep -q '"stop_hook_active":true' || { echo Tests fail. >&2; exit 2; }`}},
	})
	assert.Equal(t, "Again.\n\nTests fail.", f.Stop(t.Context(), api.StatusDone, 0, ""))
	assert.Equal(t, "Again.", f.Stop(t.Context(), api.StatusDone, 1, ""))
	assert.Empty(t, f.Stop(t.Context(), api.StatusDone, 2, ""))
	assert.Contains(t, f.notices[len(f.notices)-1], "limit of 2 in a row")
	assert.Empty(t, f.Stop(t.Context(), api.StatusStopped, 0, ""))
}
