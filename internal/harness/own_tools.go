package harness

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

var ownToolTitles = map[string]string{
	"spinney:start_subagent": "Start a subagent", "spinney:wait_for_subagents": "Wait for subagents", "spinney:merge_subagent": "Merge a subagent",
	"spinney:message_agent": "Send a message", "spinney:stop_subagent": "Stop a subagent", "spinney:list_subagents": "List subagents",
	"spinney:list_definitions": "List kinds of subagent", "spinney:propose_plan": "Propose a plan", "spinney:read_plan": "Read the plan",
	"spinney:read_tasks": "Read the shared tasks", "spinney:update_tasks": "Update the shared tasks",
	"spinney:save_artifact":     "Save an artifact",
	"spinney:open_pull_request": "Open a pull request",

	"spinney:start_desktop": "Start the desktop", "spinney:take_screenshot": "Take a screenshot",
	"spinney:start_recording": "Start recording the desktop", "spinney:stop_recording": "Stop recording the desktop",
}

// IsOwnTool reports whether SERVER:TOOL is one of Spinney's. It goes by the whole name, since harnesses join the two
// with "_", "__" or ":", and the tools of a server named spinney_x would start as ours do.
func IsOwnTool(name string) bool { return ownToolTitles[name] != "" }

// TitleOf words a call of one of Spinney's own tools, which each harness would name in a code of its own. Any other call keeps its title.
func TitleOf(call api.Tool) string {
	title, own := ownToolTitles[call.MCP]
	if !own {
		return call.Title
	}
	var about struct{ Title, Subagent, To, Definition, Prompt string }
	_ = json.Unmarshal([]byte(call.Input), &about) // some harnesses do not show them
	return strings.TrimSuffix(title+": "+api.OneLine(cmp.Or(about.Title, about.Subagent, about.To, about.Definition, about.Prompt), 60), ": ")
}
