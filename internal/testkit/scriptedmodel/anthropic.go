package scriptedmodel

import (
	"crypto/rand"
	"encoding/json"
	"path/filepath"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

func (anthropic) call(step Step, dir string) (string, any) {
	path := step.path
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	switch step.action {
	case "read":
		return "Read", object{"file_path": path}
	case "write":
		return "Write", object{"file_path": path, "content": step.text}
	case "edit":
		return "Edit", object{"file_path": path, "old_string": step.old, "new_string": step.text}
	case "run":
		return "Bash", object{"command": step.text, "description": "Run a scripted command"}
	default:
		return step.text, step.input
	}
}

func (a anthropic) text(out stream, model string, chunks []string) {
	var deltas []object
	for _, chunk := range chunks {
		deltas = append(deltas, object{"type": "text_delta", "text": chunk})
	}
	a.message(out, model, object{"type": "text", "text": ""}, deltas, "end_turn")
}

func (a anthropic) toolCall(out stream, model, tool string, input any) {
	arguments, _ := json.Marshal(input) // plain values
	a.message(out, model, object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": tool, "input": object{}},
		[]object{{"type": "input_json_delta", "partial_json": string(arguments)}}, "tool_use")
}

func (anthropic) message(out stream, model string, block object, deltas []object, stopReason string) {
	out.event("message_start", object{"message": object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": model, "content": []any{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": 0},
	}})
	out.event("content_block_start", object{"index": 0, "content_block": block})
	for _, delta := range deltas {
		out.event("content_block_delta", object{"index": 0, "delta": delta})
	}
	out.event("content_block_stop", object{"index": 0})
	out.event("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": OutputTokens}})
	out.event("message_stop", object{})
}
