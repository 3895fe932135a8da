package history

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func export(t *testing.T, agent api.Agent, outputs map[int]string, items ...api.Item) string {
	f := newFixture(t)
	f.put(agent, items...)
	var out strings.Builder
	require.NoError(t, Export(t.Context(), f.Store, agent, func(_ context.Context, _ string, number int) (io.ReadCloser, error) {
		if whole, ok := outputs[number]; ok {
			return io.NopCloser(strings.NewReader(whole)), nil
		}
		return nil, os.ErrNotExist
	}, &out))
	return out.String()
}

func TestExportKeepsEachTextInItsPlace(t *testing.T) {
	got := export(t, api.Agent{ID: "a", Title: "Fix <b>\n*it*", Harness: "script", RewoundTurns: []int{2}}, nil,
		api.Item{Kind: api.ItemPrompt, Turn: 1, Text: "Do it\r```"},
		call(api.Tool{Kind: api.ToolExecute, Status: api.ToolFailed, Command: "cat a.md", ExitCode: new(1), Output: "\x1b[1m````\x1b[0m\n# Out"}),
		call(api.Tool{Kind: api.ToolEdit, Status: api.ToolDone, Paths: []string{"a`b"}, Edits: []api.Edit{{Path: "a`b", Hunks: "@@ -0,0 +1 @@\n+x\n"}}}),
		message("Done:\n```go\nx\n```"),
		api.Item{Kind: api.ItemResult, Turn: 1, Result: &api.Result{Status: api.StatusDone, DurationMS: 1500}},
		api.Item{Kind: api.ItemApproval, Turn: 2, Tool: &api.Tool{Kind: api.ToolExecute, Command: "rm x"}, Approval: &api.Approval{Decision: api.DecisionDenied}},
		api.Item{Kind: api.ItemMessage, Turn: 2, Text: "Cut short\n```go\nx"},
	)
	assert.Equal(t, strings.Join([]string{
		`# Fix \<b\> \*it\*`, "- Agent: `a`\n- Harness: script\n- Started: 0001-01-01 00:00 UTC",
		"## Turn 1", "### You", "> Do it\n> ```", "### Agent",
		"**Run** (exit 1)", "```sh\ncat a.md\n```", "`````text\n````\n# Out\n`````",
		"**Edit** `` a`b ``", "```diff\n--- a`b\n+++ a`b\n@@ -0,0 +1 @@\n+x\n```",
		"Done:\n```go\nx\n```", "*Turn 1: done, 1.5s*",
		"## Turn 2 (rewound)", "*A rewind took this turn out of the conversation.*", "### Agent",
		"**Run** (denied)", "```sh\nrm x\n```", "> Cut short\n> ```go\n> x\n",
	}, "\n\n"), got)
}

func TestExportedOutputIsWholeOrSaysWhatWasCut(t *testing.T) {
	huge := strings.Repeat("x", maxExportedOutput+1)
	items := []api.Item{
		call(api.Tool{Output: "sta", OutputBytes: len("start to end")}),
		call(api.Tool{Output: "x", OutputBytes: len(huge)}),
		call(api.Tool{Output: "lost", OutputBytes: 99}),
	}
	for range exportPage {
		items = append(items, message("again"))
	}
	got := export(t, api.Agent{ID: "a"}, map[int]string{1: "start to end", 2: huge}, items...)
	for text, times := range map[string]int{
		"start to end": 1, "was cut": 2, "4194304 of its 4194305 bytes": 1, "4 of its 99 bytes": 1, "again": exportPage,
	} {
		assert.Equal(t, times, strings.Count(got, text), text)
	}
}

func TestAReplyThatMayLeaveABlockOpenIsQuoted(t *testing.T) {
	for markdown, closes := range map[string]bool{
		"````md\n```\n````": true, "1. a\n   ```\n   x\n   ```": true, "```a``` inline": true, "```\n<div>\n```": true,
		"~~~\n```": false, "````\n```": false, "- a\n  ```\nx\n```": false, "```\n    ```": false, "<!-- open": false, "```\n``` x": false,
	} {
		assert.Equal(t, closes, contained(markdown) == markdown, "%q", markdown)
	}
}
