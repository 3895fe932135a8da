package repoconfig

import (
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

const environmentFile = ".cursor/environment.json"

// PodVariable is set, to the pod's name, for a daemon that is a cloud agent's.
const PodVariable = "SPINNEY_POD"

// InPod reports whether this machine was made for one agent. Only there is an Environment's install or start run.
func InPod() bool { return os.Getenv(PodVariable) != "" }

// Environment is what a project asks of a pod.
type Environment struct {
	// Install takes the place of the worktree's setup.
	Install Recipe
	// Start holds at most one command, which runs each time the pod starts. The Terminals follow it.
	Start, Terminals []RunScript
	Warnings         []string
}

// FindEnvironment reads the first environment.json in dirs. One that is broken is empty, and the setup says why.
func FindEnvironment(dirs []string) (found Environment) {
	path, doc, err := firstOf(dirs, environmentFile, readDocument)
	var file map[string]any
	if path == "" || err != nil || doc.Decode(&file) != nil {
		return found
	}
	found.Install, _ = findIn([]format{installFormat}, api.PurposeSetup, dirs, "linux")
	start, terminals := runReading{doc: doc, path: path}, runReading{doc: doc, path: path}
	start.add("start", file["start"], "start")
	terminals.cursor(file)
	found.Start, found.Terminals, found.Warnings = start.scripts, terminals.scripts, slices.Concat(start.warnings, terminals.warnings)
	return found
}

var installFormat = format{environmentFile, func(r *reading) error {
	var file map[string]any
	if err := r.doc.Decode(&file); err != nil {
		return err
	}
	for _, key := range []string{"build", "image", "snapshot"} {
		if file[key] != nil {
			r.warn("%s: %q is not used. The pod runs the image in the host's settings.", r.path, key)
		}
	}
	return r.commands(file["install"], "install")
}}

// withTerminals adds an environment's terminals to the run scripts of another file, which keep their names.
func withTerminals(scripts []RunScript, dirs []string) []RunScript {
	for _, terminal := range FindEnvironment(dirs).Terminals {
		if !slices.ContainsFunc(scripts, func(s RunScript) bool { return s.Name == terminal.Name }) {
			scripts = append(scripts, terminal)
		}
	}
	return scripts
}

// Grant is what the user approves before the script runs in a project's folder, which is main in the main checkout.
func (s RunScript) Grant(dir, main string) Grant {
	return Grant{
		List:   api.CommandList{Purpose: api.PurposeRun, Source: s.Source, Commands: []string{s.Command}},
		From:   Origin{Path: s.Source, Dir: dir, Main: main},
		Digest: s.Digest(),
	}
}

// loadEnvironment has an agent in a pod ask about what starts with it. Elsewhere, that and the install can be approved ahead.
func (l *loading) loadEnvironment(p place) {
	if p.personal() {
		return
	}
	found, ahead := FindEnvironment(p.from), !InPod()
	if !ahead {
		l.Warnings = append(l.Warnings, found.Warnings...)
	} else if install := found.Install; len(install.Commands) > 0 {
		l.grants = append(l.grants, Grant{List: install.List(), From: Origin{Path: install.Source, Dir: p.dir, Main: p.main}, Digest: install.Digest(), ahead: true})
	}
	if ahead && len(found.Terminals) > 0 {
		if scripts, _ := FindRunScripts(p.from); slices.Equal(scripts, found.Terminals) { // they are approved as the run scripts
			found.Terminals = nil
		}
	}
	for _, script := range slices.Concat(found.Start, found.Terminals) {
		grant := script.Grant(p.dir, p.main)
		grant.ahead = ahead
		l.grants = append(l.grants, grant)
	}
}
