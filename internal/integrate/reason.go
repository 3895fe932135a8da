package integrate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spinney-app/spinney/internal/git"
)

// parties names the two sides of a merge, as they stand in the middle of a sentence.
type parties struct{ ours, theirs string }

var userAndAgent = parties{ours: "you", theirs: "the agent"}

// say makes a sentence in which {ours}, {ours has} and {theirs} stand for the two sides.
func (p parties) say(format string, args ...any) string {
	has := " has"
	if p == userAndAgent {
		has = " have"
	}
	literal := strings.NewReplacer("%", "%%").Replace
	format = strings.NewReplacer("{ours}", literal(p.ours), "{ours has}", literal(p.ours)+has, "{theirs}", literal(p.theirs)).Replace(format)
	first, size := utf8.DecodeRuneInString(format)
	return fmt.Sprintf(string(unicode.ToUpper(first))+format[size:], args...)
}

// reason says in one sentence why a clash is one.
func (all *conflicts) reason(c clash) string {
	say := all.m.parties.say
	if reason := all.reasonAboutNames(c); reason != "" {
		return reason
	}
	ours, theirs := all.ours[c.path], all.theirs[c.path]
	if c.ours.Exists() && c.theirs.Exists() {
		ours, theirs = c.ours, c.theirs
	}
	did := "changed"
	if !c.base.Exists() {
		did = "added"
	}
	switch {
	case !ours.Exists():
		return say("{ours} deleted it, and {theirs} changed it.")
	case !theirs.Exists():
		return say("{ours} changed it, and {theirs} deleted it.")
	case kindOf(ours) != kindOf(theirs):
		return say("{ours has} a %s here, and {theirs} has a %s.", kindOf(ours), kindOf(theirs))
	case !ours.IsFile():
		return say("{ours} and {theirs} point this %s at different targets.", kindOf(ours))
	case ours.ID == theirs.ID:
		return say("{ours} and {theirs} both added it, and only one made it executable.")
	case c.filtered:
		return say("{ours} and {theirs} both %s it, and git stores it through a filter, such as LFS.", did)
	case !c.markable():
		return say("{ours} and {theirs} both %s it, and git cannot merge it by lines: it is binary, or has its own merge rule.", did)
	case !c.base.Exists():
		return say("{ours} and {theirs} both added it, with different content.")
	}
	return say("{ours} and {theirs} changed the same lines.")
}

// reasonAboutNames is empty if the two sides agree on where the file is, or if only one moved it and both kept it.
func (all *conflicts) reasonAboutNames(c clash) string {
	if len(c.paths) == 1 || c.markable() {
		return ""
	}
	say := all.m.parties.say
	var users, agents []string
	for _, path := range c.paths {
		for above := range git.Folders(path) {
			if all.ours[above].Exists() && all.theirs[path].Exists() {
				return say("{ours has} a file at %q, and {theirs} has a folder.", above)
			} else if all.theirs[above].Exists() && all.ours[path].Exists() {
				return say("{ours has} a folder at %q, and {theirs} has a file.", above)
			}
		}
		if all.ours[path].Exists() {
			users = append(users, path)
		}
		if all.theirs[path].Exists() {
			agents = append(agents, path)
		}
	}
	isNew := func(changes map[string]git.Change) func(string) bool {
		return func(path string) bool { return changes[path].To.Exists() && !changes[path].From.Exists() }
	}
	userRenamed, agentRenamed := slices.ContainsFunc(users, isNew(all.m.userChanges)), slices.ContainsFunc(agents, isNew(all.m.agentChanges))
	switch {
	case len(agents) == 0 && userRenamed:
		return say("{ours} renamed it to %s, and {theirs} deleted it.", git.NamePaths(users))
	case len(users) == 0 && agentRenamed:
		return say("{ours} deleted it, and {theirs} renamed it to %s.", git.NamePaths(agents))
	case !userRenamed || !agentRenamed:
		return ""
	case len(users) == 1 && len(agents) == 1 && users[0] != agents[0]:
		return say("{ours} renamed it to %q, and {theirs} to %q.", users[0], agents[0])
	case len(users) == 1 && len(agents) == 1:
		return ""
	}
	return say("A rename clashes: {ours has} %s, and {theirs} has %s.", git.NamePaths(users), git.NamePaths(agents))
}

func kindOf(entry git.Entry) string {
	switch entry.Mode {
	case git.ModeLink:
		return "link"
	case git.ModeSubmodule:
		return "submodule"
	}
	return "file"
}
