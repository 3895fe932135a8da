package openai

import (
	"encoding/json"
	"regexp"
	"slices"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

// item is the Opaque of a block: what its output item had besides the block's own fields.
type item struct {
	ID        string   `json:"id,omitempty"`
	Phase     string   `json:"phase,omitempty"`
	Encrypted string   `json:"encrypted,omitempty"`
	Summary   []string `json:"summary,omitempty"`
}

func itemOf(block model.Block) (kept item) {
	_ = json.Unmarshal(block.Opaque, &kept) // another model's block has none
	return kept
}

// These refuse a request that mentions reasoning.
var neverReasons = regexp.MustCompile(`^(ft:)?(gpt-[34]|chatgpt)|-chat\b`)

func responseParams(about wire.Facts, request wire.Request) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: about.ID, Store: sdk.Bool(false)}
	if request.System != "" {
		params.Instructions = sdk.String(request.System)
	}
	if request.CacheKey != "" {
		params.PromptCacheKey = sdk.String(request.CacheKey)
	}
	if about.OutputTokens > 0 {
		params.MaxOutputTokens = sdk.Int(int64(about.OutputTokens))
	}
	if about.Thinking == wire.ThinkingAdaptive || (about.Thinking == wire.ThinkingUnknown && !neverReasons.MatchString(about.ID)) {
		params.Reasoning.Summary = shared.ReasoningSummaryAuto
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: schemaOf(tool), Strict: sdk.Bool(false),
		}})
	}
	if request.NoToolCalls && len(request.Tools) > 0 {
		params.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsNone)
	}
	for _, message := range request.Messages {
		if message.Role == model.Assistant {
			params.Input.OfInputItemList = append(params.Input.OfInputItemList, replyItems(message.Blocks)...)
		} else {
			params.Input.OfInputItemList = append(params.Input.OfInputItemList, userItems(message.Blocks)...)
		}
	}
	return params
}

// schemaOf keeps the order of the properties, which a model tends to follow.
func schemaOf(tool model.Tool) map[string]any {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(tool.Schema, &fields) // a prepared one is an object
	schema := map[string]any{}
	for name, value := range fields {
		schema[name] = value
	}
	return schema
}

// replyItems sends IDs only beside the reasoning that they belong to, since the API refuses one without the other.
func replyItems(blocks []model.Block) (items []responses.ResponseInputItemUnionParam) {
	sealed := func(b model.Block) bool { return itemOf(b).Encrypted != "" }
	reasoned := slices.ContainsFunc(blocks, sealed)
	for _, block := range blocks {
		kept := itemOf(block)
		switch {
		case sealed(block):
			reasoning := &responses.ResponseReasoningItemParam{
				ID: kept.ID, EncryptedContent: sdk.String(kept.Encrypted), Summary: []responses.ResponseReasoningItemSummaryParam{},
			}
			for _, text := range kept.Summary {
				reasoning.Summary = append(reasoning.Summary, responses.ResponseReasoningItemSummaryParam{Text: text})
			}
			items = append(items, responses.ResponseInputItemUnionParam{OfReasoning: reasoning})
		case block.Kind == model.Text:
			message := &responses.ResponseOutputMessageParam{
				Status: responses.ResponseOutputMessageStatusCompleted, Phase: responses.ResponseOutputMessagePhase(kept.Phase),
				Content: []responses.ResponseOutputMessageContentUnionParam{{OfOutputText: &responses.ResponseOutputTextParam{
					Text: block.Text, Annotations: []responses.ResponseOutputTextAnnotationUnionParam{},
				}}},
			}
			if reasoned {
				message.ID = kept.ID
			}
			items = append(items, responses.ResponseInputItemUnionParam{OfOutputMessage: message})
		case block.Kind == model.ToolCall:
			call := &responses.ResponseFunctionToolCallParam{CallID: block.CallID, Name: block.Name, Arguments: block.Arguments}
			if reasoned && kept.ID != "" {
				call.ID = sdk.String(kept.ID)
			}
			items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCall: call})
		}
	}
	return items
}

func userItems(blocks []model.Block) (items []responses.ResponseInputItemUnionParam) {
	var content responses.ResponseInputMessageContentListParam
	for _, block := range blocks {
		switch block.Kind {
		case model.ToolResult:
			items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: outputOf(block)})
		case model.Picture:
			content = append(content, responses.ResponseInputContentUnionParam{OfInputImage: &responses.ResponseInputImageParam{
				ImageURL: sdk.String(dataURL(block.Images[0])), Detail: responses.ResponseInputImageDetailAuto,
			}})
		default:
			content = append(content, responses.ResponseInputContentParamOfInputText(block.Text))
		}
	}
	if len(content) > 0 {
		items = append(items, responses.ResponseInputItemUnionParam{OfInputMessage: &responses.ResponseInputItemMessageParam{
			Type: "message", Role: "user", Content: content,
		}})
	}
	return items
}

func outputOf(result model.Block) *responses.ResponseInputItemFunctionCallOutputParam {
	output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(result.CallID)}
	if len(result.Images) == 0 {
		output.Output.OfString = sdk.String(resultText(result))
		return output
	}
	parts := responses.ResponseFunctionCallOutputItemListParam{{OfInputText: &responses.ResponseInputTextContentParam{Text: resultText(result)}}}
	for _, image := range result.Images {
		parts = append(parts, responses.ResponseFunctionCallOutputItemUnionParam{
			OfInputImage: &responses.ResponseInputImageContentParam{ImageURL: sdk.String(dataURL(image))},
		})
	}
	output.Output.OfResponseFunctionCallOutputItemArray = parts
	return output
}
