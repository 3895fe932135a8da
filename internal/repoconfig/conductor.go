package repoconfig

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Conductor's files: one person's own, the team's, and the one that they replace.
const conductorLocalFile, conductorFile, conductorOldFile = ".conductor/settings.local.toml", ".conductor/settings.toml", "conductor.json"

// conductor reads one command, or a table for each script. The default one comes first.
func (r *runReading) conductor(file map[string]any) {
	scripts, _ := file["scripts"].(map[string]any)
	named, ok := scripts["run"].(map[string]any)
	if !ok {
		r.add(soleScript, scripts["run"], "scripts", "run")
		return
	}
	names := namesIn(r.doc, "scripts", "run")
	if names == nil {
		names = slices.Sorted(maps.Keys(named))
	}
	for _, wantDefault := range []bool{true, false} {
		for _, name := range names {
			keys := []string{"scripts", "run", name}
			switch script, isTable := named[name].(map[string]any); {
			case (script["default"] == true) != wantDefault || !runsLocally(script["available_in"]):
			case isTable:
				r.addConductors(name, script, keys)
			default:
				r.add(name, named[name], keys...)
			}
		}
	}
}

func runsLocally(places any) bool {
	list, isList := places.([]any)
	return places == nil || places == "local" || isList && slices.Contains(list, "local")
}

// addConductors makes one line of a script's folder, command and arguments, so that all of them are shown and approved.
func (r *runReading) addConductors(name string, script map[string]any, keys []string) {
	command, valid := script["command"].(string)
	quote := func(value any) string {
		word, isText := value.(string)
		quoted, err := syntax.Quote(word, syntax.LangPOSIX)
		valid = valid && isText && err == nil
		return quoted
	}
	args, isList := script["args"].([]any)
	for _, arg := range args {
		command += " " + quote(arg)
	}
	if options, _ := script["options"].(map[string]any); options["cwd"] != nil {
		command = "cd " + quote(options["cwd"]) + " || exit\n" + command
	}
	if !valid || !isList && script["args"] != nil {
		r.warn(keys, `a run script needs a "command" in quotes; "args" may be a list of such texts, and "options.cwd" one`)
		return
	}
	r.add(name, command, keys...)
}
