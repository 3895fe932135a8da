package anthropic

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
)

const minThinkingBudget = 1024

// seal is the Opaque of reasoning.
type seal struct {
	wire.Binding
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"`
}

func paramsOf(about wire.Facts, request wire.Request) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: about.ID, MaxTokens: int64(about.OutputTokens), Thinking: thinkingOf(about, request.Messages)}
	if request.System != "" {
		params.System = []sdk.TextBlockParam{{Text: request.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description), InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Schema),
		}})
	}
	if request.NoToolCalls && len(request.Tools) > 0 {
		params.ToolChoice.OfNone = &sdk.ToolChoiceNoneParam{}
	}
	for i, message := range request.Messages {
		var content []sdk.ContentBlockParamUnion
		for _, block := range message.Blocks {
			content = appendBlock(content, block)
		}
		// The cache is searched only twenty blocks back from a mark, so where the last request ended is marked too.
		if fromEnd := len(request.Messages) - i; fromEnd == 1 || fromEnd == 3 {
			*content[len(content)-1].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
		}
		if message.Role == model.Assistant {
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(content...))
		} else {
			params.Messages = append(params.Messages, sdk.NewUserMessage(content...))
		}
	}
	return params
}

func thinkingOf(about wire.Facts, messages []model.Message) (thinking sdk.ThinkingConfigParamUnion) {
	budget := int64(about.OutputTokens / 2)
	if about.Thinking == wire.ThinkingAdaptive {
		thinking.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{Display: sdk.ThinkingConfigAdaptiveDisplaySummarized}
	} else if about.Thinking == wire.ThinkingBudgeted && budget >= minThinkingBudget && !beganWithoutThinking(messages) {
		thinking.OfEnabled = &sdk.ThinkingConfigEnabledParam{BudgetTokens: budget}
	}
	return thinking
}

// beganWithoutThinking reports whether a loop of tool calls did, as when another model began it. A budget cannot be given halfway.
func beganWithoutThinking(messages []model.Message) bool {
	start := len(messages) - 1
	for messages[start].Blocks[0].Kind == model.ToolResult {
		start -= 2
	}
	return start < len(messages)-1 && !slices.ContainsFunc(messages[start+1].Blocks, func(b model.Block) bool { return b.Kind == model.Reasoning })
}

func appendBlock(content []sdk.ContentBlockParamUnion, block model.Block) []sdk.ContentBlockParamUnion {
	switch block.Kind {
	case model.Text:
		return append(content, sdk.NewTextBlock(block.Text))
	case model.Picture:
		return append(content, sdk.ContentBlockParamUnion{OfImage: imageOf(block.Images[0])})
	case model.ToolCall:
		return append(content, sdk.NewToolUseBlock(block.CallID, json.RawMessage(block.Arguments), block.Name))
	case model.ToolResult:
		result := sdk.NewToolResultBlock(block.CallID, block.Text, block.Failed)
		for _, image := range block.Images {
			if !block.Failed { // an error may hold only text
				result.OfToolResult.Content = append(result.OfToolResult.Content, sdk.ToolResultBlockParamContentUnion{OfImage: imageOf(image)})
			}
		}
		return append(content, result)
	case model.Reasoning:
		var sealed seal
		_ = json.Unmarshal(block.Opaque, &sealed) // without one, it cannot go back
		if sealed.Redacted != "" {
			return append(content, sdk.NewRedactedThinkingBlock(sealed.Redacted))
		} else if sealed.Signature != "" {
			return append(content, sdk.NewThinkingBlock(sealed.Signature, block.Text))
		}
	}
	return content
}

func imageOf(image model.Image) *sdk.ImageBlockParam {
	return sdk.NewImageBlockBase64(image.MediaType, base64.StdEncoding.EncodeToString(image.Data)).OfImage
}
