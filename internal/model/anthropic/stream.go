package anthropic

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

func (m *messages) Stream(ctx context.Context, about wire.Facts, request wire.Request, piece func(model.Piece)) (wire.Answer, error) {
	stream := m.messages.NewStreaming(ctx, paramsOf(about, request), option.WithHeader("Accept", wire.EventStream))
	defer func() { _ = stream.Close() }()
	// The SDK's own accumulator fails on arguments that are not JSON, which the model must be told of instead.
	r := reader{byIndex: map[int64]*draft{}}
	for stream.Next() {
		event := stream.Current()
		if event.Type == "message_stop" {
			return r.answer(request.Prefix), nil
		}
		piece(r.take(event))
	}
	err := cmp.Or(stream.Err(), wire.ErrCut)
	if sent, inStream := errors.AsType[*sdk.Error](err); inStream {
		err = &wire.Refusal{Body: []byte(sent.RawJSON())}
	}
	return wire.Answer{Tokens: r.tokens()}, err
}

type reader struct {
	drafts  []*draft
	byIndex map[int64]*draft
	usage   sdk.Usage
	stop    sdk.StopReason
}

type draft struct {
	start           sdk.ContentBlockStartEventContentBlockUnion
	text, signature strings.Builder
}

func (r *reader) take(event sdk.MessageStreamEventUnion) model.Piece {
	switch event.Type {
	case "message_start":
		r.usage = event.Message.Usage
	case "message_delta":
		now, so := event.Usage, &r.usage // the counts are running totals, and may be absent
		so.InputTokens, so.OutputTokens = cmp.Or(now.InputTokens, so.InputTokens), cmp.Or(now.OutputTokens, so.OutputTokens)
		so.CacheReadInputTokens = cmp.Or(now.CacheReadInputTokens, so.CacheReadInputTokens)
		so.CacheCreationInputTokens = cmp.Or(now.CacheCreationInputTokens, so.CacheCreationInputTokens)
		r.stop = cmp.Or(event.Delta.StopReason, r.stop)
	case "content_block_start":
		d := &draft{start: event.ContentBlock}
		r.drafts, r.byIndex[event.Index] = append(r.drafts, d), d
		return d.add(d.start.Text+d.start.Thinking, d.start.Signature)
	case "content_block_delta":
		if d, begun := r.byIndex[event.Index]; begun {
			return d.add(event.Delta.Text+event.Delta.Thinking+event.Delta.PartialJSON, event.Delta.Signature)
		}
	}
	return model.Piece{}
}

func (d *draft) add(text, signature string) model.Piece {
	d.text.WriteString(text)
	d.signature.WriteString(signature)
	if d.start.Type != "text" && d.start.Type != "thinking" {
		return model.Piece{}
	}
	return model.Piece{Text: text, Reasoning: d.start.Type == "thinking"}
}

func (r *reader) tokens() wire.Tokens {
	read, written := int(r.usage.CacheReadInputTokens), int(r.usage.CacheCreationInputTokens)
	return wire.Tokens{Input: int(r.usage.InputTokens) + read + written, Output: int(r.usage.OutputTokens), CacheRead: read, CacheWrite: written}
}

var stops = map[sdk.StopReason]model.Stop{
	sdk.StopReasonMaxTokens: model.StopLength, sdk.StopReasonModelContextWindowExceeded: model.StopLength, sdk.StopReasonRefusal: model.StopRefusal,
}

func (r *reader) answer(prefix string) wire.Answer {
	answer := wire.Answer{Stop: cmp.Or(stops[r.stop], model.StopDone), Tokens: r.tokens()}
	for _, d := range r.drafts {
		text := d.text.String()
		switch d.start.Type {
		case "text":
			answer.Blocks = append(answer.Blocks, model.Block{Kind: model.Text, Text: text})
		case "thinking", "redacted_thinking":
			sealed := seal{Binding: wire.Binding{Prefix: prefix}, Signature: d.signature.String(), Redacted: d.start.Data}
			answer.Blocks = append(answer.Blocks, model.Block{Kind: model.Reasoning, Text: text, Opaque: wire.Encode(sealed)})
		case "tool_use":
			answer.Blocks = append(answer.Blocks, model.Block{
				Kind: model.ToolCall, CallID: d.start.ID, Name: d.start.Name, Arguments: cmp.Or(text, d.start.JSON.Input.Raw()),
			})
		}
	}
	return answer
}
