package catalog

import (
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Preset names the preset behind a harness: "claude", "builtin" and so on, or nothing for any other program.
// A command in settings counts as the preset whose program it names.
func (c *Catalog) Preset(name string) string {
	if c.isBuiltin(name) {
		return api.HarnessBuiltin
	}
	if p := presetBehind(name, c.opts.Custom()[name].Command); p != nil && !c.InTerminal(name) {
		return p.name
	}
	return ""
}

func presetBehind(name string, command []string) *preset {
	return findPreset(func(p preset) bool {
		return len(command) == 0 && p.name == name || p.isRunBy(command)
	})
}

// ResumesElsewhere reports whether a harness can carry on a session in another folder.
// Any that is not known to is started afresh, since some report success and stay in the old folder.
func (c *Catalog) ResumesElsewhere(name string) bool {
	p := presetBehind(name, c.opts.Custom()[name].Command)
	return c.isBuiltin(name) || (p != nil && p.can.ResumeElsewhere)
}

// isRunBy reports whether a command names the preset's command, or its package as npx takes it.
// A plain word such as gemini counts only in first place, as later it may be any program's argument.
func (p preset) isRunBy(command []string) bool {
	for i, word := range command {
		program := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(word), ".cmd"), ".exe")
		if program == p.command && (i == 0 || p.hasAdapter()) {
			return true
		}
		if p.npm.name != "" && (word == p.npm.name || strings.HasPrefix(word, p.npm.name+"@")) {
			return true
		}
	}
	return false
}
