package repoconfig

import "github.com/spinney-app/spinney/backend/api"

// AgentConfig is what a workspace's files, and the user's own, tell an agent.
type AgentConfig struct {
	MCP         []MCPServer
	Permissions []Permission
}

// MCPServer is a server with its variables filled in. It has either a command or a URL.
type MCPServer struct {
	Name, Source string
	Command      []string
	Dir          string
	Env          map[string]string
	URL          string
	Headers      map[string]string
	// SSE is set when the file asks for that transport. Otherwise streamable HTTP is tried first.
	SSE bool
}

// Permission is one entry of a permission list.
type Permission struct {
	Effect api.Effect
	// Pattern is in the form of api.Rule, whatever form the file had. A relative path counts from Dir.
	Pattern string
	// Dir is the checkout that the list is for. It is empty for the user's own, which is for each.
	Dir    string
	Source string
}
