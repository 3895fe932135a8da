package acp

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const (
	maxCommands         = 500
	maxCommandTextBytes = 300
)

type availableCommand struct {
	Name, Description string
	Input             struct{ Hint string }
}

// commandsOf leaves out the names that could not be typed as one word.
func commandsOf(available []availableCommand) harness.Commands {
	brief := func(text string) string { return shorten(strings.Join(strings.Fields(text), " "), maxCommandTextBytes) }
	untypable := func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsPrint(c) }
	var offered []api.Command
	for _, command := range available {
		name := strings.TrimPrefix(command.Name, "/")
		usable := name != "" && len(name) <= maxCommandTextBytes && !strings.ContainsFunc(name, untypable)
		if usable && len(offered) < maxCommands && !slices.ContainsFunc(offered, func(other api.Command) bool { return other.Name == name }) {
			offered = append(offered, api.Command{Name: name, Description: brief(command.Description), Hint: brief(command.Input.Hint)})
		}
	}
	return harness.Commands{Offered: offered}
}

// commands keeps the list that comes as a session opens for its first prompt.
func (f *feed) commands(list harness.Commands) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.live {
		f.earlyCommands = &list
	}
	f.emit(list)
}
