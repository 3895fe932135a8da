package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	interminal "github.com/spinney-app/spinney/internal/harness/terminal"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/terminal"
)

// terminalQuiet is longer than the gaps in a spinner or a timer that counts seconds.
const terminalQuiet = 2 * time.Second

// InTerminal reports whether a harness is a command that runs in a terminal.
func (c *Catalog) InTerminal(name string) bool {
	return !c.isBuiltin(name) && inTerminal(name, c.opts.Custom()[name])
}

func inTerminal(name string, custom settings.Harness) bool {
	return custom.Terminal || name == api.HarnessTerminal && len(custom.Command) == 0
}

func inspectTerminal(name string, custom settings.Harness) entry {
	e := entry{
		Harness: api.Harness{Name: name, Label: name, State: api.HarnessReady, Terminal: true, Capabilities: new(interminal.Capabilities())},
		env:     childEnvironment(custom.Env),
	}
	if e.Custom = len(custom.Command) > 0; !e.Custom {
		e.Label, e.Detail = "Terminal command", "Runs the prompt as a command line: a script, or any command-line agent."
		return e
	}
	e.useCommand(custom.Command)
	if _, err := interminal.WithPrompt(custom.Command, ""); err != nil {
		e.lacks(api.HarnessMissing, err.Error(), fmt.Sprintf("Correct harnesses.%s.command in settings.", name))
	}
	return e
}

// StartInTerminal is Start for a harness that runs in a terminal.
func (c *Catalog) StartInTerminal(ctx context.Context, name string, spec harness.Spec, screen *terminal.Terminal) (harness.Session, error) {
	e, err := c.startable(ctx, name)
	if err != nil {
		return nil, err
	}
	return interminal.Start(interminal.Config{
		Command: e.command, Env: environment(c.opts.Custom()[name].Env).list(), Terminal: screen, Quiet: terminalQuiet,
		State: func(program string) []string {
			if p := findPreset(func(p preset) bool { return p.program == program }); p != nil {
				return slices.Compact(p.state(e.env))
			}
			return nil
		},
	}, spec), nil
}
