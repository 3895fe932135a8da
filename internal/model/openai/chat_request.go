package openai

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

// echo is the Opaque of a block: the fields that go back with it, under the names that the server used.
type echo struct {
	wire.Binding
	// TextField is the field that held the reasoning's text.
	TextField string         `json:"textField,omitempty"`
	Fields    map[string]any `json:"fields,omitempty"`
}

func echoOf(block model.Block) map[string]any {
	kept := echo{Fields: map[string]any{}}
	if json.Unmarshal(block.Opaque, &kept) == nil && kept.TextField != "" {
		kept.Fields[kept.TextField] = block.Text
	}
	return kept.Fields
}

// chatParams keeps to the oldest and plainest fields, because some servers refuse any that they do not know.
func (c *chatAPI) chatParams(about wire.Facts, request wire.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{Model: about.ID}
	params.StreamOptions.IncludeUsage = sdk.Bool(true)
	if about.OutputTokens > 0 {
		params.MaxTokens = sdk.Int(int64(about.OutputTokens))
	}
	if c.isOpenRouter() && strings.Contains(about.ID, "anthropic/") { // other models are cached unasked
		params.SetExtraFields(map[string]any{"cache_control": map[string]string{"type": "ephemeral"}})
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: schemaOf(tool),
		}))
	}
	if request.NoToolCalls && len(request.Tools) > 0 {
		params.ToolChoice.OfAuto = sdk.String("none")
	}
	if request.System != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(request.System))
	}
	for _, message := range request.Messages {
		if message.Role == model.Assistant {
			params.Messages = append(params.Messages, replyMessage(message.Blocks))
		} else {
			params.Messages = append(params.Messages, userMessages(message.Blocks)...)
		}
	}
	return params
}

func replyMessage(blocks []model.Block) sdk.ChatCompletionMessageParamUnion {
	var reply sdk.ChatCompletionAssistantMessageParam
	var texts []string
	for _, block := range blocks {
		switch block.Kind {
		case model.Reasoning:
			reply.SetExtraFields(echoOf(block))
		case model.ToolCall:
			call := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: block.CallID}
			call.Function.Name, call.Function.Arguments = block.Name, block.Arguments
			call.SetExtraFields(echoOf(block))
			reply.ToolCalls = append(reply.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: call})
		default:
			texts = append(texts, block.Text)
		}
	}
	if len(texts) > 0 {
		reply.Content.OfString = sdk.String(strings.Join(texts, "\n\n"))
	}
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: &reply}
}

// userMessages moves the images of results into the user's message, the only kind that may have any.
func userMessages(blocks []model.Block) (messages []sdk.ChatCompletionMessageParamUnion) {
	var parts []sdk.ChatCompletionContentPartUnionParam
	var texts []string
	for _, block := range blocks {
		if block.Kind == model.Text {
			parts, texts = append(parts, sdk.TextContentPart(block.Text)), append(texts, block.Text)
		}
		if block.Kind == model.ToolResult {
			if messages = append(messages, sdk.ToolMessage(resultText(block), block.CallID)); len(block.Images) > 0 {
				parts = append(parts, sdk.TextContentPart("From the result of the call "+block.CallID+":"))
			}
		}
		for _, image := range block.Images {
			parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}))
		}
	}
	if slices.ContainsFunc(blocks, func(b model.Block) bool { return len(b.Images) > 0 }) {
		return append(messages, sdk.UserMessage(parts))
	} else if len(texts) > 0 {
		return append(messages, sdk.UserMessage(strings.Join(texts, "\n\n")))
	}
	return messages
}
