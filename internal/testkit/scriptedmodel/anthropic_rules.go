package scriptedmodel

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Each rule names its source: a page below platform.claude.com/docs/en, a type in anthropic-sdk-go,
// or "as answered" where the API's own error, as users have published it, is the only record.
// "Unconfirmed" marks what no source bears out.

type messagesRequest struct {
	Model     string
	MaxTokens *int `json:"max_tokens"`
	System    content
	Messages  []turn
	Tools     []struct {
		Name, Type   string
		InputSchema  object `json:"input_schema"`
		CacheControl object `json:"cache_control"`
	}
	Thinking struct {
		Type         string
		BudgetTokens int    `json:"budget_tokens"`
		BlockBinding object `json:"block_binding"`
	}
	CacheControl object `json:"cache_control"`
}

type turn struct {
	Role    string
	Content content
	at      int // its index in the request
}

type block struct {
	Type, Text, Thinking, Signature, ID, Name string
	Input                                     json.RawMessage
	ToolUseID                                 string `json:"tool_use_id"`
	IsError                                   bool   `json:"is_error"`
	Content                                   content
	CacheControl                              object `json:"cache_control"`
	Source                                    struct {
		MediaType string `json:"media_type"`
		Data      string
	}
}

// content is a list of blocks, or a string that stands for one of text.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]block)(c))
	} else if json.Unmarshal(data, &text) == nil && text != "" {
		*c = content{{Type: "text", Text: text}}
	}
	return nil
}

func (c content) of(kind string) content {
	return slices.DeleteFunc(slices.Clone(c), func(b block) bool { return b.Type != kind })
}

// unmarked returns the blocks without their cache marks, and how many they had.
func (c content) unmarked() (bare content, marks int) {
	for _, b := range c {
		var inner int
		if b.Content, inner = b.Content.unmarked(); b.CacheControl != nil {
			marks++
		}
		b.CacheControl = nil
		bare, marks = append(bare, b), marks+inner
	}
	return bare, marks
}

func (anthropic) read(r *http.Request, body []byte, issued *ledger) (conversation, *failure) {
	var request messagesRequest
	var raw struct{ Messages json.RawMessage }
	if err := cmp.Or(json.Unmarshal(body, &request), json.Unmarshal(body, &raw)); err != nil {
		return conversation{}, invalid("The request body is not valid JSON: %v", err)
	}
	if r.Header.Get("Anthropic-Version") == "" { // api/versioning
		return conversation{}, invalid("anthropic-version: header is required")
	}
	turns := request.turns()
	asked := conversation{model: request.Model, text: string(raw.Messages), prefix: request.prefix(turns)}
	for _, tool := range request.Tools {
		asked.tools = append(asked.tools, tool.Name)
	}
	return asked, cmp.Or(request.checkLimits(), request.checkTools(), request.checkContent(), checkPairs(turns), request.checkThinking(turns, issued))
}

// turns joins neighbours of one role, as the API does (MessageNewParams.Messages).
func (m messagesRequest) turns() (turns []turn) {
	for i, message := range m.Messages {
		if message.Role == "system" {
			continue
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == message.Role {
			turns[last].Content = slices.Concat(turns[last].Content, message.Content)
			continue
		}
		message.at = i
		turns = append(turns, message)
	}
	return turns
}

// prefix digests what thinking is bound to, which is all before it but the cache marks (build-with-claude/preserved-thinking).
// This is stricter than the page, which lets the oldest thinking be removed, and laxer in leaving out the tools' descriptions.
func (m messagesRequest) prefix(before []turn) string {
	system, _ := m.System.unmarked()
	parts := []any{system}
	for _, tool := range m.Tools {
		parts = append(parts, tool.Name, tool.InputSchema)
	}
	for _, t := range before {
		bare, _ := t.Content.unmarked()
		parts = append(parts, t.Role, bare)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(encode(parts))))
}

func (m messagesRequest) checkLimits() *failure {
	_, marks := m.System.unmarked()
	for _, message := range m.Messages {
		_, inMessage := message.Content.unmarked()
		marks += inMessage
	}
	for _, tool := range m.Tools {
		marks += min(len(tool.CacheControl), 1)
	}
	marks += min(len(m.CacheControl), 1)
	switch manual := m.Thinking.Type == "enabled"; {
	case m.MaxTokens == nil: // MessageNewParams
		return invalid("max_tokens: Field required")
	case len(m.Messages) == 0: // as answered
		return invalid("messages: at least one message is required")
	case marks > 4: // build-with-claude/prompt-caching
		return invalid("A maximum of 4 blocks with cache_control may be provided. Found %d.", marks)
	case manual && m.Thinking.BudgetTokens < 1024: // ThinkingConfigEnabledParam
		return invalid("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024")
	case manual && m.Thinking.BudgetTokens >= *m.MaxTokens: // ThinkingConfigEnabledParam; build-with-claude/extended-thinking exempts interleaved thinking
		return invalid("`max_tokens` must be greater than `thinking.budget_tokens`.")
	case m.thinks() && m.Messages[len(m.Messages)-1].Role == "assistant": // api/errors#prefill-not-supported, which goes by model (4.6 and later), not by thinking
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	}
	return nil
}

func (m messagesRequest) thinks() bool { return m.Thinking.Type != "" && m.Thinking.Type != "disabled" }

var plainName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (m messagesRequest) checkTools() *failure {
	seen := map[string]bool{}
	for i, tool := range m.Tools {
		schema := tool.InputSchema
		switch {
		case tool.Type != "" && tool.Type != "custom":
		case !plainName.MatchString(tool.Name) || len(tool.Name) > 128: // agents-and-tools/tool-use/define-tools
			return invalid("tools.%d.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'", i)
		case seen[tool.Name]: // as answered
			return invalid("tools: Tool names must be unique.")
		case schema["type"] != "object": // ToolInputSchemaParam
			return invalid("tools.%d.custom.input_schema.type: Input should be 'object'", i)
		case schema["oneOf"] != nil || schema["allOf"] != nil || schema["anyOf"] != nil: // as answered
			return invalid("tools.%d.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", i)
		}
		seen[tool.Name] = true
	}
	return nil
}

func (m messagesRequest) checkContent() *failure {
	if refusal := checkBlocks("system", m.System); refusal != nil {
		return refusal
	}
	for i, message := range m.Messages {
		if len(message.Content) == 0 && message.Role != "system" && (i < len(m.Messages)-1 || message.Role == "user") { // as answered
			return invalid("messages.%d: all messages must have non-empty content except for the optional final assistant message", i)
		}
		if refusal := checkBlocks(fmt.Sprintf("messages.%d.content", i), message.Content); refusal != nil {
			return refusal
		}
	}
	return nil
}

func checkBlocks(path string, blocks content) *failure {
	for i, b := range blocks {
		at := fmt.Sprintf("%s.%d", path, i)
		var refusal *failure
		switch {
		case b.Type == "text" && b.Text == "": // as answered
			refusal = invalid("%s: text content blocks must be non-empty", at)
		case b.Type == "text" && strings.TrimSpace(b.Text) == "" && !strings.Contains(path, "tool_result"): // as answered
			refusal = invalid("%s: text content blocks must contain non-whitespace text", at)
		case b.Type == "thinking" && b.CacheControl != nil: // ThinkingBlockParam has no such field
			refusal = invalid("%s.thinking.cache_control: Extra inputs are not permitted", at)
		case b.Type == "tool_use":
			refusal = checkToolUse(at, b)
		case b.Type == "tool_result" && b.IsError && len(b.Content) == 0: // as answered
			refusal = invalid("%s.tool_result: content cannot be empty if `is_error` is true", at)
		case b.Type == "tool_result" && b.IsError && len(b.Content.of("image")) > 0: // as answered
			refusal = invalid("%s.tool_result: all content must be type `text` if `is_error` is true", at)
		case b.Type == "tool_result":
			refusal = checkBlocks(at+".tool_result.content", b.Content)
		case b.Type == "image" && b.Source.Data != "" && imageType(b.Source.Data) != b.Source.MediaType: // as answered
			refusal = invalid("%s.image.source.base64: Image does not match the provided media type %s", at, b.Source.MediaType)
		}
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

// checkToolUse has the errors as answered.
func checkToolUse(at string, b block) *failure {
	switch {
	case !plainName.MatchString(b.ID):
		return invalid("%s.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'", at)
	case b.Name == "":
		return invalid("%s.tool_use.name: String should have at least 1 character", at)
	case !strings.HasPrefix(string(b.Input), "{"):
		return invalid("%s.tool_use.input: Input should be a valid dictionary", at)
	}
	return nil
}

// checkPairs follows agents-and-tools/tool-use/handle-tool-calls: each call's result is at the start of the next message.
func checkPairs(turns []turn) *failure {
	var open []string
	seen := map[string]bool{}
	for _, t := range append(slices.Clone(turns), turn{}) {
		calls := len(open)
		for i, b := range t.Content {
			if b.Type != "tool_result" {
				continue
			}
			if !slices.Contains(open, b.ToolUseID) {
				return invalid("messages.%d.content.%d: unexpected `tool_use_id` found in `tool_result` blocks: %s. "+
					"Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", t.at, i, b.ToolUseID)
			}
			if i >= calls {
				return invalid("messages.%d: Did not find %d `tool_result` block(s) at the beginning of this message.", t.at, calls)
			}
			open = slices.DeleteFunc(open, func(id string) bool { return id == b.ToolUseID })
		}
		if len(open) > 0 {
			return invalid("messages: `tool_use` ids were found without `tool_result` blocks immediately after: %s. "+
				"Each `tool_use` block must have a corresponding `tool_result` block in the next message.", strings.Join(open, ", "))
		}
		for _, b := range t.Content.of("tool_use") {
			if seen[b.ID] { // as answered
				return invalid("messages.%d: `tool_use` ids must be unique", t.at)
			}
			open, seen[b.ID] = append(open, b.ID), true
		}
	}
	return nil
}

func (m messagesRequest) checkThinking(turns []turn, issued *ledger) *failure {
	for n, t := range turns {
		for i, b := range t.Content {
			if b.Type != "thinking" {
				continue
			}
			original := issued.signed(b.Signature)
			if original == nil || original.text != b.Thinking { // ThinkingBlockParam; build-with-claude/thinking says text put in an omitted block is ignored
				return invalid("messages.%d.content.%d: Invalid `signature` in `thinking` block", t.at, i)
			}
			// build-with-claude/preserved-thinking. A block that the model cannot read is dropped without an error.
			if original.model == m.Model && m.Thinking.BlockBinding["prefix_mismatch_behavior"] != "drop_block" && original.prefix != m.prefix(turns[:n]) {
				return invalid("messages.%d.content.%d: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", t.at, i)
			}
		}
	}
	return m.checkToolLoop(turns, issued)
}

// checkToolLoop follows build-with-claude/thinking/reference/tool-use: the message whose calls are being answered comes back whole.
// Thinking whose prefix has changed cannot come back, and removing it is a way on (build-with-claude/preserved-thinking).
// The error is as answered in manual mode. Unconfirmed in adaptive mode, where build-with-claude/thinking lets a turn start without thinking.
func (m messagesRequest) checkToolLoop(turns []turn, issued *ledger) *failure {
	n := len(turns) - 2
	if n < 0 || !m.thinks() {
		return nil
	}
	last, calls := turns[n], turns[n].Content.of("tool_use")
	if len(calls) == 0 || strings.HasSuffix(last.Content[0].Type, "thinking") {
		return nil
	}
	if original := issued.behind(calls[0].ID); original != nil && original.model == m.Model && original.prefix == m.prefix(turns[:n]) {
		return invalid("messages.%d.content.0.type: Expected `thinking` or `redacted_thinking`, but found `%s`.", last.at, last.Content[0].Type)
	}
	return nil
}
