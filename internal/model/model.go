// Package model describes a conversation with a language model in terms that belong to no vendor.
// The packages below it speak the vendors' APIs, and only the daemon imports those.
package model

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// Source finds models by name, as PROVIDER/MODEL.
type Source interface {
	// Open fails with an *api.Error if the provider is unknown or lacks its key. An empty name is the default model.
	Open(ctx context.Context, name string) (Client, error)
	// Fallback names the model that takes over in an outage, if one is set.
	Fallback() string
	// Models asks each provider that is ready for its list.
	Models(ctx context.Context) (api.ModelList, error)
	// Providers makes no request.
	Providers() []api.Provider
	// Secrets returns the variables that keys are read from, and the keys themselves.
	Secrets() (variables, values []string)
}

// Client talks to one model.
type Client interface {
	Info() Info
	// Stream makes one request, and never retries. A failure is an *Error, or ctx's own, and the reply then holds only its usage.
	Stream(ctx context.Context, request Request, piece func(Piece)) (Reply, error)
}

// Info is what is known of a model.
type Info struct {
	Name string // PROVIDER/MODEL
	// ContextTokens is 0 when it is not known.
	ContextTokens, OutputTokens int
	Images, Priced              bool
	// NoTools means that its server says it cannot call tools. Some servers then drop them without a word.
	NoTools bool
}

// Request is a whole conversation. The client marks it for caching, and leaves out reasoning that another model wrote.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// NoToolCalls keeps the tools, and so the cache, but asks for text.
	NoToolCalls bool
	// CacheKey is the same for the requests of one conversation.
	CacheKey string
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Role says who wrote a message.
type Role string

// The roles. Tool results are the user's, and come first in their message.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is stored as JSON, so a released field is never renamed.
type Message struct {
	Role Role `json:"role"`
	// Model wrote it, if it is the assistant's.
	Model  string  `json:"model,omitempty"`
	Blocks []Block `json:"blocks"`
}

// BlockKind says which of a Block's fields are in use.
type BlockKind string

// The kinds of block.
const (
	Text       BlockKind = "text"        // Text
	Picture    BlockKind = "image"       // Images, with one
	Reasoning  BlockKind = "reasoning"   // Text, Opaque
	ToolCall   BlockKind = "tool_call"   // CallID, Name, Arguments
	ToolResult BlockKind = "tool_result" // CallID, Text, Images, Failed
)

// Block is one part of a message.
type Block struct {
	Kind   BlockKind `json:"kind"`
	Text   string    `json:"text,omitempty"`
	Images []Image   `json:"images,omitempty"`
	// CallID is never empty, and is unique in its conversation.
	CallID string `json:"callId,omitempty"`
	Name   string `json:"name,omitempty"`
	// Arguments is as the model wrote it, so it may not be JSON. The client sends a valid stand-in for one that is not.
	Arguments string `json:"arguments,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
	// Opaque is what the provider wants back with the block, such as a signature.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// Image is a PNG, JPEG, GIF or WebP file.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Piece is more of a reply. One with no text only shows that the stream is alive.
type Piece struct {
	Text      string
	Reasoning bool
}

// Stop says why a reply ended.
type Stop string

// The ends of a reply.
const (
	StopDone    Stop = "done" // with tool calls or without
	StopLength  Stop = "length"
	StopRefusal Stop = "refusal"
)

// Reply is the model's whole answer.
type Reply struct {
	Message Message
	Stop    Stop
	Usage   Usage
}

// Usage is what one request spent.
type Usage struct {
	// InputTokens includes the cached ones.
	InputTokens, OutputTokens int
	// CostUSD is nil when the model's prices are not known.
	CostUSD *float64
}

// Fault says what can be done about an error.
type Fault string

// The faults.
const (
	FaultAuth      Fault = "auth"       // the key is refused
	FaultRateLimit Fault = "rate_limit" // passes soon
	FaultQuota     Fault = "quota"      // credit or a usage limit is used up
	FaultOutage    Fault = "outage"     // 5xx, overloaded, unreachable, or a stream that was cut or went silent
	FaultOverflow  Fault = "overflow"   // the request does not fit the context
	FaultImage     Fault = "image"      // the model takes no images, or not this one
	FaultInvalid   Fault = "invalid"    // anything else that a retry would not cure
)

// Error is a failed request.
type Error struct {
	Fault Fault
	// Message names the provider, gives its own words and the fix, and holds no key.
	Message string
	// RetryAfter is 0 unless the provider said.
	RetryAfter time.Duration
	// ContextTokens is the model's limit, if an overflow named it.
	ContextTokens int
}

func (e *Error) Error() string { return e.Message }
