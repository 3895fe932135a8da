package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// mentionStart finds an @ that follows no word, backslash or quote. An address or an import of "@/lib" is no mention.
var mentionStart = regexp.MustCompile(`(?:^|[^A-Za-z0-9\\@"'\x60])@`)

// escapeMentions is for text that is not the user's. A harness reads the file behind an @path with no tool call to judge, so each @
// that could name one gets a backslash. Harnesses differ on where a path ends, so only its start counts. Code such as @Override is left alone.
func escapeMentions(agent api.Agent, text string) string {
	found := mentionStart.FindAllStringIndex(text, -1)
	if found == nil {
		return text
	}
	starts := []string{"/", `\`, "~", "."}
	for _, dir := range []string{agent.Checkouts[0].Path, agent.Checkouts[0].Root} { // a setup may yet copy files from the root
		entries, _ := os.ReadDir(dir) // no harness starts in a folder that cannot be read
		for _, entry := range entries {
			starts = append(starts, entry.Name())
		}
	}
	var escaped strings.Builder
	done := 0
	for _, match := range found {
		if at := match[1] - 1; couldNameFile(text[at+1:], starts) {
			escaped.WriteString(text[done:at] + `\`)
			done = at
		}
	}
	return escaped.String() + text[done:]
}

func couldNameFile(rest string, starts []string) bool {
	const longestPath = 4096
	rest, quoted := strings.CutPrefix(rest[:min(len(rest), 2*longestPath)], `"`)
	ends := " \n"
	if quoted {
		ends = `"`
	}
	path := rest
	if end := strings.IndexAny(rest, ends); end >= 0 {
		path = rest[:end]
	}
	// Some harnesses trim a path, or let a backslash carry it over a space.
	if len(path) > longestPath || strings.Contains(path, "..") || strings.HasSuffix(path, `\`) || filepath.VolumeName(path) != "" {
		return true
	}
	path = strings.TrimSpace(path)
	return slices.ContainsFunc(starts, func(start string) bool { return len(path) >= len(start) && strings.EqualFold(path[:len(start)], start) })
}

// withNotesEscaped escapes the mentions in all that comes before a message's own words: notes, reports and the conversation so far.
func withNotesEscaped(agent api.Agent, message harness.Message) harness.Message {
	if notes, ok := strings.CutSuffix(message.Text, message.Typed); ok && !agent.Terminal {
		message.Text = escapeMentions(agent, notes) + message.Typed
	}
	return message
}
