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
	"POST /v1/messages":         anthropic{},
	"POST /v1/responses":        responses{},
	"POST /v1/chat/completions": chat{},
}

// dialect turns a step into a call of one harness's tools. dir is the folder that the harness said it works in.
type dialect func(step Step, dir string) call

// dialectOf knows a harness by the tools that it offers.
func dialectOf(f format, asked conversation) dialect {
	switch {
	case slices.Contains(asked.tools, "shell") && slices.Contains(asked.tools, "read"), f == (chat{}):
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

func builtinCall(step Step, _ string) call {
	switch step.action {
	case "read":
		return call{tool: "read", input: object{"path": step.path}}
	case "write":
		return call{tool: "write", input: object{"path": step.path, "content": step.text}}
	case "edit":
		return call{tool: "edit", input: object{"path": step.path, "old_text": step.old, "new_text": step.text}}
	case "run":
		return call{tool: "shell", input: object{"command": step.text}}
	default:
		return call{tool: step.text, input: step.input}
	}
}

func claudeCall(step Step, dir string) call {
	path := step.path
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	switch step.action {
	case "read":
		return call{tool: "Read", input: object{"file_path": path}}
	case "write":
		return call{tool: "Write", input: object{"file_path": path, "content": step.text}}
	case "edit":
		return call{tool: "Edit", input: object{"file_path": path, "old_string": step.old, "new_string": step.text}}
	case "run":
		return call{tool: "Bash", input: object{"command": step.text, "description": "Run a scripted command"}}
	default:
		return call{tool: step.text, input: step.input}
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
	default:
		return call{tool: step.text, input: step.input}
	}
}

// namedDir matches where Claude Code and Codex tell the model their folder, inside a JSON string. After a move, the old one follows.
var namedDir = regexp.MustCompile(`(?:[Ww]orking directory: |<cwd>)(/.*?)(?:\\n|</cwd>| \(was /)`)

func workingDir(body []byte) string {
	var dir string
	if matches := namedDir.FindAllSubmatch(body, -1); len(matches) > 0 {
		_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, matches[len(matches)-1][1]), &dir)
	}
	return dir
}
