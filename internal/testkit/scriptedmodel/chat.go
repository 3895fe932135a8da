package scriptedmodel

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
)

// chat is OpenAI's Chat Completions API, with what compatible servers add to it.
type chat struct{}

// routed marks a model that is named as OpenRouter's are. It reasons in their fields, and any other in llama.cpp's and DeepSeek's.
func routed(model string) bool { return strings.Contains(model, "/") }

func (chat) write(out stream, asked conversation, r reply) {
	chunk := func(fields object) {
		maps.Copy(fields, object{"id": r.id("chatcmpl", 0), "object": "chat.completion.chunk", "created": 1, "model": asked.model})
		out.data(encode(fields))
	}
	delta := func(fields object) {
		chunk(object{"choices": []object{{"index": 0, "delta": fields, "finish_reason": nil}}})
	}
	delta(object{"role": "assistant", "content": ""})
	if r.thought != nil {
		for _, fields := range reasoningDeltas(r.thought) {
			delta(fields)
		}
	}
	for _, text := range r.chunks {
		delta(object{"content": text})
	}
	finish := "stop"
	for i, c := range r.calls {
		finish = "tool_calls"
		if r.withoutIDs {
			delta(object{"tool_calls": []object{{"function": object{"name": c.tool, "arguments": c.arguments()}}}})
			continue
		}
		start := object{"index": i, "id": r.id("call", i), "type": "function", "function": object{"name": c.tool, "arguments": ""}}
		maps.Copy(start, c.fields)
		delta(object{"tool_calls": []object{start}})
		for _, piece := range halves(c.arguments()) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if !r.whole() {
		return
	}
	finish = cmp.Or(map[ending]string{endLength: "length", endRefusal: "content_filter"}[r.ending], finish)
	chunk(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	if spent := r.usage; !spent.absent {
		counts := object{
			"prompt_tokens": spent.input, "completion_tokens": spent.output, "total_tokens": spent.input + spent.output,
			"prompt_tokens_details": object{"cached_tokens": spent.cacheRead, "cache_write_tokens": spent.cacheWritten},
		}
		if spent.cost != nil {
			counts["cost"] = *spent.cost
		}
		chunk(object{"choices": []object{}, "usage": counts})
	}
	out.data("[DONE]")
}

func reasoningDeltas(t *thought) (all []object) {
	detail := func(field, value string) []object {
		return []object{{"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1", field: value}}
	}
	for _, piece := range halves(t.text) {
		if routed(t.model) {
			all = append(all, object{"reasoning": piece, "reasoning_details": detail("text", piece)})
		} else {
			all = append(all, object{"reasoning_content": piece})
		}
	}
	if routed(t.model) {
		all = append(all, object{"reasoning_details": detail("signature", t.signature())})
	}
	return all
}

func (chat) fail(f failure) (int, object) {
	if f.cause == causeOverflow {
		f.message = fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", f.limit, f.limit+1)
	}
	return openAIError(f)
}

// interrupt follows openrouter.ai/docs/api/reference/errors-and-debugging.
func (chat) interrupt(out stream) {
	out.data(encode(object{
		"error":   object{"code": 502, "message": "Overloaded"},
		"choices": []object{{"index": 0, "delta": object{"content": ""}, "finish_reason": "error"}},
	}))
}
