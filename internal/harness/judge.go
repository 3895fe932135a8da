package harness

import (
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
)

// Judge says what a permission mode makes of a call: approved, denied, or open for the user to
// answer. The reason is empty for an approval. dirs are the agent's checkouts, and the call's
// relative paths count from the first. An unknown mode is treated as ask.
func Judge(mode api.Permissions, call api.Tool, dirs []string) (api.Decision, string) {
	switch {
	case mode == api.PermissionsAuto, call.Command == "" && call.Kind == api.ToolThink:
		return api.DecisionApproved, ""
	case call.Command == "" && (call.Kind == api.ToolRead || call.Kind == api.ToolSearch):
		return judgeRead(mode, call, dirs)
	case call.Command == "" && call.Kind == api.ToolFetch:
		// It changes nothing here, but can carry what was read elsewhere.
		return api.DecisionOpen, "It uses the network."
	case mode == api.PermissionsReadOnly:
		return api.DecisionDenied, "This agent is read-only. Change its permissions to let it edit files or run commands."
	case call.Command != "" || call.Kind == api.ToolExecute:
		return api.DecisionOpen, "A command can do whatever you can."
	case call.Kind != api.ToolEdit && call.Kind != api.ToolDelete && call.Kind != api.ToolMove:
		return api.DecisionOpen, "Spinney cannot tell what this tool does."
	default:
		return judgeChange(mode, call, dirs)
	}
}

func judgeRead(mode api.Permissions, call api.Tool, dirs []string) (api.Decision, string) {
	if mode == api.PermissionsReadOnly {
		return api.DecisionApproved, ""
	}
	paths := pathsOf(call)
	if len(paths) == 0 {
		return api.DecisionOpen, "The harness did not say what it reads."
	}
	for _, path := range paths {
		if locate(path, dirs) == outside {
			return api.DecisionOpen, fmt.Sprintf("%s is outside this agent's checkouts.", path)
		}
	}
	return api.DecisionApproved, ""
}

func judgeChange(mode api.Permissions, call api.Tool, dirs []string) (api.Decision, string) {
	paths := pathsOf(call)
	for _, path := range paths {
		switch locate(path, dirs) {
		case outside:
			return api.DecisionOpen, fmt.Sprintf("%s is outside this agent's checkouts.", path)
		case inGit:
			return api.DecisionOpen, fmt.Sprintf("%s is or holds git's own data.", path)
		case inHarnessConfig:
			return api.DecisionOpen, fmt.Sprintf("%s can change what a harness runs without asking.", path)
		}
	}
	switch {
	case len(paths) == 0:
		return api.DecisionOpen, "The harness did not say which files it changes."
	case call.Kind == api.ToolMove && len(paths) < 2:
		return api.DecisionOpen, "The harness did not name both ends of the move."
	case mode != api.PermissionsEdits:
		return api.DecisionOpen, "This agent asks before every change."
	default:
		return api.DecisionApproved, ""
	}
}

func pathsOf(call api.Tool) []string {
	var paths []string
	seen := map[string]bool{}
	add := func(path string) {
		if !seen[path] {
			seen[path] = true
			paths = append(paths, path)
		}
	}
	for _, path := range call.Paths {
		add(path)
	}
	for _, edit := range call.Edits {
		add(edit.Path)
	}
	return paths
}
