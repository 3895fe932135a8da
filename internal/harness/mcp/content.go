package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const (
	maxDescriptionBytes = 4 << 10
	// maxImageBytes is what fits in Anthropic's 5 MiB once it is base64.
	maxImageBytes = 15 << 18
	maxImages     = 8
)

func describe(server string, tool *sdk.Tool) Tool {
	return Tool{
		Server: server, Original: tool.Name, Schema: objectSchema(tool.InputSchema),
		Description: api.Clip(cmp.Or(tool.Description, tool.Title, tool.Name), maxDescriptionBytes),
	}
}

// objectSchema gives the top of a schema the one shape that every provider takes. The server still checks the arguments.
func objectSchema(given any) json.RawMessage {
	schema, _ := given.(map[string]any)
	top, properties := map[string]any{}, map[string]any{}
	maps.Copy(top, schema)
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		choices, _ := top[key].([]any)
		for _, choice := range choices {
			choice, _ := choice.(map[string]any)
			more, _ := choice["properties"].(map[string]any)
			maps.Copy(properties, more)
		}
		delete(top, key)
	}
	own, _ := top["properties"].(map[string]any)
	maps.Copy(properties, own)
	if _, isList := top["required"].([]any); !isList {
		delete(top, "required")
	}
	for _, key := range []string{"$schema", "enum", "not"} {
		delete(top, key)
	}
	top["type"], top["properties"] = "object", properties
	encoded, _ := json.Marshal(top) // it was decoded from JSON
	return encoded
}

func convert(from *sdk.CallToolResult) Result {
	result := Result{Failed: from.IsError}
	var parts []string
	// A wrong media type would make the provider reject the conversation from then on, so the bytes decide.
	attach := func(data []byte) {
		switch kind := http.DetectContentType(data); {
		case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
			parts = append(parts, fmt.Sprintf("[%d bytes of %s, which cannot be shown]", len(data), kind))
		case len(data) > maxImageBytes || len(result.Images) == maxImages:
			parts = append(parts, fmt.Sprintf("[an image of %d bytes was left out: there are too many, or it is too large]", len(data)))
		default:
			result.Images = append(result.Images, harness.Image{MediaType: kind, Data: data})
		}
	}
	for _, content := range from.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ImageContent:
			attach(content.Data)
		case *sdk.AudioContent:
			attach(content.Data)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(content.Name+" "+content.URI))
		case *sdk.EmbeddedResource:
			if resource := content.Resource; resource != nil && len(resource.Blob) > 0 {
				attach(resource.Blob)
			} else if resource != nil {
				parts = append(parts, resource.URI+":\n"+resource.Text)
			}
		}
	}
	if len(parts) == 0 && from.StructuredContent != nil {
		encoded, _ := json.Marshal(from.StructuredContent) // it was decoded from JSON
		parts = []string{string(encoded)}
	}
	result.Text = strings.Join(parts, "\n")
	return result
}
