// Package owntool describes the tools that Spinney's own MCP server gives to agents.
package owntool

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
)

// Tool is one of them. Its description is in every agent's context, so it is kept short.
type Tool struct {
	mcp.Tool
	Run func(ctx context.Context, caller api.Agent, arguments json.RawMessage) ([]mcp.Content, error)
}

// Source lists the tools that a service has for an agent. A harness may keep the list for as long as it runs, so each tool checks its caller.
type Source func(api.Agent) []Tool

// New returns a tool that answers with text. Its arguments are described by In's tags.
func New[In any](name, description string, run func(context.Context, api.Agent, In) (string, error)) Tool {
	return NewRich(name, description, func(ctx context.Context, caller api.Agent, in In) ([]mcp.Content, error) {
		text, err := run(ctx, caller, in)
		return []mcp.Content{&mcp.TextContent{Text: text}}, err
	})
}

// NewRich returns a tool that may answer with pictures too.
func NewRich[In any](name, description string, run func(context.Context, api.Agent, In) ([]mcp.Content, error)) Tool {
	return Tool{
		Tool: mcp.Tool{Name: name, Description: description, InputSchema: schemaOf(reflect.TypeFor[In]())},
		Run: func(ctx context.Context, caller api.Agent, arguments json.RawMessage) ([]mcp.Content, error) {
			var in In
			decoder := json.NewDecoder(bytes.NewReader(arguments))
			decoder.DisallowUnknownFields() // a misspelt "readOnly" must not go unnoticed
			if err := decoder.Decode(&in); err != nil && len(arguments) > 0 {
				return nil, api.Errorf(api.CodeInvalid, "The arguments do not fit the tool's schema: %s.", strings.TrimPrefix(err.Error(), "json: "))
			}
			return run(ctx, caller, in)
		},
	}
}

// Looking marks a tool that changes nothing, which is all that some harnesses offer in plan mode.
func (t Tool) Looking() Tool {
	t.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	return t
}
