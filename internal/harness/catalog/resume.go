package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Preset names the preset behind a harness: "claude", "builtin" and so on, or nothing for any other program.
// A command in settings counts as the preset whose program it names.
func (c *Catalog) Preset(name string) string {
	if c.isBuiltin(name) {
		return api.HarnessBuiltin
	}
	if p := presetBehind(name, c.opts.Custom()[name].Command); p != nil {
		return p.name
	}
	return ""
}

func presetBehind(name string, command []string) *preset {
	return findPreset(func(p preset) bool {
		return len(command) == 0 && p.name == name || slices.ContainsFunc(command, p.isNamedBy)
	})
}

// ResumesElsewhere reports whether a harness can carry on a session in another folder.
// Any that is not known to is started afresh, since some report success and stay in the old folder.
func (c *Catalog) ResumesElsewhere(name string) bool { return c.Preset(name) != "" }

// isNamedBy reports whether a word of a command is the adapter's program, or its package as npx takes it.
func (p preset) isNamedBy(word string) bool {
	return strings.TrimSuffix(filepath.Base(word), ".cmd") == p.command || word == p.adapter || strings.HasPrefix(word, p.adapter+"@")
}
