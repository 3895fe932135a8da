package api

import "time"

// ItemKind says which of an Item's fields are in use.
type ItemKind string

// The kinds of item.
const (
	ItemPrompt   ItemKind = "prompt"   // Text and Attachments, from the user
	ItemMessage  ItemKind = "message"  // Text, Markdown from the agent
	ItemThought  ItemKind = "thought"  // Text
	ItemTool     ItemKind = "tool"     // Tool
	ItemPlan     ItemKind = "plan"     // Plan
	ItemApproval ItemKind = "approval" // Approval, and the Tool that it is about
	ItemQuestion ItemKind = "question" // Question
	ItemNotice   ItemKind = "notice"   // Text and Level, from Spinney
	ItemSetup    ItemKind = "setup"    // Setup
	ItemArtifact ItemKind = "artifact" // one of Attachments, which the agent saved, and Text as its caption
	ItemResult   ItemKind = "result"   // Result; the last item of a turn
)

// Item is one entry in a conversation, in the same shape for every harness.
type Item struct {
	Number      int          `json:"number" doc:"Its place in the agent's conversation, from 1."`
	Turn        int          `json:"turn" doc:"0 before the first turn."`
	Kind        ItemKind     `json:"kind" enum:"prompt,message,thought,tool,plan,approval,question,notice,setup,artifact,result"`
	CreatedAt   time.Time    `json:"createdAt"`
	Text        string       `json:"text,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Steered     bool         `json:"steered,omitempty" doc:"A prompt that joined a turn under way."`
	Level       Level        `json:"level,omitempty" enum:"info,warning,error"`
	Tool        *Tool        `json:"tool,omitempty"`
	Plan        []PlanEntry  `json:"plan,omitempty"`
	Approval    *Approval    `json:"approval,omitempty"`
	Question    *Question    `json:"question,omitempty"`
	Setup       *Setup       `json:"setup,omitempty"`
	Result      *Result      `json:"result,omitempty"`
}

// Level is the weight of a notice.
type Level string

// The levels of a notice.
const (
	LevelInfo    Level = "info"
	LevelWarning Level = "warning"
	LevelError   Level = "error"
)

// ToolKind says what a tool call does. Permissions are judged by it.
type ToolKind string

// The kinds of tool call.
const (
	ToolRead    ToolKind = "read"
	ToolEdit    ToolKind = "edit"
	ToolDelete  ToolKind = "delete"
	ToolMove    ToolKind = "move"
	ToolSearch  ToolKind = "search"
	ToolExecute ToolKind = "execute"
	ToolThink   ToolKind = "think"
	ToolFetch   ToolKind = "fetch"
	ToolOther   ToolKind = "other"
)

// ToolStatus says how far a tool call has come.
type ToolStatus string

// The statuses of a tool call.
const (
	ToolRunning ToolStatus = "running"
	ToolDone    ToolStatus = "done"
	ToolFailed  ToolStatus = "failed"
	ToolUnknown ToolStatus = "unknown" // its turn ended with no word of its outcome
)

// Tool is one tool call.
type Tool struct {
	Kind        ToolKind   `json:"kind" enum:"read,edit,delete,move,search,execute,think,fetch,other"`
	Status      ToolStatus `json:"status" enum:"running,done,failed,unknown"`
	Title       string     `json:"title" doc:"The harness's own description."`
	Paths       []string   `json:"paths,omitempty" doc:"Relative to the checkout when inside it, otherwise absolute."`
	Command     string     `json:"command,omitempty"`
	Dir         string     `json:"dir,omitempty" doc:"The folder that a command runs in, if it is not the first checkout."`
	Input       string     `json:"input,omitempty" doc:"The arguments as JSON, for a call that has neither command nor edits."`
	MCP         string     `json:"mcp,omitempty" doc:"SERVER:TOOL, for a tool of an MCP server."`
	ExitCode    *int       `json:"exitCode,omitempty"`
	Edits       []Edit     `json:"edits,omitempty"`
	Output      string     `json:"output,omitempty" doc:"At most the first 64 KiB."`
	OutputBytes int        `json:"outputBytes,omitempty" doc:"Set when output was cut: the size of the whole, which the item's output route serves."`
}

// Edit is what a tool call does to one file.
type Edit struct {
	Path    string `json:"path"`
	Created bool   `json:"created,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Hunks   string `json:"hunks,omitempty" doc:"Unified diff hunks with no file header. Line numbers may count from an excerpt. Absent when too long."`
}

// PlanEntry is one step of the agent's own to-do list.
type PlanEntry struct {
	Text   string `json:"text"`
	Status string `json:"status" enum:"pending,in_progress,completed"`
}

// Result says how a turn ended. A figure that the harness did not report is absent.
type Result struct {
	Status       Status   `json:"status" enum:"done,failed,stopped,interrupted"`
	Error        *Error   `json:"error,omitempty"`
	DurationMS   int64    `json:"durationMs,omitempty"`
	CostUSD      *float64 `json:"costUsd,omitempty"`
	InputTokens  *int     `json:"inputTokens,omitempty"`
	OutputTokens *int     `json:"outputTokens,omitempty"`
}

// ItemList is a run of items, oldest first.
type ItemList struct {
	Items  []Item `json:"items"`
	Cursor int64  `json:"cursor" doc:"The items include every event up to this one, and none after it."`
}

// Unsettled reports whether the item is a running tool call, an open approval or question, or a setup that is not over.
func (i Item) Unsettled() bool {
	switch i.Kind {
	case ItemTool:
		return i.Tool.Status == ToolRunning
	case ItemApproval:
		return i.Approval.Decision == DecisionOpen
	case ItemQuestion:
		return i.Question.State == QuestionOpen
	case ItemSetup:
		return i.Setup.State == SetupUnapproved || i.Setup.State == SetupRunning || i.Setup.State == SetupFailed
	default:
		return false
	}
}
