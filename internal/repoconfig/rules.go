package repoconfig

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	maxImportDepth = 4
	// maxRuleBytes bounds one file's share of a prompt, and maxInstructionBytes that of all which always apply.
	maxRuleBytes        = 64 << 10
	maxInstructionBytes = 256 << 10
	maxDescriptionBytes = 1024
)

// Rule is a text for the model: an AGENTS.md, a CLAUDE.md, or a file of a rules folder.
type Rule struct {
	Name, Description string
	// Text includes the files that it imports.
	Text string
	// A rule applies always, or to files that match its globs, or when the model asks for it by its description, or else when the user names it.
	Always bool
	Globs  []string
	From   Origin
}

var (
	repositoryInstructions = []string{"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".cursorrules"}
	personalInstructions   = []string{".claude/CLAUDE.md"}

	codeSpan = regexp.MustCompile("`[^`]*`")
	mention  = regexp.MustCompile(`(?:^|\s)@((?:\\ |[^\s@])+)`)
)

func (l *loading) loadRules(p place) {
	names := repositoryInstructions
	if p.personal() {
		names = personalInstructions
	}
	for _, name := range names {
		if from, ok := p.first(name); ok && !isFolder(from.Path) {
			l.addRule(from, func(text string) Rule { return Rule{Name: name, Text: strings.TrimSpace(text), Always: true} })
		}
	}
	for _, from := range l.filesIn(p, ".cursor/rules", "", endsIn(".mdc")) {
		l.addRule(from, func(text string) Rule {
			matter, body := splitFrontMatter(text)
			return Rule{Name: stem(from.Name), Description: matter.text("description"), Text: body, Always: matter.flag("alwaysapply", true), Globs: matter.list("globs")}
		})
	}
	for _, from := range l.filesIn(p, ".claude/rules", "", endsIn(".md")) {
		l.addRule(from, func(text string) Rule {
			matter, body := splitFrontMatter(text)
			globs := matter.list("paths")
			return Rule{Name: stem(from.Name), Text: body, Always: len(globs) == 0, Globs: globs}
		})
	}
}

func (l *loading) addRule(from Origin, parse func(text string) Rule) {
	text, err := l.readText(from, from.Path)
	if err != nil {
		l.warn(from, "%v, so it was not used.", err)
		return
	}
	rule := parse(text)
	rule.From, rule.Description = from, api.Clip(rule.Description, maxDescriptionBytes)
	// What always applies is given once in all. Another rule must be whole by itself, as the rest may never be given.
	imports := l
	if !rule.Always {
		imports = l.begin()
	}
	if rule.Text == "" || !imports.once("text", rule.Text) {
		return
	}
	for _, glob := range rule.Globs {
		if !doublestar.ValidatePattern(glob) {
			l.warn(from, "%q is not a valid glob, so it matches nothing.", glob)
		}
	}
	if rule.Text = l.withImports(from, from.Path, rule.Text, imports, 0); len(rule.Text) > maxRuleBytes {
		l.warn(from, "with its imports it is longer than the limit of 64 KiB, so agents are given only its start.")
		rule.Text = api.Clip(rule.Text, maxRuleBytes) + "\n(The rest is left out. Read the file for it.)"
	}
	if rule.Text != "" {
		l.all.Rules = append(l.all.Rules, rule)
	}
}

// withImports returns a text followed by the files that it names as @path, less those that given has seen.
func (l *loading) withImports(from Origin, file, text string, given *loading, depth int) string {
	names := mentionsIn(text)
	if len(names) == 1 && text == "@"+names[0] && l.importPath(from, file, names[0]) != "" {
		text = "" // only a pointer, as CLAUDE.md often is
	}
	for _, name := range names {
		target := l.importPath(from, file, name)
		if target == "" || depth >= maxImportDepth || len(text) > maxRuleBytes || !given.once("file", target) {
			continue
		}
		imported, err := l.readText(from, target)
		if err != nil {
			l.warn(from, "its import @%s was left out, because %v.", name, err)
			continue
		}
		if _, imported = splitFrontMatter(imported); imported != "" && given.once("text", imported) {
			text += fmt.Sprintf("\n\nContents of %s:\n%s", name, l.withImports(from, target, imported, given, depth+1))
		}
	}
	return strings.TrimSpace(text)
}

// importPath returns the file that a mention names, or nothing if it is only a word, such as a package's scope.
func (l *loading) importPath(from Origin, file, name string) string {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, `\ `, " "), "#")
	candidates := []string{filepath.Join(filepath.Dir(file), name)}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		candidates = []string{filepath.Join(l.home, rest)}
	} else if filepath.IsAbs(name) {
		candidates = []string{name}
	} else if !from.Personal() && endsIn(".mdc")(from.Name) { // Cursor counts from the root
		candidates = append(candidates, filepath.Join(from.Dir, name))
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() && filepath.IsAbs(candidate) {
			return candidate
		}
	}
	return ""
}

// mentionsIn finds each @name outside code.
func mentionsIn(text string) (names []string) {
	fence := ""
	for line := range strings.Lines(text) {
		switch start := api.Clip(strings.TrimSpace(line), 3); {
		case fence != "":
			if start == fence {
				fence = ""
			}
		case start == "```" || start == "~~~":
			fence = start
		default:
			for _, match := range mention.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				names = append(names, strings.TrimRight(match[1], ".,;:!?)"))
			}
		}
	}
	return names
}

// matchesAny reports whether a file is in dir and matches one of the globs. One without a slash matches at any depth.
func matchesAny(globs []string, dir, file string) bool {
	relative, ok := lexical.Below(dir, file)
	return ok && slices.ContainsFunc(globs, func(glob string) bool {
		if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		whole, _ := doublestar.Match(glob, relative) // a bad glob was reported when it was read
		folder, _ := doublestar.Match(glob+"/**", relative)
		return whole || folder && !strings.HasSuffix(glob, "*")
	})
}

func (r Rule) onRequest() bool { return !r.Always && len(r.Globs) == 0 && r.Description != "" }

func (r Rule) render() string {
	scope := ""
	if !r.From.Personal() {
		scope = ", for the files in " + r.From.Dir
	}
	return fmt.Sprintf("<instructions from=%q>\n%s\n</instructions>", r.From.Short()+scope, r.Text)
}

// Instructions is the text that always applies: the user's own first, then each folder's from the top down.
func (c AgentConfig) Instructions() string {
	var given, left []string
	size := 0
	for _, rule := range c.Rules {
		switch {
		case !rule.Always:
		case size+len(rule.Text) > maxInstructionBytes:
			left = append(left, rule.From.Path)
		default:
			given, size = append(given, rule.render()), size+len(rule.Text)
		}
	}
	if len(given) == 0 {
		return ""
	}
	if len(left) > 0 {
		given = append(given, api.Clip("These did not fit. Read them if they bear on the task: "+strings.Join(left, ", "), 4<<10))
	}
	return "Follow these instructions from the user and the repository. Where two conflict, the later one wins.\n\n" + strings.Join(given, "\n\n")
}

// Guidance is a text that applies to some files only. Key is the same whenever the text is.
type Guidance struct{ Key, Text string }

// GuidanceFor returns what applies to a file beyond Instructions: rules whose globs match, and the instructions,
// rules and skills of the folders that lead to it. Those are read now, so that no walk of the repository is needed.
func (c AgentConfig) GuidanceFor(file string) (guidance []Guidance) {
	if c.reader == nil {
		return nil
	}
	nested := c.reader.begin()
	for _, rule := range c.Rules {
		if rule.Always {
			nested.once("text", rule.Text)
		}
	}
	folders, root := c.reader.foldersDownTo(file)
	for _, p := range folders {
		if !c.Ignored(p.dir, true) {
			nested.loadRules(p)
			nested.loadSkillFolders(p)
		}
	}
	add := func(text string) { guidance = append(guidance, Guidance{Key: digest(text), Text: text}) }
	offer := func(what, description, path string) {
		add(fmt.Sprintf("There is %s for this file: %s\nIf that fits your task, read %s", what, description, path))
	}
	for i, rule := range slices.Concat(c.Rules, nested.all.Rules) {
		switch isNested := i >= len(c.Rules); {
		case rule.Always && isNested, !rule.Always && matchesAny(rule.Globs, cmp.Or(rule.From.Dir, root), file):
			add(rule.render())
		case rule.onRequest() && isNested:
			offer("a rule", rule.Description, rule.From.Path)
		}
	}
	for i, skill := range slices.Concat(c.Skills, nested.all.Skills) {
		if skill.ForModel && (matchesAny(skill.Globs, cmp.Or(skill.From.Dir, root), file) || i >= len(c.Skills) && len(skill.Globs) == 0) {
			offer("a skill", skill.Description, skill.From.Path)
		}
	}
	return guidance
}

// foldersDownTo returns the root that holds a file, and the folders between them.
func (r *reader) foldersDownTo(file string) (folders []place, root string) {
	for _, p := range r.places {
		if lexical.Within(p.dir, file) && len(p.dir) > len(root) {
			root = p.dir
		}
	}
	for dir := filepath.Dir(file); dir != root && lexical.Within(root, dir); dir = filepath.Dir(dir) {
		folders = append(folders, place{dir: dir, from: []string{dir}})
	}
	slices.Reverse(folders)
	return folders, root
}
