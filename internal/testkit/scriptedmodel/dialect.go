package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/harness"
)

// formats maps each route to the API that it serves.
var formats = map[string]format{
	"POST /v1/messages":          anthropic{},
	"POST /v1/responses":         responses{},
	"POST /v1/chat/completions":  chat{},
	"POST /v1beta/models/{call}": gemini{},
}

// FindMCP has Claude Code, Codex or Qwen Code load a server's tool, which they do not offer at first.
func FindMCP(server, tool string) Step { return Step{action: "find", path: server, text: tool} }

// CallMCP calls a tool of an MCP server.
func CallMCP(server, tool string, input any) Step {
	return Step{action: "mcp", path: server, text: tool, input: input}
}

// dialect turns a step into a call of one harness's tools. dir is the folder that the harness said it works in.
type dialect func(step Step, dir string) call

// dialectOf knows a harness by the tools that it offers.
func dialectOf(f format, asked conversation) dialect {
	offers := func(tool string) bool { return slices.Contains(asked.tools, tool) }
	switch {
	case f == (gemini{}):
		return geminiCall
	case offers("read") && offers("glob"):
		return openCodeCall
	case offers("read_file") && f == (chat{}):
		return qwenCall
	case offers("list") && offers("search"), f == (chat{}):
		return builtinCall
	case f == (responses{}):
		return codexCall
	default:
		return claudeCall
	}
}

// isSide picks out requests for titles, suggestions and the like.
func isSide(asked conversation) bool {
	hasTools := len(asked.tools) > 1 || strings.Contains(asked.text, `"additional_tools"`)
	return asked.side || !hasTools || strings.Contains(asked.text, "[SUGGESTION MODE")
}

// vocabulary is the names of a harness's tools, and of the arguments that differ.
type vocabulary struct {
	read, write, edit, run string
	path, oldText, newText string
	// mcp is the format of the name of a server's tool.
	mcp string
}

func (v vocabulary) call(step Step, dir string) call {
	path := step.path
	if dir != "" && !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	switch step.action {
	case "read":
		return call{tool: v.read, input: object{v.path: path}}
	case "write":
		return call{tool: v.write, input: object{v.path: path, "content": step.text}}
	case "edit":
		return call{tool: v.edit, input: object{v.path: path, v.oldText: step.old, v.newText: step.text}}
	case "run":
		return call{tool: v.run, input: object{"command": step.text}}
	case "mcp", "find":
		return call{tool: fmt.Sprintf(v.mcp, step.path, step.text), input: step.input}
	default:
		return call{tool: step.text, input: step.input}
	}
}

func builtinCall(step Step, _ string) call {
	return vocabulary{"read", "write", "edit", "shell", "path", "old_text", "new_text", "mcp__%s__%s"}.call(step, "")
}

func claudeCall(step Step, dir string) call {
	c := vocabulary{"Read", "Write", "Edit", "Bash", "file_path", "old_string", "new_string", "mcp__%s__%s"}.call(step, dir)
	switch step.action {
	case "run":
		c.input = object{"command": step.text, "description": "Run a scripted command"}
	case "find":
		return call{tool: "ToolSearch", input: object{"query": "select:" + c.tool, "max_results": 5}}
	}
	return c
}

func geminiCall(step Step, _ string) call {
	c := vocabulary{"read_file", "write_file", "replace", "run_shell_command", "file_path", "old_string", "new_string", "mcp_%s_%s"}.call(step, "")
	if input, ok := c.input.(object); ok && step.action == "edit" {
		input["instruction"] = "Make a scripted edit"
	}
	return c
}

func openCodeCall(step Step, _ string) call {
	return vocabulary{"read", "write", "edit", "bash", "filePath", "oldString", "newString", "%s_%s"}.call(step, "")
}

func qwenCall(step Step, dir string) call {
	c := vocabulary{"read_file", "write_file", "edit", "run_shell_command", "file_path", "old_string", "new_string", "mcp__%s__%s"}.call(step, dir)
	switch step.action {
	case "find":
		return call{tool: "tool_search", input: object{"query": "select:" + c.tool}}
	case "mcp":
		return call{tool: "tool_call", input: object{"name": c.tool, "arguments": c.input}}
	default:
		return c
	}
}

// codexCall uses relative paths.
func codexCall(step Step, _ string) call {
	patch := func(body string) call {
		return call{tool: "apply_patch", input: "*** Begin Patch\n" + body + "\n*** End Patch\n"}
	}
	switch step.action {
	case "read":
		return call{tool: "exec_command", input: object{"cmd": harness.ShellLine("cat", step.path)}}
	case "write":
		return patch("*** Add File: " + step.path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(step.text, "\n"), "\n", "\n+"))
	case "edit":
		return patch("*** Update File: " + step.path + "\n@@\n-" + step.old + "\n+" + step.text)
	case "run":
		return call{tool: "exec_command", input: object{
			"cmd": step.text, "yield_time_ms": 30_000,
			"sandbox_permissions": "require_escalated", "justification": "Run a scripted command",
		}}
	case "find":
		return call{fields: object{"type": "tool_search_call", "execution": "client", "arguments": object{"query": step.path + " " + step.text}}}
	case "mcp":
		return call{tool: step.text, input: step.input, fields: object{"namespace": "mcp__" + step.path}}
	default:
		return call{tool: step.text, input: step.input}
	}
}

const dirPattern = `(/.*?)(?:\\n|</cwd>| \(was /)`

// namedDirs match where harnesses tell the model their folder, inside a JSON string. After a move, the old one follows.
// Each starts with fixed text, which lets the search leap through a long request.
var namedDirs = []*regexp.Regexp{
	regexp.MustCompile(`orking (?:in the )?directory: ` + dirPattern),
	regexp.MustCompile(`following directories:\\n  - ` + dirPattern),
	regexp.MustCompile(`<cwd>` + dirPattern),
}

// workingDir returns the last folder that a request names.
func workingDir(body []byte) string {
	var from, to int
	for _, named := range namedDirs {
		for _, match := range named.FindAllSubmatchIndex(body, -1) {
			if match[2] > from {
				from, to = match[2], match[3]
			}
		}
	}
	var dir string
	_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, body[from:to]), &dir)
	return dir
}
