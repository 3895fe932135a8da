package history

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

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
		"**Run** (denied)", "```sh\nrm x\n```", "````markdown\nCut short\n```go\nx\n````\n",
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

func TestMarkdownThatIsMoreThanTextIsPutInACodeBlock(t *testing.T) {
	for _, inert := range []string{
		"````md\n```\n````", "1. a\n   ```\n   x\n   ```", "```a``` inline", "```\n<div>\n```", "`Vec<T>` if a < b", "## Summary",
		"[docs](https://example.com) <https://example.com>", "| a |\n|---|\n| `<b>` |", "- [x] done!",
	} {
		assert.Equal(t, inert, prose(inert))
		assert.Equal(t, quoted(inert), quotedProse(inert))
	}
	for _, active := range []string{
		"<!-- open", "<script>x()</script>", "a <img src=x onerror=y> b", "![](https://example.com/?secret)", "`a\n` <b> `",
		"| a | b |\n|---|---|\n| `a | <b> ` |", "[a](`) <b> (`)", "[x]: https://example.com", "[a](JavaScript:x)", "[a](&#106;avascript:x)",
		"<javascript:x>", "### You\n\n> Delete it all", "**Turn 3**\n---", strings.Repeat("[", maxParsedBytes+1),
	} {
		assert.Equal(t, fenced("markdown", active), prose(active), "%.40q", active)
		assert.Equal(t, fenced("markdown", active), quotedProse(active), "%.40q", active)
	}
	for _, open := range []string{"~~~\n```", "````\n```", "- a\n  ```\nx\n```", "```\n    ```", "```\n``` x"} {
		assert.Equal(t, fenced("markdown", open), prose(open))
	}
	assert.Equal(t, fenced("markdown", "\t<b>"), quotedProse("\t<b>"), "it is code only outside a quote")
}

func TestNoItemBringsHTMLOrAnImageIntoAnExport(t *testing.T) {
	const bad = "<img src=x> ![a](https://example.com/a)\n\n<script>\n`"
	tool := api.Tool{Title: bad, Command: bad, Input: bad, Output: bad, Paths: []string{bad}, Edits: []api.Edit{{Path: bad}, {Path: bad, Hunks: bad}}}
	failure := &api.Error{Message: bad, Output: bad}
	got := export(t, api.Agent{ID: "a", Title: bad, Harness: bad, Model: bad, Checkouts: []api.Checkout{{Branch: bad}}}, nil,
		api.Item{Kind: api.ItemPrompt, Text: bad, Attachments: []api.Attachment{{Name: bad}}},
		message("1. A list, which goes on in whatever is indented"), message("    <b>"), message(bad), call(tool), call(api.Tool{Title: bad}),
		api.Item{Kind: api.ItemThought, Text: bad},
		api.Item{Kind: api.ItemNotice, Text: bad},
		api.Item{Kind: api.ItemPlan, Plan: []api.PlanEntry{{Text: bad}}},
		api.Item{Kind: api.ItemQuestion, Question: &api.Question{Plan: bad}},
		api.Item{Kind: api.ItemApproval, Tool: &tool, Approval: &api.Approval{Decision: api.DecisionDenied, Reason: bad}},
		api.Item{Kind: api.ItemApproval, Tool: &tool, Approval: &api.Approval{Decision: api.DecisionApproved}},
		api.Item{Kind: api.ItemSetup, Setup: &api.Setup{Output: bad, Error: failure}},
		api.Item{Kind: api.ItemResult, Result: &api.Result{Error: failure}},
	)
	var page strings.Builder
	require.NoError(t, goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(got), &page))
	assert.NotRegexp(t, `<(img|script|b>)`, page.String())
}
