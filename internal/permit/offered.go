package permit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// CouldOffer reports whether each pattern is one that a Judge might offer for a call on another host, where the agent's checkouts are dirs.
// It looks at no file, so it does not know of a rule for a path that leads through a link there.
func CouldOffer(call api.Tool, dirs, patterns []string) bool {
	offered := map[string]bool{}
	onFile := func(tool tool, folder, name string) {
		file := from(folder, name)
		for _, dir := range dirs {
			if rel, inside := strings.CutPrefix(file, dir+"/"); inside {
				offered[fileRule(tool, file, rel)] = true
				return
			}
		}
		if tool == toolRead && path.IsAbs(file) {
			offered[fileRule(tool, file, "")] = true
		}
	}
	switch {
	case call.Command != "" || call.Kind == api.ToolExecute:
		for _, p := range split(call.Command, from(dirs[0], cmp.Or(call.Dir, "."))) {
			if p.access == "" {
				offered[p.shellRule(true)] = true
				continue
			}
			for _, folder := range p.folders {
				onFile(p.access, folder, p.file.text)
			}
		}
	case call.MCP != "":
		offered[suggest(toolMCP, call.MCP)] = !strings.Contains(call.MCP, "*")
	case call.Kind == api.ToolFetch:
		offered[suggest(toolFetch, hostOf(call))] = true
	default:
		access := toolWrite
		if call.Kind == api.ToolRead || call.Kind == api.ToolSearch {
			access = toolRead
		}
		for _, name := range call.Paths {
			onFile(access, dirs[0], name)
		}
		for _, edit := range call.Edits {
			onFile(access, dirs[0], edit.Path)
		}
	}
	return !slices.ContainsFunc(patterns, func(pattern string) bool { return pattern == "" || !offered[pattern] })
}

func from(folder, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(folder, name)
}
