package acp

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// mcpServers is the servers as ACP takes them, less those of a kind that the program does not.
func (s *session) mcpServers(servers []repoconfig.MCPServer, can sdk.McpCapabilities) []object {
	list := []object{}
	for _, server := range servers {
		switch {
		case len(server.Command) > 0 && (server.URL == "" || !can.Http): // Spinney's own has both
			list = append(list, object{"name": server.Name, "command": server.Command[0], "args": server.Command[1:], "env": pairs(server.Env)})
		case server.SSE && can.Sse:
			list = append(list, object{"type": "sse", "name": server.Name, "url": server.URL, "headers": pairs(server.Headers)})
		case !server.SSE && can.Http:
			list = append(list, object{"type": "http", "name": server.Name, "url": server.URL, "headers": pairs(server.Headers)})
		default:
			s.feed.notice(api.LevelWarning, fmt.Sprintf("%s cannot connect to an MCP server of this kind, so it works without %s.", s.Label, server.Name))
		}
	}
	return list
}

func pairs(values map[string]string) []object {
	list := []object{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, object{"name": name, "value": values[name]})
	}
	return list
}

// mcpMeta is where programs name the tool behind a call.
type mcpMeta struct {
	ToolName   string
	ClaudeCode struct{ ToolName string }
	Gemini     struct {
		MCP struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		}
	} `json:"gemini-cli"`
	IsMCP bool `json:"is_mcp_tool_call"`
}

// notInNames matches what programs replace to make a tool's name out of a server's.
var notInNames = regexp.MustCompile(`[^\w-]`)

// mcpTool returns SERVER:TOOL if the update shows a call to be one to an MCP server. Titles and
// arguments can be the model's own words, so they count only for a call of no known kind.
func mcpTool(u toolUpdate, kind api.ToolKind, servers []string) string {
	var args struct{ Server, Tool, ProviderIdentifier, ToolName string }
	_ = json.Unmarshal(u.RawInput, &args) // any shape is allowed
	name := u.Meta.ToolName + u.Meta.ClaudeCode.ToolName
	switch gemini := u.Meta.Gemini.MCP; {
	case gemini.Server != "":
		return gemini.Server + ":" + gemini.Tool
	case u.Meta.IsMCP && args.Server != "":
		return args.Server + ":" + args.Tool
	case name != "" || kind != api.ToolOther:
	case args.ProviderIdentifier != "":
		return args.ProviderIdentifier + ":" + args.ToolName
	default:
		name = u.Title
	}
	found, tool := "", ""
	for _, server := range servers {
		plain := notInNames.ReplaceAllString(server, "_")
		for _, prefix := range []string{"mcp__" + plain + "__", plain + "_"} {
			if rest, ok := strings.CutPrefix(name, prefix); ok && len(server) > len(found) && (name == u.Title || prefix != plain+"_") {
				found, tool = server, rest
			}
		}
	}
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok && found == "" { // one that the program loaded by itself
		found, tool, _ = strings.Cut(rest, "__")
	}
	if tool == "" || strings.ContainsAny(tool, " \n") {
		return ""
	}
	return found + ":" + tool
}
