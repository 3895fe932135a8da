package catalog

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/settings"
)

// entry is a harness as it was found just now.
type entry struct {
	api.Harness
	command  []string
	env      environment
	loginFix string
}

func (c *Catalog) inspect(ctx context.Context, name string, custom settings.Harness) entry {
	if c.isBuiltin(name) {
		described := c.opts.Builtin.Describe(ctx)
		described.Name, described.Builtin = name, true
		return entry{Harness: described}
	}
	e := entry{
		Harness:  api.Harness{Name: name, Label: name, State: api.HarnessReady},
		env:      childEnvironment(custom.Env),
		loginFix: "Log in with its own command, or give it a key under env in settings.",
	}
	p := findPreset(func(p preset) bool { return p.name == name })
	switch {
	case p != nil:
		c.inspectPreset(ctx, &e, p, custom.Command)
	case name == demoName && len(custom.Command) == 0:
		e.useCommand(c.opts.Demo)
		e.Label, e.Scripted = demoLabel, true
		if e.State == api.HarnessReady {
			e.Detail = "Plays a fixed script. It calls no model and costs nothing."
		}
	default:
		e.Custom = true
		e.useCommand(custom.Command)
	}
	return e
}

// useCommand shows only the program, as the arguments may hold a secret.
func (e *entry) useCommand(command []string) {
	if len(command) == 0 {
		e.lacks(api.HarnessMissing, "It has no command.", fmt.Sprintf("Set harnesses.%s.command in settings.", e.Name))
		return
	}
	path := e.env.find(command[0])
	if path == "" {
		e.lacks(api.HarnessMissing, fmt.Sprintf("The program %q was not found, or is not executable.", command[0]),
			fmt.Sprintf("Install it, or give its absolute path in harnesses.%s.command in settings.", e.Name))
		return
	}
	e.command = slices.Concat([]string{path}, command[1:])
	e.Detail = "Runs " + path + "."
}

func (e *entry) lacks(state api.HarnessState, detail, fix string) {
	e.State, e.Detail, e.Fix = state, detail, fix
}

func (c *Catalog) inspectPreset(ctx context.Context, e *entry, p *preset, override []string) {
	e.Label, e.Found = p.label, e.env.find(p.program)
	if len(override) > 0 {
		e.useCommand(override)
	} else {
		c.findAdapter(ctx, e, p)
	}
	payer := p.account(e.env)
	fix, command := payer.advice(loginCommand(e, p, len(override) > 0))
	e.Account, e.loginFix = payer.name, advice(fix, command)
	switch {
	case e.State != api.HarnessReady:
	case payer.missing != "":
		e.lacks(api.HarnessNeedsLogin, payer.missing, fix)
		e.Command = command
	case payer.name == "":
		e.Detail += " Its login, if it has one, is in the system's keychain, which Spinney does not read."
	}
}

func (c *Catalog) findAdapter(ctx context.Context, e *entry, p *preset) {
	progress := c.installOf(p.name)
	script := adapterScript(c.adapterDir(p), p)
	_, notInstalled := os.Stat(script)
	onPath := e.env.find(p.command)
	if notInstalled != nil && onPath != "" && !isNodeScript(onPath) {
		e.useCommand([]string{onPath})
		return
	}
	node := findNode(ctx, e.env)
	switch {
	case node.problem != "":
		e.lacks(api.HarnessNeedsNode, node.problem, nodeFix)
	case progress.running && (onPath == "" || notInstalled == nil):
		e.lacks(api.HarnessInstalling, progress.detail, "Wait for the install to finish.")
	case notInstalled == nil:
		e.command = []string{node.path, script}
		e.Detail = fmt.Sprintf("Runs %s %s, installed by Spinney.", p.command, p.version)
	case onPath != "":
		e.useCommand([]string{onPath})
	case e.env.find("npm") == "":
		e.lacks(api.HarnessNeedsNode, "Its adapter is not installed, and npm, which installs it, was not found.", "Install npm. It comes with Node.js from https://nodejs.org.")
	default:
		e.lacks(api.HarnessNeedsInstall, "Its adapter, "+p.command+", is not installed.", "Press Install in Spinney's window, or run this in a terminal.")
		e.Command, e.Error = "spinney harness install "+p.name, progress.failure
	}
}

func (c *Catalog) adapterDir(p *preset) string {
	return filepath.Join(c.opts.Dir, p.name+"-"+p.version)
}

func adapterScript(dir string, p *preset) string {
	return filepath.Join(dir, "node_modules", p.adapter, "dist", "index.js")
}

// loginCommand prefers the user's own program. The adapter holds a copy that shares its login.
func loginCommand(e *entry, p *preset, overridden bool) string {
	words := []string{p.program}
	// The arguments of a command from settings may hold a secret.
	if e.Found == "" && e.command != nil && (!overridden || len(e.command) == 1) {
		words = slices.Concat(e.command, []string{p.passThrough})
	}
	line := harness.ShellLine(slices.Concat(words, p.loginArgs)...)
	if dir := e.env.get(p.configVariable); dir != os.Getenv(p.configVariable) {
		line = p.configVariable + "=" + harness.ShellLine(dir) + " " + line
	}
	return line
}
