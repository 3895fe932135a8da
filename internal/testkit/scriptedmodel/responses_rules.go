package scriptedmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Each rule names its source: a guide below developers.openai.com/api/docs/guides, a type in openai-go,
// or "as answered" where the API's own error, as users have published it, is the only record.
// "Unconfirmed" marks what no source bears out.

type responsesRequest struct {
	Model string
	Store *bool
	Text  struct{ Format json.RawMessage }
	Input json.RawMessage
	Tools []struct {
		Type string
		function
	}
}

type function struct {
	Name       string
	Parameters object
}

type inputItem struct {
	Type, ID, Role, Name string
	CallID               string `json:"call_id"`
	EncryptedContent     string `json:"encrypted_content"`
	Summary              json.RawMessage
	Content, Output      parts
}

// parts is the content of a message or a result. A plain string has none.
type parts []struct {
	Type     string
	ImageURL json.RawMessage `json:"image_url"`
}

func (p *parts) UnmarshalJSON(data []byte) error {
	type plain parts
	if data[0] != '[' {
		return nil
	}
	return json.Unmarshal(data, (*plain)(p))
}

// checkImages has the error as answered. The address is a string in Responses and an object in chat.
func (p parts) checkImages() *failure {
	for _, part := range p {
		var address struct{ URL string }
		if json.Unmarshal(part.ImageURL, &address.URL) != nil {
			_ = json.Unmarshal(part.ImageURL, &address)
		}
		if !validImageURL(address.URL) {
			return invalid("The image data you provided does not represent a valid image.").coded("invalid_value")
		}
	}
	return nil
}

func (responses) read(_ *http.Request, body []byte, issued *ledger) (conversation, *failure) {
	var request responsesRequest
	var items []inputItem
	err := json.Unmarshal(body, &request)
	if err == nil && strings.HasPrefix(string(request.Input), "[") {
		err = json.Unmarshal(request.Input, &items)
	}
	if err != nil {
		return conversation{}, invalid("We could not parse the JSON body of your request: %v", err)
	}
	asked := conversation{model: request.Model, text: string(request.Input), side: request.Text.Format != nil}
	var refusal *failure
	for i, tool := range request.Tools {
		if asked.tools = append(asked.tools, cmp.Or(tool.Name, tool.Type)); tool.Type == "function" {
			refusal = cmp.Or(refusal, tool.check(fmt.Sprintf("tools[%d]", i)))
		}
	}
	for i, item := range items {
		refusal = cmp.Or(refusal, item.check(fmt.Sprintf("input[%d]", i)), request.checkReasoning(items, i, issued))
	}
	return asked, cmp.Or(refusal, checkOutputs(items))
}

func (f function) check(at string) *failure {
	if f.Parameters != nil && (f.Parameters["type"] != "object" || f.Parameters["properties"] == nil) { // as answered
		return invalid("Invalid schema for function '%s': In context=(), object schema missing properties.", f.Name).coded("invalid_function_parameters")
	}
	return checkName(at+".name", f.Name)
}

// checkName follows FunctionDefinitionParam.Name, and holds calls in the history to it too, as answered.
// The length is chat's: Responses, as answered, now allows 128.
func checkName(at, name string) *failure {
	if !plainName.MatchString(name) {
		return invalid("Invalid '%s': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.", at).coded("invalid_value")
	}
	return checkLength(at, name, 64)
}

// checkLength has the errors as answered.
func checkLength(at, value string, limit int) *failure {
	if value == "" {
		return invalid("Invalid '%s': empty string. Expected a string with minimum length 1, but got an empty string instead.", at).coded("empty_string")
	}
	if len(value) > limit {
		return invalid("Invalid '%s': string too long. Expected a string with maximum length %d, but got a string with length %d instead.",
			at, limit, len(value)).coded("string_above_max_length")
	}
	return nil
}

func (item inputItem) check(at string) *failure {
	for _, part := range item.Content {
		// ResponseOutputMessageParam and ResponseInputMessageContentListParam, and as answered
		if item.Role != "" && strings.HasPrefix(part.Type, "input_") == (item.Role == "assistant") {
			return invalid("Invalid value: '%s' in '%s.content'.", part.Type, at).coded("invalid_value")
		}
	}
	if item.Type == "function_call" {
		return cmp.Or(checkLength(at+".call_id", item.CallID, 64), checkName(at+".name", item.Name))
	}
	if item.Type == "reasoning" && !strings.HasPrefix(string(item.Summary), "[") { // ResponseReasoningItemParam
		return invalid("Missing required parameter: '%s.summary'.", at).coded("missing_required_parameter")
	}
	return cmp.Or(item.Content.checkImages(), item.Output.checkImages())
}

// checkReasoning follows function-calling, by which reasoning comes back with the results of its calls.
// The errors, and the rules for the reasoning item itself, are as answered.
func (r responsesRequest) checkReasoning(items []inputItem, i int, issued *ledger) *failure {
	item := items[i]
	if item.Type != "reasoning" {
		original := issued.behind(item.ID)
		if original != nil && !slices.ContainsFunc(items[:i], func(before inputItem) bool { return before.EncryptedContent == original.signature() }) {
			return invalid("Item '%s' of type '%s' was provided without its required 'reasoning' item: 'rs_%s_0'.", item.ID, item.Type, original.tag)
		}
		return nil
	}
	switch {
	case item.EncryptedContent == "" && item.ID != "" && r.Store != nil && !*r.Store:
		return &failure{status: http.StatusNotFound, message: fmt.Sprintf("Item with id '%s' not found. Items are not persisted when `store` is set to false.", item.ID)}
	case item.EncryptedContent != "" && issued.signed(item.EncryptedContent) == nil:
		return invalid("The encrypted content for item %s could not be verified.", item.ID).coded("invalid_encrypted_content")
	case item.ID != "" && (i+1 == len(items) || items[i+1].Role == "user"):
		return invalid("Item '%s' of type 'reasoning' was provided without its required following item.", item.ID)
	}
	return nil
}

// checkOutputs pairs calls with results, as answered.
func checkOutputs(items []inputItem) *failure {
	var called, open []string
	for _, item := range items {
		switch item.Type {
		case "function_call", "custom_tool_call":
			called, open = append(called, item.CallID), append(open, item.CallID)
		case "function_call_output", "custom_tool_call_output":
			if item.CallID != "" && !slices.Contains(called, item.CallID) {
				return invalid("No tool call found for function call output with call_id %s.", item.CallID)
			}
			open = slices.DeleteFunc(open, func(id string) bool { return id == item.CallID })
		}
	}
	if len(open) > 0 {
		return invalid("No tool output found for function call %s.", open[0])
	}
	return nil
}
