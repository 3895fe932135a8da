package acp

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

func (f *fixture) tools() (tools []api.Tool) {
	for _, call := range f.sink.Calls() {
		tools = append(tools, call.Tool)
	}
	return tools
}

func TestToolCalls(t *testing.T) {
	f := started(t)
	f.play("write a.txt one", "write a.txt two", "read a.txt", "rename a.txt b.txt", "run echo out; exit 4")
	paths := []string{"a.txt"}
	assert.Equal(t, []api.Tool{
		{Kind: "edit", Status: "done", Title: "Write a.txt", Paths: paths, Edits: []api.Edit{{Path: "a.txt", Created: true, Added: 1, Hunks: "@@ -0,0 +1,1 @@\n+one\n"}}},
		{Kind: "edit", Status: "done", Title: "Write a.txt", Paths: paths, Edits: []api.Edit{{Path: "a.txt", Added: 1, Removed: 1, Hunks: "@@ -1,1 +1,1 @@\n-one\n+two\n"}}},
		{Kind: "read", Status: "done", Title: "Read a.txt", Paths: paths, Output: "two\n"},
		{Kind: "move", Status: "done", Title: "Rename a.txt to b.txt", Paths: []string{"a.txt", "b.txt"}},
		{Kind: "execute", Status: "failed", Title: "echo out; exit 4", Command: "echo out; exit 4", Output: "out\n", ExitCode: new(4)},
	}, f.tools())
	assert.Len(t, f.sink.Asked(), 4)
}

func TestPartialUpdatesAreMerged(t *testing.T) {
	f := started(t)
	f.play(
		`update {"sessionUpdate":"tool_call","toolCallId":"1","title":"Test","kind":"execute","rawInput":{"command":["sh","-c","make test"]}}`,
		`update {"sessionUpdate":"tool_call","toolCallId":"2","title":"Look up","kind":"novel","rawInput":{"q":1},"rawOutput":{"hits":0},"status":"completed"}`,
		`update {"sessionUpdate":"tool_call_update","toolCallId":"1","_meta":{"terminal_output_delta":{"data":"a"}}}`,
		`update {"sessionUpdate":"tool_call_update","toolCallId":"1","title":null,"_meta":{"terminal_output_delta":{"data":"b"}}}`,
		`update {"sessionUpdate":"tool_call_update","toolCallId":"never announced","status":"completed"}`,
	)
	assert.Equal(t, []api.Tool{
		{Kind: "execute", Status: "running", Title: "Test", Command: "sh -c 'make test'", Output: "ab"},
		{Kind: "other", Status: "done", Title: "Look up", Input: `{"q":1}`, Output: `{"hits":0}`},
	}, f.tools())
}

func TestRequestIsJoinedToItsCall(t *testing.T) {
	f := newFixture(t)
	f.config.Traits = func(string) Traits { return Traits{HidesMoves: true} }
	f.start("").play(
		`update {"sessionUpdate":"tool_call","toolCallId":"1","title":"Edit","kind":"edit","content":[{"type":"diff","path":"to","oldText":"a\n","newText":"b\n"}]}`,
		`request session/request_permission {"toolCall":{"toolCallId":"1","locations":[{"path":"from"}]},"options":[{"optionId":"y","name":"Y","kind":"allow_once"}]}`,
		`request session/request_permission {"toolCall":{"toolCallId":"2","kind":"edit","locations":[{"path":"from"}]},"options":[{"optionId":"y","name":"Y","kind":"allow_always"}]}`,
	)
	asked := f.sink.Asked()
	require.Len(t, asked, 2)
	assert.Equal(t, api.ToolEdit, asked[0].Kind)
	assert.Equal(t, []string{"from", "to"}, asked[0].Paths)
	assert.Equal(t, api.ToolOther, asked[1].Kind, "with no diff, it may be a move to anywhere")
	assert.Regexp(t, `"selected".*"cancelled"`, f.sink.Reply(), "nothing is allowed for good")
	assert.Regexp(t, "just once", f.notices())
}

func TestDenial(t *testing.T) {
	f := started(t)
	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision { return api.DecisionDenied }
	outcome := f.play("write a.txt one", "end cancelled")
	assert.NoFileExists(t, f.path("a.txt"))
	assert.Equal(t, "Denied.", f.sink.Reply())
	assert.False(t, outcome.Cancelled)
	assert.Contains(t, outcome.Warning, "denied")
}

func TestSeveralApprovalsAreOpenAtOnce(t *testing.T) {
	f := started(t)
	var both sync.WaitGroup
	both.Add(2)
	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision {
		both.Done()
		both.Wait()
		return api.DecisionApproved
	}
	f.play("also write a.txt one", "write b.txt two")
	assert.FileExists(t, f.path("a.txt"))
	assert.FileExists(t, f.path("b.txt"))
}

func TestCustomAgentIsPutInItsDefaultMode(t *testing.T) {
	f := started(t, "-modes", "yolo,default")
	require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Model: "", Permissions: api.PermissionsAsk}))
	f.play("write a.txt one")
	assert.Len(t, f.sink.Asked(), 1)
	assert.Empty(t, f.notices())
}

func TestActingUnaskedBringsOneWarning(t *testing.T) {
	f := started(t, "-modes", "yolo")
	for permissions, warnings := range map[api.Permissions]int{api.PermissionsReadOnly: 1, api.PermissionsAsk: 1, api.PermissionsEdits: 0, api.PermissionsAuto: 0} {
		require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Model: "", Permissions: permissions}))
		f.play("write a.txt one", "delete a.txt")
		assert.Len(t, f.notices(), warnings, permissions)
	}
}

func TestOverwriteIsNotShownAsANewFile(t *testing.T) {
	f := started(t)
	require.NoError(t, os.WriteFile(f.path("a.txt"), []byte("precious\n"), 0o600))
	f.play(`update {"sessionUpdate":"tool_call","toolCallId":"1","title":"Write","kind":"edit","content":[{"type":"diff","path":"a.txt","newText":"new\n"}]}`)
	assert.Equal(t, []api.Edit{{Path: "a.txt", Added: 1, Removed: 1, Hunks: "@@ -1,1 +1,1 @@\n-precious\n+new\n"}}, f.tools()[0].Edits)
}
