package scriptedmodel

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
)

// responses is OpenAI's Responses API.
type responses struct{}

func (responses) write(out stream, _ conversation, r reply) {
	out.event("response.created", object{"response": object{"id": r.id("resp", 0)}})
	output := []object{}
	item := func(whole, atFirst object, deltaKind string, pieces []string) {
		begun := maps.Clone(whole)
		maps.Copy(begun, atFirst)
		out.event("response.output_item.added", object{"output_index": len(output), "item": begun})
		for _, piece := range pieces {
			out.event(deltaKind, object{"item_id": whole["id"], "output_index": len(output), "content_index": 0, "summary_index": 0, "delta": piece})
		}
		out.event("response.output_item.done", object{"output_index": len(output), "item": whole})
		output = append(output, whole)
	}
	if t := r.thought; t != nil {
		item(object{"type": "reasoning", "id": r.id("rs", 0), "encrypted_content": t.signature(), "summary": []object{{"type": "summary_text", "text": t.text}}},
			object{"encrypted_content": "incomplete", "summary": []object{}}, "response.reasoning_summary_text.delta", halves(t.text))
	}
	if len(r.chunks) > 0 {
		item(object{"type": "message", "id": r.id("msg", 0), "role": "assistant", "content": []object{{"type": "output_text", "text": r.text()}}},
			object{"content": []object{{"type": "output_text", "text": ""}}}, "response.output_text.delta", r.chunks)
	}
	for i, c := range r.calls {
		whole := object{"type": "function_call", "id": r.id("fc", i), "call_id": r.id("call", i), "name": c.tool, "arguments": c.arguments()}
		atFirst, pieces := object{"arguments": ""}, halves(c.arguments())
		if text, freeForm := c.input.(string); freeForm {
			whole = object{"type": "custom_tool_call", "call_id": r.id("call", i), "name": c.tool, "input": text}
		}
		if maps.Copy(whole, c.fields); whole["type"] != "function_call" {
			atFirst, pieces = nil, nil
			delete(whole, "id")
		}
		item(whole, atFirst, "response.function_call_arguments.delta", pieces)
	}
	if !r.whole() {
		return
	}
	response := object{"id": r.id("resp", 0), "status": "completed", "output": output, "usage": object{
		"input_tokens": r.usage.input, "output_tokens": r.usage.output, "total_tokens": r.usage.input + r.usage.output,
		"input_tokens_details": object{"cached_tokens": r.usage.cacheRead, "cache_write_tokens": r.usage.cacheWritten},
	}}
	if reason := map[ending]string{endLength: "max_output_tokens", endRefusal: "content_filter"}[r.ending]; reason != "" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	out.event(fmt.Sprint("response.", response["status"]), object{"response": response})
}

func (responses) fail(f failure) (int, object) {
	if f.cause == causeOverflow {
		f.message = "Your input exceeds the context window of this model. Please adjust your input and try again."
	}
	return openAIError(f)
}

// openAIError follows developers.openai.com/api/docs/guides/error-codes.
func openAIError(f failure) (int, object) {
	kind := "invalid_request_error"
	switch {
	case f.cause == causeOverflow:
		f.code = "context_length_exceeded"
	case f.cause == causeCredit:
		f.status, f.code, kind = http.StatusTooManyRequests, "insufficient_quota", "insufficient_quota"
		f.message = "You exceeded your current quota, please check your plan and billing details."
	case f.status == http.StatusTooManyRequests:
		f.code, kind = cmp.Or(f.code, "rate_limit_exceeded"), "tokens"
	case f.status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	details := object{"message": f.message, "type": kind, "param": nil, "code": nil}
	if f.code != "" {
		details["code"] = f.code
	}
	return f.status, object{"error": details}
}

func (responses) interrupt(out stream) {
	out.event("response.failed", object{"response": object{"status": "failed", "error": object{"code": "server_error", "message": "Overloaded"}}})
}
