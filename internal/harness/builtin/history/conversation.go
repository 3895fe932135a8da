package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
)

// Record is one line of a log. A released field is never renamed. Those that are set take effect in this order.
type Record struct {
	// Summary takes the place of everything before it.
	Summary *string `json:"summary,omitempty"`
	// DropImages takes the images out of everything before it.
	DropImages bool `json:"dropImages,omitempty"`
	// Withdraw takes back what was said since the latest reply.
	Withdraw bool `json:"withdraw,omitempty"`
	// Reply is the model's, and Tokens is how full its context was with it, if that was reported.
	Reply  *model.Message `json:"reply,omitempty"`
	Tokens int            `json:"tokens,omitempty"`
	// Result answers a call in the latest reply.
	Result *model.Block `json:"result,omitempty"`
	// Said is from the user, or from Spinney.
	Said []model.Block `json:"said,omitempty"`
	// Told is added to the conversation's.
	Told  map[string]string `json:"told,omitempty"`
	Todos *[]api.PlanEntry  `json:"todos,omitempty"`
}

// What stands in for things that are missing.
const (
	NoResult = "This call has no result, because it was interrupted or is still running. Check its effects before relying on them."
	NoImage  = "[An image was here. This model cannot be shown it.]"
	noPrompt = "[The start of this conversation was lost.]"
)

// Conversation is what a run of records comes to.
type Conversation struct {
	// Summary stands for all that came before the exchanges.
	Summary string
	// Told holds what the model needs to hear only once, by subject, such as its mode or a rule.
	Told  map[string]string
	Todos []api.PlanEntry
	// Tokens is how full the context was with the latest reply. It is 0 when that is not known.
	Tokens int

	opening   []model.Block // said before the first reply
	exchanges []exchange
	callIDs   map[string]bool
}

// exchange is a reply and all that answers it.
type exchange struct {
	reply model.Message
	// results has one for each call, in the calls' order, from the moment of the reply.
	results []model.Block
	said    []model.Block
}

// Apply takes in a record, less any part that a provider would reject.
func (c *Conversation) Apply(record Record) {
	if record.Summary != nil {
		*c = Conversation{Summary: *record.Summary}
	}
	if record.DropImages {
		c.opening = withoutImages(c.opening)
		for i := range c.exchanges {
			e := &c.exchanges[i]
			e.results, e.said = withoutImages(e.results), withoutImages(e.said)
		}
	}
	if record.Withdraw {
		*c.said() = nil
	}
	if record.Reply != nil {
		c.addReply(*record.Reply, record.Tokens)
	}
	if record.Result != nil && len(c.exchanges) > 0 {
		results := c.exchanges[len(c.exchanges)-1].results
		if i := slices.IndexFunc(results, func(b model.Block) bool { return b.CallID == record.Result.CallID }); i >= 0 {
			results[i] = *record.Result
		}
	}
	for _, block := range record.Said {
		if said := c.said(); !isBlank(block) {
			*said = append(*said, block)
		}
	}
	if c.Told == nil {
		c.Told = map[string]string{}
	}
	maps.Copy(c.Told, record.Told)
	if record.Todos != nil {
		c.Todos = *record.Todos
	}
}

func (c *Conversation) said() *[]model.Block {
	if len(c.exchanges) == 0 {
		return &c.opening
	}
	return &c.exchanges[len(c.exchanges)-1].said
}

func (c *Conversation) addReply(reply model.Message, tokens int) {
	if reply = c.Acceptable(reply); len(reply.Blocks) == 0 {
		return
	}
	if c.callIDs == nil {
		c.callIDs = map[string]bool{}
	}
	added := exchange{reply: reply}
	for _, block := range reply.Blocks {
		if block.Kind == model.ToolCall {
			c.callIDs[block.CallID] = true
			added.results = append(added.results, model.Block{Kind: model.ToolResult, CallID: block.CallID, Text: NoResult, Failed: true})
		}
	}
	c.exchanges, c.Tokens = append(c.exchanges, added), tokens
}

// Acceptable returns a reply as it can be sent back: with no blank text, no reasoning that leads nowhere, and no call ID twice.
func (c *Conversation) Acceptable(reply model.Message) model.Message {
	reply.Role, reply.Blocks = model.Assistant, slices.DeleteFunc(slices.Clone(reply.Blocks), isBlank)
	for len(reply.Blocks) > 0 && reply.Blocks[len(reply.Blocks)-1].Kind == model.Reasoning {
		reply.Blocks = reply.Blocks[:len(reply.Blocks)-1]
	}
	here := map[string]bool{}
	for i := range reply.Blocks {
		if block := &reply.Blocks[i]; block.Kind == model.ToolCall {
			for block.CallID == "" || here[block.CallID] || c.callIDs[block.CallID] {
				block.CallID += "x"
			}
			here[block.CallID] = true
		}
	}
	return reply
}

func isBlank(block model.Block) bool {
	return block.Kind == model.Text && strings.TrimSpace(block.Text) == ""
}

// Messages starts with the user, alternates, and answers each call first thing in the next message.
// Only a summary or dropped images change what a provider has already answered.
func (c *Conversation) Messages() []model.Message {
	var messages []model.Message
	add := func(role model.Role, by string, blocks []model.Block) {
		last := len(messages) - 1
		switch {
		case len(blocks) == 0:
		case last >= 0 && messages[last].Role == role: // the line between them was damaged
			messages[last] = model.Message{Role: role, Model: by, Blocks: blocks}
		default:
			messages = append(messages, model.Message{Role: role, Model: by, Blocks: blocks})
		}
	}
	opening := slices.Clone(c.opening)
	if c.Summary != "" {
		opening = slices.Insert(opening, 0, model.Block{Kind: model.Text, Text: c.Summary})
	} else if len(opening) == 0 && len(c.exchanges) > 0 {
		opening = []model.Block{{Kind: model.Text, Text: noPrompt}}
	}
	add(model.User, "", opening)
	for _, e := range c.exchanges {
		add(model.Assistant, e.reply.Model, e.reply.Blocks)
		add(model.User, "", slices.Concat(e.results, e.said))
	}
	return messages
}

// Replies counts the model's replies since the summary.
func (c *Conversation) Replies() int { return len(c.exchanges) }

// Unanswered is what was said since the latest reply.
func (c *Conversation) Unanswered() []model.Block { return slices.Clone(*c.said()) }

// WithoutImages returns messages with a line of text in place of each image.
func WithoutImages(messages []model.Message) []model.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Blocks = withoutImages(messages[i].Blocks)
	}
	return messages
}

func withoutImages(blocks []model.Block) []model.Block {
	blocks = slices.Clone(blocks)
	for i, block := range blocks {
		switch {
		case block.Kind == model.Picture:
			blocks[i] = model.Block{Kind: model.Text, Text: NoImage}
		case len(block.Images) > 0:
			blocks[i].Images, blocks[i].Text = nil, block.Text+"\n"+NoImage
		}
	}
	return blocks
}
