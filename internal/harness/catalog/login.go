package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/acp"
)

// loginCommand prefers the user's own program. The installed package holds a copy that shares its login.
func loginCommand(e *entry, p *preset, overridden bool) *api.LoginCommand {
	command := &api.LoginCommand{Args: []string{p.program}, Then: p.login.then}
	switch own := len(e.command) - len(p.args); {
	case e.Found != "":
		command.Args = []string{e.Found}
	case own == 1 || (own > 1 && !overridden): // the arguments of a command from settings may hold a secret
		if command.Args = slices.Clone(e.command[:own]); p.hasAdapter() {
			command.Args = append(command.Args, p.login.passThrough)
		}
	}
	command.Args = append(command.Args, p.login.args...)
	if dir := e.env.get(p.login.variable); dir != os.Getenv(p.login.variable) {
		command.Env = map[string]string{p.login.variable: dir}
	}
	return command
}

// loginLine is the command as the user would type it.
func loginLine(e *entry) string {
	words := slices.Clone(e.Login.Args)
	if words[0] == e.Found {
		words[0] = filepath.Base(e.Found)
	}
	line := harness.ShellLine(words...)
	for name, value := range e.Login.Env {
		line = name + "=" + harness.ShellLine(value) + " " + line
	}
	return line
}

// LogIn starts a harness's own login, in which it opens a browser, and returns at once.
// When that is under way, this only reports the harness.
func (c *Catalog) LogIn(name string) (api.Harness, error) {
	e, err := c.startable(c.ctx, name)
	switch {
	case err != nil:
		return api.Harness{}, err
	case e.Builtin:
		return e.Harness, api.Errorf(api.CodeInvalid, "%s has no login. Give it a provider: see spinney provider --help.", e.Label)
	case !e.CanLogIn:
		return e.Harness, api.Errorf(api.CodeInvalid, "%s cannot open a browser to log in from here. %s", e.Label, e.loginFix)
	}
	e.loggingIn()
	return e.Harness, c.startTask(e, c.logIn)
}

func (e *entry) loggingIn() {
	e.lacks(api.HarnessLoggingIn, "Waiting for you to log in.", "Finish in the browser. If none has opened, run this in a terminal.")
	e.Command, e.Error = loginLine(e), nil
}

func (c *Catalog) logIn(e entry) *api.Error {
	err := c.inEmptyFolder(func(dir string) error {
		config, err := c.configFor(e, harness.Spec{Dirs: []string{dir}})
		if err != nil {
			return err
		}
		return acp.LogIn(c.ctx, config, dir, e.preset.login.browser)
	})
	if err == nil {
		return nil
	}
	failure := api.Errorf(api.CodeHarnessLogin, "The login for %s did not finish. Try again, or run: spinney harness login %s", e.Label, e.Name)
	failure.Output = strings.TrimSpace(err.Error() + "\n" + api.AsError(err).Output)
	return failure
}
