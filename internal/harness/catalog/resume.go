package catalog

// ResumesElsewhere reports whether a harness can carry on a session in another folder.
// One that is not known to is started afresh, since some report success and stay in the old folder.
func (c *Catalog) ResumesElsewhere(name string) bool {
	_, custom := c.opts.Custom()[name]
	return !custom && (name == "claude" || name == "codex")
}
