package repoconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// DefinitionFolder is where a definition is saved in a root. SavedDefinitionFolder is the same in Spinney's home.
const (
	DefinitionFolder      = ".cursor/agents"
	SavedDefinitionFolder = "agents"
)

// MaxDefinitionBytes bounds a definition's prompt.
const MaxDefinitionBytes = maxRuleBytes

var (
	definitionFolders = []string{DefinitionFolder, ".claude/agents", ".codex/agents"}
	// changingTools are the names in a "tools" list with which a subagent could change something.
	changingTools = strings.Fields("* all write edit multiedit notebookedit strreplace delete bash shell powershell task agent")
)

// LoadDefinitions reads the kinds of subagent that some checkouts, Spinney's home and the user's define, and keeps the first of each name.
// It runs nothing, and takes nothing from a file that could run.
func LoadDefinitions(checkouts []api.Checkout, spinneyHome, home string) api.DefinitionList {
	r := &reader{home: home}
	if len(checkouts) > 0 {
		r = newReader(checkouts, home)
	} else if home != "" {
		r.places = []place{{from: []string{home}}}
	}
	limits := r.begin()
	for _, p := range r.places {
		limits.loadIgnores(p)
		limits.loadPermissions(p)
	}
	r.limits = AgentConfig{Ignores: limits.all.Ignores, Permissions: limits.all.Permissions}

	l, found := r.begin(), []api.Definition{}
	load := func(p place, scope api.DefinitionScope, folders ...string) {
		for _, folder := range folders {
			for _, from := range l.filesIn(p, folder, "", isDefinitionFile) {
				if d, ok := l.readDefinition(from); ok && l.once("definition", strings.ToLower(d.Name)) {
					d.Scope, d.Source = scope, from.Path
					found = append(found, d)
				}
			}
		}
	}
	for _, p := range r.nearestFirst() {
		if !p.personal() {
			load(p, api.DefinitionProject, definitionFolders...)
		}
	}
	load(place{from: []string{spinneyHome}}, api.DefinitionSaved, SavedDefinitionFolder)
	given := givenDefinitions(spinneyHome)
	for _, d := range given.Definitions {
		if l.once("definition", strings.ToLower(d.Name)) {
			found = append(found, d)
		}
	}
	if home != "" {
		load(place{from: []string{home}}, api.DefinitionUser, definitionFolders...)
	}
	return api.DefinitionList{Definitions: found, Warnings: slices.Concat(l.Warnings, given.Warnings)}
}

// Hides reports whether a file is kept from agents, so that a subagent's briefing leaves it out.
func (f Found) Hides(file string) bool { return f.all.hides(file) }

func isDefinitionFile(name string) bool {
	return endsIn(".md", ".mdc", ".markdown")(name) && !strings.EqualFold(stem(name), "readme")
}

func (l *loading) readDefinition(from Origin) (d api.Definition, ok bool) {
	text, err := l.readText(from, from.Path)
	if err == nil {
		d, err = ParseDefinition(stem(from.Name), text)
	}
	if err != nil {
		l.warn(from, "%v, so it was not used.", err)
		return d, false
	}
	if len(d.Prompt) > MaxDefinitionBytes {
		l.warn(from, "it is longer than the limit of 64 KiB, so a subagent is given only its start.")
		d.Prompt = api.Clip(d.Prompt, MaxDefinitionBytes)
	}
	return d, true
}

// ParseDefinition reads a definition in Cursor's format or Claude Code's. name stands in for one that the text does not give.
func ParseDefinition(name, text string) (api.Definition, error) {
	matter, body := splitFrontMatter(text)
	if first, rest, _ := strings.Cut(body, "\n"); matter == nil && strings.TrimSpace(first) == "---" && frontMatterKey.MatchString(firstLine(rest)) {
		// Taken for the prompt, it would lose a "readonly".
		return api.Definition{}, errors.New("its front matter does not end with a line of ---")
	}
	if body == "" {
		return api.Definition{}, errors.New("it has no prompt below its front matter")
	}
	d := api.Definition{Tools: matter.list("tools"), DefinitionSpec: api.DefinitionSpec{
		Name:        strings.Join(strings.Fields(api.OneLine(cmp.Or(matter.word("name"), name), 100)), "-"),
		Description: api.Clip(cmp.Or(matter.text("description"), strings.TrimLeft(firstLine(body), "# ")), maxDescriptionBytes),
		Prompt:      body, Harness: matter.word("harness"), Model: matter.word("model"), Shared: matter.flag("shared", true),
	}}
	if strings.EqualFold(d.Model, "inherit") {
		d.Model = ""
	}
	for _, key := range []string{"readonly", "read-only", "read_only"} {
		if said := matter.word(key); said != "" && !matter.flag(key, true) && !matter.flag(key, false) {
			return d, fmt.Errorf("its %q is %q, and must be true or false", key, said)
		}
		d.ReadOnly = d.ReadOnly || matter.flag(key, true)
	}
	d.ReadOnly = d.ReadOnly || strings.EqualFold(matter.word("permissionmode"), "plan") || onlyReads(d.Tools, matter.list("disallowedtools"))
	return d, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// word is text for a short value, which a comment may follow.
func (m frontMatter) word(key string) string {
	word := unquote(strings.TrimSpace(trailingComment.ReplaceAllString(" "+strings.Join(m.lines(key), " "), "")))
	if word == "null" || word == "~" {
		return ""
	}
	return word
}

// onlyReads reports whether Claude Code's lists of tools leave a subagent nothing to change things with.
func onlyReads(allowed, disallowed []string) bool {
	names := func(list []string) []string {
		return strings.FieldsFunc(strings.ToLower(strings.Join(list, " ")), func(c rune) bool { return strings.ContainsRune(" \t(:;", c) })
	}
	left, forbidden := names(allowed), strings.Fields(strings.ToLower(strings.Join(disallowed, " ")))
	if len(left) == 0 {
		left = []string{"write", "edit", "bash"}
	}
	return !slices.ContainsFunc(left, func(tool string) bool {
		return (slices.Contains(changingTools, tool) || strings.HasPrefix(tool, "mcp__")) && !slices.Contains(forbidden, tool)
	})
}

// FormatDefinition writes a definition as a file that Cursor reads too. Its values must each be one line.
func FormatDefinition(d api.DefinitionSpec) string {
	var text strings.Builder
	text.WriteString("---\n")
	for _, field := range [][2]string{{"name", d.Name}, {"description", d.Description}, {"harness", d.Harness}, {"model", d.Model}} {
		if field[1] != "" {
			fmt.Fprintf(&text, "%s: '%s'\n", field[0], strings.ReplaceAll(field[1], "'", "''"))
		}
	}
	if d.ReadOnly {
		text.WriteString("readonly: true\n")
	}
	if d.Shared {
		text.WriteString("shared: true\n")
	}
	return text.String() + "---\n\n" + strings.TrimSpace(d.Prompt) + "\n"
}
