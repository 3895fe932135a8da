package wire

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/model"
)

// The shortest limits among the APIs.
const (
	maxCallID   = 40
	maxToolName = 64
)

// Request is a conversation that every API accepts. Roles alternate, from the user's to the user's, no text is blank,
// every call has its result at the start of the next message, and the only reasoning is what this model can take back.
// Mending depends only on what came before, so a conversation that grows keeps its cache.
type Request struct {
	model.Request
	// Prefix identifies the whole request. Reasoning that is bound to it keeps it in its Opaque, as a Binding.
	Prefix string

	toolNames map[string]string // as sent, to as given
	callIDs   map[string]bool
}

// Binding is part of the Opaque of reasoning that its provider refuses once anything before it has changed.
type Binding struct {
	Prefix string `json:"prefix,omitempty"`
}

// Prepare mends a request for the model of this name. It changes nothing that it is given.
func Prepare(given model.Request, name string, images bool) Request {
	r := Request{Request: given, toolNames: map[string]string{}, callIDs: map[string]bool{}}
	r.Tools, r.Messages = nil, nil
	if isBlank(r.System) {
		r.System = ""
	}
	for _, tool := range given.Tools {
		sent := plain(tool.Name, maxToolName)
		if _, taken := r.toolNames[sent]; !taken {
			r.toolNames[sent] = tool.Name
			r.Tools = append(r.Tools, model.Tool{Name: sent, Description: tool.Description, Schema: objectSchema(tool.Schema)})
		}
	}
	m := mender{request: &r, digest: sha256.New(), images: images}
	m.record(r.System, r.Tools)
	for _, message := range given.Messages {
		if message.Role == model.Assistant {
			m.addReply(message.Blocks, message.Model == name)
		} else {
			m.said = append(m.said, message.Blocks...)
		}
	}
	m.closeUserTurn()
	r.Prefix = m.prefix()
	return r
}

type mender struct {
	request *Request
	digest  hash.Hash
	images  bool
	// said is the user's blocks since the last reply.
	said []model.Block
	// open is that reply's calls.
	open []openCall
}

type openCall struct{ given, sent string }

func (m *mender) record(values ...any) { _ = json.NewEncoder(m.digest).Encode(values) } // plain values

func (m *mender) prefix() string { return hex.EncodeToString(m.digest.Sum(nil)[:12]) }

func (m *mender) add(role model.Role, blocks []model.Block) {
	m.request.Messages = append(m.request.Messages, model.Message{Role: role, Blocks: blocks})
	m.record(role, blocks)
}

func (m *mender) addReply(given []model.Block, own bool) {
	blocks := slices.DeleteFunc(slices.Clone(given), func(b model.Block) bool {
		return b.Kind != model.ToolCall && b.Kind != model.Reasoning && (b.Kind != model.Text || isBlank(b.Text))
	})
	for len(blocks) > 0 && blocks[len(blocks)-1].Kind == model.Reasoning { // it must lead to something
		blocks = blocks[:len(blocks)-1]
	}
	if len(blocks) == 0 {
		return
	}
	m.closeUserTurn()
	if !own || slices.ContainsFunc(blocks, m.unbound) {
		blocks = slices.DeleteFunc(blocks, func(b model.Block) bool { return b.Kind == model.Reasoning })
		for i := range blocks {
			blocks[i].Opaque = nil
		}
	}
	for i, b := range blocks {
		if b.Kind == model.ToolCall {
			blocks[i] = m.mendCall(b)
		}
	}
	m.add(model.Assistant, blocks)
}

func (m *mender) unbound(b model.Block) bool {
	var bound Binding
	return json.Unmarshal(b.Opaque, &bound) == nil && bound.Prefix != "" && bound.Prefix != m.prefix()
}

func (m *mender) mendCall(call model.Block) model.Block {
	id := plain(call.CallID, maxCallID)
	for m.request.callIDs[id] {
		id = plain(id+"+", maxCallID)
	}
	m.request.callIDs[id] = true
	m.open = append(m.open, openCall{call.CallID, id})
	call.CallID, call.Name = id, plain(call.Name, maxToolName)
	if trimmed := strings.TrimSpace(call.Arguments); !strings.HasPrefix(trimmed, "{") || !json.Valid([]byte(trimmed)) {
		call.Arguments = "{}"
	}
	return call
}

func (m *mender) closeUserTurn() {
	var blocks []model.Block
	for _, call := range m.open {
		result := model.Block{Kind: model.ToolResult, Text: "The call was interrupted, and has no result.", Failed: true}
		if at := slices.IndexFunc(m.said, func(b model.Block) bool { return b.Kind == model.ToolResult && b.CallID == call.given }); at >= 0 {
			result, m.said = m.mendImages(m.said[at]), slices.Delete(m.said, at, at+1)
		}
		if result.CallID = call.sent; isBlank(result.Text) {
			result.Text = "(no text)"
		}
		blocks = append(blocks, result)
	}
	for _, b := range m.said { // a result whose call is gone becomes text
		if b = m.mendImages(b); !isBlank(b.Text) {
			blocks = append(blocks, model.Block{Kind: model.Text, Text: b.Text})
		}
		for _, image := range b.Images {
			blocks = append(blocks, model.Block{Kind: model.Picture, Images: []model.Image{image}})
		}
	}
	if len(blocks) == 0 {
		blocks = []model.Block{{Kind: model.Text, Text: "Continue."}}
	}
	m.said, m.open = nil, nil
	m.add(model.User, blocks)
}

// mendImages goes by an image's bytes, as the APIs do.
func (m *mender) mendImages(b model.Block) model.Block {
	given := b.Images
	b.Images = nil
	for _, image := range given {
		image.MediaType = http.DetectContentType(image.Data)
		if m.images && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.MediaType) {
			b.Images = append(b.Images, image)
		} else {
			b.Text = strings.TrimLeft(b.Text+"\n[An image was left out, as this model cannot read it.]", "\n")
		}
	}
	return b
}

// Restore gives an answer's calls the tools' own names, and IDs that are new to the conversation.
func (r Request) Restore(blocks []model.Block) []model.Block {
	blocks = slices.DeleteFunc(blocks, func(b model.Block) bool { return b.Kind == model.Text && b.Text == "" })
	for i := range blocks {
		call := &blocks[i]
		if call.Kind != model.ToolCall {
			continue
		}
		if call.CallID == "" || r.callIDs[plain(call.CallID, maxCallID)] {
			call.CallID = "call_" + rand.Text()
		}
		r.callIDs[plain(call.CallID, maxCallID)] = true
		call.Name, call.Arguments = cmp.Or(r.toolNames[call.Name], call.Name), cmp.Or(call.Arguments, "{}")
	}
	return blocks
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

var unplain = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// plain fits a name to the APIs' alphabet and a length. Different names stay different.
func plain(name string, limit int) string {
	if name != "" && len(name) <= limit && !unplain.MatchString(name) {
		return name
	}
	sum, kept := sha256.Sum256([]byte(name)), unplain.ReplaceAllString(name, "_")
	return kept[:min(len(kept), limit-9)] + "_" + hex.EncodeToString(sum[:4])
}

// objectSchema gives a tool's schema the top level that the APIs demand, which those of MCP servers often lack.
func objectSchema(given json.RawMessage) json.RawMessage {
	var schema map[string]json.RawMessage
	if json.Unmarshal(given, &schema) != nil || schema == nil {
		schema = map[string]json.RawMessage{}
	}
	var properties map[string]json.RawMessage
	if json.Unmarshal(schema["properties"], &properties) != nil || properties == nil {
		properties, schema["properties"] = map[string]json.RawMessage{}, json.RawMessage("{}")
	}
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		var variants []struct{ Properties map[string]json.RawMessage }
		if json.Unmarshal(schema[key], &variants) == nil {
			for _, variant := range variants {
				maps.Copy(properties, variant.Properties)
			}
			schema["properties"] = Encode(properties)
		}
		delete(schema, key)
	}
	schema["type"] = json.RawMessage(`"object"`)
	return Encode(schema)
}

// Encode is for values that cannot fail to be JSON.
func Encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}
