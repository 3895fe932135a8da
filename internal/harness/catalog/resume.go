package catalog

import (
	"path/filepath"
	"slices"
	"strings"
)

// ResumesElsewhere reports whether a harness can carry on a session in another folder. The presets' adapters can,
// under any name. Any other is started afresh, since some report success and stay in the old folder.
func (c *Catalog) ResumesElsewhere(name string) bool {
	command := c.opts.Custom()[name].Command
	return findPreset(func(p preset) bool {
		return len(command) == 0 && p.name == name || slices.ContainsFunc(command, p.isNamedBy)
	}) != nil
}

// isNamedBy reports whether a word of a command is the adapter's program, or its package as npx takes it.
func (p preset) isNamedBy(word string) bool {
	return strings.TrimSuffix(filepath.Base(word), ".cmd") == p.command || word == p.adapter || strings.HasPrefix(word, p.adapter+"@")
}
