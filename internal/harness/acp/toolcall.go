package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const maxOutputBytes = 32 << 20

var toolKinds = []api.ToolKind{
	api.ToolRead, api.ToolEdit, api.ToolDelete, api.ToolMove, api.ToolSearch, api.ToolExecute, api.ToolThink, api.ToolFetch,
}

// toolUpdate is a tool call or a change to one. What it leaves out stays as it was.
type toolUpdate struct {
	ToolCallID, Name, Title, Kind, Status string
	Content, RawInput, RawOutput          json.RawMessage
	Locations                             []struct{ Path string }
	Meta                                  struct {
		Output struct{ Data string } `json:"terminal_output_delta"`
		Exit   exit                  `json:"terminal_exit"`
		Codex  codexStatus
		mcpMeta
		QwenQuestions []qwenQuestion
		Usage         *tokens
		RateLimit     struct {
			Status   string
			ResetsAt int64
		} `json:"_claude/rateLimit"`
	} `json:"_meta"`
}

type exit struct {
	Code *int `json:"exit_code"`
}

// onlyPrints reports whether the update is no more than a running command's next output.
func (u toolUpdate) onlyPrints(call *toolCall) bool {
	prints := u.Meta.Output.Data != "" || (call.shownBytes > 0 && len(u.Content)+len(u.RawOutput) > 0)
	return prints && (u.Title == "" || u.Title == call.Title) && (u.Status == "" || u.Status == "in_progress") && call.Status == api.ToolRunning
}

// toolCall gathers the updates of one call.
type toolCall struct {
	api.Tool
	id      string
	input   toolInput
	located []string
	// printed is a command's own output, which wins over the harness's account of it.
	printed                    strings.Builder
	text, result               string
	inProgress, asked, unshown bool
	// approved is the call as it was approved.
	approved   *api.Tool
	shownBytes int
}

func newToolCall(id string) *toolCall {
	return &toolCall{id: id, Tool: api.Tool{Kind: api.ToolOther, Status: api.ToolRunning}}
}

func (c *toolCall) finished() bool { return c.Status != api.ToolRunning }

func (c *toolCall) merge(u toolUpdate, dir string) {
	c.Title = cmp.Or(shorten(u.Title, maxMessageBytes), c.Title)
	if kind := api.ToolKind(u.Kind); slices.Contains(toolKinds, kind) {
		c.Kind = kind
	} else if kind != "" {
		c.Kind = api.ToolOther
	}
	if u.Locations != nil {
		c.located = nil
		for _, location := range u.Locations {
			c.located = append(c.located, harness.RelativePath(location.Path, dir))
		}
	}
	if present(u.RawInput) {
		c.input = readInput(u.RawInput, dir)
	}
	if present(u.Content) {
		text, edits := readContent(u.Content, dir, !c.finished())
		if c.text = text; edits != nil { // a result often replaces the diff with a remark
			for i, edit := range edits { // by now the file is there
				wasNew := slices.ContainsFunc(c.Edits, func(old api.Edit) bool { return old.Path == edit.Path && old.Created })
				edits[i].Created = edit.Created || (wasNew && edit.Removed == 0)
			}
			c.Edits = edits
		}
	}
	c.mergeOutcome(u)
}

func (c *toolCall) mergeOutcome(u toolUpdate) {
	if present(u.RawOutput) {
		var code *int
		c.result, code = readOutput(u.RawOutput)
		c.ExitCode = cmp.Or(code, c.ExitCode)
	}
	c.ExitCode = cmp.Or(u.Meta.Exit.Code, c.ExitCode)
	if data, room := u.Meta.Output.Data, maxOutputBytes-c.printed.Len(); len(data) <= room {
		c.printed.WriteString(data)
	} else if room >= 0 {
		c.printed.WriteString(shorten(data, room) + "\n[Spinney kept only the first 32 MiB of this output.]\n")
	}
	switch u.Status {
	case "in_progress":
		c.inProgress = true
	case "completed":
		c.Status = api.ToolDone
	case "failed":
		c.Status = api.ToolFailed
	}
}

// view shares nothing that a later update changes.
func (c *toolCall) view() harness.ToolCall {
	tool := c.Tool
	tool.Title = cmp.Or(tool.Title, "Tool call")
	tool.Edits = slices.Clone(c.Edits)
	tool.Paths = slices.Clone(c.located)
	named := slices.Clone(c.input.paths)
	for _, edit := range c.Edits {
		named = append(named, edit.Path)
	}
	for _, path := range named {
		if !slices.Contains(tool.Paths, path) {
			tool.Paths = append(tool.Paths, path)
		}
	}
	if c.Kind == api.ToolExecute {
		tool.Command, tool.Dir = c.input.command, c.input.dir
	}
	if tool.Command == "" && len(tool.Edits) == 0 {
		tool.Input = c.input.json
	}
	tool.Title = harness.TitleOf(tool)
	if tool.Output = c.printed.String(); tool.Output == "" && c.text != c.input.description {
		tool.Output = c.text
	}
	if tool.Output == "" {
		tool.Output = c.result
	}
	return harness.ToolCall{ID: c.id, Tool: tool}
}

func present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }
