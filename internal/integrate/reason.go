package integrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

// asBranch rewords the start of a reason for a merge with the base branch. File names come later in it.
var asBranch = [][2]string{{"You have ", "The base branch has "}, {"You ", "The base branch "}, {"A rename clashes: you have ", "A rename clashes: the base branch has "}}

// reason says in one sentence why a clash is one.
func (all *conflicts) reason(c clash) string {
	reason := all.reasonToUser(c)
	for _, words := range asBranch {
		if rest, starts := strings.CutPrefix(reason, words[0]); starts && all.m.withBranch {
			return words[1] + rest
		}
	}
	return reason
}

func (all *conflicts) reasonToUser(c clash) string {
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
		return "You deleted it, and the agent changed it."
	case !theirs.Exists():
		return "You changed it, and the agent deleted it."
	case kindOf(ours) != kindOf(theirs):
		return fmt.Sprintf("You have a %s here, and the agent has a %s.", kindOf(ours), kindOf(theirs))
	case !ours.IsFile():
		return fmt.Sprintf("You and the agent point this %s at different targets.", kindOf(ours))
	case ours.ID == theirs.ID:
		return "You and the agent both added it, and only one made it executable."
	case c.filtered:
		return fmt.Sprintf("You and the agent both %s it, and git stores it through a filter, such as LFS.", did)
	case !c.markable():
		return fmt.Sprintf("You and the agent both %s it, and git cannot merge it by lines: it is binary, or has its own merge rule.", did)
	case !c.base.Exists():
		return "You and the agent both added it, with different content."
	}
	return "You and the agent changed the same lines."
}

// reasonAboutNames is empty if the two sides agree on where the file is, or if only one moved it and both kept it.
func (all *conflicts) reasonAboutNames(c clash) string {
	if len(c.paths) == 1 || c.markable() {
		return ""
	}
	var users, agents []string
	for _, path := range c.paths {
		for above := range git.Folders(path) {
			if all.ours[above].Exists() && all.theirs[path].Exists() {
				return fmt.Sprintf("You have a file at %q, and the agent has a folder.", above)
			} else if all.theirs[above].Exists() && all.ours[path].Exists() {
				return fmt.Sprintf("You have a folder at %q, and the agent has a file.", above)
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
		return fmt.Sprintf("You renamed it to %s, and the agent deleted it.", git.NamePaths(users))
	case len(users) == 0 && agentRenamed:
		return fmt.Sprintf("You deleted it, and the agent renamed it to %s.", git.NamePaths(agents))
	case !userRenamed || !agentRenamed:
		return ""
	case len(users) == 1 && len(agents) == 1 && users[0] != agents[0]:
		return fmt.Sprintf("You renamed it to %q, and the agent to %q.", users[0], agents[0])
	case len(users) == 1 && len(agents) == 1:
		return ""
	}
	return fmt.Sprintf("A rename clashes: you have %s, and the agent has %s.", git.NamePaths(users), git.NamePaths(agents))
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
