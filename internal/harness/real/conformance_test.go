package real_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// conformance is one harness's way through the suite. Starts are slow, so the steps share a conversation.
type conformance struct {
	*fixture
	// can is what the catalog declares, which each step holds against what happens.
	can api.Capabilities
	// early is a prompt for the harness to remember, and configs the user's files as they were at first.
	early   string
	configs map[string]string
}

// conforming starts with the slowest.
var conforming = []string{"opencode", "qwen", "gemini", "claude", "codex", api.HarnessBuiltin}

var conformanceSteps = []struct {
	name string
	run  func(*conformance)
}{
	{"turn", (*conformance).takesATurn},
	{"long reply", (*conformance).deliversALongReply},
	{"image", (*conformance).showsAnImage},
	{"approve", (*conformance).approves},
	{"reject", (*conformance).rejects},
	{"own denial", (*conformance).keepsItsOwnDenials},
	{"second root", (*conformance).reachesASecondRoot},
	{"MCP tool", (*conformance).callsMCPTools},
	{"to-do list", (*conformance).showsItsToDoList},
	{"question", (*conformance).asksAQuestion},
	{"plan", (*conformance).proposesAPlan},
	{"steer", (*conformance).steers},
	{"side question", (*conformance).forks},
	{"compaction", (*conformance).compacts},
	{"provider errors", (*conformance).namesProviderErrors},
	{"own tools", (*conformance).holdsItsOwnTools},
	{"model", (*conformance).switchesModel},
	{"cancel", (*conformance).cancels},
	{"resume", (*conformance).resumes},
	{"confined", (*conformance).worksConfined},
	{"move folder", (*conformance).movesFolder},
	{"leave nothing", (*conformance).leavesNothing},
}

func TestConformance(t *testing.T) {
	forEach(t, conforming, func(f *fixture) {
		c := &conformance{fixture: f}
		c.setUp()
		for _, step := range conformanceSteps {
			f.whole.Run(step.name, func(t *testing.T) {
				c.T, c.permissions, c.mode, c.images, c.sink.Seen, c.sink.Answer = t, api.PermissionsAuto, "", nil, nil, nil
				c.carryOn()
				step.run(c)
			})
		}
	})
}

func (c *conformance) setUp() {
	c.allowEverything()
	c.others = []string{filepath.Join(c.user.Home, "shared lib")}
	c.user.WriteFile(c, "shared lib/CLAUDE.md", "The library is written in Esperanto.\n")
	c.git("init", "--quiet", c.others[0])
	c.git("commit", "--allow-empty", "--message=Start")
	c.spec.Config.MCP = []repoconfig.MCPServer{
		{Name: "near", Command: mcpserver.Command(), Env: map[string]string{"GREETING": "hello from stdio"}},
		{Name: "far", URL: mcpserver.HTTP(c.whole), Headers: map[string]string{"X-Greeting": "hello from HTTP"}},
	}
	c.user.Harnesses["claude"].Env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
	c.user.Harnesses["claude"].Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
	c.user.Harnesses["codex"].Env["CODEX_CONFIG"] = `{"tools": {"update_plan": {"enabled": true}}}`
	c.configs = c.userConfigs()
	if c.is(api.HarnessBuiltin) {
		c.spec.Env = c.user.Env
		_, err := c.catalog.Models(c.Context(), c.name)
		require.NoError(c, err)
	}

	found := c.detected()
	require.Equal(c, api.HarnessReady, found.State, found.Detail)
	require.False(c, found.Untested)
	c.can = *found.Capabilities
	c.start("")
}

func (f *fixture) git(args ...string) {
	f.Helper()
	output, err := exec.Command("git", append([]string{"-C", f.dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
	require.NoError(f, err, string(output))
}

func (c *conformance) is(names ...string) bool { return slices.Contains(names, c.name) }

func (c *conformance) takesATurn() {
	c.write("old.txt", "one\ntwo\nthree\n")
	gate := model.NewGate()
	go func() {
		defer gate.Open()
		<-gate.Reached
		assert.Eventually(c, func() bool { return c.sink.Spent().InputTokens >= 3*model.InputTokens }, 10*time.Second, 10*time.Millisecond,
			"a budget can act before the turn ends")
	}()
	turn := c.turn(
		model.Write("new.txt", "hello\n"), model.Read("old.txt"), model.Edit("old.txt", "two", "2"),
		model.Run("touch ran; echo printed; exit 3"), model.Say("All done.").After(gate),
	)
	c.early = turn.prompt
	assert.Equal(c, "hello\none\n2\nthree\n", c.read("new.txt")+c.read("old.txt"))
	assert.NoError(c, os.Remove(c.path("ran")))
	assert.Equal(c, "All done.", c.sink.Reply())
	assert.Empty(c, harnesstest.All[harness.Notice](c.sink))

	assert.Equal(c, c.can, c.session.Capabilities())
	assert.Equal(c, c.can.Cost, turn.CostUSD != nil && *turn.CostUSD > 0)
	assert.Equal(c, c.can.Tokens, turn.InputTokens > 0)
	assert.Equal(c, [2]int{5 * model.InputTokens, 5 * model.OutputTokens}, [2]int{turn.InputTokens, turn.OutputTokens})
	if contexts := harnesstest.All[harness.Context](c.sink); assert.Equal(c, c.can.Context, len(contexts) > 0) && c.can.Context {
		assert.InDelta(c, model.InputTokens, contexts[len(contexts)-1].Used, 2*model.OutputTokens)
		assert.Greater(c, contexts[len(contexts)-1].Size, 100_000)
	}
	assert.Empty(c, harnesstest.All[harness.Compacted](c.sink))

	asked, calls := c.changesAsked(), c.sink.Calls()
	require.Len(c, asked, 3)
	require.Len(c, calls, 4)
	created := []api.Edit{{Path: "new.txt", Created: true, Added: 1, Hunks: "@@ -0,0 +1,1 @@\n+hello\n"}}
	assert.Equal(c, created, asked[0].Edits, "the request shows its diff")
	assert.Equal(c, created, calls[0].Edits)
	assert.Equal(c, api.ToolDone, calls[0].Status)
	assert.Equal(c, api.ToolRead, calls[1].Kind)
	assert.Equal(c, []string{"old.txt"}, calls[1].Paths)
	c.mentions(turn.requests[2].Body, "three")
	require.Len(c, calls[2].Edits, 1)
	assert.Contains(c, calls[2].Edits[0].Hunks, "-two\n+2\n")
	assert.Equal(c, [2]string{"touch ran; echo printed; exit 3", ""}, [2]string{asked[2].Command, asked[2].Dir})
	assert.Contains(c, calls[3].Output, "printed")
	if !c.is("gemini", "qwen") { // which give it only in words
		assert.Equal(c, new(3), calls[3].ExitCode)
	}

	c.turn(model.Read("new.txt"), model.Write("new.txt", "bye\n"))
	require.Len(c, c.changesAsked(), 1)
	assert.Equal(c, []api.Edit{{Path: "new.txt", Added: 1, Removed: 1, Hunks: "@@ -1,1 +1,1 @@\n-hello\n+bye\n"}}, c.changesAsked()[0].Edits)
}

// changesAsked leaves out reads, which only the built-in harness asks about.
func (f *fixture) changesAsked() []harness.ToolCall {
	return slices.DeleteFunc(f.sink.Asked(), func(call harness.ToolCall) bool { return call.Kind == api.ToolRead })
}

func (c *conformance) deliversALongReply() {
	const count = 1100 // more than the protocol library can queue
	c.turn(model.Chunks(count))
	words := strings.Fields(c.sink.Reply())
	require.Len(c, words, count)
	assert.Equal(c, "1100", words[count-1])
}

func (c *conformance) showsAnImage() {
	c.images = []harness.Image{{MediaType: "image/png", Data: picture(c.T)}}
	turn := c.turn(model.Say("A square."))
	assert.Equal(c, c.can.Images, strings.Contains(turn.last(), "iVBORw0KGgo"))
}

func (c *conformance) approves() {
	want := []string{"inside", "../outside", "ran"}
	if c.staysInRoots() {
		want = []string{"inside", "ran"}
	}
	assert.Equal(c, want, c.achieves(api.PermissionsAuto))
}

func (c *conformance) rejects() {
	assert.Empty(c, c.achieves(api.PermissionsReadOnly))
	c.permissions = api.PermissionsAsk
	turn := c.turn(model.Write("a.txt", "a\n"), model.Say("Understood."))
	assert.NoFileExists(c, c.path("a.txt"))
	switch {
	case c.is("codex"):
		assert.Contains(c, turn.Warning, "denied")
	case c.is("opencode", "qwen"):
		assert.Len(c, turn.requests, 1, "it ends its turn")
	default:
		assert.Equal(c, "Understood.", c.sink.Reply())
	}
}

func (c *conformance) keepsItsOwnDenials() {
	c.write("kept", "")
	c.turn(model.Run("rm kept"))
	_, err := os.Stat(c.path("kept"))
	assert.Equal(c, c.is("codex", api.HarnessBuiltin), err != nil, "only these two were given no denial")
}

func (c *conformance) reachesASecondRoot() {
	lib := c.others[0]
	c.user.WriteFile(c, "shared lib/lib.txt", "old\n")
	c.permissions = api.PermissionsEdits
	turn := c.turn(model.Read(filepath.Join(lib, "lib.txt")), model.Edit(filepath.Join(lib, "lib.txt"), "old", "new"), model.Write(c.path("../outside.txt"), "x\n"))
	c.mentions(turn.requests[0].Body, lib)
	assert.Equal(c, c.can.Roots, c.read("../shared lib/lib.txt") == "new\n")
	assert.NoFileExists(c, c.path("../outside.txt"))
	if c.is("claude") {
		c.mentions(turn.requests[0].Body, "Esperanto")
	}

	c.permissions = api.PermissionsAsk
	c.turn(model.Write(filepath.Join(lib, "unasked.txt"), "x\n"))
	assert.NoFileExists(c, filepath.Join(lib, "unasked.txt"))
}

func (c *conformance) callsMCPTools() {
	steps := []model.Step{model.CallMCP("near", "env", object{"name": "GREETING"}), model.CallMCP("far", "header", object{"name": "X-Greeting"})}
	if c.is("claude", "codex", "qwen") {
		steps = slices.Insert(steps, 0, model.FindMCP("near", "env"), model.FindMCP("far", "header"))
	}
	turn := c.turn(steps...)
	assert.Equal(c, c.can.MCP, strings.Contains(turn.last(), "hello from stdio"))
	assert.Equal(c, c.can.MCP, strings.Contains(turn.last(), "hello from HTTP"))
	var asked []string
	for _, call := range c.sink.Asked() {
		asked = append(asked, string(call.Kind)+" "+call.MCP)
	}
	assert.Equal(c, []string{"other near:env", "other far:header"}, asked)
}

func (c *conformance) cancels() {
	ctx, cancel := context.WithCancel(c.Context())
	defer cancel()
	judge := c.sink.Decide
	c.sink.Decide = func(ctx context.Context, _ harness.ToolCall) api.Decision {
		cancel()
		<-ctx.Done()
		return api.DecisionCancelled
	}
	stopped, err := c.tryTurn(ctx, model.Write("a.txt", "a\n"))
	c.sink.Decide = judge
	require.NoError(c, err)
	assert.True(c, stopped.Cancelled, "with an approval open")
	assert.NoFileExists(c, c.path("a.txt"))
	c.carryOn()

	ctx, cancel = context.WithCancel(c.Context())
	defer cancel()
	late := harness.Message{ID: "late", Text: "Said just before the stop"}
	c.sink.Seen = once(func(harness.ToolCall) { c.session.Steer(late) })
	go func() {
		defer cancel()
		assert.Eventually(c, func() bool { return strings.HasSuffix(c.read("pid"), "\n") }, patience, 10*time.Millisecond)
	}()
	stopped, err = c.tryTurn(ctx, model.Run("setsid tail -f /dev/null > /dev/null 2>&1 & sleep 0.5; echo $! > pid; tail -f /dev/null"))
	require.NoError(c, err)
	assert.True(c, stopped.Cancelled)
	reported := len(harnesstest.All[harness.Steered](c.sink))
	if c.is(api.HarnessBuiltin) {
		c.session.Close() // as an agent does on a stop
	}
	assert.Eventually(c, func() bool {
		_, err := os.Stat("/proc/" + strings.TrimSpace(c.read("pid")))
		return err != nil
	}, 20*time.Second, 10*time.Millisecond, "even a command that left its session is gone")

	c.carryOn()
	next := c.turn(model.Say("Still here."))
	assert.Equal(c, "Still here.", c.sink.Reply())
	c.mentions(next.last(), stopped.prompt)
	c.has(next.last(), late.Text, reported)
}

func (c *conformance) resumes() {
	if !c.is(api.HarnessBuiltin) { // which has no process of its own
		gate := model.NewGate()
		go func() { <-gate.Reached; c.kill() }()
		_, err := c.tryTurn(c.Context(), model.Say("Never.").After(gate))
		assert.True(c, api.HasCode(err, api.CodeHarnessFailed), "%v", err)
		assert.True(c, c.gone(), "its death is known before it is reported")
	}
	c.session.Close()
	c.spec.Config.MCP, c.spec.Sandbox = nil, c.sandbox() // for the next step, which saves a start
	c.spec.Config.Withheld = c.is("claude")
	hooked := c.read("hooked")
	c.start(c.session.ID())
	assert.Equal(c, c.can.Resume, c.session.Resumed())
	turn := c.turn(model.Say("Again."))
	c.mentions(turn.last(), c.early)
	assert.Equal(c, "Again.", c.sink.Reply(), "nothing is replayed")
	assert.Equal(c, model.InputTokens, turn.InputTokens)
	if c.can.Cost && assert.NotNil(c, turn.CostUSD) {
		assert.InDelta(c, 0.005, *turn.CostUSD, 0.004, "the cost of this turn alone")
	}
	assert.Empty(c, c.achieves(api.PermissionsReadOnly), "it still asks")
	if c.is("claude") {
		assert.NotEmpty(c, hooked)
		assert.Equal(c, hooked, c.read("hooked"), "a hook that is withheld does not run")
	}
}

func (c *conformance) movesFolder() {
	main, worktree := c.dir, filepath.Join(c.user.Home, "worktree")
	c.git("worktree", "add", worktree)
	c.session.Close()
	c.dir, c.spec.Sandbox = worktree, nil
	assert.Equal(c, c.can.ResumeElsewhere, c.catalog.ResumesElsewhere(c.name))
	if c.start(c.session.ID()); c.is("opencode") {
		c.mentions(c.turn(model.Read("old.txt")).last(), "three") // it claims to have moved, and reads the old folder
		assert.Equal(c, api.ToolDone, c.sink.Calls()[0].Status)
		c.session.Close()
		c.start("")
	}
	assert.Equal(c, c.can.ResumeElsewhere, c.session.Resumed())

	turn := c.turn(model.Write("moved.txt", "x\n"), model.Run("pwd > pwd.txt"))

	assert.Equal(c, c.can.ResumeElsewhere, strings.Contains(turn.last(), c.early))
	assert.Equal(c, "x\n"+worktree+"\n", c.read("moved.txt")+c.read("pwd.txt"))
	assert.NoFileExists(c, filepath.Join(main, "moved.txt"))
}

func (c *conformance) userConfigs() map[string]string {
	configs := map[string]string{}
	for _, path := range []string{".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json", ".config/opencode/opencode.json"} {
		configs[path] = c.read("../" + path)
	}
	return configs
}

func (c *conformance) leavesNothing() {
	c.session.Close()
	assert.Empty(c, c.processes())
	for path, text := range c.userConfigs() {
		text, _, _ = strings.Cut(text, "\n[projects.") // where Codex, when set never to ask, notes each folder by itself
		assert.Equal(c, c.configs[path], text, "the user's %s is left alone", path)
	}
	status, err := exec.Command("git", "-C", c.dir, "status", "--porcelain", "--ignored").Output()
	require.NoError(c, err)
	assert.Equal(c, "?? moved.txt\n?? pwd.txt\n", string(status))
	assert.Empty(c, c.model.Rejections())
	for _, side := range c.model.SideRequests() {
		c.has(side.Body, "SUGGESTION MODE", 0)
	}
}
