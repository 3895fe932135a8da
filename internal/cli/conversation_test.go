package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestARequestShowsAllThatTheHarnessSaidOfIt(t *testing.T) {
	for _, kind := range []api.ToolKind{api.ToolExecute, api.ToolFetch, api.ToolEdit, api.ToolOther} {
		tool := &api.Tool{Kind: kind, Title: "rm -rf build", Paths: []string{"src"}, Input: `{"force":true}`, Output: "To free space"}
		text := describeRequest(api.Item{Tool: tool, Approval: &api.Approval{Reason: "A reason."}})
		for _, part := range []string{tool.Title, tool.Input, tool.Output, "A reason."} {
			assert.Contains(t, text, part, kind)
		}
	}
}

func TestTextCannotDriveOrReorderTheTerminal(t *testing.T) {
	assert.Equal(t, "a\\x1b[2J\\r\\u202eb\n\tc 語", plain("a\x1b[2J\r\u202eb\r\n\tc 語"))
	assert.Equal(t, `a\nb\tc`, oneLine("a\nb\tc"))
}
