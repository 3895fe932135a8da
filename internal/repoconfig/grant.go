package repoconfig

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// These bound the text of one script, and of all those of one file, in a request for approval.
const maxShownBytes, maxShownInAll = 32 << 10, 256 << 10

// Grant is the hooks, the MCP servers or the allow list of one of a repository's files: what the user approves as one.
type Grant struct {
	List api.CommandList
	From Origin
	// Digest identifies all that would run. Layout, comments and which checkout holds the file do not count.
	Digest string

	// foreign is set if Spinney makes no use of it, so that it matters only under a harness that reads it.
	foreign bool
	// only names the one preset that acts on it, where others read the same file.
	only string
	// ahead is set if it runs only in a pod, so that no agent on this machine asks about it.
	ahead bool
}

// grant records something to approve, unless it is empty or the user's own. Content is what its lines stand for.
func (l *loading) grant(purpose api.CommandPurpose, from Origin, lines []string, content any, scripts []Script) *Grant {
	if len(lines) == 0 || from.Personal() {
		return &Grant{}
	}
	list := api.CommandList{Purpose: purpose, Source: from.Path}
	for _, line := range lines {
		list.Commands = append(list.Commands, redact(line))
	}
	var sums []string
	room := maxShownInAll
	for _, script := range scripts {
		if sum := script.Path + " " + script.Sum; !slices.Contains(sums, sum) {
			shown := script.shown(min(maxShownBytes, max(room, 0)))
			sums, list.Scripts, room = append(sums, sum), append(list.Scripts, shown), room-len(shown.Text)
		}
	}
	l.grants = append(l.grants, Grant{List: list, From: from, Digest: digest([]any{purpose, from.Name, content, sums})})
	return &l.grants[len(l.grants)-1]
}

func (s Script) shown(limit int) api.ScriptFile {
	shown := api.ScriptFile{Path: s.Path, Text: redact(api.Clip(s.Text, limit))}
	switch {
	case s.Sum == "":
		shown.Text = "[there is no such file]"
	case s.Text == "":
		shown.Text = fmt.Sprintf("[not shown; its SHA-256 is %s]", s.Sum)
	case len(s.Text) > limit:
		shown.Text += "\n[the rest is not shown; read the file]"
	}
	return shown
}

// grantUnread asks about a file that Spinney cannot read, since a harness with another parser may run it.
func (l *loading) grantUnread(from Origin) {
	if l.once("unread", from.Path) {
		l.grant(api.PurposeHooks, from, []string{"Spinney cannot read this file, and the harness may run what it holds. Read it yourself."}, sumOf(from.Path), nil).foreign = true
	}
}

// grantOwn asks about settings that only some harness understands.
func (l *loading) grantOwn(purpose api.CommandPurpose, from Origin, settings map[string]any) {
	l.grant(purpose, from, flatten("", settings), settings, l.scriptsIn(from, settings)).foreign = true
}

// scriptsIn searches every "command" in some settings.
func (l *loading) scriptsIn(from Origin, value any) (scripts []Script) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			scripts = append(scripts, l.scriptsIn(from, item)...)
		}
	case []map[string]any: // TOML's [[tables]]
		for _, item := range value {
			scripts = append(scripts, l.scriptsIn(from, item)...)
		}
	case map[string]any:
		if line, ok := value["command"].(string); ok && value["args"] == nil {
			scripts = l.scriptsOfLine(from, from.Dir, line)
		} else if words := slices.Concat(wordsOf(value["command"]), wordsOf(value["args"])); len(words) > 0 {
			scripts = l.scriptsOfWords(from, from.Dir, words, false)
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			scripts = append(scripts, l.scriptsIn(from, value[key])...)
		}
	}
	return scripts
}

func wordsOf(value any) (words []string) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if word, ok := item.(string); ok {
			words = append(words, word)
		}
	}
	return words
}

// AllGrants returns what could need approval under any harness.
func (f Found) AllGrants() []Grant { return f.grants }

// Grants returns what needs approval under a preset.
func (f Found) Grants(preset string) []Grant {
	return slices.DeleteFunc(slices.Clone(f.grants), func(g Grant) bool {
		return g.ahead || g.foreign && (!loadsItself(preset, g.From) || g.only != "" && g.only != preset)
	})
}

// Lists returns grants as the user is shown them, with the run scripts of a file together.
func Lists(grants []Grant) (lists []api.CommandList) {
	for _, grant := range grants {
		list, last := grant.List, len(lists)-1
		if last >= 0 && list.Purpose == api.PurposeRun && lists[last].Purpose == api.PurposeRun && lists[last].Source == list.Source {
			lists[last].Commands = slices.Concat(lists[last].Commands, list.Commands)
		} else {
			lists = append(lists, list)
		}
	}
	return lists
}
