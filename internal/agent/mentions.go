package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
)

// mention finds @path and @"a path", but not the @ of an address.
var mention = regexp.MustCompile(`(^|[^A-Za-z0-9_.+/-])@(?:"([^"\n]+)"|([^\s"]+))`)

// withOwnPaths makes a message's mentions name the agent's own files, never the user's. It is done as the
// message goes to the harness, because the agent may have moved since it was written.
// A command line has no mentions: there, an @ is the program's.
func withOwnPaths(agent api.Agent, message harness.Message) harness.Message {
	if isCommandLine := agent.Terminal && agent.Harness == api.HarnessTerminal; !isCommandLine && strings.Contains(message.Text, "@") {
		places := placesOf(agent.Checkouts)
		message.Text, message.Typed = places.mapMentions(message.Text), places.mapMentions(message.Typed)
	}
	return message
}

type mentionPlaces struct {
	// A relative mention counts from the first root, and the harness takes it from its own folder.
	first api.Checkout
	// own maps each of the user's folders to the agent's, and each of the agent's to itself.
	own map[string]string
}

func placesOf(checkouts []api.Checkout) mentionPlaces {
	places := mentionPlaces{first: checkouts[0], own: map[string]string{}}
	for _, c := range checkouts {
		places.own[c.Root], places.own[c.Path] = c.Path, c.Path
		if c.Kind != api.CheckoutWorktree {
			continue
		}
		// A root may be a subfolder, and the worktree holds the rest of its repository too.
		mainTop, mainErr := git.FindTop(c.Root)
		if top, err := git.FindTop(c.Path); err == nil && mainErr == nil {
			places.own[mainTop], places.own[top] = top, top
		}
	}
	return places
}

func (p mentionPlaces) mapMentions(text string) string {
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		before, quoted, bare := parts[1], parts[2], parts[3]
		named := quoted + strings.TrimRight(bare, ".,;:!?)]}'`")
		path, moved := p.resolve(named)
		if !moved {
			return found
		}
		if strings.HasSuffix(named, "/") {
			path += "/"
		}
		if quoted != "" || strings.ContainsAny(path, " \t") {
			path = `"` + path + `"`
		}
		return before + "@" + path + (quoted + bare)[len(named):]
	})
}

// withHostsPaths makes the mentions of the user's files, or of the copy's, name the agent's own on its host.
func withHostsPaths(agent api.Agent, text string) string {
	if !hasCopies(agent) || (agent.Terminal && agent.Harness == api.HarnessTerminal) {
		return text
	}
	places := mentionPlaces{first: agent.Checkouts[0], own: map[string]string{}}
	for _, c := range agent.Checkouts {
		if !c.NotIsolated {
			places.own[c.Root], places.own[c.Copy] = c.Path, c.Path
		}
	}
	return places.mapMentions(text)
}

// resolve returns the agent's own path for a mention, if the harness would not reach that by itself.
func (p mentionPlaces) resolve(named string) (path string, moved bool) {
	meant, reached := filepath.Join(p.first.Root, named), filepath.Join(p.first.Path, named)
	if rest, inHome := strings.CutPrefix(named, "~/"); inHome {
		home, _ := os.UserHomeDir() // without one, the path matches no root
		named = filepath.Join(home, rest)
	}
	if filepath.IsAbs(named) {
		meant, reached = filepath.Clean(named), filepath.Clean(named)
	}
	path, found := p.inOwn(meant)
	if !found {
		if linked, err := filepath.EvalSymlinks(meant); err == nil {
			path, found = p.inOwn(linked)
		}
	}
	return path, found && path != reached
}

// inOwn goes by the innermost folder that holds a path.
func (p mentionPlaces) inOwn(path string) (own string, found bool) {
	innermost := ""
	for from, to := range p.own {
		if below, within := lexical.Below(from, path); within && len(from) > len(innermost) {
			innermost, own = from, filepath.Join(to, below)
		}
	}
	return own, innermost != ""
}
