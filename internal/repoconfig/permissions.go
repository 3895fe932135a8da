package repoconfig

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	claudeSettings      = ".claude/settings.json"
	claudeLocalSettings = ".claude/settings.local.json"
)

var permissionEntry = regexp.MustCompile(`(?s)^([\w*.-]+)\s*(?:\((.*)\))?$`)

// permissionList is one list of a file. Convert gives an entry in the form of api.Rule, or nothing for a tool that Spinney does not judge.
type permissionList struct {
	section, key string
	effect       api.Effect
	convert      func(entry string, from Origin) (pattern string, ok bool)
}

var (
	cursorLists = []permissionList{{"permissions", "deny", api.EffectDeny, fromCursor}, {"permissions", "allow", api.EffectAllow, fromCursor}}
	claudeLists = []permissionList{
		{"permissions", "deny", api.EffectDeny, fromClaude}, {"permissions", "ask", api.EffectAsk, fromClaude}, {"permissions", "allow", api.EffectAllow, fromClaude},
	}
	desktopLists = []permissionList{
		{"", "terminalAllowlist", api.EffectAllow, func(entry string, _ Origin) (string, bool) { return "Shell(" + cursorCommand(entry) + ")", true }},
		{"", "mcpAllowlist", api.EffectAllow, func(entry string, _ Origin) (string, bool) { return "Mcp(" + entry + ")", strings.Contains(entry, ":") }},
	}
)

func (l *loading) loadPermissions(p place) {
	if p.personal() {
		l.readPermissions(p, ".cursor/cli-config.json", cursorLists)
	} else {
		l.readPermissions(p, ".cursor/cli.json", cursorLists)
		l.readPermissions(p, claudeLocalSettings, claudeLists)
	}
	l.readPermissions(p, ".cursor/permissions.json", desktopLists)
	l.readPermissions(p, claudeSettings, claudeLists)
}

// readPermissions takes what is allowed from the copy in force, and what is denied or asked about from the main checkout's too.
func (l *loading) readPermissions(p place, name string, lists []permissionList) {
	for i, from := range p.find(name) {
		file := l.object(from)
		var allowed []string
		for _, list := range lists {
			section := file
			if list.section != "" {
				section = field[map[string]any](l, from, file, list.section)
			}
			if i > 0 && list.effect == api.EffectAllow {
				continue
			}
			for _, value := range field[[]any](l, from, section, list.key) {
				entry, _ := value.(string)
				entry = strings.TrimSpace(entry)
				pattern, ok := list.convert(entry, from)
				if !ok || entry == "" {
					l.warn(from, "%s in %q is not a permission such as Read(docs/**), so it was left out.", compact(value), list.key)
					continue
				}
				if list.effect == api.EffectAllow {
					allowed = append(allowed, entry)
				} else if list.effect == api.EffectDeny && from.Primary && !from.Personal() && strings.HasPrefix(name, ".claude/") && l.once("claude", entry) {
					l.all.ClaudeDeny = append(l.all.ClaudeDeny, entry)
				}
				if pattern != "" && l.once("permission", p.dir, name, string(list.effect), pattern) {
					l.all.Permissions = append(l.all.Permissions, Permission{Effect: list.effect, Pattern: pattern, Dir: p.dir, Source: from.Short(), From: from})
				}
			}
		}
		l.grant(api.PurposeAllow, from, allowed, allowed, nil)
	}
}

func fromCursor(entry string, _ Origin) (string, bool) {
	match := permissionEntry.FindStringSubmatch(entry)
	if match == nil {
		return "", false
	}
	tools := []string{"Shell", "Read", "Write", "WebFetch", "Mcp"}
	at := slices.IndexFunc(tools, func(tool string) bool { return strings.EqualFold(tool, match[1]) })
	switch argument := strings.TrimSpace(match[2]); {
	case at < 0:
		return "", false
	case argument == "":
		return tools[at], !strings.Contains(entry, "(")
	case tools[at] == "Shell":
		return "Shell(" + cursorCommand(argument) + ")", true
	default:
		return tools[at] + "(" + argument + ")", true
	}
}

// cursorCommand converts a prefix, or a command and a glob for its arguments with a colon between.
func cursorCommand(text string) string {
	if command, arguments, ok := strings.Cut(text, ":"); ok && !strings.Contains(command, " ") {
		return command + " " + arguments
	}
	if prefix, ok := strings.CutSuffix(text, ":*"); ok || !strings.HasSuffix(text, "*") {
		return prefix + " *"
	}
	return text
}

func fromClaude(entry string, from Origin) (string, bool) {
	match := permissionEntry.FindStringSubmatch(entry)
	if match == nil {
		return "", false
	}
	tool, argument := match[1], strings.TrimSpace(match[2])
	if name, ok := strings.CutPrefix(tool, "mcp__"); ok {
		server, tool, _ := strings.Cut(name, "__")
		if tool == "" {
			tool = "*"
		}
		return "Mcp(" + server + ":" + tool + ")", true
	}
	switch tool {
	case "Bash":
		if prefix, ok := strings.CutSuffix(argument, ":*"); ok {
			argument = prefix + " *"
		}
		tool = "Shell"
	case "Read", "Grep", "Glob":
		tool, argument = "Read", claudePath(argument, from)
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		tool, argument = "Write", claudePath(argument, from)
	case "WebFetch":
		argument = strings.TrimPrefix(argument, "domain:")
	default:
		return "", true
	}
	if argument == "" {
		return tool, !strings.Contains(entry, "(")
	}
	return tool + "(" + argument + ")", true
}

// claudePath converts a glob in which one slash means the settings' own folder, and two the top of the file system.
func claudePath(glob string, from Origin) string {
	switch {
	case strings.HasPrefix(glob, "//"):
		return glob[1:]
	case !strings.HasPrefix(glob, "/"):
		return glob
	case from.Personal():
		return "~/.claude" + glob
	default:
		return "." + glob
	}
}

// hides reports whether a file is ignored, or may not be read without asking, so that no link or import may bring it into a prompt.
func (c AgentConfig) hides(file string) bool {
	return c.Ignored(file, false) || slices.ContainsFunc(c.Permissions, func(p Permission) bool {
		glob, ok := strings.CutPrefix(p.Pattern, "Read(")
		if glob = strings.TrimSuffix(glob, ")"); !ok || p.Effect == api.EffectAllow {
			return false
		}
		top := filepath.VolumeName(file) + string(filepath.Separator)
		if p.From.Personal() && !path.IsAbs(glob) { // it is for each checkout, so at any depth is near enough
			return matchesAny([]string{"**/" + strings.TrimPrefix(strings.TrimPrefix(glob, "~/"), "./")}, top, file)
		}
		if path.IsAbs(glob) {
			return matchesAny([]string{glob}, top, file)
		}
		return matchesAny([]string{glob}, p.From.Dir, file) || matchesAny([]string{glob}, p.From.Main, file)
	})
}
