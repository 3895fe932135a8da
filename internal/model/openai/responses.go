package openai

import (
	"context"
	"strings"

	"github.com/openai/openai-go/v3/responses"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

type responsesAPI struct {
	server
	service responses.ResponseService
}

// NewResponses speaks the Responses API, and has the provider store nothing.
func NewResponses(endpoint wire.Endpoint) wire.API {
	s := connect(endpoint)
	return &responsesAPI{server: s, service: responses.NewResponseService(s.bare.Options...)}
}

func (r *responsesAPI) Stream(ctx context.Context, about wire.Facts, request wire.Request, piece func(model.Piece)) (wire.Answer, error) {
	stream := r.service.NewStreaming(ctx, responseParams(about, request), acceptStream)
	defer func() { _ = stream.Close() }()
	var done []responses.ResponseOutputItemUnion
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_text.delta", "response.refusal.delta":
			piece(model.Piece{Text: event.Delta})
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			piece(model.Piece{Text: event.Delta, Reasoning: true})
		case "response.reasoning_summary_part.added":
			if event.SummaryIndex > 0 {
				piece(model.Piece{Text: "\n\n", Reasoning: true})
			}
		case "response.output_item.done":
			done = append(done, event.Item)
		case "response.completed", "response.incomplete":
			return answerOf(event.Response, done), nil
		case "response.failed":
			return wire.Answer{Tokens: tokensOf(event.Response.Usage)}, &wire.Refusal{Body: []byte(event.Response.Error.RawJSON())}
		case "error":
			return wire.Answer{}, &wire.Refusal{Body: []byte(event.RawJSON())}
		default:
			piece(model.Piece{})
		}
	}
	return wire.Answer{}, streamError(stream.Err())
}

func tokensOf(usage responses.ResponseUsage) wire.Tokens {
	return wire.Tokens{
		Input: int(usage.InputTokens), Output: int(usage.OutputTokens),
		CacheRead: int(usage.InputTokensDetails.CachedTokens), CacheWrite: int(usage.InputTokensDetails.CacheWriteTokens),
	}
}

// answerOf prefers the items that were streamed, as some gateways leave them out of the last event.
func answerOf(response responses.Response, items []responses.ResponseOutputItemUnion) wire.Answer {
	answer := wire.Answer{Stop: model.StopDone, Tokens: tokensOf(response.Usage)}
	if response.IncompleteDetails.Reason == "content_filter" {
		answer.Stop = model.StopRefusal
	} else if response.Status == responses.ResponseStatusIncomplete {
		answer.Stop = model.StopLength
	}
	if len(response.Output) > len(items) {
		items = response.Output
	}
	for _, output := range items {
		kept := item{ID: output.ID, Phase: string(output.Phase), Encrypted: output.EncryptedContent}
		var block model.Block
		for _, part := range output.Content {
			if block.Text += part.Text + part.Refusal; part.Refusal != "" {
				answer.Stop = model.StopRefusal
			}
		}
		switch output.Type {
		case "message":
			block.Kind = model.Text
		case "reasoning":
			for _, part := range output.Summary {
				kept.Summary = append(kept.Summary, part.Text)
			}
			block.Kind, block.Text = model.Reasoning, block.Text+strings.Join(kept.Summary, "\n\n")
		case "function_call":
			call := output.AsFunctionCall()
			block = model.Block{Kind: model.ToolCall, CallID: call.CallID, Name: call.Name, Arguments: call.Arguments}
		default:
			continue
		}
		block.Opaque = wire.Encode(kept)
		answer.Blocks = append(answer.Blocks, block)
	}
	return answer
}
