// Package wire is what the clients of the vendors' APIs share: a connection that keeps a key to its provider,
// the meaning of errors, and the mending of a conversation into one that every API accepts.
package wire

import (
	"context"

	"github.com/spinney-app/spinney/internal/model"
)

// API speaks one format to one provider. Its errors are left for Endpoint.Explain.
type API interface {
	// List also proves the key.
	List(ctx context.Context) ([]Facts, error)
	// Describe adds what the provider tells of a model only when asked for that one. A failure adds nothing.
	Describe(ctx context.Context, listed Facts) Facts
	// Stream returns the tokens that were counted even when it fails.
	Stream(ctx context.Context, about Facts, request Request, piece func(model.Piece)) (Answer, error)
}

// Thinking says how a model is asked to reason.
type Thinking int

// The ways to ask.
const (
	ThinkingUnknown Thinking = iota
	ThinkingNone
	ThinkingAdaptive // it decides how much
	ThinkingBudgeted
)

// Facts is what is known of a model. A zero is unknown.
type Facts struct {
	ID, Name                    string
	ContextTokens, OutputTokens int
	TextOnly, NoTools           bool
	Thinking                    Thinking
	// Listed is set if the provider's list has the model, and Owner is the list's word for who made it.
	Listed bool
	Owner  string
	// ReportsCost means that each answer says what it cost.
	ReportsCost bool
}

// Answer is a reply as the provider gave it.
type Answer struct {
	Blocks []model.Block
	Stop   model.Stop
	Tokens Tokens
	// CostUSD is set if the provider reported it.
	CostUSD *float64
}

// Tokens counts what a request used. Input includes the cached ones.
type Tokens struct{ Input, Output, CacheRead, CacheWrite int }
