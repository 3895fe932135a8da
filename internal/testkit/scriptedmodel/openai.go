package scriptedmodel

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/spinney-app/spinney/internal/harness"
)

// openAI is the Responses API, with Codex's tools, which take relative paths.
type openAI struct{}

func (openAI) call(step Step, _ string) (string, any) {
	patch := func(body string) (string, any) {
		return "apply_patch", "*** Begin Patch\n" + body + "\n*** End Patch\n"
	}
	switch step.action {
	case "read":
		return "exec_command", object{"cmd": harness.ShellLine("cat", step.path)}
	case "write":
		return patch("*** Add File: " + step.path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(step.text, "\n"), "\n", "\n+"))
	case "edit":
		return patch("*** Update File: " + step.path + "\n@@\n-" + step.old + "\n+" + step.text)
	case "run":
		return "exec_command", object{
			"cmd": step.text, "yield_time_ms": 30_000,
			"sandbox_permissions": "require_escalated", "justification": "Run a scripted command",
		}
	default:
		return step.text, step.input
	}
}

func (o openAI) text(out stream, _ string, chunks []string) {
	id := "msg_" + rand.Text()
	message := func(text string) object {
		return object{"type": "message", "id": id, "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}
	}
	o.response(out, message(strings.Join(chunks, "")), func() {
		out.event("response.output_item.added", object{"output_index": 0, "item": message("")})
		for _, chunk := range chunks {
			out.event("response.output_text.delta", object{"item_id": id, "output_index": 0, "content_index": 0, "delta": chunk})
		}
	})
}

func (o openAI) toolCall(out stream, _, tool string, input any) {
	item := object{"type": "custom_tool_call", "call_id": "call_" + rand.Text(), "name": tool}
	if text, freeForm := input.(string); freeForm {
		item["input"] = text
	} else {
		arguments, _ := json.Marshal(input) // plain values
		item["type"], item["arguments"] = "function_call", string(arguments)
	}
	o.response(out, item, func() {})
}

func (openAI) response(out stream, item object, streamItem func()) {
	id := "resp_" + rand.Text()
	out.event("response.created", object{"response": object{"id": id}})
	streamItem()
	out.event("response.output_item.done", object{"output_index": 0, "item": item})
	out.event("response.completed", object{"response": object{"id": id, "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}}})
}
