package catalog

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
)

// entry is a harness as it was found just now.
type entry struct {
	api.Harness
	// preset is the one behind it, if any.
	preset   *preset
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
	if inTerminal(name, custom) {
		return inspectTerminal(name, custom)
	}
	e := entry{
		Harness:  api.Harness{Name: name, Label: name, State: api.HarnessReady},
		env:      childEnvironment(custom.Env),
		loginFix: "Log in with its own command, or give it a key under env in settings.",
	}
	e.preset = presetBehind(name, custom.Command)
	p := presetNamed(name)
	switch {
	case p != nil:
		c.inspectPreset(ctx, &e, p, custom.Command)
	case name == demoName && len(custom.Command) == 0:
		e.useCommand(c.opts.Demo)
		e.Label, e.Scripted = demoLabel, true
		e.Capabilities = &api.Capabilities{Steer: true, Resume: true, MCP: true, Tokens: true, Context: true}
		if e.State == api.HarnessReady {
			e.Detail = "Plays a fixed script. It calls no model and costs nothing."
		}
	default:
		e.Custom = true
		e.useCommand(custom.Command)
	}
	if e.preset != nil {
		e.Capabilities, e.Untested = new(e.preset.can), e.preset.untested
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
	e.Label, e.Found = p.label, p.findProgram(e.env)
	latest := c.taskOf(p.name)
	if len(override) > 0 {
		e.useCommand(override)
	} else {
		c.findCommand(ctx, e, p, latest)
	}
	e.Login = loginCommand(e, p, len(override) > 0)
	payer := p.account(e.env)
	fix, command := payer.advice(loginLine(e), p.login.then)
	e.Account, e.loginFix = payer.name, advice(fix, command)
	if e.State != api.HarnessReady {
		e.Login = nil
		return
	}
	e.CanLogIn = p.login.browser != "" && e.preset == p && payer.fix == "" && e.env.get("NO_BROWSER") == ""
	if latest.failure != nil && latest.failure.Code != api.CodeHarnessLogin { // an install's, which no longer matters
		latest.failure = nil
	}
	switch {
	case latest.state == api.HarnessLoggingIn:
		e.loggingIn()
	case payer.missing != "":
		e.lacks(api.HarnessNeedsLogin, payer.missing, fix)
		e.Command, e.Error = command, latest.failure
	case payer.name == "":
		e.Detail += " Its login, if it has one, is in the system's keychain, which Spinney does not read."
		e.Error = latest.failure
	}
}

// findCommand prefers the version that Spinney installed to one on PATH.
func (c *Catalog) findCommand(ctx context.Context, e *entry, p *preset, latest task) {
	entryPoint := p.npm.entryPoint(c.packageDir(p))
	_, err := os.Stat(entryPoint)
	installed, onPath := err == nil && p.npm.name != "", e.Found
	if p.hasAdapter() {
		onPath = e.env.find(p.command)
	}
	var node nodeRuntime
	if (installed && p.npm.script != "") || (!installed && p.npm.name != "" && (onPath == "" || isNodeScript(onPath))) {
		node = findNode(ctx, e.env)
	}
	missing := p.label + " is not installed"
	if p.hasAdapter() {
		missing = "Its adapter, " + p.command + ", is not installed"
	}
	switch {
	case node.problem != "":
		e.lacks(api.HarnessNeedsNode, node.problem, nodeFix)
	case latest.state == api.HarnessInstalling:
		e.lacks(api.HarnessInstalling, latest.detail, "Wait for the install to finish.")
	case installed:
		if e.command = slices.Concat([]string{entryPoint}, p.args); p.npm.script != "" {
			e.command = slices.Insert(e.command, 0, node.path)
		}
		e.Detail = fmt.Sprintf("Runs %s %s, installed by Spinney.", p.command, p.npm.version)
	case onPath != "":
		e.useCommand(slices.Concat([]string{onPath}, p.args))
	case p.npm.name == "":
		e.lacks(api.HarnessMissing, fmt.Sprintf("Its program, %s, was not found.", p.program), "Install "+p.label+"'s CLI from its own site. If it is not found then, run spinney daemon stop.")
	case e.env.find("npm") == "":
		e.lacks(api.HarnessNeedsNode, missing+", and npm, which installs it, was not found.", "Install npm. It comes with Node.js from https://nodejs.org.")
	default:
		e.lacks(api.HarnessNeedsInstall, missing+".", "Press Install in Spinney's window, or run this in a terminal.")
		e.Command, e.Error = "spinney harness install "+p.name, latest.failure
	}
}

func (c *Catalog) packageDir(p *preset) string {
	return filepath.Join(c.opts.Dir, p.name+"-"+p.npm.version)
}

// entryPoint is the file to run, once the package is installed in dir.
func (n npmPackage) entryPoint(dir string) string {
	if n.binary != nil {
		return n.binary(filepath.Join(dir, "node_modules"))
	}
	return filepath.Join(dir, "node_modules", n.name, n.script)
}
