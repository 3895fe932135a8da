package repoconfig

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
)

// AgentConfig is what a workspace's files, and the user's own, tell an agent. The zero value tells it nothing.
type AgentConfig struct {
	// Harness is the preset that it was selected for.
	Harness     string
	MCP         []MCPServer
	Permissions []Permission
	Hooks       []Hook
	Rules       []Rule
	Skills      []Skill
	Ignores     []IgnoreFile
	// Withheld tells a harness that reads the repository's settings itself not to, because some are not approved.
	// ClaudeDeny then holds the deny entries that Claude Code would have read there.
	Withheld   bool
	ClaudeDeny []string
	// Loaded identifies the approved text that the harness reads itself.
	Loaded []string

	reader *reader // for what lies in subfolders; nil if none of that is wanted
}

// Origin is the file that a piece of configuration comes from.
type Origin struct {
	// Path is the file's full path. Name is the same from its folder, with slashes: ".cursor/hooks.json".
	Path, Name string
	// Dir is the folder of the checkout that it is for, and Main the same in the main checkout. Both are empty for the user's own.
	Dir, Main string
	// Borrowed is set for a file of the main checkout that stands in for, or adds to, the worktree's.
	Borrowed bool
	// Primary is set if Dir is the working directory or above it, which is where harnesses look. Above tells those apart.
	Primary, Above bool
}

// Personal reports whether the file is the user's own, and so needs no approval.
func (o Origin) Personal() bool { return o.Dir == "" }

// Short names the file in a message.
func (o Origin) Short() string {
	if o.Personal() {
		return "~/" + o.Name
	}
	return o.Name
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
	// Scripts are the repository's files that the command runs, as they were when approved.
	Scripts []Script
	From    Origin

	// shown is its entry without secrets, and filledIn the values of the variables that are named like one.
	shown    string
	filledIn []string
}

// Permission is one entry of a permission list.
type Permission struct {
	Effect api.Effect
	// Pattern is in the form of api.Rule, whatever form the file had. A relative path counts from Dir.
	Pattern string
	// Dir is the checkout that the list is for. It is empty for the user's own, which is for each.
	Dir    string
	Source string
	From   Origin
}

// Version differs whenever a running harness would have to be started again to have this configuration.
func (c AgentConfig) Version() string {
	c.Permissions = nil // they are judged outside the harness
	return digest(c)
}

func digest(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil { // TOML has inf and nan, which JSON lacks. This form sorts keys too.
		encoded = fmt.Appendf(nil, "%#v", value)
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}
