package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// The formats of print mode. Their shapes are those of Cursor's agent command, which scripts already parse.
const (
	formatText   = "text"
	formatJSON   = "json"
	formatStream = "stream-json"
)

// turnStart is a turn's number, and a point in the event log before any of it.
type turnStart struct {
	turn   int
	cursor int64
}

type object = map[string]any

// answerPrinter writes only what a script wants of a turn, and asks nothing.
type answerPrinter struct {
	inv       *invocation
	format    string
	agentID   string
	firstTurn int
	showSetup func(api.Event)

	messages []string
	writing  int // the item that the last of messages is from, until it is whole
	lastItem int
	calls    map[int]api.ToolStatus
	took     int64
}

func (inv *invocation) printAnswer(ctx context.Context, c *client.Client, state api.AgentState, from turnStart, format string) error {
	agent := state.Agent
	p := &answerPrinter{inv: inv, format: format, agentID: agent.ID, firstTurn: from.turn, showSetup: inv.setupProgress(), calls: map[int]api.ToolStatus{}}
	p.stream(object{"type": "system", "subtype": "init", "cwd": agent.Checkouts[0].Path, "model": agent.Model, "permissionMode": agent.Permissions})

	// A fast harness may have spoken before the request returned.
	for event, err := range c.Events(ctx, client.EventQuery{After: from.cursor, Agent: agent.ID}) {
		if err != nil {
			return waitOutcome(agent, err)
		}
		if event.Cursor > state.Cursor {
			break
		}
		p.event(event)
	}
	state, err := c.Wait(ctx, state, p.event)
	p.endMessage()
	outcome := waitOutcome(state.Agent, err)
	p.conclude(outcome)
	return outcome
}

func (p *answerPrinter) event(event api.Event) {
	if more := event.Appended; more != nil && more.Item == p.writing {
		p.messages[len(p.messages)-1] += more.Text
	}
	item := event.Item
	if item == nil || item.Turn < p.firstTurn {
		return
	}
	if item.Number > p.lastItem && item.Kind != api.ItemArtifact && item.Kind != api.ItemNotice { // those can come in the middle of a message
		p.endMessage()
		p.lastItem = item.Number
	}
	switch item.Kind {
	case api.ItemPrompt:
		p.stream(messageLine("user", item.Text))
	case api.ItemMessage:
		p.messages, p.writing = append(p.messages, item.Text), item.Number
	case api.ItemTool:
		p.call(item.Number, *item.Tool)
	case api.ItemSetup:
		p.showSetup(event)
	case api.ItemNotice:
		p.inv.note("[%s] %s", item.Level, item.Text)
	case api.ItemArtifact:
		p.inv.note("%s", describeArtifact(*item))
	case api.ItemResult:
		p.took += item.Result.DurationMS
	}
}

func (p *answerPrinter) endMessage() {
	if p.writing != 0 {
		p.stream(messageLine("assistant", p.messages[len(p.messages)-1]))
	}
	p.writing = 0
}

func messageLine(role, text string) object {
	return object{"type": role, "message": object{"role": role, "content": []object{{"type": "text", "text": text}}}}
}

func (p *answerPrinter) call(number int, tool api.Tool) {
	send := func(subtype string, result object) {
		kind, details := callShape(tool)
		if result != nil {
			details["result"] = result
		}
		p.stream(object{"type": "tool_call", "subtype": subtype, "call_id": fmt.Sprint(p.agentID, "-", number), "tool_call": object{kind: details}})
	}
	before, seen := p.calls[number]
	p.calls[number] = tool.Status
	if !seen {
		send("started", nil)
	}
	switch {
	case tool.Status == api.ToolRunning || (seen && before != api.ToolRunning):
	case tool.Status == api.ToolDone:
		send("completed", object{"success": object{"content": tool.Output}})
	default:
		send("completed", object{"error": object{"message": cmp.Or(tool.Output, string(tool.Status))}})
	}
}

func callShape(tool api.Tool) (kind string, details object) {
	switch {
	case tool.Command != "":
		return "shellToolCall", object{"args": object{"command": tool.Command}}
	case tool.Kind == api.ToolRead && len(tool.Paths) > 0:
		return "readToolCall", object{"args": object{"path": tool.Paths[0]}}
	case tool.Kind == api.ToolEdit && len(tool.Paths) > 0:
		return "writeToolCall", object{"args": object{"path": tool.Paths[0]}}
	default:
		return "function", object{"name": cmp.Or(tool.Title, string(tool.Kind)), "arguments": cmp.Or(tool.Input, "{}")}
	}
}

func (p *answerPrinter) conclude(outcome error) {
	if p.format == formatText {
		if len(p.messages) > 0 {
			p.inv.printf("%s\n", strings.TrimRight(p.messages[len(p.messages)-1], "\n"))
		}
		return
	}
	subtype := "success"
	if outcome != nil {
		subtype = "error"
	}
	p.write(object{
		"type": "result", "subtype": subtype, "is_error": outcome != nil, "result": strings.Join(p.messages, "\n\n"),
		"duration_ms": p.took, "duration_api_ms": p.took,
	})
}

func (p *answerPrinter) stream(line object) {
	if p.format == formatStream {
		p.write(line)
	}
}

func (p *answerPrinter) write(line object) {
	line["session_id"] = p.agentID
	_ = p.inv.encoder().Encode(line) // Main reports a failed write
}
