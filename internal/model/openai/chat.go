package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

type chatAPI struct {
	server
	service sdk.ChatCompletionService
}

// NewChat speaks Chat Completions, as OpenAI, OpenRouter, Ollama, llama.cpp and the like serve it.
func NewChat(endpoint wire.Endpoint) wire.API {
	s := connect(endpoint)
	return &chatAPI{server: s, service: sdk.NewChatCompletionService(s.bare.Options...)}
}

// chunk has the fields that other servers add, which the SDK's type lacks.
type chunk struct {
	Choices []struct {
		Delta        delta
		FinishReason string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Read    int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		Cost *float64
		// With the user's own key behind OpenRouter, Cost is only its fee.
		OwnKey      bool `json:"is_byok"`
		CostDetails struct {
			Upstream float64 `json:"upstream_inference_cost"`
		} `json:"cost_details"`
	}
}

type delta struct {
	Content, Refusal, Reasoning string
	ReasoningContent            string           `json:"reasoning_content"`
	ReasoningDetails            []map[string]any `json:"reasoning_details"`
	ToolCalls                   []callDelta      `json:"tool_calls"`
}

type callDelta struct {
	Index    *int
	ID       string
	Function struct {
		Name string
		// Arguments should be text, but some servers send the object.
		Arguments json.RawMessage
	}
	// ExtraContent holds Gemini's signature.
	ExtraContent any `json:"extra_content"`
}

func (c *chatAPI) Stream(ctx context.Context, about wire.Facts, request wire.Request, piece func(model.Piece)) (wire.Answer, error) {
	stream := c.service.NewStreaming(ctx, c.chatParams(about, request), acceptStream)
	defer func() { _ = stream.Close() }()
	var r chatReader
	for stream.Next() {
		var next chunk
		_ = json.Unmarshal([]byte(stream.Current().RawJSON()), &next) // a field of another type is left empty
		r.take(next, piece)
	}
	if r.finish == "" || r.finish == "error" {
		return r.answer, streamError(stream.Err())
	}
	return r.finished(request.Prefix), nil
}

type chatReader struct {
	answer          wire.Answer
	text, reasoning strings.Builder
	reasoningField  string
	details         []map[string]any
	calls           []*callDraft
	finish          string
	refused         bool
}

type callDraft struct {
	first     callDelta
	arguments strings.Builder
}

func (r *chatReader) take(next chunk, piece func(model.Piece)) {
	if u := next.Usage; u != nil {
		r.answer.Tokens = wire.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.Details.Read, CacheWrite: u.Details.Written}
		if r.answer.CostUSD = u.Cost; u.Cost != nil && u.OwnKey {
			r.answer.CostUSD = new(*u.Cost + u.CostDetails.Upstream)
		}
	}
	if len(next.Choices) == 0 {
		return
	}
	more := next.Choices[0].Delta
	r.finish, r.refused = cmp.Or(next.Choices[0].FinishReason, r.finish), r.refused || more.Refusal != ""
	if thought := cmp.Or(more.ReasoningContent, more.Reasoning); thought != "" {
		if r.reasoningField = "reasoning"; more.ReasoningContent != "" {
			r.reasoningField = "reasoning_content"
		}
		r.reasoning.WriteString(thought)
		piece(model.Piece{Text: thought, Reasoning: true})
	}
	for _, detail := range more.ReasoningDetails {
		r.addDetail(detail)
	}
	for _, call := range more.ToolCalls {
		r.addCall(call)
	}
	r.text.WriteString(more.Content + more.Refusal)
	piece(model.Piece{Text: more.Content + more.Refusal})
}

// addDetail joins the pieces of OpenRouter's reasoning, whose signature comes last and covers them all.
func (r *chatReader) addDetail(detail map[string]any) {
	text := func(of map[string]any, field string) string {
		value, _ := of[field].(string)
		return value
	}
	if n := len(r.details); n > 0 {
		last, kind := r.details[n-1], text(detail, "type")
		if kind == text(last, "type") && kind != "reasoning.encrypted" && text(last, "signature") == "" {
			for _, field := range []string{"text", "summary", "signature"} {
				if joined := text(last, field) + text(detail, field); joined != "" {
					last[field] = joined
				}
			}
			return
		}
	}
	if detail != nil {
		r.details = append(r.details, detail)
	}
}

// addCall allows for servers that give no index, no ID, or the same index to every call.
func (r *chatReader) addCall(more callDelta) {
	var call *callDraft
	for _, earlier := range slices.Backward(r.calls) {
		if more.Index == nil || earlier.first.Index == nil || *more.Index == *earlier.first.Index {
			call = earlier
			break
		}
	}
	if call == nil || call.isFollowedBy(more) {
		call = &callDraft{first: more}
		r.calls = append(r.calls, call)
	}
	first := &call.first
	first.ID, first.Function.Name = cmp.Or(first.ID, more.ID), cmp.Or(first.Function.Name, more.Function.Name)
	if more.ExtraContent != nil {
		first.ExtraContent = more.ExtraContent
	}
	var text string
	if json.Unmarshal(more.Function.Arguments, &text) != nil {
		text = string(more.Function.Arguments)
	}
	call.arguments.WriteString(text)
}

func (d *callDraft) isFollowedBy(more callDelta) bool {
	if more.Function.Name == "" || d.first.Function.Name == "" {
		return false
	}
	if more.ID != "" && more.ID != d.first.ID {
		return true
	}
	return more.Function.Name != d.first.Function.Name || (json.Valid([]byte(d.arguments.String())) && len(more.Function.Arguments) > len(`""`))
}

func (r *chatReader) finished(prefix string) wire.Answer {
	answer := r.answer
	if answer.Stop = model.StopDone; r.refused || r.finish == "content_filter" {
		answer.Stop = model.StopRefusal
	} else if r.finish == "length" {
		answer.Stop = model.StopLength
	}
	kept := echo{TextField: r.reasoningField}
	if len(r.details) > 0 {
		kept = echo{Fields: map[string]any{"reasoning_details": r.details}}
		if format, _ := r.details[0]["format"].(string); strings.HasPrefix(format, "anthropic") {
			kept.Prefix = prefix
		}
	}
	if r.reasoning.Len() > 0 || len(r.details) > 0 {
		answer.Blocks = append(answer.Blocks, model.Block{Kind: model.Reasoning, Text: r.reasoning.String(), Opaque: wire.Encode(kept)})
	}
	answer.Blocks = append(answer.Blocks, model.Block{Kind: model.Text, Text: r.text.String()})
	for _, call := range r.calls {
		block := model.Block{Kind: model.ToolCall, CallID: call.first.ID, Name: call.first.Function.Name, Arguments: call.arguments.String()}
		if call.first.ExtraContent != nil {
			block.Opaque = wire.Encode(echo{Fields: map[string]any{"extra_content": call.first.ExtraContent}})
		}
		answer.Blocks = append(answer.Blocks, block)
	}
	return answer
}
