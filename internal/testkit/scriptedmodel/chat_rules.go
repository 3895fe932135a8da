package scriptedmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A client of this format must suit every server that speaks it, so these are the rules of several.
// Sources are named as for the Responses API.

type chatRequest struct {
	Model    string
	Messages json.RawMessage
	Tools    *[]struct{ Function function }
}

type chatMessage struct {
	Role       string
	Content    json.RawMessage
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  *[]struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
	ReasoningContent string                             `json:"reasoning_content"`
	ReasoningDetails []struct{ Text, Signature string } `json:"reasoning_details"`
}

func (m chatMessage) callIDs() (ids []string) {
	if m.ToolCalls != nil {
		for _, c := range *m.ToolCalls {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (chat) read(_ *http.Request, body []byte, issued *ledger) (conversation, *failure) {
	var request chatRequest
	var messages []chatMessage
	if err := json.Unmarshal(body, &request); err != nil || json.Unmarshal(request.Messages, &messages) != nil {
		return conversation{}, invalid("We could not parse the JSON body of your request.")
	}
	asked := conversation{model: request.Model, text: string(request.Messages)}
	refusal := checkFilled("messages", len(messages))
	if request.Tools != nil {
		for i, tool := range *request.Tools {
			asked.tools = append(asked.tools, tool.Function.Name)
			refusal = cmp.Or(refusal, tool.Function.check(fmt.Sprintf("tools[%d].function", i)))
		}
	}
	for i, message := range messages {
		refusal = cmp.Or(refusal, message.check(fmt.Sprintf("messages[%d]", i)))
	}
	return asked, cmp.Or(refusal, checkToolMessages(messages), checkChatReasoning(request.Model, messages, issued))
}

// checkFilled has the error as answered.
func checkFilled(at string, length int) *failure {
	if length == 0 {
		return invalid("Invalid '%s': empty array. Expected an array with minimum length 1, but got an empty array instead.", at).coded("empty_array")
	}
	return nil
}

func (m chatMessage) check(at string) *failure {
	var content parts
	_ = json.Unmarshal(m.Content, &content) // may be absent
	for _, part := range content {
		if part.Type == "image_url" && m.Role != "user" { // ChatCompletionToolMessageParam takes only text
			return invalid("Invalid '%s'. Image URLs are only allowed for messages with role 'user', but this message with role '%s' contains an image URL.", at, m.Role)
		}
	}
	if m.ToolCalls == nil {
		if len(m.Content) == 0 || string(m.Content) == "null" { // ChatCompletionAssistantMessageParam.Content
			return invalid("Invalid value for '%s.content': expected a string, got null.", at)
		}
		return content.checkImages()
	}
	refusal := checkFilled(at+".tool_calls", len(*m.ToolCalls))
	for i, c := range *m.ToolCalls {
		at := fmt.Sprintf("%s.tool_calls[%d]", at, i)
		// The limit of 40 is as answered. That an empty ID is refused is unconfirmed.
		refusal = cmp.Or(refusal, checkLength(at+".id", c.ID, 40), checkName(at+".function.name", c.Function.Name))
		if json.Unmarshal([]byte(c.Function.Arguments), new(object)) != nil { // Ollama's openai/openai.go
			refusal = cmp.Or(refusal, invalid("invalid tool call arguments"))
		}
	}
	return refusal
}

// checkToolMessages pairs calls with results, as answered.
func checkToolMessages(messages []chatMessage) *failure {
	var open []string
	for _, m := range append(slices.Clone(messages), chatMessage{}) {
		switch {
		case m.Role == "tool" && !slices.Contains(open, m.ToolCallID):
			return invalid("Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
		case m.Role == "tool":
			open = slices.DeleteFunc(open, func(id string) bool { return id == m.ToolCallID })
		case len(open) > 0:
			return invalid("An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "+
				"The following tool_call_ids did not have response messages: %s", strings.Join(open, ", "))
		default:
			open = m.callIDs()
		}
	}
	return nil
}

// checkChatReasoning follows api-docs.deepseek.com/guides/thinking_mode, by which reasoning that led to a call comes back,
// and openrouter.ai/docs/guides/best-practices/reasoning-tokens, by which signed details come back unchanged.
// DeepSeek asks for more: with tools, the reasoning of every turn. That it refuses altered text, not just missing text, is unconfirmed.
func checkChatReasoning(model string, messages []chatMessage, issued *ledger) *failure {
	for i, m := range messages {
		for _, detail := range m.ReasoningDetails {
			if original := issued.signed(detail.Signature); original == nil || original.text != detail.Text {
				return invalid("messages.%d.content.0: Invalid `signature` in `thinking` block", i)
			}
		}
		for _, id := range m.callIDs() {
			if original := issued.behind(id); original != nil && original.model == model && !routed(model) && m.ReasoningContent != original.text {
				return invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
			}
		}
	}
	return nil
}
