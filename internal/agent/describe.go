package agent

import (
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxTitleRunes    = 200
	shortTitleRunes  = 60
	maxActivityRunes = 120
	maxPreviewRunes  = 200
)

type verb struct{ doing, wanted string }

var verbs = map[api.ToolKind]verb{
	api.ToolRead:    {"Reading", "read"},
	api.ToolEdit:    {"Editing", "edit"},
	api.ToolDelete:  {"Deleting", "delete"},
	api.ToolMove:    {"Moving", "move"},
	api.ToolExecute: {"Running", "run"},
}

func describeDoing(tool api.Tool) string {
	if verb, object := verbAndObject(tool); object != "" {
		return api.OneLine(verb.doing+" "+object, maxActivityRunes)
	}
	return api.OneLine(tool.Title, maxActivityRunes)
}

func describeWanted(tool api.Tool) string {
	if verb, object := verbAndObject(tool); object != "" {
		return api.OneLine("Wants to "+verb.wanted+" "+object, maxActivityRunes)
	}
	return api.OneLine("Wants approval: "+tool.Title, maxActivityRunes)
}

func verbAndObject(tool api.Tool) (verb, string) {
	switch verb, known := verbs[tool.Kind]; {
	case known && tool.Kind == api.ToolExecute:
		return verb, tool.Command
	case known && len(tool.Paths) > 0:
		return verb, filepath.Base(tool.Paths[0])
	default:
		return verb, ""
	}
}

// titleFrom takes the start of a prompt's first line.
func titleFrom(prompt string) string {
	for line := range strings.Lines(prompt) {
		if title := api.OneLine(strings.TrimLeft(line, "# \t"), shortTitleRunes); title != "" {
			return title
		}
	}
	return "Untitled"
}
