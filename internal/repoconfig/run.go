package repoconfig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxRunScripts = 50
	maxNameBytes  = 100
	// maxCommandBytes is well within what a system takes as one argument.
	maxCommandBytes = 16 << 10
	// soleScript is the name of a script whose file gives it none.
	soleScript = "run"
)

// RunScript is a command that a project names for running itself.
type RunScript struct {
	Name, Command string
	Source        string // the file's full path
}

// Digest identifies what would run. The name, layout, comments and the file's place do not count.
func (s RunScript) Digest() string { return digest([]any{api.PurposeRun, s.Command}) }

// runFormats are the files that can name run scripts, in order of precedence.
var runFormats = []struct {
	name string
	read func(r *runReading, file map[string]any)
}{
	{spinneyFile, (*runReading).spinney},
	{conductorLocalFile, (*runReading).conductor},
	{conductorFile, (*runReading).conductor},
	{conductorOldFile, (*runReading).conductor},
	{environmentFile, (*runReading).cursor},
}

// runReading is one file being read for its run scripts.
type runReading struct {
	doc      document
	path     string
	scripts  []RunScript
	warnings []string
}

// FindRunScripts reads a project's run scripts, in the order of their file. Each file is taken from the first of dirs that
// has it, and the first file with a script wins. A bad entry becomes a warning, and the rest are kept.
func FindRunScripts(dirs []string) (scripts []RunScript, warnings []string) {
	for _, format := range runFormats {
		path, doc, err := firstOf(dirs, format.name, readDocument)
		if path == "" {
			continue
		}
		var file map[string]any
		if err == nil {
			err = doc.Decode(&file)
		}
		if err != nil { // a later file must not stand in for the one that was meant
			return nil, append(warnings, broken(path, err).Error())
		}
		r := runReading{doc: doc, path: path}
		format.read(&r, file)
		if warnings = append(warnings, r.warnings...); len(r.scripts) > 0 && InPod() {
			return withTerminals(r.scripts, dirs), warnings
		} else if len(r.scripts) > 0 {
			return r.scripts, warnings
		}
	}
	return nil, warnings
}

func (r *runReading) spinney(file map[string]any) {
	switch run := file["run"].(type) {
	case map[string]any:
		for _, name := range namesIn(r.doc, "run") {
			r.add(name, run[name], "run", name)
		}
	case string, nil:
		r.add(soleScript, run, "run")
	default:
		r.warn([]string{"run"}, `"run" needs names and commands, such as {"dev": "npm run dev"}`)
	}
}

func (r *runReading) cursor(file map[string]any) {
	terminals, isList := file["terminals"].([]any)
	if !isList && file["terminals"] != nil {
		r.warn([]string{"terminals"}, `"terminals" needs a list in [ ]`)
	}
	for i, entry := range terminals {
		terminal, _ := entry.(map[string]any)
		name, _ := terminal["name"].(string)
		if name == "" {
			name = fmt.Sprint("terminal-", i+1)
		}
		if terminal["command"] == nil {
			r.warn([]string{"terminals", strconv.Itoa(i)}, `a terminal needs a "command"`)
		}
		r.add(name, terminal["command"], "terminals", strconv.Itoa(i), "command")
	}
}

func (r *runReading) add(name string, value any, keys ...string) {
	command, isText := value.(string)
	name, command = strings.TrimSpace(name), strings.TrimSpace(command)
	switch {
	case value == nil || isText && doesNothing(command):
	case !isText:
		r.warn(keys, "a run script must be one command in double quotes; join several with &&")
	case strings.ContainsFunc(command, hidesText):
		r.warn(keys, "the command has a control character, so it could not be shown as it would run")
	case len(command) > maxCommandBytes:
		r.warn(keys, "the command is longer than the limit of 16 KiB; move it to a file")
	case name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl):
		r.warn(keys, fmt.Sprintf("a run script needs a name of one line, within %d bytes", maxNameBytes))
	case slices.ContainsFunc(r.scripts, func(s RunScript) bool { return s.Name == name }):
		r.warn(keys, fmt.Sprintf("two run scripts are named %q", name))
	case len(r.scripts) == maxRunScripts:
		r.warn(keys, fmt.Sprintf("there are more run scripts than the limit of %d", maxRunScripts))
	default:
		r.scripts = append(r.scripts, RunScript{Name: name, Command: command, Source: r.path})
	}
}

// hidesText knows the characters that make a command read differently from how it runs.
func hidesText(c rune) bool {
	return unicode.IsControl(c) && c != '\n' && c != '\t' || c >= '\u202a' && c <= '\u202e' || c >= '\u2066' && c <= '\u2069'
}

func (r *runReading) warn(keys []string, problem string) {
	if len(r.warnings) < maxWarnings {
		r.warnings = append(r.warnings, fmt.Sprintf("%s: %v. That entry was left out.", r.path, r.doc.ErrorAt(keys, problem)))
	}
}
