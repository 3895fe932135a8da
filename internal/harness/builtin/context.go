package builtin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/model"
)

const (
	// Estimates, for what no provider has counted yet.
	bytesPerToken  = 4
	tokensPerImage = 1600
	tokensPerBlock = 5

	// The bounds on one tool result, in bytes.
	minOutput, maxOutput = 2 << 10, 48 << 10
)

func estimate(blocks ...model.Block) (tokens int) {
	for _, block := range blocks {
		tokens += tokensPerBlock + (len(block.Text)+len(block.Name)+len(block.Arguments))/bytesPerToken + len(block.Images)*tokensPerImage
	}
	return tokens
}

// size is the model's context in tokens, or 0 if that is not known.
func (t *turn) size() int {
	info := t.client.Info()
	return cmp.Or(t.s.sizes[info.Name], info.ContextTokens)
}

// outputLimit keeps one tool result to about an eighth of the context.
func (t *turn) outputLimit() int {
	return min(max(cmp.Or(t.size()*bytesPerToken/8, maxOutput), minOutput), maxOutput)
}

// measure estimates the conversation, and the whole of the next request. reported is the whole by the provider's last count, or 0.
func (t *turn) measure() (conversation, whole, reported int) {
	messages := t.conversation.Messages()
	for _, message := range messages {
		conversation += estimate(message.Blocks...)
	}
	if reported = t.conversation.Tokens; reported > 0 && messages[len(messages)-1].Role == model.User {
		reported += estimate(messages[len(messages)-1].Blocks...)
	}
	return conversation, conversation + t.preamble.tokens(), reported
}

// nearLimit leaves room for a reply. It takes the worse count, since some servers cut a request short in silence and count what is left.
func (t *turn) nearLimit() bool {
	size := t.size()
	if size == 0 || t.conversation.Replies() == 0 {
		return false
	}
	_, whole, reported := t.measure()
	used, room := max(whole, reported), min(max(t.client.Info().OutputTokens, size/8), size/4)
	worthIt := used-t.preamble.tokens() > size/3 // or else a context that the tools fill would be summarised at every step
	return used > size-room && worthIt
}

// contextUse scales the estimated parts to what the provider counted.
func (t *turn) contextUse() harness.Context {
	conversation, whole, reported := t.measure()
	use, summary := harness.Context{Used: cmp.Or(reported, whole), Size: t.size()}, len(t.conversation.Summary)/bytesPerToken
	left := use.Used
	for _, part := range append(slices.Clone(t.preamble.parts), api.ContextPart{Name: "Summary", Tokens: summary}) {
		if whole > use.Used {
			part.Tokens = part.Tokens * use.Used / whole
		}
		if part.Tokens > 0 {
			use.Parts, left = append(use.Parts, part), left-part.Tokens
		}
	}
	if conversation > 0 || left > 0 {
		use.Parts = append(use.Parts, api.ContextPart{Name: "Conversation", Tokens: left})
	}
	return use
}

// clipMiddle keeps the start of a text and more of its end, which is where errors are. A negative limit keeps it all.
func clipMiddle(text string, limit int) string {
	if limit < 0 || len(text) <= limit {
		return text
	}
	head := api.Clip(text, limit/3)
	tail := text[len(api.Clip(text, len(text)-limit+len(head))):]
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail)
}
