package scriptedmodel

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
)

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) write(out stream, asked conversation, r reply) {
	spent := r.usage
	out.event("message_start", object{"message": object{
		"id": r.id("msg", 0), "type": "message", "role": "assistant", "model": asked.model, "content": []any{},
		"usage": object{
			"input_tokens": spent.input - spent.cacheRead - spent.cacheWritten, "output_tokens": 0,
			"cache_read_input_tokens": spent.cacheRead, "cache_creation_input_tokens": spent.cacheWritten,
		},
	}})
	out.event("ping", object{})
	index := 0
	block := func(start object, deltas []object) {
		out.event("content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			out.event("content_block_delta", object{"index": index, "delta": delta})
		}
		out.event("content_block_stop", object{"index": index})
		index++
	}
	if r.thought != nil {
		block(object{"type": "thinking", "thinking": "", "signature": ""}, append(
			deltas("thinking_delta", "thinking", halves(r.thought.text)), object{"type": "signature_delta", "signature": r.thought.signature()}))
	}
	if len(r.chunks) > 0 {
		block(object{"type": "text", "text": ""}, deltas("text_delta", "text", r.chunks))
	}
	stopReason := "end_turn"
	for i, c := range r.calls {
		start := object{"type": "tool_use", "id": r.id("toolu", i), "name": c.tool, "input": object{}}
		maps.Copy(start, c.fields)
		block(start, deltas("input_json_delta", "partial_json", halves(c.arguments())))
		stopReason = "tool_use"
	}
	if r.whole() {
		stopReason = cmp.Or(map[ending]string{endLength: "max_tokens", endRefusal: "refusal"}[r.ending], stopReason)
		out.event("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": spent.output}})
		out.event("message_stop", object{})
	}
}

func deltas(kind, field string, pieces []string) (all []object) {
	for _, piece := range pieces {
		all = append(all, object{"type": kind, field: piece})
	}
	return all
}

// anthropicErrorTypes is from platform.claude.com/docs/en/api/errors.
var anthropicErrorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error", 404: "not_found_error",
	413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
}

func (anthropic) fail(f failure) (int, object) {
	if f.cause == causeOverflow {
		f.message = fmt.Sprintf("prompt is too long: %d tokens > %d maximum", f.limit+1, f.limit)
	}
	if f.cause == causeCredit {
		f.status, f.message = http.StatusBadRequest, "Your credit balance is too low to access the Anthropic API."
	}
	return f.status, object{"type": "error", "error": object{"type": cmp.Or(anthropicErrorTypes[f.status], "api_error"), "message": f.message}}
}

func (anthropic) interrupt(out stream) {
	out.event("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
}
