package review

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// AgentsName returns a file's path from the folder that the agent works in, which stays right if it is then promoted or moved.
func AgentsName(a api.Agent, absolute string) string {
	if below, err := filepath.Rel(a.Checkouts[0].Path, absolute); err == nil && filepath.IsLocal(below) {
		return filepath.ToSlash(below)
	}
	return absolute
}

// plainName is a path for the middle of a sentence: on one line, and with no double quote to confuse with a title's.
func plainName(path string) string {
	quoted := strconv.Quote(path)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `\x22`)
}

// fenced puts text in a Markdown code block that nothing in it can end.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}
