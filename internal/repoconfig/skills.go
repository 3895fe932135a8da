package repoconfig

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	skillFile     = "SKILL.md"
	maxIndexBytes = 32 << 10
)

// Skill is a skill or a command: a saved prompt that is called by name.
type Skill struct {
	Name, Description, Hint string
	Text                    string
	// Arguments names the arguments, in order.
	Arguments []string
	// Globs, if set, are the files that it is offered for.
	Globs []string
	// ForUser and ForModel say who may call it.
	ForUser, ForModel bool
	From              Origin
}

var (
	skillFolders   = []string{".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"}
	commandFolders = []string{".cursor/commands", ".claude/commands"}

	call        = regexp.MustCompile(`(?s)^\s*/(\S+)\s*(.*)$`)
	argument    = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	placeholder = regexp.MustCompile(`\\?\$(?:ARGUMENTS\[(\d+)\]|(\d+)\b|\{(CLAUDE_SKILL_DIR|CLAUDE_PROJECT_DIR)\}|([A-Za-z_]\w*))`)
)

func (l *loading) loadSkills(p place) {
	l.loadSkillFolders(p)
	for _, folder := range commandFolders {
		for _, from := range l.filesIn(p, folder, "", endsIn(".md")) {
			name := strings.TrimSuffix(strings.TrimPrefix(from.Name, folder+"/"), path.Ext(from.Name))
			l.addSkill(from, strings.ReplaceAll(name, "/", ":"))
		}
	}
}

func (l *loading) loadSkillFolders(p place) {
	for _, folder := range skillFolders {
		for _, from := range l.filesIn(p, folder, skillFile, func(name string) bool { return name == skillFile }) {
			l.addSkill(from, path.Base(path.Dir(from.Name)))
		}
	}
}

// addSkill keeps the first of each name.
func (l *loading) addSkill(from Origin, name string) {
	if name = strings.Join(strings.Fields(name), "-"); l.seen["skill\x00"+strings.ToLower(name)] {
		return
	}
	text, err := l.readText(from, from.Path)
	if err != nil {
		l.warn(from, "%v, so it was not used.", err)
		return
	}
	matter, body := splitFrontMatter(text)
	if body == "" {
		l.warn(from, "it has no text, so it was not used.")
		return
	}
	if len(body) > maxRuleBytes {
		l.warn(from, "it is longer than the limit of 64 KiB, so agents are given only its start.")
		body = api.Clip(body, maxRuleBytes) + "\n(The rest is left out. Read " + from.Path + " for it.)"
	}
	l.once("skill", strings.ToLower(name))
	firstLine, _, _ := strings.Cut(body, "\n")
	skill := Skill{
		Name: name, Text: body, From: from, Hint: matter.text("argument-hint"),
		Description: api.Clip(cmp.Or(matter.text("description"), strings.TrimLeft(firstLine, "# ")), maxDescriptionBytes),
		Arguments:   strings.Fields(strings.Join(matter.list("arguments"), " ")),
		Globs:       slices.Concat(matter.list("paths"), matter.list("globs")),
		ForUser:     !matter.flag("user-invocable", false),
	}
	skill.ForModel = !skill.isCommand() && !matter.flag("disable-model-invocation", true)
	l.all.Skills = append(l.all.Skills, skill)
}

func (s Skill) isCommand() bool { return path.Base(s.From.Name) != skillFile }

// fill puts arguments in for the placeholders. If there is none, they follow the text.
func (s Skill) fill(arguments string) string {
	words, used := splitArguments(arguments), false
	text := placeholder.ReplaceAllStringFunc(s.Text, func(found string) string {
		match := placeholder.FindStringSubmatch(found)
		index, err := strconv.Atoi(match[1] + match[2])
		if err != nil {
			index = slices.Index(s.Arguments, match[4])
		}
		switch {
		case index < 0 && match[3] == "" && match[4] != "ARGUMENTS": // a shell's variable
			return found
		case strings.HasPrefix(found, `\`):
			return found[1:]
		case match[3] == "CLAUDE_SKILL_DIR":
			return filepath.Dir(s.From.Path)
		case match[3] != "":
			return cmp.Or(s.From.Dir, ".")
		case match[4] == "ARGUMENTS":
			used = true
			return arguments
		case index < len(words):
			used = true
			return words[index]
		case match[4] != "":
			return ""
		default: // it may be a price, or an argument of a script that the text quotes
			return found
		}
	})
	if !s.isCommand() {
		text = fmt.Sprintf("Follow the skill %q. Its other files are in %s.\n\n%s", s.Name, filepath.Dir(s.From.Path), text)
	}
	if !used && arguments != "" {
		text += "\n\n" + arguments
	}
	return text
}

// splitArguments splits at spaces outside quotes. A quote inside a word is an apostrophe.
func splitArguments(arguments string) (words []string) {
	for _, word := range argument.FindAllString(arguments, -1) {
		words = append(words, unquote(word))
	}
	return words
}

// Expand returns a prompt with the command or skill that it starts with filled in, and with the rules that it names by @ attached.
// Any other prompt is returned as it is.
func (c AgentConfig) Expand(prompt string) string {
	expanded := prompt
	if match := call.FindStringSubmatch(prompt); match != nil {
		if at := slices.IndexFunc(c.Skills, func(s Skill) bool { return s.ForUser && strings.EqualFold(s.Name, match[1]) }); at >= 0 {
			expanded = c.Skills[at].fill(strings.TrimSpace(match[2]))
		}
	}
	named := mentionsIn(prompt)
	for _, rule := range c.Rules {
		if !rule.Always && slices.ContainsFunc(named, func(name string) bool {
			return name == rule.Name || name == path.Base(rule.From.Name) || name == rule.From.Name
		}) {
			expanded += "\n\n" + rule.render()
		}
	}
	return expanded
}

// SkillIndex lists the skills and rules that the model may ask for with a tool named skill. It is empty if there are none.
func (c AgentConfig) SkillIndex() string {
	var index strings.Builder
	add := func(name, description string) {
		if index.Len() > maxIndexBytes {
			description = "" // the name alone still finds it
		}
		if index.Len() < 2*maxIndexBytes {
			fmt.Fprintf(&index, "\n- %s: %s", name, description)
		}
	}
	for _, skill := range c.Skills {
		if skill.ForModel && len(skill.Globs) == 0 {
			add(skill.Name, skill.Description)
		}
	}
	for _, rule := range c.Rules {
		if rule.onRequest() {
			add(rule.From.Short(), rule.Description)
		}
	}
	if index.Len() == 0 {
		return ""
	}
	return "When one of these skills or rules fits the task, load it first by calling the skill tool with its name:" + index.String()
}

// Skill returns the text of what SkillIndex lists under a name. Each root may have a rule of that name.
func (c AgentConfig) Skill(name string) (text string, ok bool) {
	for _, skill := range c.Skills {
		if skill.ForModel && strings.EqualFold(skill.Name, strings.TrimPrefix(name, "/")) {
			return skill.fill(""), true
		}
	}
	var rules []string
	for _, rule := range c.Rules {
		if rule.Description != "" && (rule.From.Short() == name || rule.Name == name) {
			rules = append(rules, rule.render())
		}
	}
	return strings.Join(rules, "\n\n"), len(rules) > 0
}

// Readable reports whether a file belongs to a skill that lies outside the agent's checkouts: the user's own, or one that only the main checkout has.
func (c AgentConfig) Readable(file string) bool {
	file = resolved(file)
	return slices.ContainsFunc(c.Skills, func(s Skill) bool {
		dir := filepath.Dir(s.From.Path)
		// A repository's link could name any folder as a skill's.
		return !s.isCommand() && (s.From.Personal() && lexical.Within(resolved(dir), file) || s.From.Borrowed && lexical.Within(dir, file))
	})
}
