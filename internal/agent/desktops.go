package agent

import (
	"github.com/spinney-app/spinney/internal/harness"
)

// Desktops keeps a display for each agent whose host can give it one.
type Desktops interface {
	// Variables leads a program to an agent's display, and names the folder that its sandbox must let it read. Where the user has a screen,
	// programs keep that until the display runs. A harness is started again when the version changes.
	Variables(agentID string) (variables []string, readable, version string)
	// Release gives up an agent's display at once, and returns a function that ends it.
	Release(agentID string) (end func())
}

// UseDesktops must be called before Recover.
func (m *Manager) UseDesktops(desktops Desktops) { m.desktops = desktops }

// DisplayVariables is for a program in one of an agent's terminals.
func (m *Manager) DisplayVariables(id string) []string {
	variables, _, _ := m.desktops.Variables(id)
	return variables
}

// leadToDisplay lets a harness reach the agent's display, and returns a version for that. A program in a terminal is not started again for it.
func (d *drive) leadToDisplay(spec *harness.Spec) (version string) {
	variables, readable, version := d.r.m.desktops.Variables(d.agent.ID)
	if spec.Env = append(spec.Env, variables...); spec.Sandbox != nil && readable != "" {
		spec.Sandbox.Readable = append(spec.Sandbox.Readable, readable)
	}
	if d.agent.Terminal {
		return ""
	}
	return version
}

type noDesktops struct{}

func (noDesktops) Variables(string) ([]string, string, string) { return nil, "", "" }
func (noDesktops) Release(string) func()                       { return func() {} }
